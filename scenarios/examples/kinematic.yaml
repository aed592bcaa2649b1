# Kinematic bodies go where they are told: a lift on keys, a ferry on a CSV path, a turntable and a dropped load.
duration: 4
record: {every: 2, precision: 1e-3}

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}

kinematic:
  - name: lift
    box: {size: [1.2, 0.2, 1.2]}
    color: "#f2b134"
    path:
      interpolation: smooth
      keys:
        - {time: 0.5, position: [-2, 0.1, 0]}
        - {time: 3, position: [-2, 1.6, 0], rotation: [0, 90, 0]}
  - {name: ferry, box: {size: [1.2, 0.2, 0.8]}, path: {file: ../assets/ferry.csv, interpolation: smooth}, color: "#2a9d8f"}
  - {name: turntable, cylinder: {radius: 0.9, length: 0.2}, position: [0.2, 0.1, 0], angular_velocity: [0, 45, 0], color: "#3d5a80"}
  - {name: load, box: {size: [0.5, 0.5, 0.5]}, position: [2.2, 2, -2], velocity: [0, 0, 0.8], color: "#a678b5"}

x-crate: &crate {box: {size: [0.4, 0.4, 0.4]}, color: "#c8553d"}

dynamic:
  - {<<: *crate, name: on_lift, position: [-2, 0.4, 0]}
  - {<<: *crate, name: on_ferry, position: [-2, 0.4, 2.5]}
  - {<<: *crate, name: on_turntable, position: [0.7, 0.4, 0]}

timeline:
  - {at: 1, target: load, teleport: {position: [2.2, 1.5, -1], rotation: [0, 45, 0]}}
  - {at: 2, target: load, become: dynamic} # it keeps its velocity

expect:
  - {target: on_lift, position: [-2, 1.9, 0], within: 0.02}
  - {target: on_ferry, position: [2, 0.4, 2.5], within: 0.05}
  - {target: on_turntable, position: [-0.3, 0.4, 0], within: 0.05}
  - {target: load, at: 2, position: [2.2, 1.5, -0.2], within: 0.001}
  - {target: load, below: 0.26}
