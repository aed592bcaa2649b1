# passive, with springs
# Under PGS, a chip pumps energy into its springy weld.
rate: 240
steps: 28
solver: {type: pgs}
materials:
- {name: m0}
- {name: m1}
- {name: m2, density: 300}
static:
- {name: floor, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b5, position: [0.2647, 0.3975, -0.001971], cylinder: {radius: 0.00469, length: 0.0269}}
- {name: b6, position: [-0.2617, 0.4041, 0.2701], parts: [{mesh: {scale: [0.0174, 0.017, 0.00105], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}}], velocity: [1.148, -0.6179, -0.6416]}
- {name: b7, position: [-0.001719, 0.3979, 0.2686], rotation: [-145.5, 119, -53.37], cylinder: {radius: 0.0153, length: 0.00765}}
- {name: b8, material: m2, position: [0.2713, 0.4002, 0.2701], box: {size: [0.0679, 0.0863, 0.101]}}
joints:
- {name: j7, bodies: [b5, b6], anchor: [0.01728, 0.4143, 0.1797], break: {force: 5020}, distance: {stiffness: 2.76, damping: 0.28}}
- {name: j8, bodies: [b6, b7], anchor: [-0.09392, 0.4402, 0.3143], fixed: {stiffness: 78.2}}
- {name: j9, bodies: [b7, b8], anchor: [0.1117, 0.4648, 0.2995], prismatic: {axis: [-0.8999, 0.6155, -0.1638], limit: {lower: -0.12, upper: 0.0821, restitution: 0.379}, drive: {max_force: 0.269, velocity: 0, stiffness: 62000, damping: 5.35}}}
