# Dominoes sleep until they are touched, and again once they have fallen. A sleeping body costs next to nothing.
duration: 6
record: {every: 2, precision: 1e-3, events: true} # topple dump --table events lists each sleep and wake

materials:
  - {name: default, dynamic_friction: 0.4}

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}

kinematic:
  - {name: shelf, box: {size: [0.8, 0.06, 0.6]}, position: [2.4, 0.8, -1.2], color: "#8a6240"}

dynamic:
  - {name: domino, box: {size: [0.08, 0.6, 0.3]}, position: [0, 0.3, 0], asleep: true, color: "#3d5a80", repeat: {count: [14, 1, 1], spacing: 0.36}}
  - {name: vase, box: {size: [0.25, 0.3, 0.25]}, position: [2.4, 0.98, -1.2], color: "#c8553d"}
  - {name: watchman, sphere: {radius: 0.15}, position: [1, 0.15, -1.2], sleep_threshold: 0, color: "#f2b134"}

timeline:
  - {at: 0.5, target: domino_0, impulse: [4, 0, 0], point: [0, 0.55, 0]}
  - {at: 2, target: shelf, enable: false} # what loses its support wakes

expect:
  - {target: domino_13, at: 1, asleep: true}
  - {target: vase, at: 1.9, asleep: true}
  - {target: ["domino_*", vase], below: 0.2, asleep: true}
  - {target: watchman, asleep: false, always: true}
