# Rays, sweeps and overlaps look at the scene as it runs. topple dump --table queries prints what they find.
duration: 3
record: {every: 2, precision: 1e-3}

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}
  - {name: window, box: {size: [0.04, 1.5, 1.5]}, position: [1, 0.75, 0], layer: glass, color: "#a8cfe6"}
  - {name: pillar, cylinder: {radius: 0.3, length: 2}, position: [2.5, 1, 0], color: "#b8b0a0"}

kinematic:
  - {name: drone, box: {size: [0.4, 0.1, 0.4]}, position: [-2, 2.5, 0], velocity: [1.5, 0, 0], color: "#c8553d"}

dynamic:
  - {name: crate, box: {size: [0.6, 0.6, 0.6]}, position: [-0.5, 0.3, 0], color: "#c8964f", repeat: {count: [1, 2, 1], spacing: 0.6}}

queries:
  # In the drone's frame, twice a second.
  - {name: altimeter, every: 30, body: drone, raycast: {direction: [0, -1, 0], distance: 10}}
  # Every body along the ray, but for the glass.
  - {name: line_of_sight, at: 1, ignore: [glass], raycast: {origin: [-2, 1, 0], direction: [1, 0, 0], all: true}}
  # How far could a ball roll?
  - {name: clearance, at: 1, sweep: {origin: [-2, 0.3, 0.4], direction: [1, 0, 0], sphere: {radius: 0.25}}}
  # What is within reach of a blast?
  - {name: blast, at: 2, overlap: {origin: [0.3, 0.5, 0], sphere: {radius: 0.8}}}

expect:
  - {target: drone, position: [2.5, 2.5, 0], within: 0.001}
  - {target: "crate_*", asleep: true} # a query wakes nothing
