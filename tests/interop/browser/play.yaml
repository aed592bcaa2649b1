# Something of everything that the viewer shows, 100 km from the origin.
duration: 2
record: {contacts: true, joints: true}

kits:
  - name: set
    instances: [{name: far, position: [100000, 0, 0]}]
    static:
      - {name: ground, plane: {}}
      - {name: zone, box: {size: [0.6, 0.6, 0.6]}, position: [1.4, 0.3, 1], trigger: true, color: lime}
    dynamic:
      - {name: ball, sphere: {radius: 0.25}, position: [-2, 0.8, 0], velocity: [4, 1, 0], color: red}
      - {name: crate, box: {size: [0.4, 0.4, 0.4]}, position: [0, 0.2, 0], repeat: {count: [1, 3, 1], spacing: [0, 0.4, 0]}}
      - {name: '<img src=x onerror=alert(1)><!--<script>', box: {size: [0.4, 0.4, 0.4]}, position: [-1, 0.2, 1.2]}
      - {name: bob, capsule: {radius: 0.1, length: 0.4}, position: [1.8, 1.2, -0.8]}
      - name: hammer
        position: [0.3, 0.6, 1.4]
        rotation: [20, 30, 70]
        parts:
          - {cylinder: {radius: 0.05, length: 0.7}, color: tan}
          - {box: {size: [0.14, 0.3, 0.14]}, position: [0, 0.35, 0], rotation: [0, 0, 90], color: steelblue}
    joints:
      - {name: cord, bodies: [world, bob], anchor: [1, 2, -0.8], distance: {end: [1.8, 1.5, -0.8]}}
    cloth:
      - {name: banner, grid: {size: [1, 1], cells: [10, 10]}, position: [-1, 1.3, -1.2], pins: [{edge: top}]}

wind: {velocity: [1, 0, 3]}
