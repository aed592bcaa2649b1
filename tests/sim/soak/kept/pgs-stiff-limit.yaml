# passive, with springs
# Mending a joint must not wind up a stiff limit.
rate: 240
steps: 111
solver: {type: pgs}
materials:
- {name: m0, density: 302}
- {name: m1, density: 303}
- {name: m2, density: 303}
static:
- {name: floor, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: b5, position: [1.28, 1.948, -0.01411], capsule: {radius: 0.0353, length: 0.202}}
- {name: b8, material: m2, position: [1.302, 1.924, 1.28], rotation: [-110.8, -161.1, -120], box: {size: [0.202, 0.0367, 0.474]}, velocity: [-1.24, -1.21, -0.9488]}
- {name: b9, position: [-1.318, 3.247, -1.309], sphere: {radius: 0.119423}}
- {name: b10, material: m2, position: [-0.02327, 3.25, -1.295], sphere: {radius: 0.269199}}
- {name: b14, material: m0, position: [1.308, 3.262, 0.006686], mesh: {scale: [0.22, 0.0772, 0.156], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}}
joints:
- {name: j11, bodies: [b5, b8], anchor: [1.632, 2.142, 1.01], revolute: {axis: [0.3125, 0.4917, -0.5225]}}
- {name: j12, bodies: [world, b8], anchor: [1.447, 2.171, 1.374], prismatic: {axis: [0.02114, 0.8392, -0.5506], limit: {lower: -0.162}}}
- {name: j13, bodies: [b8, b9], anchor: [0.1428, 2.8, 0.2409], revolute: {axis: [-0.7735, 0.07343, 0.9035], limit: {upper: 18.9, stiffness: 1020000}}}
- {name: j14, bodies: [b9, b10], anchor: [-0.8207, 3.318, -1.173], d6: {axis: [-0.8714, -0.9095, -0.09988], twist: {drive: {stiffness: 28600}}, swing_y: {limit: {upper: 7.74}}}}
- {name: j19, bodies: [b10, b14], anchor: [0.998, 3.334, -0.687], revolute: {axis: [-0.174, 0.5558, 0.3657]}}
