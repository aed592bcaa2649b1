steps: 8
record: {every: 2, precision: 0}
static: [{name: ramp, mesh: {vertices: [[0, -1, 0], [0, -1, 1], [1, -1, 0]], triangles: [[0, 1, 2]]}}]
cloth: [{name: flag, grid: {size: [1, 1], cells: [2, 2]}, pins: [{edge: left}]}]
