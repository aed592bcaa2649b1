# A figure of 1.75 m and 70 kg, standing at the origin and facing +z with its arms out.
x-skin: &skin {color: "#e8b68e", angular_damping: 1}
x-shirt: &shirt {color: "#2a9d8f", angular_damping: 1}
x-trousers: &trousers {color: "#3d5a80", angular_damping: 1}

dynamic:
  - {<<: *trousers, name: pelvis, capsule: {radius: 0.12, length: 0.12}, mass: 12, position: [0, 1, 0], rotation: [0, 0, 90]}
  - {<<: *shirt, name: chest, capsule: {radius: 0.15, length: 0.12}, mass: 22, position: [0, 1.29, 0]}
  - {<<: *skin, name: head, sphere: {radius: 0.11}, mass: 5, position: [0, 1.64, 0]}
  - {<<: *shirt, name: left_arm, capsule: {radius: 0.055, length: 0.2}, mass: 2, position: [0.31, 1.4, 0], rotation: [0, 0, 90]}
  - {<<: *shirt, name: right_arm, capsule: {radius: 0.055, length: 0.2}, mass: 2, position: [-0.31, 1.4, 0], rotation: [0, 0, 90]}
  - {<<: *skin, name: left_forearm, capsule: {radius: 0.045, length: 0.26}, mass: 1.5, position: [0.62, 1.4, 0], rotation: [0, 0, 90]}
  - {<<: *skin, name: right_forearm, capsule: {radius: 0.045, length: 0.26}, mass: 1.5, position: [-0.62, 1.4, 0], rotation: [0, 0, 90]}
  - {<<: *trousers, name: left_thigh, capsule: {radius: 0.08, length: 0.3}, mass: 8, position: [0.1, 0.7, 0]}
  - {<<: *trousers, name: right_thigh, capsule: {radius: 0.08, length: 0.3}, mass: 8, position: [-0.1, 0.7, 0]}
  - {<<: *trousers, name: left_shin, capsule: {radius: 0.06, length: 0.38}, mass: 4, position: [0.1, 0.25, 0]}
  - {<<: *trousers, name: right_shin, capsule: {radius: 0.06, length: 0.38}, mass: 4, position: [-0.1, 0.25, 0]}

# A ball joint's axis runs along the limb: `swing` is the cone about it, and `twist` the turn on it.
joints:
  - {name: waist, bodies: [pelvis, chest], anchor: [0, 1.1, 0], spherical: {axis: [0, 1, 0], swing: 35, twist: 25}}
  - {name: neck, bodies: [chest, head], anchor: [0, 1.52, 0], spherical: {axis: [0, 1, 0], swing: 40, twist: 60}}
  - {name: left_shoulder, bodies: [chest, left_arm], anchor: [0.18, 1.4, 0], spherical: {axis: [1, 0, 0], swing: 80, twist: 45}}
  - {name: right_shoulder, bodies: [chest, right_arm], anchor: [-0.18, 1.4, 0], spherical: {axis: [-1, 0, 0], swing: 80, twist: 45}}
  - {name: left_elbow, bodies: [left_arm, left_forearm], anchor: [0.46, 1.4, 0], revolute: {axis: [0, -1, 0], limit: &bend {lower: 0, upper: 135}}}
  - {name: right_elbow, bodies: [right_arm, right_forearm], anchor: [-0.46, 1.4, 0], revolute: {axis: [0, 1, 0], limit: *bend}}
  - {name: left_hip, bodies: [pelvis, left_thigh], anchor: [0.1, 0.92, 0], spherical: &hip {axis: [0, -1, 0], normal: [1, 0, 0], swing: [75, 35], twist: 25}}
  - {name: right_hip, bodies: [pelvis, right_thigh], anchor: [-0.1, 0.92, 0], spherical: *hip}
  - {name: left_knee, bodies: [left_thigh, left_shin], anchor: [0.1, 0.48, 0], revolute: {axis: [1, 0, 0], limit: *bend}}
  - {name: right_knee, bodies: [right_thigh, right_shin], anchor: [-0.1, 0.48, 0], revolute: {axis: [1, 0, 0], limit: *bend}}
