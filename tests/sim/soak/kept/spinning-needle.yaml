# passive
# A needle that spins fast on a mesh.
steps: 57
materials:
- {name: m0, density: 847, static_friction: 1.5, dynamic_friction: 0.5, restitution: 0.3}
static:
- {name: floor, material: m0, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b11, material: m0, position: [0.1837, 0.4578, -0.1813], rotation: [46.39, -19.81, -75.62], capsule: {radius: 0.00216, length: 0.0162}, velocity: [1.192, 0.5215, 1.684]}
