# passive, with springs
# A sweep moves a needle alone, which winds up a stiff limit.
rate: 30
steps: 10
materials:
- {name: m0, density: 448, dynamic_friction: 0, restitution: 1, rolling_friction: 0.1}
- {name: m1, density: 476, dynamic_friction: 0.8}
static:
- {name: floor, material: m0, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
dynamic:
- {name: b1, position: [0.002239, 0.2376, -0.1622], mesh: {scale: 0.0129452, vertices: [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], [0, 7, 3], [1, 2, 6], [1, 6, 5]]}, velocity: [-0.3082, 0.1838, -0.0006234], angular_velocity: [164.8, 404.7, 225.5]}
- {name: b2, material: m1, position: [0.1593, 0.2379, -0.1627], capsule: {radius: 0.00162, length: 0.031}, velocity: [1.359, -0.871, -0.9763], linear_damping: 0.5}
- {name: b3, material: m0, position: [-0.1617, 0.241, -0.001379], rotation: [78.22, -37.71, -162.9], mesh: {scale: [0.0248, 0.0207, 0.00369], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}, velocity: [17.58, -33.08, 34.3], angular_velocity: [284.2, -95.62, 187.7], linear_damping: 0.5}
joints:
- {name: j2, bodies: [b1, b2], anchor: [0.08916, 0.231, -0.194], d6: {axis: [-0.4205, -0.654, -0.6053], swing_y: {limit: {upper: 22.3, stiffness: 1280}}}}
- {name: j3, bodies: [b1, b3], anchor: [-0.04023, 0.2065, -0.05876], contact: {normal: [-0.9106, -0.317, 0.318], separation: 0.036}}
