# Three wheels and a rack in the xy plane. Drive `input`: the rack moves 0.05 m along +x for each radian.
static:
  - {name: plate, box: {size: [2.6, 1.6, 0.05]}, position: [0.7, -0.05, -0.1], color: "#b8b0a0"}

dynamic:
  - name: small
    rotation: [90, 0, 0]
    parts:
      - {cylinder: {radius: 0.15, length: 0.08}, color: "#c8553d"}
      - {box: {size: [0.26, 0.1, 0.04]}, color: ivory}
  - name: middle
    position: [0.45, 0, 0]
    rotation: [90, 0, 0]
    parts:
      - {cylinder: {radius: 0.3, length: 0.08}, color: "#f2b134"}
      - {box: {size: [0.54, 0.1, 0.04]}, color: ivory}
  - name: large # with a pinion on its face
    position: [1.35, 0, 0]
    rotation: [90, 0, 0]
    parts:
      - {cylinder: {radius: 0.6, length: 0.08}, color: "#2a9d8f"}
      - {box: {size: [1.1, 0.1, 0.04]}, color: ivory}
      - {cylinder: {radius: 0.2, length: 0.1}, position: [0, 0.1, 0], color: "#3d5a80"}
  - {name: rack, box: {size: [1.4, 0.08, 0.08]}, position: [0.85, -0.24, 0.11], color: "#4a5866"}

joints:
  - {name: input, bodies: [plate, small], revolute: {axis: [0, 0, 1]}}
  - {name: idler, bodies: [plate, middle], revolute: {axis: [0, 0, 1]}}
  - {name: output, bodies: [plate, large], revolute: {axis: [0, 0, 1]}}
  - {name: rail, bodies: [plate, rack], prismatic: {axis: [1, 0, 0], limit: {lower: 0, upper: 1}}}
  # Wheels that mesh turn opposite ways, so their ratios are negative.
  - {name: first_mesh, gear: {joints: [input, idler], ratio: -0.5}}
  - {name: second_mesh, gear: {joints: [idler, output], ratio: -0.5}}
  - {name: pinion, rack_and_pinion: {joints: [output, rail], radius: 0.2}}
