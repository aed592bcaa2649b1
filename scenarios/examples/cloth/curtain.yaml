# A curtain comes off its five hooks, one after another, and folds up on the floor.
duration: 5
record: {every: 2, precision: 1e-3}
static:
  - {name: ground, plane: {}}
  - {name: rail, capsule: {radius: 0.015, length: 1.8}, position: [0, 2.04, 0], rotation: [0, 0, 90]}
cloth:
  - name: curtain
    grid: {size: [1.6, 1.6], cells: [20, 20]}
    # It starts aslant: a sheet that is exactly upright has no reason to leave its plane.
    position: [0, 1.212, 0.139]
    rotation: [-10, 0, 0]
    color: teal
    drag: 1
    pins:
      - {name: hook_1, vertices: [0]}
      - {name: hook_2, vertices: [5]}
      - {name: hook_3, vertices: [10]}
      - {name: hook_4, vertices: [15]}
      - {name: hook_5, vertices: [20]}
timeline:
  - {at: 0.5, target: curtain, release: hook_1}
  - {at: 1.2, target: curtain, release: hook_2}
  - {at: 1.9, target: curtain, release: hook_3}
  - {at: 2.6, target: curtain, release: hook_4}
  - {at: 3.6, target: curtain, release: hook_5}
expect:
  - {target: curtain, at: 0.5, above: 0.39}
  - {target: curtain, at: 3.6, position: [0.8, 0.9, 0], within: 0.3}
  - {target: curtain, below: 0.35}
