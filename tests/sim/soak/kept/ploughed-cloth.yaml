# driven
# A plough presses cloth against a thin floor.
steps: 66
materials:
- {name: m0, dynamic_friction: 0.8, restitution: 0.8}
- {name: m2, density: 517, dynamic_friction: 0.2, restitution: 0.3}
static:
- {name: floor, material: m0, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
dynamic:
- {name: b0, material: m2, position: [-0.8857, 1.356, -0.8903], rotation: [-55.72, -120.2, -92.33], convex: {scale: [0.125, 0.0751, 0.101], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [-0.4982, -0.05433, 0.0194], [-0.7573, 0.3933, 0.7188], [-0.3725, 0.09449, -0.6405], [-0.9953, 0.9413, 0.8664], [0.7615, 0.2299, 0.5894], [0.7861, 0.6889, -0.08664], [-0.9886, 0.5085, 0.3523], [0.1411, 0.6173, 0.809], [-0.3882, 0.1649, -0.8665]]}}
- {name: b1, material: m2, position: [0.01607, 1.346, -0.9044], rotation: [-68.17, 77.52, 134.6], box: {size: [0.268, 0.0798, 0.366]}, linear_damping: 0.5, angular_damping: 1}
- {name: b2, material: m2, position: [0.9028, 1.336, -0.8821], rotation: [159.2, -163.7, 116.2], capsule: {radius: 0.0333, length: 0.172}, velocity: [-0.4579, -1.994, -0.4196]}
- {name: b3, material: m2, position: [-0.8934, 1.358, 0.01053], box: {size: [0.206, 0.0164, 0.225]}, lock: [linear_z, angular_x, angular_y]}
- {name: b4, material: m2, position: [-0.002598, 1.331, 0.01243], sphere: {radius: 0.115492}}
joints:
- {name: j1, bodies: [world, b0], anchor: [-1.03, 1.131, -1.04], fixed: {}}
- {name: j2, bodies: [b0, b1], anchor: [-0.6313, 1.585, -0.8538], distance: {}}
- {name: j3, bodies: [b1, b2], anchor: [0.4073, 1.274, -1.09], prismatic: {axis: [0.6134, 0.4817, 0.3987]}}
- {name: j4, bodies: [b2, b3], anchor: [0.2084, 1.531, -0.6619], distance: {min: 0}}
- {name: j5, bodies: [b2, b3], anchor: [-0.2404, 1.401, -0.7162], revolute: {axis: [-0.4531, 0.2523, -0.5767]}}
- {name: j6, bodies: [b3, b4], anchor: [-0.3742, 1.508, -0.07218], custom: {axis: [-0.6018, 0.138, -0.1294], rows: [{linear: [-0.7882, 0.07372, 0.3901], angular: [0.4337, -0.6683, 0.45]}]}}
- {name: rack, rack_and_pinion: {joints: [j5, j3], radius: 0.269}}
cloth:
- {name: sheet, grid: {size: [2.69, 1.8], cells: [9, 7]}, position: [0, 1.8, 0], rotation: [-90, 0, 0]}
kinematic:
- {name: plough, box: {size: [0.269, 1.35, 1.8]}, position: [-2.69, 0, 0], velocity: [1.8, 0, 0], angular_velocity: [0, 60, 0]}
timeline:
- {at: 0.05, target: b4, angular_velocity: [-70.25, -460.4, -173.6]}
