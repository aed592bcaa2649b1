# passive
# Light bodies on sliders, far from their anchors.
steps: 12
materials:
- {name: m0, density: 493, restitution: 0.8}
- {name: m1, density: 525}
- {name: m2, density: 303}
static:
- {name: floor, material: m0, plane: {}}
dynamic:
- {name: b0, position: [-0.2549, 0.3748, -0.2525], convex: {scale: [0.0387, 0.00616, 0.0122], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [-0.9272, 0.08909, -0.4167], [0.7794, -0.01711, -0.204], [-0.3456, -0.3444, 0.08929], [0.7869, -0.5526, -0.3748], [-0.2624, 0.8183, 0.7262], [0.9269, -0.3566, -0.3177], [-0.3759, -0.1048, -0.4405]]}, velocity: [-1.011, -1.691, 1.782]}
- {name: b1, position: [0.003923, 0.3777, -0.2536], cylinder: {radius: 0.0098, length: 0.0666}}
- {name: b2, material: m0, position: [0.2533, 0.3767, -0.2512], parts: [{capsule: {radius: 0.00285, length: 0.0236}}]}
- {name: b4, position: [0.0009195, 0.3772, 0.004259], cylinder: {radius: 0.0302, length: 0.0995}, velocity: [1.616, -1.445, 0.4741]}
- {name: b5, position: [0.2518, 0.3751, 0.004756], rotation: [37.5, 13.67, -81.77], parts: [{sphere: {radius: 0.00860776}}]}
- {name: b6, material: m0, position: [-0.2452, 0.372, 0.2501], capsule: {radius: 0.0214, length: 0.0401}}
joints:
- {name: j1, bodies: [b0, b1], anchor: [-0.08646, 0.3717, -0.2841], prismatic: {}}
- {name: j4, bodies: [b1, b4], anchor: [0.06242, 0.3801, -0.1275], d6: {}}
- {name: j5, bodies: [b4, b5], anchor: [0.1576, 0.4435, 0.01516], fixed: {}}
- {name: j6, bodies: [b5, b6], anchor: [0.07071, 0.4456, 0.1366], prismatic: {}}
