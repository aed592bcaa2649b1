# A wrecking ball swings through a pyramid of blocks and into a curtain, under a flag in the wind.
duration: 6
record: {every: 2, precision: 1e-3}

materials:
  - {name: default, static_friction: 0.7, dynamic_friction: 0.6}
  - {name: wood, density: 500, static_friction: 0.6, dynamic_friction: 0.5}
  - {name: steel, density: 7800, dynamic_friction: 0.3}

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}
  - name: gantry
    color: "#4a5866"
    parts:
      - {cylinder: {radius: 0.08, length: 4.6}, position: [0, 2.3, -2.2]}
      - {cylinder: {radius: 0.08, length: 4.6}, position: [0, 2.3, 2.2]}
      - {box: {size: [0.2, 0.2, 4.7]}, position: [0, 4.7, 0]}
      - {cylinder: {radius: 0.03, length: 1.5}, position: [0, 5.55, 2.2]}
  - name: rail
    color: "#4a5866"
    parts:
      - {cylinder: {radius: 0.04, length: 3.1}, position: [2.4, 1.55, -1.4]}
      - {cylinder: {radius: 0.04, length: 3.1}, position: [2.4, 1.55, 1.4]}
      - {capsule: {radius: 0.04, length: 2.8}, position: [2.4, 3.1, 0], rotation: [90, 0, 0]}

# Keys that start with x- hold YAML anchors, which << merges into an entry.
x-block: &block {box: {size: [0.3, 0.3, 0.3]}, material: wood}

dynamic:
  - {<<: *block, name: row1, position: [-0.17, 0.15, -1.36], color: "#c8553d", repeat: {count: [2, 1, 9], spacing: 0.34}}
  - {<<: *block, name: row2, position: [-0.17, 0.45, -1.19], color: "#d96c47", repeat: {count: [2, 1, 8], spacing: 0.34}}
  - {<<: *block, name: row3, position: [-0.17, 0.75, -1.02], color: "#e58a4e", repeat: {count: [2, 1, 7], spacing: 0.34}}
  - {<<: *block, name: row4, position: [-0.17, 1.05, -0.85], color: "#eda65a", repeat: {count: [2, 1, 6], spacing: 0.34}}
  - {<<: *block, name: row5, position: [-0.17, 1.35, -0.68], color: "#f2c166", repeat: {count: [2, 1, 5], spacing: 0.34}}
  - {<<: *block, name: row6, position: [-0.17, 1.65, -0.51], color: "#eda65a", repeat: {count: [2, 1, 4], spacing: 0.34}}
  - {<<: *block, name: row7, position: [-0.17, 1.95, -0.34], color: "#e58a4e", repeat: {count: [2, 1, 3], spacing: 0.34}}
  - {<<: *block, name: row8, position: [-0.17, 2.25, -0.17], color: "#d96c47", repeat: {count: [2, 1, 2], spacing: 0.34}}
  - {<<: *block, name: row9, position: [-0.17, 2.55, 0.00], color: "#c8553d", repeat: {count: [2, 1, 1], spacing: 0.34}}
  # The chain starts level, out along -x. The ball weighs 300 times as much as a link.
  - name: link
    capsule: {radius: 0.04, length: 0.42}
    position: [-0.25, 4.5, 0]
    rotation: [0, 0, 90]
    mass: 3
    color: "#7d8b99"
    repeat: {count: [6, 1, 1], spacing: [-0.5, 0, 0]}
  - {name: ball, sphere: {radius: 0.4}, position: [-3.4, 4.5, 0], mass: 900, material: steel, color: "#2f4858"}

joints:
  - {name: pivot, bodies: [gantry, link_0], anchor: [0, 4.5, 0], revolute: {axis: [0, 0, 1]}}
  - {bodies: [link_0, link_1], anchor: [-0.5, 4.5, 0], spherical: {}}
  - {bodies: [link_1, link_2], anchor: [-1, 4.5, 0], spherical: {}}
  - {bodies: [link_2, link_3], anchor: [-1.5, 4.5, 0], spherical: {}}
  - {bodies: [link_3, link_4], anchor: [-2, 4.5, 0], spherical: {}}
  - {bodies: [link_4, link_5], anchor: [-2.5, 4.5, 0], spherical: {}}
  - {name: shackle, bodies: [link_5, ball], anchor: [-3, 4.5, 0], spherical: {}}

cloth:
  - name: curtain
    grid: {size: [2.5, 2.2], cells: [24, 22]}
    position: [2.4, 1.94, 0]
    rotation: [0, 90, 0]
    color: "#2a9d8f"
    density: 1.2
    thickness: 0.02
    pins: [{edge: top}]
  - name: flag
    grid: {size: [1.4, 0.9], cells: [16, 10]}
    position: [0.75, 5.8, 2.2]
    preset: silk
    color: "#e63946"
    pins: [{edge: left}]

wind: {velocity: [2.5, 0, 0.5], gust: {strength: 1, period: 1.5}}

expect:
  - {target: row9_0, at: 0.8, above: 2.5} # the pyramid stands until it is hit
  - {target: "row9_*", below: 1.5}
  - {target: "row*", above: 0.12, always: true}
  - {target: ball, above: 1.05, always: true} # the chain does not stretch
  - {target: ball, touched: "row*"}
  - {target: [curtain, flag], max_strain: 0.25}
