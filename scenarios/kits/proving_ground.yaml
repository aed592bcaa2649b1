# All seven geometries, all seven joint types, static, kinematic and dynamic bodies, and cloth, on one terrain.
duration: 6
record: {every: 6, precision: 1e-3, events: true}

materials:
  - {name: default, density: 500, dynamic_friction: 0.6, rolling_friction: 0.1}

static:
  - {name: bedrock, plane: {}, position: [0, -1, 0], color: "#c9bfa5"}
  - {name: dunes, heightfield: {file: ../assets/dunes.png, size: [20, 10], range: [-0.3, 0.45]}, color: "#e0c48f"}
  - {name: funnel, mesh: {file: ../assets/funnel.obj}, position: [3, 1.5, -2.5], color: "#7d8b99"}
  - name: gallows
    color: "#4a5866"
    parts:
      - {cylinder: {radius: 0.07, length: 4}, position: [-3, 1.6, -3]}
      - {box: {size: [3.2, 0.12, 0.12]}, position: [-1.5, 3.2, -3]}

kinematic:
  - {name: sweeper, box: {size: [3, 0.5, 0.15]}, position: [6.5, 0.45, -1.5], angular_velocity: [0, 60, 0], color: "#f2b134"}

dynamic:
  - {name: marble, sphere: {radius: 0.14}, position: [3.4, 2.6, -2.4], color: "#3a7bd9", repeat: {count: [1, 5, 1], spacing: 0.5, jitter: 0.1}}
  - {name: log, capsule: {radius: 0.15, length: 0.8}, position: [6.5, 1.2, -2.5], rotation: [90, 0, 0], color: "#8a6240"}
  - {name: crate, box: {size: [0.5, 0.5, 0.5]}, position: [-2, 0.6, 2], color: "#c8964f", repeat: {count: [1, 2, 2], spacing: 0.55}}
  - {name: rock, convex: {points: [[0.4, 0, 0], [-0.3, 0.1, 0.3], [-0.3, 0, -0.3], [0, 0.4, 0], [0.1, -0.25, 0.1], [0.2, 0.2, 0.3]]}, position: [6.5, 1.2, -0.5], color: "#8f989e"}
  - {name: ring, mesh: {file: ../assets/ring.obj}, position: [1, 2, -0.5], rotation: [30, 0, 0], color: "#a678b5"}
  - {name: lamp, sphere: {radius: 0.2}, position: [0.9, 2.8, -3], color: "#f2c166"}
  - {name: sign, box: {size: [0.9, 0.6, 0.05]}, position: [-1.2, 2.75, -3], velocity: [0, 0, 1], color: "#2a9d8f"}
  - {name: pendant, capsule: {radius: 0.06, length: 0.4}, position: [-1.2, 2.15, -3], color: "#c8553d"}
  - {name: collar, cylinder: {radius: 0.2, length: 0.2}, position: [-3, 2.6, -3], color: "#c8553d"}
  - {name: bracket, box: {size: [0.5, 0.1, 0.1]}, position: [-3.45, 2.6, -3], color: "#3d5a80"}

# The car brings D6 joints, and the ragdoll more ball joints and hinges.
joints:
  - {name: cord, bodies: [gallows, lamp], anchor: [0, 3.2, -3], distance: {min: 0}}
  - {name: hinge, bodies: [gallows, sign], anchor: [-1.2, 3.1, -3], revolute: {axis: [1, 0, 0]}}
  - {name: eye, bodies: [sign, pendant], anchor: [-1.2, 2.43, -3], spherical: {}}
  - {name: slide, bodies: [gallows, collar], prismatic: {axis: [0, 1, 0]}}
  - {name: catch, bodies: [gallows, collar], contact: {normal: [0, 1, 0], separation: 1.2, restitution: 0.4}}
  - {name: weld, bodies: [collar, bracket], fixed: {}}

kits:
  - {name: car, file: car.yaml, self_collision: false, instances: [{name: car, position: [-8, 0.05, 2]}]}
  - {name: ragdoll, file: ragdoll.yaml, instances: [{name: dummy, position: [-6, 0.1, -2]}]}

cloth:
  - {name: flag, grid: {size: [1.2, 0.7], cells: [12, 7]}, position: [-3.7, 3.3, -3], color: "#e63946", pins: [{edge: right}]}

wind: {velocity: [-5, 0, 1]}

timeline:
  - {at: 0.5, target: "car/rear_*", drive: {axis: twist, velocity: 400, max_force: 700}}
  - {at: 0.1, target: dummy/chest, impulse: [40, 0, 40]}

expect:
  - {target: ["marble_*", "crate_*", log, rock, ring, "dummy/*", "car/*"], above: -1, always: true}
  - {target: "marble_*", touched: funnel}
  - {target: [log, rock], touched: sweeper}
  - {target: car/body, touched: "crate_*"}
  - {target: bracket, below: 1.41, above: 1.38}
  - {target: lamp, above: 2.2, always: true}
  - {target: dummy/head, below: 0.6}
