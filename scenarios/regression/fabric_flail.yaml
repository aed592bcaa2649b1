# A thrown sheet whirls a light chain on its joints and breaks one, while a net throws back a heap.
rate: 24
duration: 0.5
dynamic:
  - {name: arm, box: {size: [0.1, 0.03, 0.06]}, position: [0, 1, -0.2], mass: 0.01}
  - {name: head, sphere: {radius: 0.04}, position: [0.13, 1, -0.2], mass: 0.005}
  - {name: tip, capsule: {radius: 0.02, length: 0.05}, position: [0.26, 1, -0.2], mass: 0.005}
  - name: brick
    box: {size: [0.08, 0.04, 0.06]}
    position: [3, 0.2, 0]
    rotation: [20, 30, 40]
    velocity: [0, -3, 0]
    mass: 0.3
    repeat: {count: [2, 2, 1], spacing: [0.11, 0.11, 0]}
joints:
  - {bodies: [world, arm], anchor: [-0.08, 1, -0.2], revolute: {axis: [0, 1, 0], limit: {lower: -60, upper: 60}}}
  - {bodies: [arm, head], anchor: [0.07, 1, -0.2], spherical: {}}
  - {name: weak, bodies: [head, tip], anchor: [0.2, 1, -0.2], spherical: {}, break: {force: 3}}
cloth:
  - {name: sheet, grid: {size: [0.8, 0.8], cells: [8, 8]}, position: [0.3, 1, 0], velocity: [0, 0, -8], preset: denim}
  - name: net
    grid: {size: [1, 1], cells: [8, 8]}
    position: [3, 0, 0]
    rotation: [-90, 0, 0]
    pins: [{edge: top}, {edge: bottom}, {edge: left}, {edge: right}]
