# Two hands wring a towel by two and a half turns, and come nearer as it shortens.
duration: 2.5
record: {every: 2, precision: 1e-3}
kinematic:
  - {name: left, capsule: {radius: 0.012, length: 0.3}, position: [-0.42, 1, 0], velocity: [0.04, 0, 0], angular_velocity: [180, 0, 0]}
  - {name: right, capsule: {radius: 0.012, length: 0.3}, position: [0.42, 1, 0], velocity: [-0.04, 0, 0], angular_velocity: [-180, 0, 0]}
cloth:
  - name: towel
    grid: {size: [0.8, 0.27], cells: [36, 12]}
    position: [0, 1, 0]
    color: teal
    pins: [{edge: left, body: left}, {edge: right, body: right}]
measure:
  - {name: crossings, target: towel, of: crossings, over: max, between: [0, 0]}
expect:
  - {target: towel, always: true, max_strain: 0.1}
