# passive
# Under PGS, a bullet jerks a rack.
steps: 40
solver: {type: pgs}
materials:
- {name: m0}
- {name: m1}
- {name: m2}
static:
- {name: floor, plane: {}}
dynamic:
- {name: b0, position: [-1.865, 2.768, -1.858], box: {size: [0.307, 0.0555, 0.764]}}
- {name: b1, position: [0.01443, 2.731, -1.849], mesh: {scale: 0.0976507, vertices: [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], [0, 7, 3], [1, 2, 6], [1, 6, 5]]}, velocity: [-47.26, -48.94, -14.89]}
- {name: b2, position: [1.793, 2.751, -1.809], capsule: {radius: 0.0351, length: 0.351}}
joints:
- {name: j0, bodies: [b0, b2], anchor: [0.01985, 2.803, -2.129], prismatic: {}}
- {name: j1, bodies: [b1, b2], anchor: [1.031, 2.973, -1.558], revolute: {}}
- {name: rack, rack_and_pinion: {joints: [j1, j0], radius: 0.549}}
