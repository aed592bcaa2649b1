# A URDF arm with every kind of effort on its joints: a table, a servo, friction, an armature and a gear.
steps: 20
record: {every: 10, joints: true}
kits:
  - name: arm
    file: ../assets/arm.urdf
    start: {shoulder: 20, elbow: 90, wrist_pitch: 70}
    joints:
      - {name: shoulder, revolute: {armature: 0.5, friction: 2, drive: {file: ../assets/reach.csv, interpolation: smooth}}}
      - {name: elbow, revolute: {drive: {file: ../assets/reach.csv, stiffness: 900, damping: 40}}}
      - {name: upper_roll, revolute: {friction: 30}}
    instances:
      - {name: plain}
      - {name: geared, position: [2, 0, 0]}
joints:
  - {name: belt, gear: {joints: [geared/fore_roll, geared/wrist_roll], ratio: -2}}
timeline:
  - {at: 0.1, target: "*/fore_roll", effort: 0.5}
expect:
  - {target: "*/tool", always: true, above: 0.3}
