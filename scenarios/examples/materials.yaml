# Friction and bounce come from both materials of a pair, by the later of their two combine modes.
duration: 3
record: {every: 2, precision: 1e-3}

materials:
  - {name: floor, dynamic_friction: 0.4}
  - {name: wood, dynamic_friction: 0.6} # averaged with the floor's: 0.5
  - {name: ice, dynamic_friction: 0.2, friction_combine: min} # 0.2
  - {name: rubber, dynamic_friction: 0.9, friction_combine: max, restitution: 0.8, restitution_combine: max}
  - {name: felt, rolling_friction: 0.25, spinning_friction: 0.1, friction_combine: max}

static:
  - {name: ground, plane: {}, material: floor, color: "#d9d4c7"}

x-block: &block {box: {size: [0.5, 0.15, 0.4]}, velocity: [4, 0, 0]}

dynamic:
  - {<<: *block, name: ice, material: ice, position: [0, 0.075, 0], color: "#a8cfe6"}
  - {<<: *block, name: wood, material: wood, position: [0, 0.075, 0.7], color: "#c8964f"}
  - {<<: *block, name: rubber, material: rubber, position: [0, 0.075, 1.4], color: "#4a5866"}
  - {name: bouncer, sphere: {radius: 0.15}, material: rubber, position: [0, 2.15, -1.4], velocity: [1, 0, 0], color: "#c8553d"}
  - {name: roller, sphere: {radius: 0.2}, material: felt, position: [0, 0.2, -0.7], velocity: [3, 0, 0], angular_velocity: [0, 0, -859.4], color: "#2a9d8f"}

# A block slides for v^2 / (2 g friction).
expect:
  - {target: ice, position: [4.08, 0.075, 0], within: 0.03}
  - {target: wood, position: [1.63, 0.075, 0.7], within: 0.03}
  - {target: rubber, position: [0.91, 0.075, 1.4], within: 0.03}
  - {target: bouncer, at: 1.15, above: 1.35, below: 1.5}
  - {target: roller, position: [2.57, 0.2, -0.7], within: 0.05}
