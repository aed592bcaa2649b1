# A pole on a cart. Left alone it falls; the script beside this file keeps it up by pushing the cart:
#   topple run cart_pole.yaml --control 'python3 cart_pole.py'
duration: 6
record: {every: 4, joints: true}
dynamic:
  - {name: cart, box: {size: [0.4, 0.15, 0.2]}, mass: 1}
  - {name: pole, box: {size: [0.04, 1, 0.04]}, mass: 0.2, position: [0, 0.5, 0.15], angular_velocity: [0, 0, 40], velocity: [-0.35, 0, 0]}
joints:
  - {name: rail, bodies: [world, cart], prismatic: {axis: [1, 0, 0], limit: {lower: -2, upper: 2}}}
  - {name: hinge, bodies: [cart, pole], anchor: [0, 0, 0.15], revolute: {axis: [0, 0, 1]}}
measure:
  - {name: lean, target: pole, of: tilt, over: max, from: 4}
  - {name: push, target: rail, of: effort, over: peak}
  - {name: travel, target: rail, of: position, over: peak, between: [0, 1]}
expect:
  - {target: cart, always: true, above: -0.01}
