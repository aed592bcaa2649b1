# Every solid geometry, tumbling onto a plane and onto each other.
steps: 60
record: {every: 10, events: true, contacts: true}

materials:
  - {name: rubber, restitution: 0.5, dynamic_friction: 0.8, rolling_friction: 0.05, spinning_friction: 0.05, restitution_combine: max}

static:
  - {name: ground, plane: {}}

dynamic:
  - {name: slab, box: {size: [1.2, 0.2, 1.2]}, position: [0, 0.1, 0]}
  - {name: ball, sphere: {radius: 0.15}, position: [0.3, 0.7, 0.3], angular_velocity: [0, 300, 90], material: rubber}
  - {name: pill, capsule: {radius: 0.1, length: 0.3}, position: [-0.3, 0.55, 0.3], rotation: [0, 20, 60]}
  - {name: drum, cylinder: {radius: 0.15, length: 0.25}, position: [0.3, 0.5, -0.3], rotation: [35, 0, 10]}
  - name: gem
    convex: {points: [[0.2, 0, 0], [-0.2, 0, 0], [0, 0.15, 0], [0, -0.15, 0], [0, 0, 0.18], [0, 0, -0.18]]}
    position: [-0.3, 0.5, -0.3]
    rotation: [10, 20, 30]
  - name: wedge
    mesh:
      vertices: [[0, 0, 0], [0.3, 0, 0], [0, 0.3, 0], [0, 0, 0.3]]
      triangles: [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]
    position: [0.9, 0.3, 0]
    rotation: [20, 0, 15]
  - name: hammer
    position: [0, 1, 0]
    angular_velocity: [40, 0, 100]
    parts:
      - {capsule: {radius: 0.03, length: 0.4}}
      - {box: {size: [0.2, 0.08, 0.08]}, position: [0, 0.22, 0]}

queries:
  - {name: down, every: 20, raycast: {origin: [0.3, 2, -0.3], direction: [0, -1, 0], all: true}}
  - {name: across, at: 0.5, sweep: {origin: [-2, 0.3, 0.3], direction: [1, 0, 0], sphere: {radius: 0.1}}}
  - {name: around, at: 1, overlap: {origin: [0, 0.3, 0], box: {size: [1, 0.3, 1]}}}

expect:
  - {target: slab, position: [0, 0.1, 0], within: 0.01}
  - {target: [ball, pill, drum, gem], touched: slab}
  - {target: wedge, touched: ground}
  - {target: [ball, pill, drum, gem, hammer], above: 0, always: true}
