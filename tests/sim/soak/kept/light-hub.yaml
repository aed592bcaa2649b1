# passive, with springs
# A light hub, which two sliders and two custom rows hold far from itself, blows up.
steps: 8
materials:
- {name: m0, density: 3670.0}
- {name: m1}
- {name: m2, density: 5340.0}
static:
- {name: floor, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
dynamic:
- {name: b0, position: [-1.18, 1.791, -1.224], mesh: {scale: [0.162, 0.0855, 0.12], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}}
- {name: b1, material: m2, position: [0.0169, 1.801, -1.187], cylinder: {radius: 0.0986, length: 0.17}, velocity: [-1.563, -1.068, 1.23]}
- {name: b2, position: [1.192, 1.819, -1.191], cylinder: {radius: 0.266, length: 0.195}}
- {name: b4, material: m0, position: [0.001397, 1.79, -0.01455], mesh: {scale: 0.150255, vertices: [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], [0, 7, 3], [1, 2, 6], [1, 6, 5]]}}
- {name: b6, position: [-1.203, 1.784, 1.22], mesh: {scale: [0.262, 0.237, 0.0813], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}}
joints:
- {name: j1, bodies: [b0, b1], anchor: [-0.4703, 1.88, -1.475], prismatic: {axis: [0.145, -0.8666, 0.1121]}}
- {name: j2, bodies: [b0, b2], anchor: [0.2682, 1.684, -1.203], custom: {axis: [-0.008453, 0.1199, -0.7381], rows: [{linear: [0.5795, -0.5039, 0.9624]}]}}
- {name: j5, bodies: [b0, b4], anchor: [-0.6211, 1.862, -0.6183], custom: {axis: [0.1209, -0.9538, 0.1582], rows: [{linear: [0.4345, -0.8057, -0.8796]}]}}
- {name: j7, bodies: [b0, b6], anchor: [-1.553, 1.865, 0.2267], prismatic: {axis: [0.3733, -0.8461, 0.8773]}}
