# Two walkers race, one with its motor turned up.
duration: 8
record: {every: 6, precision: 1e-3}

materials:
  - {name: default, dynamic_friction: 0.9}

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}
  - {name: finish, box: {size: [0.02, 0.8, 2.4]}, position: [2.1, 0.4, 0], trigger: true, color: ivory}

kits:
  - name: walker
    file: walker.yaml
    self_collision: false
    instances: [{name: slow, position: [0, 0, 0.6]}, {name: fast, position: [0, 0, -0.6]}]

timeline:
  - {at: 0, target: fast/motor, drive: {velocity: 270}}

expect:
  - {target: slow/hull, position: [1.28, 0.4, 0.6], within: 0.15}
  - {target: fast/hull, position: [1.92, 0.4, -0.6], within: 0.25, touched: finish}
