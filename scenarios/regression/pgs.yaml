# The PGS solver with two-directional friction: a stack, a sliding box and a hinged pair.
steps: 60
record: {every: 10}
solver: {type: pgs, friction: two_directional, sleep: false}

static:
  - {name: ground, plane: {}}

dynamic:
  - {name: crate, box: {size: [0.4, 0.4, 0.4]}, position: [0, 0.2, 0], repeat: {count: [1, 3, 1], spacing: [0, 0.4, 0]}}
  - {name: puck, box: {size: [0.3, 0.1, 0.3]}, position: [0, 0.05, 2], velocity: [3, 0, 0]}
  - {name: upper, capsule: {radius: 0.05, length: 0.4}, position: [0.25, 2, 4], rotation: [0, 0, 90]}
  - {name: lower, capsule: {radius: 0.05, length: 0.4}, position: [0.75, 2, 4], rotation: [0, 0, 90]}

joints:
  - {bodies: [world, upper], anchor: [0, 2, 4], spherical: {}}
  - {bodies: [upper, lower], anchor: [0.5, 2, 4], revolute: {axis: [0, 0, 1], limit: {lower: -30, upper: 30}}}

expect:
  - {target: crate_2, position: [0, 1, 0], within: 0.01}
  - {target: puck, position: [0.917, 0.05, 2], within: 0.04}
  - {target: lower, above: 1.23, always: true}
