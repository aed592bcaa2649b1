# A ball of 3 kg bounces on a trampoline, which is a cloth that pushes back.
duration: 4
record: {every: 2, precision: 1e-3}
static:
  - {name: ground, plane: {}}
  - name: frame
    position: [0, 0.8, 0]
    parts:
      - {capsule: {radius: 0.03, length: 2.08}, position: [0, 0, -1.04], rotation: [0, 0, 90]}
      - {capsule: {radius: 0.03, length: 2.08}, position: [0, 0, 1.04], rotation: [0, 0, 90]}
      - {capsule: {radius: 0.03, length: 2.08}, position: [-1.04, 0, 0], rotation: [90, 0, 0]}
      - {capsule: {radius: 0.03, length: 2.08}, position: [1.04, 0, 0], rotation: [90, 0, 0]}
      - {cylinder: {radius: 0.03, length: 0.8}, position: [-1.04, -0.4, -1.04]}
      - {cylinder: {radius: 0.03, length: 0.8}, position: [-1.04, -0.4, 1.04]}
      - {cylinder: {radius: 0.03, length: 0.8}, position: [1.04, -0.4, -1.04]}
      - {cylinder: {radius: 0.03, length: 0.8}, position: [1.04, -0.4, 1.04]}
dynamic:
  - {name: ball, sphere: {radius: 0.22}, position: [0.02, 1.8, 0], mass: 3, color: orange}
cloth:
  - name: mat
    grid: {size: [2, 2], cells: [20, 20]}
    position: [0, 0.8, 0]
    rotation: [-90, 0, 0]
    color: "#406080"
    density: 0.3
    fabric: {stretch: 1500, strain_limit: 0.3, damping: 0.02}
    collide: [ball]
    pins: [{edge: top}, {edge: bottom}, {edge: left}, {edge: right}]
expect:
  - {target: ball, always: true, above: 0.4}
  - {target: ball, always: true, below: 1.801}
  - {target: ball, at: 1, above: 1.35}
