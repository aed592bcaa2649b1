# passive
# A rope that PGS has let stretch is mended, and lifts its load.
rate: 240
steps: 429
solver: {type: pgs}
materials:
- {name: m0, density: 302, static_friction: 0.8, restitution: 0.3, rolling_friction: 0.1, spinning_friction: 0.1}
- {name: m1, density: 303}
- {name: m2, density: 303}
static:
- {name: floor, material: m0, plane: {}}
- {name: obstacle, position: [0, 0.385, 0], rotation: [-95.19, 100.1, -81.46], mesh: {scale: 0.426929, vertices: [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], [0, 7, 3], [1, 2, 6], [1, 6, 5]]}}
dynamic:
- {name: b0, material: m1, position: [-1.294, 1.948, -1.262], rotation: [61.74, -29.6, 56.81], capsule: {radius: 0.0478, length: 0.287}}
- {name: b1, material: m0, position: [-0.004726, 1.932, -1.258], rotation: [54.15, 119.3, 158.8], capsule: {radius: 0.0738, length: 0.379}, lock: [angular_y]}
- {name: b2, material: m1, position: [1.281, 1.92, -1.294], rotation: [169.3, -77.31, -36.46], mesh: {scale: [0.251, 0.0881, 0.058], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}, angular_velocity: [-327.9, -308.3, -224.5]}
- {name: b3, material: m0, position: [-1.305, 1.911, 0.008533], rotation: [-75.37, 12.64, 115.5], convex: {scale: [0.282, 0.25, 0.142], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [0.461, -0.5744, -0.3574], [-0.4177, 0.3933, 0.1872], [-0.8362, 0.2012, -0.9452], [-0.355, 0.1927, 0.4459], [0.2116, 0.7146, -0.8204], [-0.5681, 0.1142, 0.3899], [-0.7405, -0.6983, -0.01666], [-0.8237, -0.907, -0.865], [-0.7181, 0.07548, -0.6929]]}, angular_velocity: [458.4, -271.4, -269.3]}
- {name: b4, material: m2, position: [0.007189, 1.93, 0.02452], capsule: {radius: 0.0481, length: 0.285}}
- {name: b5, material: m1, position: [1.302, 1.945, -0.01766], parts: [{mesh: {scale: 0.0821227, vertices: [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], [0, 7, 3], [1, 2, 6], [1, 6, 5]]}, position: [-0.05946, 0.008436, -0.09321]}], angular_velocity: [-414, -124.7, 166.7]}
joints:
- {name: j0, bodies: [world, b0], anchor: [-1.666, 2.29, -1.559], distance: {}}
- {name: j1, bodies: [b0, b1], anchor: [-0.453, 2.015, -0.91], fixed: {}}
- {name: j2, bodies: [world, b2], anchor: [1.13, 1.769, -1.344], fixed: {}}
- {name: j3, bodies: [b1, b2], anchor: [0.4178, 2.156, -1.377], custom: {axis: [-0.3146, 0.6995, -0.4449], rows: [{linear: [0.5807, 0.3101, 0.1718], angular: [-0.1913, 0.8166, 0.6588]}]}}
- {name: j4, bodies: [b2, b3], anchor: [0.08539, 1.916, -0.4189], distance: {min: 0}}
- {name: j5, bodies: [b3, b4], anchor: [-0.2973, 1.894, 0.3747], break: {force: 262}, d6: {twist: {limit: {upper: 54.5}}, swing_y: {limit: {upper: 73.6}}, swing_z: {free: true}}}
- {name: j6, bodies: [b4, b5], anchor: [0.9991, 2.057, 0.2205], prismatic: {axis: [-0.9179, -0.48, 0.3734]}}
