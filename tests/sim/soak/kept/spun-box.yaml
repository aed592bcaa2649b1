# passive
# An elastic box is spun by its first corner, and lands on another in the same step.
steps: 30
materials:
- {name: m0, dynamic_friction: 0, restitution: 1}
static:
- {name: floor, material: m0, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b1, material: m0, position: [0.0002983, 0.2876, -0.1903], rotation: [-67.52, 115.5, 90.85], box: {size: [0.0281, 0.0221, 0.0531]}}
