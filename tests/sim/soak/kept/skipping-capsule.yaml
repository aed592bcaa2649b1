# driven
# A fast capsule strikes a mesh and leaves it spinning.
steps: 13
materials:
- {name: m0, restitution: 0.8}
- {name: m2, restitution: 0.3}
static:
- {name: floor, material: m0, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b1, material: m2, position: [-0.0008093, 0.2693, -0.1776], rotation: [-105.5, -140.4, 116.7], capsule: {radius: 0.00769, length: 0.0816}, velocity: [-24.93, -28.65, 0.1634], angular_velocity: [491.7, -294, -106.2]}
