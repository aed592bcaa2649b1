# passive
# A fast body jerks a light pinion and its rack.
steps: 4
materials:
- {name: m0}
- {name: m1}
- {name: m2}
static:
- {name: floor, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b1, position: [0.004164, 1.777, -1.2], cylinder: {radius: 0.0193, length: 0.215}}
- {name: b2, position: [1.211, 1.803, -1.193], capsule: {radius: 0.0496, length: 0.261}}
- {name: b3, position: [-1.195, 1.794, -0.003046], capsule: {radius: 0.0129, length: 0.207}, velocity: [49.63, -47.59, -42.91]}
- {name: b5, position: [1.181, 1.804, 0.009012], sphere: {radius: 0.113962}}
- {name: b9, position: [-1.215, 2.982, -1.176], parts: [{capsule: {radius: 0.0732, length: 0.0787}}]}
- {name: b10, position: [-0.02326, 3.003, -1.207], sphere: {radius: 0.277873}}
joints:
- {name: j1, bodies: [b1, b2], anchor: [0.7951, 2.088, -0.9954], custom: {rows: [{angular: [0.8532, 1.139, -0.1903]}]}}
- {name: j2, bodies: [b2, b3], anchor: [0.1804, 1.674, -0.4107], contact: {}}
- {name: j3, bodies: [b1, b5], anchor: [0.4995, 1.939, -0.5356], revolute: {axis: [-0.4078, -0.6824, -0.1116]}}
- {name: j8, bodies: [b9, b10], anchor: [-0.7019, 3.066, -0.8603], prismatic: {}}
- {name: rack, rack_and_pinion: {joints: [j3, j8], radius: 0.358}}
