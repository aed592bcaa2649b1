# A ball knocks a hole in a wall that was fractured in Blender. The rest of it stands.
duration: 1
record: {every: 2, precision: 1e-4}
materials:
  - {name: masonry, density: 1900, dynamic_friction: 0.6}
static:
  - {name: ground, plane: {}, position: [0, -0.05, 0]}
dynamic:
  - {name: ball, sphere: {radius: 0.2}, mass: 260, position: [0.1, 1.05, -2], velocity: [0, 0.5, 18]}
kits:
  - {name: wall, file: ../assets/wall.glb, material: masonry, anchored: frame*, glue: 6e5, instances: [{name: wall}]}
expect:
  # Until the ball comes, the glue bears the wall.
  - {target: wall/wall_cell*, at: 0.08, max_speed: 0.001}
  # It goes through. How fast depends on how the pieces wedge, which is chaotic.
  - {target: ball, position: [0, 0.2, 9], within: 4}
  # A piece from the middle, and the two at the top corners.
  - {target: wall/wall_cell.020, below: 0.6}
  - {target: [wall/wall_cell.016, wall/wall_cell.037], always: true, above: 1.4}
