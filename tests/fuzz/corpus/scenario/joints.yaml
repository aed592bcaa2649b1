steps: 60
kits:
  - name: machine
    self_collision: false
    kits: [{name: link, file: link.yaml, instances: [{name: l, repeat: {count: [2, 1, 1], spacing: [0, 0, 3]}}]}]
    joints:
      - {name: gear, gear: {joints: [l_0/hinge, l_1/hinge], ratio: -2}}
      - {name: rail, bodies: [world, l_0/a], prismatic: {drive: {position: 1, stiffness: 10}}}
      - {rack_and_pinion: {joints: [l_0/hinge, rail], radius: 0.1}}
    instances: [{name: m, rotation: [0, 90, 0], velocity: [1, 0, 0]}]
dynamic: [{name: c, box: {size: [1, 1, 1]}}]
joints:
  - {name: weld, bodies: [c, m/l_0/a], fixed: {erp: 0.5, cfm: 0.001}, break: {force: 10}}
  - {bodies: [c, world], anchor: [0, 1, 0], distance: {end: [0, 3, 0], min: 0}}
  - {bodies: [world, c], spherical: {swing: [20, 30], twist: 5}, collide: true}
  - {name: six, bodies: [world, c], d6: {normal: [0, 0, 1], x: {free: true}, y: {limit: {upper: 1}}, slerp: {rotation: [0, 0, 9], stiffness: 1}}}
  - {bodies: [world, c], contact: {normal: [0, 1, 0], separation: 0.1}}
  - {bodies: [world, c], custom: {rows: [{linear: [1, 0, 0], min_force: 0}]}}
timeline:
  - {at: 0.1, target: "*/hinge", drive: {max_force: 5}}
  - {at: 0.2, target: six, drive: {axis: x, velocity: 1}}
  - {at: 0.3, target: weld, break: true}
expect: [{target: weld, broken: true}]
#set kits.machine.kits.link.dynamic.a.mass=3
