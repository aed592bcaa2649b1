# passive, with springs
# A fast body on a stiff spring.
steps: 5
materials:
- {name: m0}
static:
- {name: floor, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b10, position: [0.00096, 1.129, -0.4496], parts: [{box: {size: [0.0572, 0.0302, 0.0892]}}], velocity: [-7.816, -23.25, -17.19]}
- {name: b11, position: [0.4442, 1.129, -0.4452], box: {size: [0.0834, 0.0486, 0.178]}}
joints:
- {name: j4, bodies: [b10, b11], anchor: [0.339, 1.175, -0.5026], distance: {stiffness: 11500.0}}
