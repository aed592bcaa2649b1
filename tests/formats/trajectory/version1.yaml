# Something of everything that a dump can hold. version1.traj was made from this once, and is never made again.
steps: 132
record: {every: 2, events: true, joints: true, contacts: true}
static:
  - {name: ground, plane: {}}
  - {name: hills, heightfield: {heights: [[0, 0.5, 1], [0.25, 0.75, 0]], size: [4, 2]}, position: [-8, 0, 0]}
  - {name: zone, box: {size: [1, 0.5, 2]}, position: [0, 1, 4], trigger: true}
kinematic:
  - {name: rocket, sphere: {radius: 0.125}, position: [21470, 5, 0], velocity: [3, 0, 0], color: "#102030"}
dynamic:
  - {name: ball, sphere: {radius: 0.25}, position: [0, 2, 4], mass: 2}
  - {name: drum, cylinder: {radius: 0.25, length: 0.5}, position: [2, 0.25, 4]}
  - {name: rock, convex: {points: [[0, 0, 0], [0.5, 0, 0], [0, 0.5, 0], [0, 0, 0.5]]}, position: [4, 3, 4]}
  - name: wedge
    mesh:
      vertices: [[0, 0, 0], [0.5, 0, 0], [0, 0.5, 0], [0, 0, 0.5]]
      triangles: [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]
    position: [6, 3, 4]
kits:
  - name: pair
    dynamic:
      - {name: bar, capsule: {radius: 0.1, length: 0.5}, angular_velocity: [90, 40, 200], gravity_scale: 0}
      - {name: die, box: {size: [0.2, 0.3, 0.5]}, position: [0, 2, 0], angular_velocity: [150, 60, -80], gravity_scale: 0}
    instances:
      - {name: pair, position: [0, 5, -4], repeat: {count: [14, 1, 1], spacing: [6, 0, 0], random_rotation: true}}
joints:
  - {name: hinge, bodies: [world, rock], anchor: [3.5, 3, 4], revolute: {axis: [0, 0, 1]}}
  - {name: rope, bodies: [world, wedge], anchor: [6, 4, 4], distance: {end: [6, 3, 4]}}
cloth:
  - {name: flag, grid: {size: [1, 1], cells: [5, 5]}, position: [0, 3, 8], rotation: [-60, 0, 0], pins: [{name: hem, edge: top}]}
timeline:
  - {at: 1, target: hills, enable: false}
  - {at: 1.5, target: hills, enable: true}
  - {at: 1.5, target: rope, break: true}
  - {at: 2, target: drum, enable: false}
queries:
  - {name: down, every: 33, raycast: {origin: [20, 2, 20], direction: [0, -1, 0], distance: 5}}
  - {name: up, at: 1, raycast: {origin: [20, 2, 20], direction: [0, 1, 0], distance: 5}}
  - {name: near, at: 0.5, overlap: {origin: [2, 0.5, 4], sphere: {radius: 0.1}}}
