# driven
# A body in a loop of joints is teleported, and mending must not push another through the floor.
rate: 240
steps: 420
materials:
- {name: m0, density: 301, static_friction: 0.8}
- {name: m1, density: 302}
- {name: m2, density: 303}
static:
- {name: floor, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b0, material: m2, position: [-1.421, 2.153, -1.451], capsule: {radius: 0.135, length: 0.158}}
- {name: b1, material: m2, position: [0.004018, 2.137, -1.418], parts: [{sphere: {radius: 0.0558228}}, {mesh: {scale: [0.112, 0.0341, 0.0846], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}, position: [-0.0296, 0.02976, 0.08727]}]}
- {name: b2, material: m0, position: [1.417, 2.142, -1.456], rotation: [136.3, 134, -72.83], convex: {scale: [0.344, 0.0621, 0.2], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [-0.3527, -0.6543, -0.4225], [-0.3302, 0.1436, -0.6706]]}, velocity: [-1.678, 0.02763, -1.918]}
- {name: b3, material: m0, position: [-1.432, 2.153, -0.002524], sphere: {radius: 0.0833807}}
- {name: b4, material: m1, position: [-0.02614, 2.169, 0.003883], mesh: {scale: 0.0889424, vertices: [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], [0, 7, 3], [1, 2, 6], [1, 6, 5]]}, velocity: [-1.536, 0.8173, -0.5735]}
- {name: b9, material: m2, position: [-1.444, 3.557, -1.426], cylinder: {radius: 0.0764, length: 0.327}, lock: [linear_z, angular_x, angular_y]}
joints:
- {name: j0, bodies: [world, b0], anchor: [-1.201, 2.098, -1.5], spherical: {}}
- {name: j1, bodies: [b0, b1], anchor: [-0.6143, 2.077, -1.749], fixed: {}}
- {name: j2, bodies: [b1, b2], anchor: [0.6205, 1.798, -1.756], fixed: {}}
- {name: j3, bodies: [b2, b3], anchor: [-0.1504, 2.105, -0.3123], fixed: {}}
- {name: j4, bodies: [b2, b3], anchor: [-0.06085, 1.785, -0.9916], revolute: {axis: [0.5091, -0.2095, -0.471]}}
- {name: j5, bodies: [b0, b4], anchor: [-0.8866, 2.291, -0.645], spherical: {}}
- {name: j6, bodies: [b3, b4], anchor: [-0.4726, 2.412, 0.3629], custom: {axis: [-0.7842, -0.1713, 0.3945], rows: [{linear: [-0.158, 0.5577, 0.7144], angular: [1.237, -0.9061, -1.112]}]}}
- {name: j11, bodies: [b4, b9], anchor: [-0.863, 2.636, -0.4712], custom: {rows: [{linear: [-0.2422, -0.04808, 0.2646], angular: [0.7037, 0.8367, -0.6997]}]}}
- {name: j12, bodies: [b4, b9], anchor: [-0.9459, 2.898, -0.9093], d6: {axis: [-0.2753, 0.5716, 0.4379], x: {free: true}, swing_y: {limit: {upper: 75.5}}}}
timeline:
- {at: 0.79, target: b4, teleport: {position: [0, 4.29, 0]}}
