# A heightfield and a mesh 20 km out, with bullets against a wall and against a moving plate.
steps: 50
record: {every: 10}
solver: {broadphase: mbp}

static:
  - name: bowl
    position: [20000, 0, 0]
    heightfield:
      size: [4, 4]
      heights: [[0.8, 0.5, 0.4, 0.5, 0.8], [0.5, 0.2, 0.1, 0.2, 0.5], [0.4, 0.1, 0, 0.1, 0.4], [0.5, 0.2, 0.1, 0.2, 0.5], [0.8, 0.5, 0.4, 0.5, 0.8]]
  - name: gutter
    position: [20005, 0, 0]
    mesh:
      vertices: [[-1, 0.5, -1], [0, 0, -1], [1, 0.5, -1], [-1, 0.5, 1], [0, 0, 1], [1, 0.5, 1]]
      triangles: [[0, 3, 1], [1, 3, 4], [1, 4, 2], [2, 4, 5]]
  - {name: wall, box: {size: [0.02, 2, 2]}, position: [20000, 5, 0]}

dynamic:
  - {name: ball, sphere: {radius: 0.2}, position: [19999, 0.6, 0.3]}
  - {name: crate, box: {size: [0.4, 0.3, 0.3]}, position: [20000.9, 0.6, -0.6], rotation: [10, 30, 0]}
  - {name: drum, cylinder: {radius: 0.2, length: 0.3}, position: [20000.4, 0.6, 1], rotation: [80, 0, 0]}
  - {name: pill, capsule: {radius: 0.1, length: 0.4}, position: [20005.5, 0.6, 0.5], rotation: [90, 0, 0]}
  - {name: rock, convex: {points: [[0.2, 0, 0], [-0.1, 0, 0.2], [-0.1, 0, -0.2], [0, 0.25, 0]]}, position: [20004.6, 0.5, -0.5]}
  - {name: bullet, sphere: {radius: 0.02}, position: [19990, 5, 0], velocity: [250, 0, 0], gravity_scale: 0}
  - {name: dart, sphere: {radius: 0.02}, mass: 1, position: [19990, 8, 0], velocity: [200, 0, 0], gravity_scale: 0}
  - {name: plate, box: {size: [0.02, 1, 1]}, mass: 9, position: [20000, 8, 0], gravity_scale: 0}

expect:
  - {target: [ball, crate, drum], touched: bowl}
  - {target: [pill, rock], touched: gutter}
  - {target: [ball, crate, drum, pill, rock], above: 0, always: true}
  - {target: bullet, at: 0.1, position: [19999.9, 5, 0], within: 0.08}
  - {target: [dart, plate], at: 0.1, velocity: [20, 0, 0], within: 1}
