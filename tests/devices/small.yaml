# As many kernels as a moment allows: two sheets that touch lie on a skin, under a box, in wind.
rate: 500
steps: 2
wind: {velocity: [2, 0, 1]}
dynamic:
  - {name: box, box: {size: [0.05, 0.05, 0.05]}, position: [0.01, 0.0275, 0.02], velocity: [0, -0.2, 0], mass: 0.01}
kinematic:
  - {name: ball, sphere: {radius: 0.03}, position: [-0.05, -0.031, 0], velocity: [0, 0.2, 0]}
cloth:
  - name: lower
    grid: {size: [0.2, 0.2], cells: [2, 2]}
    rotation: [-90, 0, 0]
    pins: [{vertices: [0]}]
    max_distance: 0.05
    colliders:
      - mesh: {file: ../../scenarios/assets/bulge.obj}
        cache: {file: ../../scenarios/assets/bulge.pc2, fps: 8}
        position: [0, -0.002, 0]
  - name: upper
    grid: {size: [0.2, 0.2], cells: [2, 2]}
    rotation: [-90, 30, 0]
    position: [0, 0.0015, 0]
    seams: {pairs: [[6, 8]], duration: 1}
