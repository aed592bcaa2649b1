# The four ways to push a body, and the keys that change how it answers: locks, damping and a gravity scale.
duration: 2
record: {every: 2, precision: 1e-3}

materials:
  - {name: default, dynamic_friction: 0}

static:
  - {name: ice, plane: {}, color: "#cfe3ec"}

x-puck: &puck {cylinder: {radius: 0.2, length: 0.1}, mass: 4}

dynamic:
  - {<<: *puck, name: by_force, position: [0, 0.05, 0], color: "#c8553d"}
  - {<<: *puck, name: by_acceleration, position: [0, 0.05, 0.6], color: "#f2b134"}
  - {<<: *puck, name: by_impulse, position: [0, 0.05, 1.2], color: "#2a9d8f"}
  - {<<: *puck, name: by_velocity_change, position: [0, 0.05, 1.8], color: "#3a7bd9"}
  - {name: upright, capsule: {radius: 0.15, length: 0.8}, position: [0, 0.55, -0.8], mass: 4, lock: [angular_x, angular_z], color: "#a678b5"}
  - {name: balloon, sphere: {radius: 0.25}, position: [0, 0.3, -1.6], gravity_scale: -0.3, linear_damping: 3, color: "#e58fa5"}

# Each of the four pucks ends at 2 m/s.
timeline:
  - {at: 0, until: 1, target: by_force, force: [8, 0, 0]}
  - {at: 0, until: 1, target: by_acceleration, acceleration: [2, 0, 0]}
  - {at: 0.5, target: by_impulse, impulse: [8, 0, 0]}
  - {at: 0.5, target: by_velocity_change, velocity_change: [2, 0, 0]}
  - {at: 0.5, target: upright, impulse: [8, 0, 0], point: [0, 1, -0.8]} # it would tumble but for its locks
  - {at: 0, until: 1, target: by_force, torque: [0, 0.2, 0]}

expect:
  - {target: ["by_*", upright], velocity: [2, 0, 0], within: 0.01}
  - {target: upright, above: 0.54, always: true}
  - {target: balloon, velocity: [0, 0.98, 0], within: 0.02}
