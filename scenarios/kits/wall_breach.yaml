# A mortared wall shrugs off a football, and is breached by a cannonball.
duration: 4
record: {every: 4, precision: 1e-3, events: true}

materials:
  - {name: default, dynamic_friction: 0.7, rolling_friction: 0.1}
  - {name: leather, restitution: 0.7, restitution_combine: max, rolling_friction: 0.1}

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}

kits:
  - {name: wall, file: wall.yaml, instances: [{name: wall}]}

dynamic:
  - {name: football, sphere: {radius: 0.11}, mass: 0.43, position: [-2, 0.8, 0.8], velocity: [6, 2, 0], material: leather, color: ivory}
  - {name: cannonball, sphere: {radius: 0.22}, mass: 150, position: [-3, 0.22, 0], color: "#2b2d33"}

timeline:
  - {at: 1, target: cannonball, velocity: [9, 4, 0]}

expect:
  - {target: football, touched: "wall/*"}
  - {target: "wall/bed*", at: 1, broken: false}
  - {target: [wall/bed3_2, wall/bed4_2], broken: true}
  - {target: wall/row4_2, below: 1}
  - {target: [wall/bed0_0, wall/bed0_4], broken: false}
