# A skirt flares as a dancer spins. A painted map holds its waist and frees its hem.
duration: 4
record: {every: 2, precision: 1e-3}
static:
  - {name: ground, plane: {}}
kinematic:
  - name: dancer
    parts:
      - {sphere: {radius: 0.11}, position: [0, 1.6, 0]}
      - {capsule: {radius: 0.145, length: 0.33}, position: [0, 1.18, 0]}
      - {capsule: {radius: 0.075, length: 0.85}, position: [-0.08, 0.5, 0]}
      - {capsule: {radius: 0.075, length: 0.85}, position: [0.08, 0.5, 0]}
cloth:
  - name: skirt
    mesh: {file: ../../assets/skirt.obj}
    position: [0, 1.05, 0]
    color: purple
    preset: silk
    thickness: 0.005
    attach: {body: dancer}
    # Black is held at its place, and white may stray from it by the whole value.
    max_distance: {value: 0.3, map: ../../assets/skirt_freedom.png}
timeline:
  - {at: 1, target: dancer, angular_velocity: [0, 200, 0]}
  - {at: 1.3, target: dancer, angular_velocity: [0, 400, 0]}
  - {at: 2.5, target: dancer, angular_velocity: [0, 0, 0]}
expect:
  - {target: skirt, at: 1, position: [0, 0.72, 0], within: 0.03}
  - {target: skirt, at: 2.4, above: 0.52}
  - {target: skirt, always: true, below: 1.051}
