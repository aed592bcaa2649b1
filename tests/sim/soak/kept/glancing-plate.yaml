# passive
# A plate glances off a welded body onto a mesh.
steps: 20
materials:
- {name: m0, density: 443}
- {name: m1, density: 505, dynamic_friction: 0.8}
- {name: m2}
static:
- {name: floor, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b0, material: m1, position: [-0.2555, 0.3841, -0.2575], rotation: [-111.8, 170.3, -107.5], mesh: {scale: [0.0333, 0.0293, 0.00627], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}}
- {name: b2, position: [0.2541, 0.3867, -0.2617], box: {size: [0.0952, 0.0346, 0.111]}}
- {name: b3, position: [-0.2592, 0.384, 0.005136], parts: [{cylinder: {radius: 0.0125, length: 0.0151}}]}
- {name: b9, material: m0, position: [-0.2552, 0.6418, -0.2545], rotation: [-47.17, 168.7, 13.94], box: {size: [0.0606, 0.0194, 0.0939]}, velocity: [-0.4814, -1.98, 0.2664]}
joints:
- {name: j0, bodies: [world, b0], anchor: [-0.2744, 0.4533, -0.2627], fixed: {}}
