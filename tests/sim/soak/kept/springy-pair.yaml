# passive, with springs
# Two bodies on a stiff springy weld, far from both.
steps: 5
materials:
- {name: m0}
- {name: m1}
static:
- {name: floor, heightfield: {size: [600, 600], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}}
dynamic:
- {name: b1, position: [0.01446, 1.471, -0.9832], cylinder: {radius: 0.0648, length: 0.0389}, velocity: [0.2411, 1.823, 1.364]}
- {name: b2, position: [0.992, 1.49, -0.9752], box: {size: [0.236, 0.0296, 0.435]}}
joints:
- {name: j2, bodies: [b1, b2], anchor: [0.4758, 1.49, -1.178], fixed: {stiffness: 358000.0}}
