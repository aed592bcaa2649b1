# passive, with springs
# A bullet jerks a rack, whose pinion turns many times within a step.
steps: 6
materials:
- {name: m0}
- {name: m1}
static:
- {name: floor, heightfield: {size: [600, 600], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}}
dynamic:
- {name: b0, position: [-0.1583, 0.2398, -0.1595], convex: {scale: [0.022, 0.00191, 0.0212], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [-0.8345, -0.2233, 0.8257], [0.8616, -0.4231, 0.5248], [0.3237, -0.4952, -0.8547], [0.1468, -0.98, -0.9418], [-0.9254, -0.7933, -0.242], [0.9838, -0.1902, 0.9458], [-0.007676, -0.05107, 0.6883], [-0.4805, -0.7699, 0.5608]]}}
- {name: b1, position: [0.001674, 0.24, -0.1615], capsule: {radius: 0.00203, length: 0.0287}, angular_velocity: [-160.5, 400.9, -328.1]}
- {name: b4, position: [0.00116, 0.2412, -0.00296], convex: {scale: [0.0232, 0.0177, 0.0227], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [-0.7392, -0.2331, -0.4482]]}, velocity: [36.97, 47.19, 0.8939]}
- {name: b5, position: [0.1575, 0.2399, -0.001832], capsule: {radius: 0.0181, length: 0.0291}}
joints:
- {name: j1, bodies: [b0, b1], anchor: [-0.04833, 0.2713, -0.2051], revolute: {}}
- {name: j4, bodies: [b4, b5], anchor: [0.126, 0.1936, -0.04689], prismatic: {}}
- {name: rack, rack_and_pinion: {joints: [j1, j4], radius: 0.0477}}
