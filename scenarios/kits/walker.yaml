# A walker facing +x. Each pair of feet hangs on two cranks as a four-bar linkage, half a turn from the other
# pair. It goes 0.32 m for each turn of `motor`.
x-crank: &crank
  mass: 0.5
  color: "#4a5866"
  parts:
    - {cylinder: {radius: 0.015, length: 0.46}, rotation: [90, 0, 0]}
    - {box: {size: [0.03, 0.19, 0.02]}, position: [0, 0, 0.23]}
    - {box: {size: [0.03, 0.19, 0.02]}, position: [0, 0, -0.23]}

dynamic:
  - {name: hull, box: {size: [0.9, 0.16, 0.24]}, position: [0, 0.4, 0], mass: 4, color: "#f2b134"}
  - {<<: *crank, name: front_crank, position: [0.3, 0.4, 0]}
  - {<<: *crank, name: rear_crank, position: [-0.3, 0.4, 0]}
  - name: inner_feet
    mass: 1
    position: [0, 0.32, 0]
    color: "#2a9d8f"
    parts:
      - {box: &beam {size: [0.7, 0.04, 0.04]}, position: [0, 0, -0.19]}
      - {box: *beam, position: [0, 0, 0.19]}
      - {box: &leg {size: [0.05, 0.32, 0.04]}, position: [-0.3, -0.16, -0.19]}
      - {box: *leg, position: [0.3, -0.16, -0.19]}
      - {box: *leg, position: [-0.3, -0.16, 0.19]}
      - {box: *leg, position: [0.3, -0.16, 0.19]}
  - name: outer_feet
    mass: 1
    position: [0, 0.48, 0]
    color: "#c8553d"
    parts:
      - {box: *beam, position: [0, 0, -0.27]}
      - {box: *beam, position: [0, 0, 0.27]}
      - {box: *leg, position: [-0.3, -0.16, -0.27]}
      - {box: *leg, position: [0.3, -0.16, -0.27]}
      - {box: *leg, position: [-0.3, -0.16, 0.27]}
      - {box: *leg, position: [0.3, -0.16, 0.27]}

joints:
  - {name: motor, bodies: [hull, front_crank], revolute: {axis: [0, 0, -1], drive: {velocity: 180, max_force: 20}}}
  - {name: axle, bodies: [hull, rear_crank], revolute: &pin {axis: [0, 0, -1]}}
  - {bodies: [front_crank, inner_feet], anchor: [0.3, 0.32, 0], revolute: *pin}
  - {bodies: [rear_crank, inner_feet], anchor: [-0.3, 0.32, 0], revolute: *pin}
  - {bodies: [front_crank, outer_feet], anchor: [0.3, 0.48, 0], revolute: *pin}
  - {bodies: [rear_crank, outer_feet], anchor: [-0.3, 0.48, 0], revolute: *pin}
  # A belt takes the rear crank through the dead points, where the linkage alone could turn it either way.
  - {name: belt, gear: {joints: [motor, axle], ratio: 1}}
