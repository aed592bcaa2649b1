steps: 70
record: {events: true, joints: true, contacts: true}
static: [{name: ground, heightfield: {heights: [[0, 0], [0, 0]], size: [9, 9]}}]
dynamic:
  - {name: ball, sphere: {radius: 0.5}, position: [0, 5, 0]}
  - {name: rock, convex: {points: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}, position: [2, 5, 0]}
joints: [{name: rod, bodies: [ball, rock], anchor: [0, 5, 0], distance: {}}]
queries: [{name: ray, every: 30, raycast: {origin: [0, 9, 0], direction: [0, -1, 0]}}]
