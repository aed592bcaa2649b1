dynamic:
  - {name: a, sphere: {radius: 1}}
  - {name: b, sphere: {radius: 1}, position: [3, 0, 0]}
joints:
  - {name: hinge, bodies: [a, b], revolute: {axis: [0, 0, 1], limit: {lower: -20, upper: 20}, drive: {velocity: 90}}}
