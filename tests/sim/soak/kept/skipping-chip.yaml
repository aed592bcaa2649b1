# passive
# A small, fast box strikes a heightfield and leaves it spinning.
steps: 13
materials:
- {name: m0, restitution: 1}
- {name: m1}
static:
- {name: floor, material: m0, heightfield: {size: [600, 600], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}}
dynamic:
- {name: b16, position: [-0.0006028, 0.4036, 0.1601], rotation: [-69.76, -55.5, -138.7], box: {size: [0.0197, 0.00408, 0.0487]}, velocity: [-15.96, -10.72, 28.49], angular_velocity: [-265.7, 194.8, 344.8]}
