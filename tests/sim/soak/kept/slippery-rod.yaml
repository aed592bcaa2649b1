# passive
# A thin rod lands twice without friction, and must gain no spin about its length.
steps: 24
materials:
- {name: m0, dynamic_friction: 0}
- {name: m2, dynamic_friction: 0, restitution: 0.8}
static:
- {name: floor, material: m0, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b8, material: m2, position: [0.2533, 0.3905, 0.2533], capsule: {radius: 0.00479, length: 0.0472}, velocity: [0.3993, 0.5086, -0.43], angular_velocity: [364.8, 362.3, -216.6]}
