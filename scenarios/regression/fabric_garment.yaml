# Fabric on a body that moves and jumps, in wind: limits, a guide, pins that change and pull, seams and pressure.
steps: 8
record: {every: 4}
wind: {velocity: [2, 0, 1], gust: {strength: 0.5, period: 0.2}}
kinematic:
  - {name: hips, capsule: {radius: 0.1, length: 0.5}, position: [0, 1, 0], velocity: [1, 0, 0], angular_velocity: [0, 200, 0]}
dynamic:
  - {name: bob, sphere: {radius: 0.03}, position: [3, 0.75, 0], velocity: [0, 0, 1], mass: 0.1}
cloth:
  - name: apron
    grid: {size: [0.3, 0.4], cells: [3, 4]}
    position: [0, 1, 0.105]
    damping: [0.05, 0.2, 0.05]
    attach: {body: hips, inertia: {linear: 0.5, angular: 0.7, centrifugal: 0.9}}
    max_distance: 0.05
    backstop: {distance: 0.01, radius: 0.2}
    pins: [{edge: top}]
  - name: guided
    mesh: {file: ../assets/bulge.obj}
    position: [5, 1, 0]
    guide: {file: ../assets/bulge.pc2, fps: 10}
    pins: [{vertices: [4]}]
  - name: sling
    grid: {size: [0.2, 0.4], cells: [2, 4]}
    position: [3, 1, 0]
    pins: [{edge: top}, {edge: bottom, body: bob}]
  - name: banner
    grid: {size: [0.4, 0.4], cells: [4, 4]}
    position: [7, 1, 0]
    preset: jersey
    fabric: {shrink: 0.9}
    pressure: 0.5
    seams: {pairs: [[20, 24]], duration: 0.1}
    pins: [{name: left, vertices: [0]}, {name: right, vertices: [4], active: false}]
timeline:
  - {at: 0.05, target: banner, pin: right, position: [7.19, 1.2, 0.02]}
  - {at: 0.05, target: sling, force: [0.1, 0, 0], until: 0.1}
  - {at: 0.1, target: banner, release: left, pressure: 0}
  - {at: 0.1, target: hips, teleport: {position: [0, 1, 20]}}
expect:
  - {target: apron, position: [0.08, 1, 20.09], within: 0.06}
  - {target: bob, always: true, above: 0.73}
  - {target: banner, above: 0.6}
