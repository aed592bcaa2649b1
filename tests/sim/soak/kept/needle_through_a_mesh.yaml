# driven
# A needle that tumbles by more than half a turn in a step, and so ends it through a floor of two triangles.
steps: 10
gravity: [2, -6, 1]
materials: [{name: m0, static_friction: 1.5, dynamic_friction: 0.8, restitution: 1}]
static:
- {name: floor, material: m0, mesh: {scale: 300, vertices: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], triangles: [[0, 2, 1], [0, 3, 2]]}}
dynamic:
- {name: needle, capsule: {radius: 0.00284, length: 0.075}, position: [5.515450086513663, 0.004640334296345916, -2.096372540304511], orientation: [-0.1369201, -0.21520351, -0.4505312, -0.8555477], velocity: [6.49804, -3.50909, -1.0970806], angular_velocity: [-13155.721562330593, 8136.866212429314, 6752.377906459538]}
