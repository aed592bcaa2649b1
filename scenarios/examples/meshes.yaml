# Marbles run through a funnel, and rings fall over a peg: a closed mesh may be dynamic, and stays concave.
duration: 4
record: {every: 2, precision: 1e-3}

materials:
  - {name: default, dynamic_friction: 0.2, rolling_friction: 0.05}

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}
  - {name: funnel, mesh: {file: ../assets/funnel.obj}, position: [-1.2, 1, 0], color: "#7d8b99"}
  - {name: peg, capsule: {radius: 0.07, length: 1.2}, position: [1.2, 0.6, 0], color: "#8a6240"}

dynamic:
  - {name: marble, sphere: {radius: 0.08}, position: [-1.7, 2, -0.3], color: "#3a7bd9", repeat: {count: [3, 2, 3], spacing: 0.3, jitter: 0.03}}
  - {name: ring, mesh: {file: ../assets/ring.obj}, position: [1.2, 1.1, 0], rotation: [8, 0, 0], color: "#c8553d", repeat: {count: [1, 3, 1], spacing: 0.5, jitter: 0.02}}

expect:
  - {target: "marble_*", below: 0.5}
  - {target: "ring_*", position: [1.2, 0.15, 0], within: 0.25}
