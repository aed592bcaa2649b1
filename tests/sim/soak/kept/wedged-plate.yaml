# driven
# A plough wedges a plate between a ball and a mesh floor.
steps: 63
solver: {friction: one_directional}
materials:
- {name: m0, dynamic_friction: 0.8}
- {name: m1, dynamic_friction: 0.2}
static:
- {name: floor, material: m0, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
- {name: obstacle, position: [0, 0.0945, 0], sphere: {radius: 0.107301}}
dynamic:
- {name: b0, material: m1, position: [-0.3129, 0.4674, -0.3195], rotation: [102.7, 174.7, -95.8], box: {size: [0.0538, 0.00884, 0.119]}, velocity: [0.4116, -1.67, 1.452], angular_velocity: [-407.3, -336.9, 326.4]}
kinematic:
- {name: plough, box: {size: [0.0945, 0.473, 0.63]}, position: [-0.945, 0, 0], velocity: [0.63, 0, 0], angular_velocity: [0, 60, 0]}
