# driven
# Two-way cloth drives a needle against a thin floor.
steps: 23
materials:
- {name: m0, density: 872, dynamic_friction: 0}
- {name: m2, density: 319}
static:
- {name: floor, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
dynamic:
- {name: b1, material: m0, position: [-0.001784, 0.2723, -0.1768], cylinder: {radius: 0.00252, length: 0.0338}, velocity: [1.046, 1.201, 0.6782], linear_damping: 0.5, angular_damping: 1}
- {name: b12, position: [-0.1759, 0.4473, 0.001308], parts: [{box: {size: [0.0269, 0.0239, 0.0347]}}, {box: {size: [0.0325, 0.00521, 0.0347]}, position: [-0.002115, 0.006017, 0.01463], rotation: [14.1, 3.087, 145.1]}], velocity: [1.708, 0.6798, 1.088]}
joints:
- {name: j0, bodies: [world, b1], anchor: [0.02953, 0.2641, -0.1446], contact: {normal: [-0.8615, 0.3955, 0.5065], separation: 0.146}}
cloth:
- {name: sheet, grid: {size: [0.538, 0.359], cells: [9, 7]}, position: [0, 0.538, 0], rotation: [-90, 0, 0], two_way: true}
