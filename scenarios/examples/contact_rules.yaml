# Rules change the contacts of chosen pairs: a conveyor, a one-way platform and a soft mat.
duration: 5
record: {every: 2, precision: 1e-3, contacts: true}

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}
  - {name: belt, box: {size: [3, 0.6, 0.8]}, position: [-1.5, 0.3, 0], color: "#4a5866"}
  - {name: platform, box: {size: [1.2, 0.06, 1.2]}, position: [2.5, 1.2, -1.5], color: "#2a9d8f"}
  - {name: mat, box: {size: [1.4, 0.4, 1.4]}, position: [-1.5, 0.2, -1.8], color: "#3a7bd9"}

dynamic:
  - {name: parcel, box: {size: [0.4, 0.25, 0.4]}, position: [-2.7, 0.725, 0], color: "#c8964f", repeat: {count: [2, 1, 1], spacing: 1}}
  - {name: jumper, box: {size: [0.4, 0.4, 0.4]}, position: [2.5, 0.2, -1.5], color: "#f2b134"}
  - {name: ball, sphere: {radius: 0.3}, mass: 20, position: [-1.5, 1.2, -1.8], color: "#c8553d"}

contact_rules:
  - {between: [belt, "parcel_*"], surface_velocity: [1.5, 0, 0], dynamic_friction: 0.8}
  - {between: [platform, jumper], one_way: [0, 1, 0]} # it lets the jumper up, and then holds it
  - {between: [mat, ball], stiffness: 4000, damping: 250} # 20 kg sink by 4.9 cm

timeline:
  - {at: 0.5, target: jumper, velocity: [0, 6, 0]}

expect:
  - {target: "parcel_*", at: 0.5, velocity: [1.5, 0, 0], within: 0.01}
  - {target: "parcel_*", below: 0.6}
  - {target: jumper, position: [2.5, 1.43, -1.5], within: 0.02}
  - {target: ball, position: [-1.5, 0.651, -1.8], within: 0.005}
