# passive
# A thin rod bounces down a hill.
steps: 19
materials:
- {name: m0}
- {name: m1, dynamic_friction: 0, restitution: 0.8}
static:
- {name: floor, heightfield: {size: [600, 600], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}}
- {name: hills, heightfield: {size: [3.23, 3.23], heights: [[0, 0, 0, 0, 0, 0, 0], [0, 0.134, 0.143, 0.0567, 0.0705, 0.202, 0], [0, 0.189, 0.0703, 0.275, 0.29, 0.152, 0], [0, 0.268, 0.32, 0.0498, 0.32, 0.312, 0], [0, 0.0291, 0.263, 0.162, 0.103, 0.226, 0], [0, 0.0859, 0.293, 0.0339, 0.208, 0.0836, 0], [0, 0, 0, 0, 0, 0, 0]]}}
dynamic:
- {name: b7, material: m1, position: [0.0003095, 0.8031, 0.547], rotation: [-18.72, -16.34, -41.96], capsule: {radius: 0.00558, length: 0.188}, velocity: [0.1034, -1.683, 1.407]}
