# passive
# A spinning needle with a joint lands on hills.
rate: 30
steps: 32
materials:
- {name: m0, density: 2190, dynamic_friction: 0, restitution: 0.3}
- {name: m2, static_friction: 0.8, dynamic_friction: 0.5}
static:
- {name: floor, heightfield: {size: [600, 600], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}}
- {name: hills, heightfield: {size: [1.05, 1.05], heights: [[0, 0, 0, 0, 0, 0, 0], [0, 0.0292, 0.0921, 0.0419, 0.0771, 0.0666, 0], [0, 0.0897, 0.0362, 0.00336, 0.0158, 0.101, 0], [0, 0.0598, 0.0393, 0.0277, 0.0735, 0.072, 0], [0, 0.0954, 0.103, 0.0551, 0.00288, 0.0726, 0], [0, 0.0914, 0.0249, 0.0509, 0.055, 0.0878, 0], [0, 0, 0, 0, 0, 0, 0]]}}
dynamic:
- {name: b0, material: m2, position: [-0.1785, 0.2617, -0.1717], parts: [{sphere: {radius: 0.00744513}}, {capsule: {radius: 0.00535, length: 0.0131}, position: [0.006195, -0.009654, -0.01358], rotation: [45.63, 113.7, 173.1]}, {mesh: {scale: [0.0177, 0.00655, 0.00199], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}, position: [-0.008962, -0.01495, -0.001316], rotation: [121.4, 107.3, 150.6]}], velocity: [1.801, -0.543, -1.45], linear_damping: 0.5, angular_damping: 1}
- {name: b1, material: m0, position: [0.002689, 0.2624, -0.1723], rotation: [111.4, 159.9, -169.9], cylinder: {radius: 0.00183, length: 0.055}, velocity: [0.8696, -0.4301, 1.935]}
joints:
- {name: j0, bodies: [world, b0], anchor: [-0.223, 0.2466, -0.1393], contact: {normal: [-0.8529, -0.2492, 0.9035], separation: 0.0234}}
- {name: j1, bodies: [b0, b1], anchor: [-0.08689, 0.2596, -0.1332], contact: {normal: [0.133, 0.5949, -0.2245], separation: 0.129}}
