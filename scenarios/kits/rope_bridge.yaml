# Twelve planks on slack ropes between two banks 6 m apart. The deck starts level at y = 0, along x.
x-rope: &rope {min: 0, max: 0.12}

static:
  - {name: bank, box: {size: [2, 3, 2.4]}, position: [-4, -1.47, 0], color: "#a39a85", repeat: {count: [2, 1, 1], spacing: 8}}
  - {name: post, cylinder: {radius: 0.06, length: 0.8}, position: [-3.1, 0.43, -0.6], color: "#6b4f35", repeat: {count: [2, 1, 2], spacing: [6.2, 0, 1.2]}}

dynamic:
  - name: plank
    box: {size: [0.38, 0.06, 1.2]}
    position: [-2.695, 0, 0]
    mass: 8
    linear_damping: 0.5
    angular_damping: 0.5
    color: "#c8964f"
    repeat: {count: [12, 1, 1], spacing: 0.49}

# Each gap of 0.11 m has a rope on either side.
joints:
  - {bodies: [bank_0, plank_0], anchor: [-2.995, 0, -0.55], distance: {<<: *rope, end: [-2.885, 0, -0.55]}}
  - {bodies: [bank_0, plank_0], anchor: [-2.995, 0, 0.55], distance: {<<: *rope, end: [-2.885, 0, 0.55]}}
  - {bodies: [plank_0, plank_1], anchor: [-2.505, 0, -0.55], distance: {<<: *rope, end: [-2.395, 0, -0.55]}}
  - {bodies: [plank_0, plank_1], anchor: [-2.505, 0, 0.55], distance: {<<: *rope, end: [-2.395, 0, 0.55]}}
  - {bodies: [plank_1, plank_2], anchor: [-2.015, 0, -0.55], distance: {<<: *rope, end: [-1.905, 0, -0.55]}}
  - {bodies: [plank_1, plank_2], anchor: [-2.015, 0, 0.55], distance: {<<: *rope, end: [-1.905, 0, 0.55]}}
  - {bodies: [plank_2, plank_3], anchor: [-1.525, 0, -0.55], distance: {<<: *rope, end: [-1.415, 0, -0.55]}}
  - {bodies: [plank_2, plank_3], anchor: [-1.525, 0, 0.55], distance: {<<: *rope, end: [-1.415, 0, 0.55]}}
  - {bodies: [plank_3, plank_4], anchor: [-1.035, 0, -0.55], distance: {<<: *rope, end: [-0.925, 0, -0.55]}}
  - {bodies: [plank_3, plank_4], anchor: [-1.035, 0, 0.55], distance: {<<: *rope, end: [-0.925, 0, 0.55]}}
  - {bodies: [plank_4, plank_5], anchor: [-0.545, 0, -0.55], distance: {<<: *rope, end: [-0.435, 0, -0.55]}}
  - {bodies: [plank_4, plank_5], anchor: [-0.545, 0, 0.55], distance: {<<: *rope, end: [-0.435, 0, 0.55]}}
  - {bodies: [plank_5, plank_6], anchor: [-0.055, 0, -0.55], distance: {<<: *rope, end: [0.055, 0, -0.55]}}
  - {bodies: [plank_5, plank_6], anchor: [-0.055, 0, 0.55], distance: {<<: *rope, end: [0.055, 0, 0.55]}}
  - {bodies: [plank_6, plank_7], anchor: [0.435, 0, -0.55], distance: {<<: *rope, end: [0.545, 0, -0.55]}}
  - {bodies: [plank_6, plank_7], anchor: [0.435, 0, 0.55], distance: {<<: *rope, end: [0.545, 0, 0.55]}}
  - {bodies: [plank_7, plank_8], anchor: [0.925, 0, -0.55], distance: {<<: *rope, end: [1.035, 0, -0.55]}}
  - {bodies: [plank_7, plank_8], anchor: [0.925, 0, 0.55], distance: {<<: *rope, end: [1.035, 0, 0.55]}}
  - {bodies: [plank_8, plank_9], anchor: [1.415, 0, -0.55], distance: {<<: *rope, end: [1.525, 0, -0.55]}}
  - {bodies: [plank_8, plank_9], anchor: [1.415, 0, 0.55], distance: {<<: *rope, end: [1.525, 0, 0.55]}}
  - {bodies: [plank_9, plank_10], anchor: [1.905, 0, -0.55], distance: {<<: *rope, end: [2.015, 0, -0.55]}}
  - {bodies: [plank_9, plank_10], anchor: [1.905, 0, 0.55], distance: {<<: *rope, end: [2.015, 0, 0.55]}}
  - {bodies: [plank_10, plank_11], anchor: [2.395, 0, -0.55], distance: {<<: *rope, end: [2.505, 0, -0.55]}}
  - {bodies: [plank_10, plank_11], anchor: [2.395, 0, 0.55], distance: {<<: *rope, end: [2.505, 0, 0.55]}}
  - {bodies: [plank_11, bank_1], anchor: [2.885, 0, -0.55], distance: {<<: *rope, end: [2.995, 0, -0.55]}}
  - {bodies: [plank_11, bank_1], anchor: [2.885, 0, 0.55], distance: {<<: *rope, end: [2.995, 0, 0.55]}}
