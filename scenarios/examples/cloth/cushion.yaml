# Two flat panels are sewn together and stuffed. The cushion drops to the floor, and a ball lands on it.
duration: 2.5
record: {every: 2, precision: 1e-3}
gravity: [0, 0, 0]
static:
  - {name: ground, plane: {}}
dynamic:
  - {name: ball, sphere: {radius: 0.06}, position: [0, 0.3, 0], mass: 0.1, color: orange, linear_damping: 2, angular_damping: 5}
cloth:
  - name: cushion
    mesh: {file: ../../assets/cushion.obj}
    position: [0, 0.12, 0]
    color: purple
    damping: 0.4
    # The stitches are the file's loose edges.
    seams: {duration: 0.5}
timeline:
  - {at: 0.6, target: cushion, pressure: 30}
  - {at: 1, target: cushion, pressure: 150}
  - {at: 1.2, gravity: [0, -9.81, 0]}
measure:
  - {name: crossings, target: cushion, of: crossings, over: max, between: [0, 0]}
expect:
  - {target: cushion, position: [0, 0.09, 0], within: 0.03}
  - {target: ball, above: 0.15}
