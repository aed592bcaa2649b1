# A car drives over dunes, steers to its left and brakes.
duration: 9
record: {every: 6, precision: 1e-3}

static:
  - {name: dunes, heightfield: {file: ../assets/dunes.png, size: [40, 20], range: [-0.6, 0.9]}, color: "#e0c48f"}

kits:
  - {name: car, file: car.yaml, self_collision: false, instances: [{name: car, position: [-17, 0.05, 2]}]}

timeline:
  - {at: 0.2, target: "car/rear_*", drive: {axis: twist, velocity: 650, max_force: 700}}
  - {at: 4.5, target: "car/steer_*", drive: {axis: twist, position: 10}}
  - {at: 7, target: "car/rear_*", drive: {axis: twist, velocity: 0, max_force: 2000}}

expect:
  - {target: "car/wheel_*", touched: dunes}
  - {target: car/body, above: 0, below: 1.6, always: true}
  - {target: car/body, position: [9.5, 0.7, -4.5], within: 2.5, max_speed: 0.5}
