# passive, with springs
# A rigid custom row beside two sliders on one light body.
steps: 17
materials:
- {name: m0, density: 3670.0, dynamic_friction: 0.2, restitution: 0.8}
- {name: m1}
- {name: m2, density: 5340.0, restitution: 0.8}
static:
- {name: floor, material: m0, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
dynamic:
- {name: b0, position: [-1.18, 1.791, -1.224], mesh: {scale: [0.162, 0.0855, 0.12], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}}
- {name: b1, material: m2, position: [0.0169, 1.801, -1.187], cylinder: {radius: 0.0986, length: 0.17}, velocity: [-1.563, -1.068, 1.23]}
- {name: b2, material: m0, position: [1.192, 1.819, -1.191], rotation: [66.04, -111.6, 135.1], cylinder: {radius: 0.266, length: 0.195}}
- {name: b4, material: m0, position: [0.001397, 1.79, -0.01455], mesh: {scale: 0.150255, vertices: [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], [0, 7, 3], [1, 2, 6], [1, 6, 5]]}}
- {name: b5, material: m2, position: [1.202, 1.786, 0.005324], sphere: {radius: 0.0586874}}
- {name: b6, position: [-1.203, 1.784, 1.22], mesh: {scale: [0.262, 0.237, 0.0813], vertices: [[0, 1, 1], [1, -1, 1], [0, -0.3, 1], [-1, -1, 1], [0, 1, -1], [1, -1, -1], [0, -0.3, -1], [-1, -1, -1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}}
- {name: b7, material: m2, position: [-0.007615, 1.82, 1.204], cylinder: {radius: 0.109, length: 0.282}, lock: [linear_z, angular_x, angular_y]}
- {name: b8, position: [1.22, 1.796, 1.18], sphere: {radius: 0.0702055}}
- {name: b9, position: [-1.195, 3.003, -1.182], box: {size: [0.0992, 0.198, 0.306]}}
joints:
- {name: j1, bodies: [b0, b1], anchor: [-0.4703, 1.88, -1.475], prismatic: {axis: [0.145, -0.8666, 0.1121]}}
- {name: j5, bodies: [b0, b4], anchor: [-0.6211, 1.862, -0.6183], custom: {axis: [0.1209, -0.9538, 0.1582], rows: [{linear: [0.4345, -0.8057, -0.8796], angular: [-0.6754, 0.6764, -0.5655]}]}}
- {name: j7, bodies: [b0, b6], anchor: [-1.553, 1.865, 0.2267], prismatic: {axis: [0.3733, -0.8461, 0.8773], limit: {lower: -0.377, upper: 0.114}}}
- {name: j8, bodies: [b6, b7], anchor: [-0.4428, 1.557, 0.9206], break: {force: 3780.0}, d6: {axis: [-0.3429, -0.0389, -0.7727], x: {limit: {upper: 0.655}}, swing_y: {free: true}, swing_z: {limit: {lower: -14.4}}}}
- {name: j9, bodies: [world, b7], anchor: [0.2469, 1.873, 0.9031], custom: {axis: [-0.2926, 0.2184, -0.5014], rows: [{linear: [-0.4659, 0.8411, 0.1162], damping: 1730.0}]}}
