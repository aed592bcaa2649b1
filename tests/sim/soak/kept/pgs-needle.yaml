# driven
# Under PGS, a needle joins heavier bodies.
steps: 30
solver: {type: pgs}
materials:
- {name: m0}
- {name: m1}
- {name: m2, density: 301}
static:
- {name: floor, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b3, position: [-0.4434, 0.6697, 0.005006], capsule: {radius: 0.00385, length: 0.127}}
- {name: b4, position: [-0.002214, 0.6645, -0.002951], sphere: {radius: 0.0612189}}
- {name: b5, position: [0.4467, 0.6655, 0.005513], cylinder: {radius: 0.0665, length: 0.0677}}
- {name: b8, position: [0.4498, 0.6557, 0.448], box: {size: [0.115, 0.0206, 0.169]}, velocity: [-0.6456, 0.4833, 0.4282]}
joints:
- {name: j4, bodies: [b3, b4], anchor: [-0.2271, 0.7711, -0.0425], revolute: {axis: [0.01564, -0.5964, -0.562]}}
- {name: j5, bodies: [b4, b5], anchor: [0.3442, 0.6347, -0.07557], d6: {axis: [-0.2456, 0.7308, 0.3685], x: {free: true}, z: {drive: {velocity: 0.184}}}}
- {name: j8, bodies: [b3, b8], anchor: [0.09306, 0.5666, 0.2705], prismatic: {axis: [-0.9965, 0.05183, 0.2569]}}
