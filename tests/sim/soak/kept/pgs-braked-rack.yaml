# passive
# Under PGS, a light braked pinion stops a slider.
rate: 240
steps: 36
solver: {type: pgs}
materials:
- {name: m0}
- {name: m1, density: 301}
- {name: m2, density: 303}
static:
- {name: floor, box: {size: [600, 0.02, 600]}, position: [0, -0.01, 0]}
dynamic:
- {name: b0, material: m1, position: [-0.3958, 0.6032, -0.4052], cylinder: {radius: 0.0759, length: 0.0534}, velocity: [0.1479, 0.3038, 1.996]}
- {name: b1, material: m2, position: [-0.005212, 0.6045, -0.4076], convex: {scale: [0.0652, 0.0142, 0.0256], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [0.52, -0.4278, 0.6016], [0.132, -0.5088, 0.08101], [0.138, 0.1505, -0.08259], [-0.3183, 0.1182, 0.6378]]}}
- {name: b3, material: m2, position: [-0.3947, 0.6059, 0.007247], cylinder: {radius: 0.0464, length: 0.0773}, lock: [angular_y]}
joints:
- {name: j0, bodies: [world, b0], anchor: [-0.4799, 0.563, -0.3435], prismatic: {axis: [-0.3529, -0.2181, 0.8308]}}
- {name: j3, bodies: [b1, b3], anchor: [-0.2837, 0.6699, -0.1609], revolute: {axis: [-0.3314, 0.8434, 0.1287], drive: {}}}
- {name: rack, rack_and_pinion: {joints: [j3, j0], radius: 0.12}}
