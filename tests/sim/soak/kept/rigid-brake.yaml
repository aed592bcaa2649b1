# passive, with springs
# A light ball held by a rigid motor carries a heavier body.
steps: 11
materials:
- {name: m0}
- {name: m1}
- {name: m2}
static:
- {name: floor, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
dynamic:
- {name: b0, position: [-0.359, 0.5406, -0.3629], sphere: {radius: 0.0295911}}
- {name: b1, position: [0.00193, 0.5454, -0.3598], cylinder: {radius: 0.03, length: 0.083}, velocity: [1.375, -0.8377, 0.6667]}
joints:
- {name: j0, bodies: [world, b0], anchor: [-0.4226, 0.5563, -0.3729], revolute: {drive: {}}}
- {name: j2, bodies: [b0, b1], anchor: [-0.2766, 0.6265, -0.3578], revolute: {}}
