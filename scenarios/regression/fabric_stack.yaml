# Three crates stand on a rug, which keeps them off the ground, and a ball rolls against them.
steps: 12
static:
  - {name: ground, plane: {}}
dynamic:
  - {name: crate, box: {size: [0.2, 0.2, 0.2]}, mass: 2, position: [0, 0.103, 0], repeat: {count: [1, 3, 1], spacing: [0, 0.2, 0]}}
  - {name: ball, sphere: {radius: 0.05}, mass: 0.1, position: [-0.3, 0.05, 0.02], velocity: [1.5, 0, 0]}
cloth:
  - {name: rug, grid: {size: [0.3, 0.3], cells: [3, 3]}, rotation: [-90, 0, 0], position: [0, 0.002, 0]}
expect:
  - {target: rug, always: true, above: 0}
  - {target: crate_2, always: true, position: [0, 0.502, 0], within: 0.004}
