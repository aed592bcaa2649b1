# Fabric against itself, other fabric and every kind of obstacle; one bears a ball.
steps: 8
record: {every: 4}
x-patch: &patch {grid: {size: [0.4, 0.4], cells: [4, 4]}, rotation: [-85, 10, 0], velocity: [0, -1.5, 0]}
static:
  - {name: ground, plane: {}}
  - {name: drum, cylinder: {radius: 0.12, length: 0.04}, position: [0, 0.2, 0]}
  - {name: blade, box: {size: [0.6, 0.2, 0.01]}, position: [1, 0.12, 0.02]}
  - name: mound
    heightfield: {heights: [[0.1, 0.1, 0.1], [0.1, 0.22, 0.1], [0.1, 0.1, 0.1]], size: [0.6, 0.6]}
    position: [2, 0, 0]
kinematic:
  - {name: shot, sphere: {radius: 0.02}, position: [5, 0.1, 0], velocity: [0, 4, 0], angular_velocity: [500, 0, 0]}
dynamic:
  - {name: weight, sphere: {radius: 0.08}, position: [6, 0.42, 0], velocity: [0, -1, 0], mass: 0.2}
cloth:
  - {<<: *patch, name: dropped, position: [0, 0.3, 0], repeat: {count: [3, 1, 1], spacing: [1, 0, 0]}}
  - {<<: *patch, name: upper, position: [0.03, 0.35, 0], rotation: [-90, 40, 0]}
  - <<: *patch
    name: skinned
    position: [3, 0.3, 0]
    colliders:
      - {mesh: {file: ../assets/bulge.obj}, cache: {file: ../assets/bulge.pc2, fps: 8}, position: [3, 0.15, 0]}
  - <<: *patch
    name: private
    position: [4, 0.3, 0]
    colliders:
      - {capsule: {ends: [[3.8, 0.15, 0.1], [4.2, 0.2, 0.1]], radii: [0.07, 0.02]}}
      - {convex: {planes: [{normal: [0, 1, 1]}, {normal: [0, 1, -1]}]}, position: [4, 0.2, -0.1]}
  - {<<: *patch, name: struck, position: [5, 0.4, 0]}
  - name: net
    grid: {size: [0.5, 0.5], cells: [5, 5]}
    position: [6, 0.3, 0]
    rotation: [-90, 0, 0]
    pins: [{edge: top}, {edge: bottom}, {edge: left}, {edge: right}]
expect:
  - {target: ["dropped*", upper, skinned, private], always: true, above: 0.001}
  - {target: dropped_2, above: 0.1}
  - {target: weight, always: true, above: 0.3}
