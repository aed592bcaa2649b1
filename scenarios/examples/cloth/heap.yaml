# Three scarves fall on each other. No layer passes through another, and friction keeps the heap.
duration: 1.5
record: {every: 2, precision: 1e-3}
x-scarf: &scarf {grid: {size: [0.3, 0.7], cells: [12, 28]}, drag: 0.3}
static:
  - {name: ground, plane: {}}
cloth:
  - {<<: *scarf, name: first, preset: wool, position: [0, 0.37, 0], rotation: [8, 0, 10], color: red}
  - {<<: *scarf, name: second, preset: cotton, position: [0, 0.6, 0.1], rotation: [8, 15, -15], color: white}
  - {<<: *scarf, name: third, preset: jersey, position: [0.05, 1.4, 0.05], rotation: [-10, 70, 5], color: teal}
measure:
  - {name: crossings, target: "*", of: crossings, across: sum, over: max, between: [0, 0]}
expect:
  - {target: "*", below: 0.15}
