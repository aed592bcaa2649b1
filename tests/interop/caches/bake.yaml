# Every kind of shape, a body of several parts, awkward names, a door that is away for a while, and cloth from
# a grid and from a mesh with a seam.
steps: 60
static:
  - {name: ground, plane: {}, color: "#808080"}
  - {name: hills, heightfield: {heights: [[0, 0.5, 0], [0.3, 1, 0.2], [0, 0.4, 0]], size: [4, 4]}, position: [-6, 0, 0]}
  - {name: door, box: {size: [1, 2, 0.1]}, position: [9, 1, 0]}
  - {name: zone, box: {size: [1, 1, 1]}, position: [0, 0.5, 3], trigger: true}
kinematic:
  - {name: fan, box: {size: [1, 0.1, 0.2]}, position: [0, 3, -3], angular_velocity: [0, 500, 0]}
dynamic:
  - name: crate
    box: {size: [0.6, 0.4, 0.5]}
    position: [0, 1, 0]
    rotation: [20, 30, 40]
    color: "#c08040"
    repeat: {count: [1, 2, 1], spacing: [0, 1, 0]}
  - {name: ball, sphere: {radius: 0.3}, position: [2, 1, 0], velocity: [1, 0, 0.5], color: red}
  - {name: pill, capsule: {radius: 0.15, length: 0.5}, position: [-2, 1, 0], rotation: [0, 0, 60]}
  - {name: '3 "é" <drum> \', cylinder: {radius: 0.3, length: 0.5}, position: [4, 1, 0], rotation: [70, 0, 0]}
  - {name: a_b, sphere: {radius: 0.1}, position: [7, 1, 0]}
  - {name: a.b, sphere: {radius: 0.1}, position: [7, 1, 1]}
  - {name: rock, convex: {points: [[0, 0, 0], [0.5, 0, 0], [0, 0.6, 0], [0, 0, 0.7]]}, position: [-2, 1, 2]}
  - name: wedge
    mesh:
      vertices: [[0, 0, 0], [0.5, 0, 0], [0, 0.5, 0], [0, 0, 0.5]]
      triangles: [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]
    position: [2, 1, 2]
  - name: hammer
    position: [0, 2, -1.5]
    angular_velocity: [0, 0, 400]
    parts:
      - {box: {size: [0.1, 0.6, 0.1]}, color: "#804000"}
      - {box: {size: [0.4, 0.15, 0.15]}, position: [0, 0.35, 0], rotation: [0, 45, 0], color: "#404040"}
cloth:
  - {name: "旗 #1", grid: {size: [1.5, 1], cells: [6, 4]}, position: [0, 4, 3], rotation: [-70, 0, 0], pins: [{edge: top}]}
  - {name: cape, mesh: {file: cape.obj}, position: [3, 4, 3], rotation: [-80, 0, 0], pins: [{vertices: [0, 5]}]}
timeline:
  - {at: 0.25, target: door, enable: false}
  - {at: 0.75, target: door, enable: true}
