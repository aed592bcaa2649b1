# An arm from a URDF file carries a payload along a table of angles. docs/robots.md goes through it.
duration: 2.5
up: z
record: {every: 5, joints: true}
static:
  - {name: floor, plane: {}}
kits:
  - name: arm
    file: ../assets/arm.urdf
    start: {shoulder: 20, elbow: 90, wrist_pitch: 70}
    dynamic:
      - {name: payload, sphere: {radius: 0.06}, mass: 2, position: [0, 0, 1.33], color: blue}
    joints:
      - {name: grasp, bodies: [tool, payload], fixed: {}}
      - {name: shoulder, revolute: {armature: 0.5, friction: 2}}
    instances:
      - {name: arm}
timeline:
  - {at: 0, target: "arm/*_roll", drive: {velocity: 0}}
  - at: 0
    target: [arm/waist, arm/shoulder, arm/elbow, arm/wrist_pitch]
    drive: {file: ../assets/reach.csv, interpolation: smooth}
measure:
  - {name: peak_torque, target: arm/shoulder, of: effort, over: peak, between: [60, 90]}
expect:
  - {target: arm/tool, position: [0, 0.90602, 0.32916], within: 0.0001}
