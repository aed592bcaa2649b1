steps: 60
wind: {velocity: [1, 0, 0], gust: {strength: 0.5, period: 1}}
cloth_collision: {distance: 0.1}
kinematic: [{name: hand, sphere: {radius: 0.1}}]
cloth:
  - name: flag
    grid: {size: [1, 1], cells: [1, 1]}
    pins: [{name: grip, edge: top, body: hand}, {vertices: [3], active: false}, {box: {min: [-1, 0, -1], max: [0, 1, 1]}}, {map: grey8.png}]
    phases: {bending: {stiffness: 0.2, stretch_limit: 2}}
    tethers: none
    density_map: weights.txt
    collide: "h*"
    repeat: {count: [2, 1, 1]}
  - name: cape
    mesh: {file: sheet.obj, scale: 2}
    pins: [{group: collar}, {map: vertex_color}, {edge: left}]
    max_distance: {value: 0.1, map: palette.png}
    backstop: {distance: 0.01, radius: 1}
    guide: {file: moving.pc2, fps: 30}
    attach: {body: hand, inertia: {linear: 0.5}}
    self_collision: {distance: 0.01}
    colliders:
      - {sphere: {radius: 1}, body: hand}
      - {capsule: {ends: [[0, 0, 0], [0, 1, 0]], radii: [0.1, 0.2]}}
      - {plane: {}, position: [0, -1, 0]}
      - {convex: {planes: [{normal: [1, 0, 0], offset: 1}]}}
      - {mesh: {file: little.ply, cache: moving.mdd}}
timeline:
  - {at: 0.5, target: "flag_*", release: grip}
  - {at: 0.6, target: flag_0, pin: grip, position: [0, 1, 0], wind: {density: 1}}
expect: [{target: cape, always: true, max_strain: 0.1, above: -1}]
