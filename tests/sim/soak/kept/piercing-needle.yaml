# driven
# A needle on a rope is whipped through a mesh floor.
rate: 120
steps: 116
solver: {friction: two_directional}
materials:
- {name: m0, density: 328, static_friction: 0.8, dynamic_friction: 0.2}
- {name: m2, density: 385, static_friction: 1.5, dynamic_friction: 0.5, rolling_friction: 0.1, spinning_friction: 0.1}
static:
- {name: floor, material: m0, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b7, material: m0, position: [0.001049, 0.2378, 0.1546], sphere: {radius: 0.0284305}, angular_velocity: [-470.6, -439.6, 431.1]}
- {name: b12, material: m2, position: [-0.1552, 0.3924, -7.337e-05], cylinder: {radius: 0.00109, length: 0.0199}, linear_damping: 0.5, angular_damping: 1}
- {name: b16, position: [0.002316, 0.3932, 0.1584], parts: [{sphere: {radius: 0.0170312}}]}
joints:
- {name: j3, bodies: [b7, b12], anchor: [-0.05505, 0.295, 0.03301], distance: {stiffness: 95.9, damping: 0.189, min: 0}}
kinematic:
- {name: plough, box: {size: [0.0472, 0.236, 0.315]}, position: [-0.472, 0, 0], velocity: [0.315, 0, 0], angular_velocity: [0, 60, 0]}
contact_rules:
- {between: [plough, '*'], max_force: 39}
timeline:
- {at: 0.09, target: b16, until: 0.39, acceleration: [14.07, 1.85, 9.691]}
