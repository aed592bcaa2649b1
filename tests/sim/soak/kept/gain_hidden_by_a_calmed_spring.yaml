# passive, with springs
# A sweep winds up a stiff weld, whose loss as it is calmed would hide another joint's gain.
rate: 30
steps: 28
materials:
- {name: m0, density: 1130, static_friction: 0.8, dynamic_friction: 0.2, rolling_friction: 0.1, spinning_friction: 0.1}
- {name: m1, density: 387, dynamic_friction: 0.2}
- {name: m2, density: 330, dynamic_friction: 0, restitution: 0.3}
static:
- {name: floor, material: m0, plane: {}}
dynamic:
- {name: b0, material: m1, position: [-0.2243, 0.3446, -0.2304], rotation: [-173.2, 176.2, -121.8], cylinder: {radius: 0.00456, length: 0.0353}, velocity: [0.2819, -0.04874, 1.181]}
- {name: b1, material: m0, position: [-0.002458, 0.3442, -0.2282], rotation: [51.73, 179.3, 100.5], capsule: {radius: 0.0175, length: 0.0627}, velocity: [-0.8959, -0.7086, -0.9844]}
- {name: b2, material: m0, position: [0.23, 0.3422, -0.2259], rotation: [-131.5, -129.3, 114.2], sphere: {radius: 0.017561}}
- {name: b3, material: m2, position: [-0.2285, 0.3407, -0.001264], rotation: [167.6, -91.92, 55.43], capsule: {radius: 0.00212, length: 0.0294}, angular_velocity: [-143.2, 148.2, -404]}
- {name: b4, material: m1, position: [0.0002615, 0.3407, -0.00388], rotation: [104.4, -160.3, -103.8], parts: [{cylinder: {radius: 0.017, length: 0.0272}, rotation: [-158.4, 52.33, -137.5]}, {sphere: {radius: 0.00851596}, position: [-0.003449, 0.0005601, -0.0115], rotation: [-54.14, 93.25, 92.23]}, {cylinder: {radius: 0.0186, length: 0.0122}, position: [0.005012, -0.004859, -0.008748], rotation: [-56.49, 46.52, 122.4]}], velocity: [-1.536, 1.2, 1.527]}
- {name: b5, material: m2, position: [0.2235, 0.3367, 0.003278], convex: {scale: [0.0547, 0.0221, 0.0179], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]}}
- {name: b6, material: m0, position: [-0.2247, 0.3396, 0.227], rotation: [-13.79, 89.04, -58.12], capsule: {radius: 0.0106, length: 0.0394}}
- {name: b7, material: m0, position: [0.002781, 0.3388, 0.231], rotation: [167.1, 8.045, 63.16], capsule: {radius: 0.0317, length: 0.0309}, angular_velocity: [-35.86, -77.43, 9.754]}
- {name: b8, material: m0, position: [0.2305, 0.3448, 0.2272], rotation: [-110.9, -4.488, -36.3], capsule: {radius: 0.00254, length: 0.0715}, angular_velocity: [-24.96, -410.7, 159.1]}
- {name: b9, material: m0, position: [-0.2293, 0.5676, -0.2266], cylinder: {radius: 0.0202, length: 0.00674}, velocity: [1.34, 0.06793, 1.42], angular_velocity: [222.3, 156, 254.9]}
- {name: b10, material: m2, position: [0.001383, 0.5711, -0.2304], box: {size: [0.0703, 0.0138, 0.0935]}, velocity: [0.05754, 1.904, 0.5764]}
- {name: b11, material: m2, position: [0.2311, 0.5714, -0.2255], rotation: [19.26, 162.7, 167.3], capsule: {radius: 0.00302, length: 0.0348}}
- {name: b12, material: m2, position: [-0.2275, 0.5657, -0.0008989], rotation: [152, 118, 156.6], sphere: {radius: 0.0180786}, velocity: [0.189, 1.79, -1.623], angular_velocity: [-217.6, -305.2, 199.4]}
- {name: b13, material: m2, position: [-0.001062, 0.5679, 0.003402], rotation: [-24.15, 48.76, 28.69], sphere: {radius: 0.0215044}, velocity: [0.5339, -0.7705, 0.3184], angular_velocity: [-227.8, 216.5, -340], lock: [angular_y]}
- {name: b14, material: m1, position: [0.2229, 0.5638, -0.0008283], rotation: [-178.3, -168.9, 168.5], parts: [{sphere: {radius: 0.0179539}, rotation: [-147.4, 101.2, -35.33]}, {sphere: {radius: 0.0238078}, position: [-0.006006, 0.01511, 0.0224], rotation: [-149.7, 47.77, 27.7]}, {capsule: {radius: 0.00488, length: 0.0386}, position: [0.02037, -0.02191, -0.01454], rotation: [99.32, -108.2, 159.4]}], velocity: [0.08251, 1.553, -1.92], angular_velocity: [431.1, -431.9, -303.8]}
- {name: b15, material: m0, position: [-0.2257, 0.5649, 0.2227], rotation: [-69.25, -64.46, 106.5], mesh: {scale: 0.0169082, vertices: [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], triangles: [[0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4], [3, 7, 6], [3, 6, 2], [0, 4, 7], [0, 7, 3], [1, 2, 6], [1, 6, 5]]}, velocity: [-1.141, 0.5315, -0.7927], angular_velocity: [369.3, 34.26, -191.2]}
- {name: b16, material: m1, position: [0.001633, 0.5706, 0.2234], cylinder: {radius: 0.0059, length: 0.0339}, velocity: [-0.5813, 0.1561, -1.163], angular_velocity: [-184, 413.6, -182.4], linear_damping: 0.5, angular_damping: 1}
joints:
- {name: j0, bodies: [world, b0], anchor: [-0.1648, 0.3497, -0.2077], contact: {normal: [-0.01917, 0.4678, 0.2355], separation: 0.0795}}
- {name: j1, bodies: [b0, b1], anchor: [-0.08244, 0.32, -0.2069], fixed: {}}
- {name: j2, bodies: [b0, b2], anchor: [-0.02514, 0.3697, -0.2516], fixed: {stiffness: 35.2, damping: 25.9}}
- {name: j3, bodies: [b2, b3], anchor: [-0.02394, 0.3254, -0.06698], fixed: {stiffness: 7030, damping: 0.0749}}
- {name: j4, bodies: [b0, b4], anchor: [-0.1002, 0.4066, -0.1569], distance: {stiffness: 2920, damping: 0.594, min: 0}}
- {name: j5, bodies: [b4, b5], anchor: [0.0813, 0.3157, -0.0004152], contact: {normal: [-0.8904, -0.8886, -0.8219], separation: 0.125}}
- {name: j6, bodies: [b5, b6], anchor: [-0.01667, 0.3532, 0.1242], revolute: {axis: [-0.02459, -0.5432, -0.538], drive: {max_force: 0.412}}}
- {name: j7, bodies: [b6, b7], anchor: [-0.1777, 0.3369, 0.1686], contact: {normal: [0.1576, 0.8824, 0.9396], separation: 0.107}}
- {name: j8, bodies: [b7, b8], anchor: [0.08122, 0.2988, 0.2178], d6: {axis: [-0.844, -0.5476, -0.3541], x: {limit: {lower: -0.0794, upper: 0.0261}}, y: {limit: {lower: -0.179, upper: 0.0463, stiffness: 3.47, damping: 29}}}}
- {name: j9, bodies: [b8, b9], anchor: [0.03156, 0.5088, 0.0005864], prismatic: {axis: [-0.3818, 0.747, 0.8548]}}
- {name: j10, bodies: [b9, b10], anchor: [-0.1294, 0.5666, -0.1711], d6: {axis: [0.0985, 0.9408, 0.2739], x: {free: true}, twist: {limit: {lower: -77.4, upper: 61.7, stiffness: 1}}, swing_y: {free: true}, swing_z: {drive: {max_force: 1.25, stiffness: 3660, damping: 13.3}}}}
- {name: j11, bodies: [b10, b11], anchor: [0.1211, 0.5416, -0.1828], fixed: {}}
- {name: j12, bodies: [b6, b12], anchor: [-0.2237, 0.4477, 0.05977], spherical: {axis: [-0.8914, -0.9916, 0.1852], swing: [15, 70], twist: 0}}
- {name: j13, bodies: [b12, b13], anchor: [-0.1611, 0.5071, 0.004465], distance: {min: 0}}
- {name: j14, bodies: [b13, b14], anchor: [0.1497, 0.5905, -0.05656], revolute: {axis: [-0.6515, 0.7643, -0.01743], drive: {max_force: 0.417}}}
- {name: j15, bodies: [world, b14], anchor: [0.2231, 0.6069, 0.013], prismatic: {axis: [0.3429, -0.5827, 0.7673], limit: {upper: 0.00102}}}
- {name: j16, bodies: [b9, b15], anchor: [-0.2661, 0.5046, -0.002529], revolute: {axis: [-0.5033, 0.1208, 0.6798], drive: {stiffness: 2.18}}}
- {name: j17, bodies: [b9, b15], anchor: [-0.2333, 0.5516, 0.06514], custom: {axis: [-0.1605, 0.5255, 0.8048], rows: [{linear: [0.1014, -0.0117, -0.9195], angular: [-0.1415, 0.07006, 0.08007]}]}}
- {name: j18, bodies: [b13, b16], anchor: [-0.02886, 0.5462, 0.1079], prismatic: {axis: [0.1314, 0.3083, 0.0107]}}
- {name: gear, gear: {joints: [j6, j14], ratio: -0.257}}
