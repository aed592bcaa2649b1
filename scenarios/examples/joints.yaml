# The seven joint types in a row, each holding one body to a beam.
duration: 4
record: {every: 2, precision: 1e-3, joints: true} # see topple dump --table joints

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}
  - {name: beam, box: {size: [7.5, 0.1, 0.1]}, position: [3, 2.05, 0], color: "#4a5866"}

x-rod: &rod {box: {size: [0.12, 0.12, 0.8]}, mass: 2}
x-cube: &cube {box: {size: [0.3, 0.3, 0.3]}, mass: 2}

dynamic:
  - {<<: *rod, name: bracket, position: [0, 2, 0.45], color: "#c8553d"}
  - {<<: *cube, name: bob, position: [1, 1.7, 0.5], color: "#e58a4e"}
  - {<<: *rod, name: pendant, position: [2, 2, 0.45], velocity: [1, 0, 0], color: "#f2b134"}
  - {<<: *rod, name: flap, position: [3, 2, 0.45], color: "#6aa84f"}
  - {<<: *cube, name: piston, position: [4, 1.8, 0], color: "#2a9d8f"}
  - {<<: *rod, name: propeller, position: [5, 1.8, 0], color: "#3a7bd9"}
  - {<<: *cube, name: hopper, position: [6, 1.8, 0], color: "#a678b5"}

# Anchors and axes are in the world at the start, where every angle and travel is 0.
joints:
  - {name: weld, bodies: [beam, bracket], anchor: [0, 2, 0], fixed: {}, break: {torque: 50}}
  - {name: rope, bodies: [beam, bob], anchor: [1, 2, 0], distance: {min: 0, max: 1}}
  - {name: socket, bodies: [beam, pendant], anchor: [2, 2, 0], spherical: {axis: [0, 0, 1], swing: 60}}
  - {name: hinge, bodies: [beam, flap], anchor: [3, 2, 0], revolute: {axis: [1, 0, 0], limit: {upper: 45, restitution: 0.5}}}
  - {name: slider, bodies: [beam, piston], prismatic: {axis: [0, -1, 0], drive: {velocity: 0.4, max_force: 100}, limit: {upper: 1}}}
  - name: mount # springs along y, and is driven about it
    bodies: [beam, propeller]
    d6: {axis: [0, 1, 0], x: {drive: {stiffness: 40, damping: 8}}, twist: {drive: {velocity: 180}}}
  - {name: stop, bodies: [beam, hopper], contact: {normal: [0, 1, 0], separation: 0.8, restitution: 0.6}}

timeline:
  - {at: 2, until: 2.2, target: bracket, force: [0, -120, 0]}

expect:
  - {target: weld, at: 1.9, broken: false}
  - {target: weld, broken: true}
  - {target: bob, above: 0.99, always: true}
  - {target: pendant, above: 1.6, always: true}
  - {target: flap, position: [3, 1.682, 0.318], within: 0.01}
  - {target: piston, position: [4, 0.8, 0], within: 0.01}
  - {target: propeller, position: [5, 1.31, 0], within: 0.01}
  - {target: hopper, position: [6, 1, 0], within: 0.01}
