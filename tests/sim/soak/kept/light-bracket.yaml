# passive
# A light plate, welded far from itself, carries a ball 20 times as heavy.
steps: 9
materials:
- {name: m0}
- {name: m1}
- {name: m2}
static:
- {name: floor, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
dynamic:
- {name: b0, position: [-0.8277, 1.251, -0.8365], box: {size: [0.102, 0.12, 0.307]}}
- {name: b1, position: [-0.008609, 1.252, -0.836], parts: [{box: {size: [0.0956, 0.0226, 0.163]}}]}
- {name: b2, position: [0.8409, 1.238, -0.8383], sphere: {radius: 0.1215}, velocity: [-1.431, 0.05919, 1.475]}
joints:
- {name: j0, bodies: [world, b0], anchor: [-1.003, 1.43, -0.8378], fixed: {}}
- {name: j2, bodies: [b0, b1], anchor: [-0.4917, 1.234, -0.7566], fixed: {}}
- {name: j3, bodies: [b1, b2], anchor: [0.6451, 1.052, -0.8963], revolute: {axis: [0.01583, 0.2193, 0.5344]}}
