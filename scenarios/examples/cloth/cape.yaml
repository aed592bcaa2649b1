# A cape streams behind a figure that runs, turns and stops.
duration: 5
record: {every: 2, precision: 1e-3}
wind: {turbulence: 0}
static:
  - {name: ground, plane: {}}
kinematic:
  - name: runner
    parts:
      - {sphere: {radius: 0.11}, position: [0, 1.68, 0]}
      - {capsule: {radius: 0.07, length: 0.36}, position: [0, 1.43, 0], rotation: [0, 0, 90]}
      - {capsule: {radius: 0.15, length: 0.35}, position: [0, 1.17, 0]}
      - {capsule: {radius: 0.075, length: 0.75}, position: [-0.09, 0.45, 0]}
      - {capsule: {radius: 0.075, length: 0.75}, position: [0.09, 0.45, 0]}
    path:
      interpolation: smooth
      keys:
        - {time: 0, position: [0, 0, 0]}
        - {time: 1, position: [0, 0, 2.5]}
        - {time: 2, position: [1.5, 0, 6], rotation: [0, 50, 0]}
        - {time: 3, position: [4.5, 0, 7], rotation: [0, 90, 0]}
        - {time: 3.5, position: [5, 0, 7], rotation: [0, 90, 0]}
cloth:
  - name: cape
    grid: {size: [0.6, 1.1], cells: [15, 28]}
    position: [0, 0.99, -0.25]
    rotation: [18, 0, 0]
    color: red
    density: 0.4
    drag: 1
    pins: [{box: {min: [-0.15, 0.54, -1], max: [0.15, 0.56, 1]}}]
    # Below 1, the cape feels only a part of the runner's starts and stops.
    attach: {body: runner, inertia: {linear: 0.7}}
expect:
  - {target: cape, at: 1.5, above: 0.65}
  - {target: cape, position: [4.85, 1, 7], within: 0.15}
  - {target: cape, always: true, max_strain: 0.08}
