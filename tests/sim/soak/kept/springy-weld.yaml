# passive, with springs
# A spinning body on a stiff springy weld.
rate: 30
steps: 7
materials:
- {name: m0}
- {name: m1}
static:
- {name: floor, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b0, position: [-0.3136, 0.472, -0.3138], box: {size: [0.0788, 0.0204, 0.14]}, angular_velocity: [-395.4, -131.1, -202.7]}
joints:
- {name: j0, bodies: [world, b0], anchor: [-0.3171, 0.5634, -0.2581], fixed: {stiffness: 52700.0}}
