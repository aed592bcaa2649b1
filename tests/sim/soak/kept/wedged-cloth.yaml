# driven
# A plough wedges cloth between a capsule and a mesh floor.
steps: 76
materials:
- {name: m0}
- {name: m1}
static:
- {name: floor, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
- {name: obstacle, position: [0, 0.267, 0], rotation: [26.54, -93.8, -165.8], capsule: {radius: 0.125, length: 0.408}}
dynamic:
- {name: b3, position: [-0.8861, 1.323, 0.002252], parts: [{convex: {scale: [0.0989, 0.00938, 0.0712], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [-0.9763, -0.6324, 0.956], [-0.7434, -0.7676, -0.09611], [-0.9014, -0.9566, -0.1608]]}, position: [0.02155, 0.03895, 0.04866]}], angular_velocity: [200.3, 42.24, 34.68]}
cloth:
- {name: sheet, grid: {size: [2.67, 1.78], cells: [9, 7]}, position: [0, 1.78, 0], rotation: [-90, 0, 0]}
kinematic:
- {name: plough, box: {size: [0.267, 1.34, 1.78]}, position: [-2.67, 0, 0], velocity: [1.78, 0, 0], angular_velocity: [0, 60, 0]}
