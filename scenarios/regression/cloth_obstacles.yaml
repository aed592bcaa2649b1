# Links against every kind of obstacle: thick, thin, fast and deforming.
steps: 16
record: {every: 8}
x-patch: &patch {model: links, grid: {size: [0.4, 0.4], cells: [6, 6]}, rotation: [-85, 10, 0], velocity: [0, -1.5, 0]}
static:
  - {name: ground, plane: {}}
  - {name: ball, sphere: {radius: 0.15}, position: [0, 0.1, 0]}
  - {name: drum, cylinder: {radius: 0.12, length: 0.04}, position: [1, 0.2, 0]}
  - {name: blade, box: {size: [0.6, 0.2, 0.01]}, position: [2, 0.12, 0.02]}
  - name: spike
    convex: {points: [[0, 0.22, 0], [0.03, 0, 0], [-0.03, 0, 0.03], [-0.03, 0, -0.03]]}
    position: [3, 0, 0]
  - name: mound
    heightfield: {heights: [[0.1, 0.1, 0.1], [0.1, 0.22, 0.1], [0.1, 0.1, 0.1]], size: [0.6, 0.6]}
    position: [4, 0, 0]
kinematic:
  - {name: shot, sphere: {radius: 0.02}, position: [7, -0.5, 0], velocity: [0, 8, 0], angular_velocity: [500, 0, 0]}
cloth:
  - {<<: *patch, name: dropped, position: [0, 0.3, 0], repeat: {count: [5, 1, 1], spacing: [1, 0, 0]}}
  - <<: *patch
    name: skinned
    position: [5, 0.3, 0]
    colliders:
      - {mesh: {file: ../assets/bulge.obj}, cache: {file: ../assets/bulge.pc2, fps: 8}, position: [5, 0.15, 0]}
  - <<: *patch
    name: private
    position: [6, 0.3, 0]
    colliders:
      - {capsule: {ends: [[5.8, 0.15, 0.1], [6.2, 0.2, 0.1]], radii: [0.07, 0.02]}}
      - {convex: {planes: [{normal: [0, 1, 1]}, {normal: [0, 1, -1]}]}, position: [6, 0.2, -0.1]}
  - {<<: *patch, name: struck, position: [7, 0.6, 0]}
expect:
  - {target: "*", always: true, above: -0.501}
  - {target: ["dropped*", skinned, private], always: true, above: 0.0019}
  - {target: dropped_4, above: 0.1}
  - {target: skinned, above: 0.15}
  - {target: struck, above: 1}
