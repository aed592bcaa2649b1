# Every action on bodies, with kinematic paths and sleep.
steps: 90
record: {every: 15, events: true}
solver: {broadphase: abp, report_pairs: [kinematic_kinematic, static_kinematic]}

x-cube: &cube {box: {size: [0.2, 0.2, 0.2]}, mass: 2}
x-afloat: &afloat {<<: *cube, gravity_scale: 0}

static:
  - {name: ground, plane: {}}

kinematic:
  - name: lift
    box: {size: [1, 0.1, 1]}
    path:
      interpolation: smooth
      keys: [{time: 0, position: [3, 0.03, 0]}, {time: 1, position: [3, 0.55, 0], rotation: [0, 30, 0]}]
  - {name: paddle, box: {size: [1, 0.2, 0.1]}, position: [6, 0.15, 0], angular_velocity: [0, 90, 0]}
  - {<<: *cube, name: held, position: [9, 0.5, 0]}

dynamic:
  - {<<: *cube, name: rider, position: [3.2, 0.18, 0]}
  - {<<: *cube, name: dozer, position: [0, 0.1, 0], asleep: true}
  - {<<: *cube, name: ghost, position: [0, 0.1, 2]}
  - {<<: *afloat, name: pushed, position: [0, 3, 0]}
  - {<<: *afloat, name: struck, position: [0, 3, 2]}
  - {<<: *afloat, name: thrown, position: [0, 3, 4], linear_damping: 0.5, angular_damping: 0.5, lock: [linear_z, angular_x]}

timeline:
  - {at: 0, until: 0.5, target: pushed, force: [4, 0, 0]}
  - {at: 0.5, until: 1, target: pushed, acceleration: [0, 2, 0]}
  - {at: 0.2, until: 0.4, target: pushed, torque: [0, 0.1, 0]}
  - {at: 0.1, target: struck, impulse: [2, 0, 0], point: [0, 3.05, 2]}
  - {at: 0.2, target: struck, angular_impulse: [0.02, 0, 0]}
  - {at: 0.3, target: struck, velocity_change: [0, 1, 0]}
  - {at: 0.1, target: thrown, velocity: [1, 0, 1], angular_velocity: [90, 90, 0]}
  - {at: 0.5, target: thrown, teleport: {position: [0, 5, 4], rotation: [0, 0, 45]}}
  - {at: 1, target: thrown, become: kinematic}
  - {at: 0.2, target: held, become: dynamic}
  - {at: 0.3, target: dozer, wake: true}
  - {at: 0.4, target: dozer, sleep: true}
  - {at: 0.2, target: ghost, enable: false}
  - {at: 0.6, target: ghost, enable: true}
  - {at: 0.8, gravity: [0, -5, 0]}

expect:
  - {target: pushed, velocity: [1, 1, 0], within: 0.001}
  - {target: struck, velocity: [1, 1, 0], within: 0.001}
  - {target: rider, position: [3.173, 0.7, -0.1], within: 0.01}
  - {target: held, position: [9, 0.1, 0], within: 0.005}
  - {target: dozer, at: 0.5, asleep: true}
  - {target: ghost, asleep: true}
  - {target: lift, touched: ground}
