steps: 2
characters: [{file: ../gltf/rig.glb}]
static: [{sphere: {radius: 1}, look: ../gltf/rig.glb}]
cloth: [{mesh: {file: ../gltf/rig.glb, node: body}, collide: none}]
