# passive
# A fast body jerks a thin rod, and a ball hinged to that.
steps: 5
materials:
- {name: m0}
- {name: m1, density: 423}
- {name: m2}
static:
- {name: floor, plane: {}}
dynamic:
- {name: b2, material: m1, position: [1.778, 2.677, -1.769], box: {size: [0.45, 0.469, 0.758]}, velocity: [30.18, -19.91, -49.8]}
- {name: b3, position: [-1.801, 2.664, -0.0297], capsule: {radius: 0.0171, length: 0.399}}
- {name: b4, position: [-0.01414, 2.642, 0.009958], sphere: {radius: 0.107855}}
joints:
- {name: j3, bodies: [b2, b3], anchor: [-0.4842, 2.345, -0.7624], fixed: {}}
- {name: j4, bodies: [b3, b4], anchor: [-1.25, 2.644, -0.4336], revolute: {axis: [0.6276, 0.4275, -0.5313]}}
