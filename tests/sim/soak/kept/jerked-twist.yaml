# driven
# A fast body jerks a light link with a twist limit.
steps: 9
materials:
- {name: m0}
- {name: m1}
- {name: m2}
static:
- {name: floor, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
dynamic:
- {name: b0, position: [-0.3064, 0.4623, -0.3109], sphere: {radius: 0.0444746}}
- {name: b1, position: [-0.004197, 0.4648, -0.3102], box: {size: [0.0427, 0.0257, 0.101]}}
- {name: b2, position: [0.311, 0.4625, -0.3054], capsule: {radius: 0.0052, length: 0.0308}}
- {name: b3, position: [-0.31, 0.4704, -0.001011], parts: [{mesh: {scale: 0.0143712, vertices: [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], [0, 7, 3], [1, 2, 6], [1, 6, 5]]}}]}
- {name: b4, position: [0.00602, 0.4625, -0.004973], cylinder: {radius: 0.0627, length: 0.0249}, velocity: [-47, 36.86, -46.7]}
joints:
- {name: j3, bodies: [b2, b3], anchor: [0.02405, 0.4929, -0.09674], spherical: {twist: 200}}
- {name: j4, bodies: [b2, b4], anchor: [0.1538, 0.4111, -0.1819], revolute: {}}
