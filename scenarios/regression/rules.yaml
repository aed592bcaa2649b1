# Contact rules, layers, a trigger, and a kit that carries cloth.
steps: 60
record: {every: 10, events: true}
solver: {friction: one_directional, position_iterations: 6, velocity_iterations: 1, bounce_threshold: 0.5, max_depenetration_velocity: 1}

x-cube: &cube {box: {size: [0.2, 0.2, 0.2]}, mass: 2}

static:
  - {name: ground, plane: {}}
  - {name: shelf, box: {size: [3, 0.05, 0.6]}, position: [3, 0.5, 0], layer: shelves}
  - {name: gate, box: {size: [0.1, 1, 1]}, position: [0.4, 0.5, 0], trigger: true}

dynamic:
  - {<<: *cube, name: parcel, position: [0, 0.1, 0]}
  - {<<: *cube, name: jumper, position: [2, 0.1, 0], velocity: [0, 4, 0]}
  - {<<: *cube, name: ghost, position: [3, 0.8, 0], ignore: [shelves]}
  - {<<: *cube, name: spirit, position: [4, 0.8, 0]}
  - {name: sponge, sphere: {radius: 0.1}, mass: 2, position: [0, 0.1, 2]}
  - {name: bouncer, sphere: {radius: 0.1}, position: [0, 0.4, 3], position_iterations: 9}

kits:
  - name: stand
    self_collision: false
    dynamic:
      - {name: foot, box: {size: [0.4, 0.1, 0.4]}, position: [0, 0.05, 0]}
      - {name: mast, capsule: {radius: 0.02, length: 0.8}, position: [0, 0.45, 0]}
    joints: [{bodies: [foot, mast], anchor: [0, 0.1, 0], fixed: {}}]
    cloth: [{name: pennant, grid: {size: [0.3, 0.2], cells: [4, 3]}, position: [0.18, 0.7, 0], pins: [{edge: left, body: mast}]}]
    instances: [{name: stand, position: [0, 0, 5], rotation: [0, 30, 0], velocity: [1, 0, 0]}]

contact_rules:
  - {between: [ground, parcel], surface_velocity: [1, 0, 0], static_friction: 0.9, dynamic_friction: 0.8}
  - {between: [shelf, jumper], one_way: [0, 1, 0]}
  - {between: [shelf, spirit], ignore: true}
  - {between: [ground, sponge], stiffness: 1000, damping: 80, max_force: 100}
  - {between: [ground, bouncer], restitution: 0.6}

timeline:
  - {at: 0.3, wind: {velocity: [4, 0, 0]}}

expect:
  - {target: parcel, velocity: [1, 0, 0], within: 0.01, touched: gate}
  - {target: jumper, position: [2, 0.625, 0], within: 0.03}
  - {target: [ghost, spirit], below: 0.11}
  - {target: sponge, position: [0, 0.0804, 2], within: 0.002}
  - {target: bouncer, at: 0.4, above: 0.18}
  - {target: stand/pennant, above: 0.3}
