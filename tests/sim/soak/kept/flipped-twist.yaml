# driven
# A twist limit jumps as its swing passes half a turn.
rate: 30
steps: 8
solver: {friction: two_directional}
materials:
- {name: m0, density: 324, restitution: 0.8}
- {name: m2, density: 332, dynamic_friction: 0.8, restitution: 0.3}
static:
- {name: floor, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b0, material: m2, position: [-0.3996, 0.6039, -0.3963], rotation: [138.2, 11.49, -44.15], parts: [{cylinder: {radius: 0.0238, length: 0.0514}, rotation: [5.551, -79.11, -46.26]}], angular_velocity: [40.31, -470.2, -364.7], lock: [linear_x]}
- {name: b1, material: m0, position: [-0.003768, 0.6007, -0.3969], parts: [{cylinder: {radius: 0.00896, length: 0.0251}, rotation: [94.24, 147.5, -55.62]}, {capsule: {radius: 0.00256, length: 0.0551}, position: [-0.007049, 0.005693, 0.0125]}, {cylinder: {radius: 0.00276, length: 0.0528}, position: [-0.01357, 0.01489, 0.01681], rotation: [-176.2, 137.3, -12.36]}], velocity: [-1.001, 1.431, -0.222]}
- {name: b2, material: m2, position: [0.401, 0.5974, -0.4055], rotation: [-6.46, 47.33, 164.2], sphere: {radius: 0.0250152}, angular_velocity: [-305.2, 138, 43.64]}
- {name: b5, material: m2, position: [0.3967, 0.6072, -0.00714], mesh: {scale: [0.0814, 0.0786, 0.0609], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}, angular_velocity: [-410.6, -441, -404.3]}
- {name: b9, position: [-0.3954, 1.007, -0.3994], rotation: [18.9, -78.12, -175], capsule: {radius: 0.00688, length: 0.0901}, linear_damping: 0.5}
- {name: b13, position: [0.002695, 1.006, 0.002761], sphere: {radius: 0.0699123}}
- {name: b14, material: m0, position: [0.3928, 1, -0.001946], sphere: {radius: 0.0303436}, angular_velocity: [154.3, 465.5, -459.6], lock: [angular_y]}
- {name: b15, position: [-0.3961, 0.9923, 0.4021], capsule: {radius: 0.00632, length: 0.0325}, velocity: [-1.714, -0.3689, -0.971]}
- {name: b16, material: m2, position: [0.003399, 1.002, 0.3988], cylinder: {radius: 0.04, length: 0.101}, velocity: [-10.36, -14.98, 45.87]}
joints:
- {name: j1, bodies: [b0, b1], anchor: [-0.148, 0.6185, -0.4486], d6: {axis: [0.03016, -0.8601, 0.5447], y: {free: true}, twist: {limit: {lower: -10.1, upper: 1.34}}, swing_y: {free: true}, swing_z: {drive: {max_force: 15.6}}}}
- {name: j2, bodies: [b0, b2], anchor: [-0.06054, 0.5664, -0.3617], fixed: {}}
- {name: j5, bodies: [world, b5], anchor: [0.2863, 0.497, -0.07783], revolute: {drive: {max_force: 4.51}}}
- {name: j9, bodies: [b5, b9], anchor: [-0.04215, 0.7762, -0.2294], fixed: {}}
- {name: j14, bodies: [b0, b13], anchor: [-0.1362, 0.8506, -0.2718], revolute: {axis: [-0.843, 0.6176, 0.402]}}
- {name: j15, bodies: [b13, b14], anchor: [0.1922, 0.9211, 0.09751], custom: {axis: [-0.1211, 0.5127, 0.7754], rows: [{linear: [-0.5323, 0.286, -0.7127], angular: [-0.1013, 0.395, -0.3952]}]}}
- {name: j16, bodies: [b14, b15], anchor: [-0.09584, 0.9663, 0.1938], prismatic: {axis: [0.2444, -0.5944, 0.6583]}}
- {name: j17, bodies: [b15, b16], anchor: [-0.1382, 1.048, 0.4413], d6: {axis: [-0.4195, 0.2377, 0.4144], x: {limit: {upper: 0.00738}}, twist: {limit: {lower: -20.4, upper: 61.8}}}}
- {name: rack, rack_and_pinion: {joints: [j5, j16], radius: 0.12}}
