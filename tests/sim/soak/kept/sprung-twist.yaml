# driven
# A stiff spring on a twist, whose swing passes half a turn again and again.
gravity: [0, 0, 0]
rate: 120
steps: 60
materials:
- {name: m1, density: 666}
dynamic:
- {name: b6, material: m1, position: [-0.7744, 1.152, 0.7859], rotation: [-156.6, 129, -110.5], sphere: {radius: 0.0342976}, velocity: [1.547, -0.2349, -0.9941]}
- {name: b7, material: m1, position: [0.00776, 1.171, 0.7607], rotation: [-12.25, 23.85, -17.64], capsule: {radius: 0.0714, length: 0.0961}, velocity: [-1.813, -0.6915, 1.907], angular_velocity: [-326, 471.5, 331.4]}
joints:
- {name: j7, bodies: [b6, b7], anchor: [-0.3065, 1.357, 0.8567], d6: {axis: [-0.6671, -0.2915, -0.0855], y: {free: true, limit: {lower: -0.718, upper: 0.688}, drive: {max_force: 12.1, velocity: 1.21, stiffness: 8.02e+03, damping: 26.1}}, z: {free: true}, twist: {free: true, limit: {lower: -6.13, upper: 14.6, stiffness: 2.79e+04}}, swing_y: {free: true}, swing_z: {free: true}}}
