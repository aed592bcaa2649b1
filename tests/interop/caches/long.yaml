# A flag with more frames than one mesh may have morph targets, and a blade at 300 turns a minute.
duration: 36
wind: {velocity: [5, 0, 1]}
kinematic:
  - {name: pole, box: {size: [0.01, 0.01, 0.01]}, position: [-0.6, 3, 0], velocity: [0.1, 0, 0]}
dynamic:
  - {name: blade, box: {size: [2, 0.02, 0.1]}, position: [1, 0, 0], velocity: [0, 0, -31.416], angular_velocity: [0, 1800, 0]}
joints:
  - {bodies: [world, blade], anchor: [0, 0, 0], revolute: {axis: [0, 1, 0]}}
cloth:
  - {name: flag, grid: {size: [1, 1], cells: [3, 2]}, position: [0, 3, 0], pins: [{edge: left, body: pole}]}
