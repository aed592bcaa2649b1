# passive, with springs
# A twist limit passes near a swing of half a turn.
steps: 22
materials:
- {name: m0, density: 713, dynamic_friction: 0.2}
- {name: m1, dynamic_friction: 0.2}
static:
- {name: floor, material: m0, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
dynamic:
- {name: b2, position: [0.2852, 0.4253, -0.2785], capsule: {radius: 0.0134, length: 0.0935}, velocity: [0.9426, -1.808, -1.532]}
- {name: b9, material: m0, position: [-0.2817, 0.7027, -0.2805], capsule: {radius: 0.0202, length: 0.0253}}
joints:
- {name: j10, bodies: [b2, b9], anchor: [0.05278, 0.486, -0.272], spherical: {axis: [-0.4059, -0.879, -0.126], twist: 30}}
