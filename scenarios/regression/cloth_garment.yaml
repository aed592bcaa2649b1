# Links on a body that moves and jumps, in wind, with limits, maps, a guide, and pins that change.
steps: 12
record: {every: 6}
wind: {velocity: [2, 0, 1], gust: {strength: 0.5, period: 0.2}}
kinematic:
  - {name: hips, capsule: {radius: 0.14, length: 0.5}, position: [0, 1, 0], velocity: [1, 0, 0], angular_velocity: [0, 200, 0]}
  - {name: bob, sphere: {radius: 0.03}, position: [3, 0.75, 0], velocity: [0, 0.5, 1]}
cloth:
  - name: skirt
    model: links
    mesh: {file: ../assets/skirt.obj}
    position: [0, 1, 0]
    damping: [0.05, 0.2, 0.05]
    phases: {horizontal: {multiplier: 0.2, compression_limit: 0.8, stretch_limit: 1.1}}
    attach: {body: hips, inertia: {linear: 0.5, angular: 0.7, centrifugal: 0.9}}
    max_distance: {value: 0.1, map: ../assets/skirt_freedom.png}
    backstop: {distance: 0.02, radius: 0.2}
  - name: guided
    model: links
    mesh: {file: ../assets/bulge.obj}
    position: [5, 1, 0]
    guide: {file: ../assets/bulge.pc2, fps: 10}
    pins: [{vertices: [4]}]
  - name: sling
    model: links
    grid: {size: [0.2, 0.4], cells: [3, 6]}
    position: [3, 1, 0]
    pins: [{edge: top}, {edge: bottom, body: bob}]
  - name: banner
    model: links
    grid: {size: [0.4, 0.4], cells: [5, 5]}
    position: [7, 1, 0]
    pins: [{name: left, vertices: [0]}, {name: right, vertices: [5], active: false}]
timeline:
  - {at: 0.05, target: banner, pin: right, position: [7.1, 1.2, 0.1]}
  - {at: 0.1, target: banner, release: left}
  - {at: 0.1, target: hips, teleport: {position: [0, 1, 20]}}
expect:
  - {target: skirt, position: [0.1, 0.72, 20], within: 0.05}
  - {target: banner, above: 0.6}
