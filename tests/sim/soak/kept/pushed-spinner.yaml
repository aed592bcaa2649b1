# passive
# A push turns a spinning plate, whose spin must turn with it.
steps: 104
materials:
- {name: m0, dynamic_friction: 0, restitution: 1}
static:
- {name: floor, material: m0, heightfield: {size: [600, 600], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}}
dynamic:
- {name: b1, material: m0, position: [0.01084, 0.886, -0.5823], convex: {scale: [0.135, 0.0261, 0.0523], points: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [-0.6061, 0.9692, 0.504], [-0.7232, 0.02159, 0.3787], [0.4523, -0.7872, 0.458], [-0.8125, -0.07776, 0.2647], [0.6547, 0.4203, 0.7088], [0.2834, -0.4348, 0.1509], [-0.1405, -0.07955, -0.8946]]}}
