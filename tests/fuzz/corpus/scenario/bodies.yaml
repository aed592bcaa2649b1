version: 1
duration: 1
seed: 7
include: materials.yaml
x-shared: &shared {color: "#336699", layer: debris, ignore: [debris]}
solver: {type: pgs, friction: two_directional, broadphase: mbp, position_iterations: 4, report_pairs: [static_kinematic]}
record: {every: 2, precision: 0, events: true}
static:
  - {name: ground, plane: {}}
  - {name: rows, heightfield: {heights: [[0, 1], [1, 0]], size: [2, 2]}, trigger: true}
  - {name: hills, heightfield: {file: grey16.png, size: [4, 4], range: [0, 2], holes: palette.png, material_map: grey8.png, materials: [ice, wood]}}
  - {name: raw, heightfield: {file: square.r16, size: [1, 1], samples: [2, 2]}}
  - {name: table, heightfield: {file: sheet.csv, size: [1, 1]}}
  - {name: ramp, mesh: {vertices: [[0, 0, 0], [0, 0, 1], [1, 0, 0]], triangles: [[0, 1, 2]]}}
kinematic:
  - {name: lift, box: {size: [1, 1, 1]}, path: {keys: [{time: 0, position: [0, 0, 0]}, {time: 1, rotation: [0, 90, 0]}], interpolation: smooth, loop: true}}
  - {name: arm, cylinder: {radius: 1, length: 2}, path: {file: path.csv}, repeat: {count: [2, 1, 1], spacing: 3}}
dynamic:
  - {<<: *shared, name: ball, sphere: {radius: 0.5}, mass: 2, inertia: [1, 2, 3], lock: [linear_x], repeat: {count: [2, 2, 1], jitter: 0.1, random_rotation: true}}
  - {name: rock, convex: {points: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}, orientation: [0, 0, 1, 1], inertia: [[2, 1, 0], [1, 2, 0], [0, 0, 2]]}
  - parts: [{mesh: {file: tetra.obj, scale: [-1, 1, 1]}, material: wood}, {capsule: {radius: 0.1, length: 1}, position: [1, 0, 0], color: red}]
contact_rules:
  - {between: [lift, "ball_*"], surface_velocity: [1, 0, 0], one_way: [0, 1, 0], erp: 0.2, cfm: 0.01}
timeline:
  - {at: 0, until: 0.5, target: "ball_?", force: [0, 1, 0], point: [0, 0, 0]}
  - {at: 0.5, target: lift, become: dynamic, teleport: {position: [0, 9, 0]}, impulse: [1, 0, 0], wake: true}
  - {at: 0.6, gravity: [0, 0, 0]}
queries:
  - {name: ray, every: 2, raycast: {origin: [0, 5, 0], direction: [0, -1, 0], all: true}, ignore: debris, body: rock}
  - {at: 0, sweep: {direction: [1, 0, 0], box: {size: [1, 1, 1]}, rotation: [0, 0, 45]}}
  - {at: 1, overlap: {convex: {file: binary.stl}}}
expect:
  - {target: rock, position: [0, 0, 0], within: 1}
  - {target: ground, touched: "ball_*", at: 1}
#set dynamic.ball.sphere.radius=2
