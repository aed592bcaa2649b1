# passive, with springs
# A push out of the floor must not wind up a stiff limit.
steps: 40
solver: {friction: two_directional}
materials:
- {name: m0, static_friction: 1.5, dynamic_friction: 0.8}
- {name: m1, density: 315, static_friction: 1.5}
- {name: m2, density: 302, dynamic_friction: 0, restitution: 0.8}
static:
- {name: floor, plane: {}}
dynamic:
- {name: b1, material: m2, position: [0.002579, 0.2674, -0.1733], rotation: [41.57, 16.32, -92.68], parts: [{convex: {scale: [0.0122, 0.00126, 0.00533], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [-0.6717, -0.9785, 0.7866], [0.5869, -0.9528, 0.5369], [0.5915, 0.767, 0.2842], [-0.9667, -0.7917, 0.8524], [0.7316, -0.8007, -0.7901], [-0.9495, -0.7721, 0.8528], [0.5034, 0.7236, 0.3531], [-0.1772, -0.3243, 0.8893], [0.5308, 0.2697, -0.5032]]}, rotation: [-124.2, 143.4, 88.23]}], angular_velocity: [410.2, 432.4, -131.1]}
- {name: b2, position: [0.1749, 0.2649, -0.174], convex: {scale: [0.0407, 0.00275, 0.0347], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [0.426, -0.2445, -0.5662], [-0.1756, -0.2472, -0.5967], [-0.2908, -0.9299, 0.4332], [0.3662, 0.9654, -0.6647], [-0.9462, 0.414, -0.2779], [-0.9387, -0.3989, -0.319]]}, velocity: [-1.657, -0.06626, -0.2711], angular_velocity: [-193.2, 415.8, 5.708]}
- {name: b3, material: m1, position: [-0.1755, 0.2662, -0.002317], capsule: {radius: 0.0163, length: 0.0324}, velocity: [1.414, -0.4062, -1.877], angular_velocity: [175.7, -254.5, -319.3]}
- {name: b6, material: m1, position: [-0.1734, 0.2624, 0.1787], rotation: [123.7, 87.1, -153.7], capsule: {radius: 0.00429, length: 0.0572}}
joints:
- {name: j6, bodies: [b2, b6], anchor: [-0.04513, 0.2846, -0.02136], d6: {x: {free: true}, z: {limit: {upper: 0.0201}}, swing_y: {limit: {lower: -12.2, upper: 40.3, stiffness: 6160}}, swing_z: {free: true}}}
