# A sheet of links that is wide enough to be shared among threads crumples on the ground, under a second one.
steps: 5
static:
  - {name: ground, plane: {}}
cloth_collision: {distance: 0.02}
cloth:
  - name: sheet
    model: links
    grid: {size: [1.76, 0.68], cells: [88, 34]}
    position: [0, 0.33, 0]
    rotation: [-20, 0, 1]
    velocity: [0, -4, 0]
    self_collision: {distance: 0.018}
  - name: rag
    model: links
    grid: {size: [0.2, 0.2], cells: [10, 10]}
    position: [0, 0.4, 0.1]
    rotation: [-20, 0, 0]
    velocity: [0, -4, -3]
expect:
  - {target: [sheet, rag], above: 0.0019}
  - {target: sheet, below: 0.4}
