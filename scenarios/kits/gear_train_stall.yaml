# A motor drives a gear train until its rack reaches the end of its rail, and stalls.
duration: 4
record: {every: 4, precision: 1e-4, joints: true}

kits:
  - {name: gears, file: gear_train.yaml, self_collision: false, instances: [{name: gears, position: [0, 1, 0]}]}

timeline:
  - {at: 0, target: gears/input, drive: {velocity: 360, max_force: 60}}

expect:
  - {target: gears/rack, at: 2, velocity: [0.3142, 0, 0], within: 0.005}
  - {target: gears/rack, position: [1.85, 0.76, 0.11], within: 0.01, max_speed: 0.01}
