steps: 4
characters: [{name: c, file: rig.glb, clip: a, loop: true, node: body}]
static: [{sphere: {radius: 1}, look: [{file: rig.gltf, node: prop, scale: 2}, painted.obj, {box: {size: [1, 1, 1]}}]}]
kinematic: [{sphere: {radius: 1}, path: {character: c, node: knee}}, {box: {size: [1, 1, 1]}, path: {file: rig.glb, node: knee}}]
cloth: [{mesh: {file: rig.glb, node: body}, attach: c, pins: [{vertices: [0], body: c}]}]
kits: [{file: painted.obj, anchored: one, glue: {tension: 1e5, gap: 0.1}, instances: [{name: k}]}]
