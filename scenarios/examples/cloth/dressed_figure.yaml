# A figure walks in a top over a skirt. All three come from one file of Blender's, with their materials.
duration: 2
record: {every: 2, precision: 1e-3}
static:
  - {name: ground, plane: {}}
characters:
  - {name: figure, file: ../../assets/figure.glb, clip: walk, loop: true}
cloth:
  - {name: skirt, mesh: {file: ../../assets/figure.glb, node: skirt}, pins: [{edge: top, body: figure}]}
  - {name: top, mesh: {file: ../../assets/figure.glb, node: top}, pins: [{edge: top, body: figure}]}
expect:
  # Neither garment rides up, falls or snags.
  - {target: skirt, position: [0, 0.77, 0], within: 0.08}
  - {target: top, position: [0, 1.11, 0], within: 0.05}
  - {target: [skirt, top], always: true, max_strain: 0.5}
measure:
  - {name: crossings, target: [skirt, top], of: crossings, across: sum, over: max, between: [0, 0]}
