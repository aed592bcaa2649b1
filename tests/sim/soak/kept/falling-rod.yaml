# passive, with springs
# A thin rod that turns as it lands.
steps: 22
materials:
- {name: m0}
- {name: m1, dynamic_friction: 0, restitution: 1}
static:
- {name: floor, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
dynamic:
- {name: b0, material: m1, position: [-0.297, 0.4453, -0.2995], rotation: [-135.4, 176.4, 130.2], capsule: {radius: 0.00347, length: 0.0749}, angular_velocity: [8.472, -80.56, 423.6], angular_damping: 1}
