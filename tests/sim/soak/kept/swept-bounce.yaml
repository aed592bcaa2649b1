# passive, with springs
# A box that a sweep takes back from under the floor must not keep the speed of that fall.
rate: 30
steps: 25
materials:
- {name: m0, dynamic_friction: 0, restitution: 1}
static:
- {name: floor, material: m0, heightfield: {size: [600, 600], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}}
dynamic:
- {name: b6, material: m0, position: [-0.1892, 0.2841, 0.1911], rotation: [-43.9, 15.89, -30.42], box: {size: [0.023, 0.0319, 0.0622]}, velocity: [-1.553, -1.885, 0.06076]}
