# passive
# A plate lands on one corner, and the next must not go through a thin floor.
steps: 35
materials:
- {name: m0}
- {name: m1, dynamic_friction: 0.8}
static:
- {name: floor, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
dynamic:
- {name: b0, position: [-0.7146, 1.072, -0.7202], rotation: [6.213, -166.7, -52.98], box: {size: [0.181, 0.0259, 0.304]}, angular_velocity: [-47.75, 289.4, -35.49]}
