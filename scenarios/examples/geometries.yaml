# One body of each geometry drops onto a plane, and a table is made of several parts.
duration: 3
record: {every: 2, precision: 1e-3}

materials:
  - {name: default, density: 600, rolling_friction: 0.1}
  - {name: iron, density: 7800}

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}

dynamic:
  - {name: ball, sphere: {radius: 0.3}, position: [-2, 1, 1], color: "#c8553d"}
  - {name: pill, capsule: {radius: 0.2, length: 0.5}, position: [-1, 1, 1], rotation: [60, 0, 0], color: "#f2b134"}
  - {name: brick, box: {size: [0.6, 0.3, 0.4]}, position: [0, 1, 1], rotation: [10, 20, 10], color: "#2a9d8f"}
  - {name: drum, cylinder: {radius: 0.3, length: 0.4}, position: [1, 1, 1], rotation: [15, 0, 0], color: "#3a7bd9"}
  - name: pyramid # the hull of its points
    convex: {points: [[-0.3, 0, -0.3], [0.3, 0, -0.3], [0.3, 0, 0.3], [-0.3, 0, 0.3], [0, 0.5, 0]]}
    position: [2, 1, 1]
    color: "#a678b5"
  - name: table # mass and inertia are added up from the parts
    position: [0, 1, -0.8]
    color: "#c8964f"
    parts:
      - {box: {size: [1.6, 0.08, 1]}}
      - {cylinder: &leg {radius: 0.04, length: 0.7}, position: [-0.7, -0.39, -0.4]}
      - {cylinder: *leg, position: [0.7, -0.39, -0.4]}
      - {cylinder: *leg, position: [-0.7, -0.39, 0.4]}
      - {cylinder: *leg, position: [0.7, -0.39, 0.4]}
  - name: hammer # a part may have its own material
    position: [0, 1.6, -0.8]
    rotation: [0, 30, 80]
    parts:
      - {capsule: {radius: 0.03, length: 0.6}, color: "#8a6240"}
      - {box: {size: [0.1, 0.1, 0.24]}, position: [0, 0.3, 0], material: iron, color: "#4a5866"}

expect:
  - {target: ball, position: [-2, 0.3, 1], within: 0.01}
  - {target: table, position: [0, 0.74, -0.8], within: 0.05}
  - {target: hammer, above: 0.8, touched: table}
  - {target: [ball, brick, drum, pyramid, table], asleep: true}
