# passive
# A chip holds a weight far from itself, and must not sag and then rise.
steps: 90
materials:
- {name: m0, density: 547, dynamic_friction: 0.2, restitution: 0.3}
- {name: m1, density: 1490}
static:
- {name: floor, material: m0, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b0, position: [-0.1898, 0.2842, -0.193], convex: {scale: [0.0289, 0.00672, 0.0188], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [0.413, -0.3482, -0.8377], [0.4532, -0.7448, 0.007796], [-0.9342, -0.3135, 0.2141], [0.172, -0.309, 0.1528], [-0.9537, -0.8714, 0.3634], [0.09204, -0.1631, 0.9481]]}}
- {name: b1, material: m1, position: [-0.001049, 0.2846, -0.1905], parts: [{mesh: {scale: [0.0147, 0.00535, 0.00709], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}, position: [0.01069, 0.002569, 0.00457]}]}
- {name: b2, material: m0, position: [0.1901, 0.2842, -0.1922], rotation: [-174.8, 10.27, 140.6], cylinder: {radius: 0.0177, length: 0.038}}
joints:
- {name: j0, bodies: [world, b0], anchor: [-0.1902, 0.2884, -0.1466], d6: {z: {free: true}}}
- {name: j2, bodies: [b0, b2], anchor: [-0.03186, 0.2951, -0.1343], fixed: {}}
