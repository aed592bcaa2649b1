# A car of 900 kg facing +x, its wheels on y = 0. Give `rear_*` a drive to go, and `steer_*` a position to turn.
materials:
  - {name: tyre, dynamic_friction: 1, friction_combine: max}

x-wheel: &wheel
  mass: 20
  material: tyre
  rotation: [90, 0, 0]
  parts:
    - {cylinder: {radius: 0.38, length: 0.26}, color: "#2b2d33"}
    - {box: {size: [0.44, 0.28, 0.1]}, color: "#d8dde3"}
x-hub: &hub {sphere: {radius: 0.1}, mass: 15, inertia: [1, 1, 1], color: "#7d8b99"}
x-spring: &spring {limit: {lower: -0.15, upper: 0.2}, drive: {position: -0.08, stiffness: 25000, damping: 2500}}

dynamic:
  - name: body
    mass: 790
    position: [0, 0.7, 0]
    center_of_mass: [0, -0.15, 0]
    parts:
      - {box: {size: [3.4, 0.45, 1.4]}, color: "#d9453a"}
      - convex: {points: [[-1.2, 0, -0.68], [-1.2, 0, 0.68], [0.8, 0, -0.68], [0.8, 0, 0.68], [-0.9, 0.5, -0.55], [-0.9, 0.5, 0.55], [0.3, 0.5, -0.55], [0.3, 0.5, 0.55]]}
        position: [0, 0.225, 0]
        color: "#a8cfe6"
  - {<<: *wheel, name: wheel_rear_left, position: [-1.1, 0.38, -0.86]}
  - {<<: *wheel, name: wheel_rear_right, position: [-1.1, 0.38, 0.86]}
  - {<<: *wheel, name: wheel_front_left, position: [1.1, 0.38, -0.86]}
  - {<<: *wheel, name: wheel_front_right, position: [1.1, 0.38, 0.86]}
  - {<<: *hub, name: hub_left, position: [1.1, 0.38, -0.86]}
  - {<<: *hub, name: hub_right, position: [1.1, 0.38, 0.86]}

joints:
  # One D6 joint is both a rear wheel's spring and its driven axle.
  - {name: rear_left, bodies: [body, wheel_rear_left], d6: &rear {axis: [0, 0, -1], normal: [0, 1, 0], y: *spring, twist: {free: true}}}
  - {name: rear_right, bodies: [body, wheel_rear_right], d6: *rear}
  # A front wheel turns on a hub, which rides on its spring and steers about it.
  - {name: steer_left, bodies: [body, hub_left], d6: &strut {axis: [0, 1, 0], x: *spring, twist: {drive: {stiffness: 20000, damping: 1000}}}}
  - {name: steer_right, bodies: [body, hub_right], d6: *strut}
  - {name: front_left, bodies: [hub_left, wheel_front_left], revolute: {axis: [0, 0, -1]}}
  - {name: front_right, bodies: [hub_right, wheel_front_right], revolute: {axis: [0, 0, -1]}}
