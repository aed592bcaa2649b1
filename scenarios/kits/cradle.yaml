# Newton's cradle, 1.3 m high, with the first of its five balls drawn back along -x.
materials:
  - {name: ball_steel, density: 7800, dynamic_friction: 0, restitution: 1}
  - {name: thread, density: 1}

static:
  - name: frame
    color: "#6b4f35"
    parts:
      - {box: {size: [1.5, 0.06, 0.8]}, position: [0, 0.03, 0]}
      - {capsule: &rail {radius: 0.015, length: 1.4}, position: [0, 1.3, -0.3], rotation: [0, 0, 90]}
      - {capsule: *rail, position: [0, 1.3, 0.3], rotation: [0, 0, 90]}
      - {cylinder: &post {radius: 0.015, length: 1.24}, position: [-0.7, 0.68, -0.3]}
      - {cylinder: *post, position: [-0.7, 0.68, 0.3]}
      - {cylinder: *post, position: [0.7, 0.68, -0.3]}
      - {cylinder: *post, position: [0.7, 0.68, 0.3]}

# A kit inside a kit. The balls hang 1 mm apart, so that a blow passes through them one at a time.
kits:
  - name: pendulum
    dynamic:
      - name: ball
        position: [0, -1, 0]
        parts:
          - {sphere: {radius: 0.1}, material: ball_steel, color: "#aab4be"}
          - {cylinder: &thread {radius: 0.003, length: 0.92}, position: [0, 0.53, 0.159], rotation: [16.7, 0, 0], material: thread, color: "#2b2d33"}
          - {cylinder: *thread, position: [0, 0.53, -0.159], rotation: [-16.7, 0, 0], material: thread, color: "#2b2d33"}
    joints:
      - {bodies: [world, ball], anchor: [0, 0, 0], revolute: {axis: [0, 0, 1]}}
    instances:
      - {name: first, position: [-0.402, 1.3, 0], rotation: [0, 0, -35]}
      - {name: middle, position: [-0.201, 1.3, 0], repeat: {count: [3, 1, 1], spacing: 0.201}}
      - {name: last, position: [0.402, 1.3, 0]}
