# Every joint type, with limits, motors, springs and a break.
steps: 60
record: {every: 10, joints: true, events: true}
solver: {broadphase: sap}

x-cube: &cube {box: {size: [0.2, 0.2, 0.2]}, mass: 2}

dynamic:
  - {<<: *cube, name: arm, position: [0.5, 0, 0]}
  - {<<: *cube, name: hand, position: [1, 0, 0]}
  - {<<: *cube, name: finger, position: [1.3, 0, 0.2]}
  - {<<: *cube, name: bob, position: [0.5, 0, 2]}
  - {<<: *cube, name: sprung, position: [0, 0, 3]}
  - {<<: *cube, name: platform, position: [0, 0, 4]}
  - {<<: *cube, name: gimbal, position: [0, 0, 5]}
  - {<<: *cube, name: hopper, position: [0, 0, 6]}
  - {<<: *cube, name: pinion, position: [0, 0, 7]}
  - {<<: *cube, name: wheel, position: [0.5, 0, 7]}
  - {<<: *cube, name: rack, position: [0, -0.5, 7]}
  - {<<: *cube, name: drifter, position: [0, 0, 8]}
  - {<<: *cube, name: fruit, position: [0, 0, 9]}

joints:
  - {name: shoulder, bodies: [world, arm], anchor: [0, 0, 0], revolute: {axis: [0, 0, 1], limit: {lower: -40, upper: 10, restitution: 0.2}}}
  - {name: wrist, bodies: [arm, hand], anchor: [0.75, 0, 0], spherical: {swing: [20, 30], twist: 15}}
  - {name: weld, bodies: [hand, finger], fixed: {}}
  - {name: rope, bodies: [world, bob], anchor: [0, 0, 2], distance: {min: 0, max: 0.7}}
  - {name: mount, bodies: [world, sprung], fixed: {stiffness: 400, damping: 50}}
  - name: table
    bodies: [world, platform]
    d6:
      y: {limit: {lower: -0.2, upper: 0, erp: 0.3, cfm: 0.001}}
      twist: {drive: {velocity: 90}}
      swing_y: {limit: {lower: -10, upper: 10}}
  - {name: servo, bodies: [world, gimbal], d6: {slerp: {rotation: [20, 30, 0], stiffness: 20, damping: 1}}}
  - {name: stop, bodies: [world, hopper], contact: {normal: [0, 1, 0], separation: 0.3, restitution: 0.3}}
  - {name: motor, bodies: [world, pinion], revolute: {axis: [0, 0, 1], drive: {velocity: 180, max_force: 50}}}
  - {name: axle, bodies: [world, wheel], revolute: {axis: [0, 0, 1]}}
  - {name: rail, bodies: [world, rack], prismatic: {axis: [1, 0, 0], limit: {lower: -1, upper: 1}}}
  - {name: gears, gear: {joints: [motor, axle], ratio: -0.5}}
  - {name: teeth, rack_and_pinion: {joints: [motor, rail], radius: 0.1}}
  - {name: lift, bodies: [world, drifter], custom: {rows: [{linear: [0, 1, 0], velocity: 0.25}, {angular: [1, 0, 0], velocity: 30}]}}
  - {name: stalk, bodies: [world, fruit], fixed: {}, break: {force: 10}}

timeline:
  - {at: 0.5, target: motor, drive: {velocity: 90}}
  - {at: 0.9, target: weld, break: true}

expect:
  - {target: arm, above: -0.34, always: true}
  - {target: bob, above: -0.71, always: true}
  - {target: sprung, position: [0, -0.049, 3], within: 0.002}
  - {target: hopper, position: [0, -0.3, 6], within: 0.005}
  - {target: rack, position: [0.2356, -0.5, 7], within: 0.005}
  - {target: drifter, position: [0, 0.25, 8], within: 0.005}
  - {target: [stalk, weld], broken: true}
