# Layers sort balls through a sieve, triggers tell where each lands, and a kinematic probe reports what it meets.
duration: 3
record: {every: 2, precision: 1e-3, events: true} # see topple dump --table events
solver: {report_pairs: [static_kinematic]}

materials:
  - {name: default, rolling_friction: 0.15}

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}
  - {name: sieve, box: {size: [2.4, 0.05, 1.4]}, position: [0, 1.2, 0], rotation: [0, 0, -20], layer: sieve, color: "#7d8b99"}
  - {name: under, box: {size: [1.6, 0.1, 1.4]}, position: [-0.4, 0.05, 0], trigger: true, color: "#f2c166"}
  - {name: beyond, box: {size: [2, 0.1, 1.4]}, position: [2.2, 0.05, 0], trigger: true, color: "#a8cfe6"}

kinematic:
  - {name: probe, sphere: {radius: 0.08}, position: [-0.9, 3, -0.6], velocity: [0, -0.8, 0], color: "#2b2d33"}

dynamic:
  - {name: fine, sphere: {radius: 0.1}, position: [-0.8, 2, -0.3], ignore: [sieve], color: "#f2b134", repeat: {count: [3, 1, 2], spacing: [0.35, 0, 0.6]}}
  - {name: coarse, sphere: {radius: 0.16}, position: [-0.6, 2.5, -0.4], color: "#3a7bd9", repeat: {count: [1, 1, 3], spacing: 0.4}}

expect:
  - {target: "fine_*", touched: under, asleep: true}
  - {target: "coarse_*", touched: beyond}
  - {target: probe, touched: sieve}
