# passive, with springs
# A rope and a slider on one pair.
rate: 30
steps: 19
materials:
- {name: m0, density: 635, dynamic_friction: 0.8}
- {name: m2, density: 1800.0, static_friction: 0.8, dynamic_friction: 0.2}
static:
- {name: floor, material: m0, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b2, material: m2, position: [0.6296, 0.9386, -0.6336], capsule: {radius: 0.0519, length: 0.0617}, velocity: [1.869, -1.556, 1.578], angular_velocity: [126.5, 427.2, -216.2], linear_damping: 0.5, angular_damping: 1}
- {name: b3, material: m0, position: [-0.6167, 0.9412, 0.0005949], capsule: {radius: 0.012, length: 0.0848}}
- {name: b4, material: m2, position: [-0.0005962, 0.9525, 0.01072], rotation: [132.7, 136.5, 143.9], box: {size: [0.238, 0.0211, 0.281]}, angular_velocity: [35, -165.7, -490.4]}
joints:
- {name: j3, bodies: [b2, b3], anchor: [0.01996, 0.8916, -0.2831], distance: {stiffness: 8.68}}
- {name: j4, bodies: [b3, b4], anchor: [-0.3702, 0.9134, -0.02776], distance: {min: 0}}
- {name: j5, bodies: [b3, b4], anchor: [-0.3242, 0.8981, 0.03109], prismatic: {axis: [0.6508, 0.858, -0.8805]}}
