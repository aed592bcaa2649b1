# passive
# Under PGS, a bullet whirls a rod through radians in a step.
steps: 2
solver: {type: pgs}
materials:
- {name: m0, density: 301}
- {name: m1, density: 302}
static:
- {name: floor, heightfield: {size: [600, 600], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}}
dynamic:
- {name: b2, position: [0.241, 0.3616, -0.2395], rotation: [-138, 96.52, 148.3], capsule: {radius: 0.0195, length: 0.0253}, velocity: [-24.16, 25.48, 38.4]}
- {name: b5, material: m0, position: [0.2438, 0.3581, -0.001377], box: {size: [0.0322, 0.006, 0.079]}}
- {name: b7, position: [0.002358, 0.3591, 0.2396], capsule: {radius: 0.0326, length: 0.1}, velocity: [-1.254, -0.6825, -0.1231]}
- {name: b8, position: [0.2425, 0.3553, 0.2408], rotation: [-17.84, -73.3, 120.8], parts: [{convex: {scale: [0.0169, 0.00422, 0.0101], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [-0.7048, 0.1935, -0.4942], [0.01778, -0.8643, 0.7442], [0.2529, 0.1303, 0.5486], [0.5728, 0.3492, -0.6673], [0.7879, 0.4079, 0.8554], [0.5541, 0.2506, -0.4836], [-0.8932, 0.6735, -0.04712], [0.8096, 0.2909, -0.7843], [0.9978, 0.1842, 0.2598], [0.7621, -0.6721, -0.7012]]}, position: [0.01272, -0.0001388, -0.01073], rotation: [117.7, 91.73, -20.74]}], ccd: true}
joints:
- {name: j3, bodies: [b2, b5], anchor: [0.225, 0.2975, -0.07447], d6: {axis: [0.6063, -0.5815, 0.4613]}}
- {name: j4, bodies: [b2, b7], anchor: [0.09853, 0.3294, -0.04529], distance: {}}
