# Nothing passes through anything, however fast. Only two dynamic bodies that both turn ccd off may.
duration: 1
record: {every: 2, precision: 1e-3}

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}
  - {name: pane, box: {size: [0.01, 1.6, 3]}, position: [2, 0.8, 0], color: "#a8cfe6"}

x-bullet: &bullet {sphere: {radius: 0.04}, mass: 0.05, velocity: [200, 0, 0], color: "#2b2d33"}
x-target: &target {box: {size: [0.04, 0.8, 0.5]}, mass: 4}

dynamic:
  - {<<: *bullet, name: plain, position: [-2, 0.6, -0.7], ccd: false}
  - {<<: *bullet, name: swept, position: [-2, 0.6, 0.7]}
  - {<<: *target, name: missed, position: [0, 0.4, -0.7], color: "#2a9d8f", ccd: false}
  - {<<: *target, name: struck, position: [0, 0.4, 0.7], color: "#c8553d"}

expect:
  - {target: plain, touched: pane} # it goes 3.3 m in a step, and skips the moving target
  - {target: swept, touched: struck}
  - {target: struck, below: 0.3}
  - {target: missed, position: [0, 0.4, -0.7], within: 0.01}
