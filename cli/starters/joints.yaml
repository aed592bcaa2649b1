# A double pendulum, and a paddle turned by a motor.
#
# Metres, kilograms, seconds and degrees; Y is up. `man topple-scenario` lists every key.

duration: 4
record: {joints: true} # for `topple dump joints.traj --table joints`

dynamic:
  - {name: upper, box: {size: [1, 0.08, 0.08]}, position: [0.5, 2.5, 0]}
  - {name: lower, box: {size: [1, 0.08, 0.08]}, position: [1.5, 2.5, 0]}
  - {name: paddle, box: {size: [1.2, 0.1, 0.3]}, position: [0, 1, -1]}

# Anchors and axes are given in the world, as it is at the start.
joints:
  - {name: shoulder, bodies: [world, upper], anchor: [0, 2.5, 0], revolute: {axis: [0, 0, 1]}}
  - name: elbow
    bodies: [upper, lower]
    anchor: [1, 2.5, 0]
    revolute: {axis: [0, 0, 1], limit: {lower: -150, upper: 150}}
    break: {force: 20000} # newtons
  - name: motor
    bodies: [world, paddle] # with no anchor, it is at the second body's position
    revolute: {axis: [0, 0, 1], drive: {velocity: 90, max_force: 200}} # degrees a second, newton metres

expect:
  - {target: elbow, broken: false}
  - {target: paddle, position: [0, 1, -1], within: 0.01, always: true}
