# passive
# A heap that is large enough to be halved, whose needles bounce under a drum.
seed: 350
rate: 30
steps: 28
solver: {friction: two_directional}
materials:
- {name: m0, density: 381, static_friction: 1.5, dynamic_friction: 0.2, restitution: 1}
- {name: m1, density: 348, static_friction: 0.8, dynamic_friction: 0.5, restitution: 1}
- {name: m2, density: 355, dynamic_friction: 0, restitution: 1, rolling_friction: 0.1, spinning_friction: 0.1}
static:
- {name: floor, material: m0, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
- {name: obstacle, position: [0, 0.193, 0], rotation: [-0.4008, -126, 13.14], parts: [{sphere: {radius: 0.0834924}, position: [-0.06305, 0.06171, 0.00813]}]}
dynamic:
- {name: b0, material: m1, position: [-0.6483, 0.9742, -0.6394], rotation: [170.2, -128.7, -58.9], mesh: {scale: [0.142, 0.0535, 0.0736], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}, velocity: [-1.256, 1.117, -0.6685], linear_damping: 0.5, angular_damping: 1}
- {name: b1, material: m2, position: [-0.005904, 0.9655, -0.6392], rotation: [-171.8, -12.1, -153.7], capsule: {radius: 0.015, length: 0.154}, velocity: [1.736, -1.825, 1.158]}
- {name: b2, material: m2, position: [0.6311, 0.9554, -0.6559], rotation: [-69.41, -160, -151.9], parts: [{mesh: {scale: 0.0295638, vertices: [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], [0, 7, 3], [1, 2, 6], [1, 6, 5]]}, rotation: [57.91, -121.9, 110.5]}, {mesh: {scale: 0.0294794, vertices: [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], [0, 7, 3], [1, 2, 6], [1, 6, 5]]}, position: [0.05579, -0.01736, 0.002104], rotation: [-93.03, -137.6, -12.84]}]}
- {name: b3, material: m0, position: [-0.6378, 0.9561, -0.003298], rotation: [-38.97, 154.6, -176.6], cylinder: {radius: 0.0553, length: 0.121}}
- {name: b4, material: m0, position: [0.003356, 0.9624, -0.01184], cylinder: {radius: 0.0866, length: 0.0591}}
- {name: heap, position: [-0.965, 1.61, -0.965], capsule: {radius: 0.00666, length: 0.141}, repeat: {count: [7, 6, 7], spacing: 0.322, random_rotation: true}}
joints:
- {name: j0, bodies: [world, b0], anchor: [-0.6764, 1.024, -0.7867], custom: {axis: [0.7334, 0.9168, 0.8459], rows: [{linear: [-0.4865, 0.1043, -0.4693], angular: [-0.5828, 0.1353, 0.2611]}]}}
- {name: j1, bodies: [b0, b1], anchor: [-0.4567, 0.7756, -0.6641], revolute: {axis: [-0.918, 0.9014, 0.7449]}}
- {name: j2, bodies: [b0, b2], anchor: [0.08724, 0.8676, -0.7675], prismatic: {axis: [-0.7867, -0.3426, -0.1948], drive: {max_force: 20.2}}}
- {name: j3, bodies: [world, b2], anchor: [0.5904, 1.156, -0.4867], break: {force: 1130}, fixed: {}}
- {name: j4, bodies: [b2, b3], anchor: [0.03692, 0.9997, -0.1564], fixed: {}}
- {name: rack, rack_and_pinion: {joints: [j1, j2], radius: 0.193}}
