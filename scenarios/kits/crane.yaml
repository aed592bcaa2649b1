# A tower crane 6 m high with its hook 4 m out along +x. Drive `slew` to turn it and `winch` to hoist, by 1.7 m at most.
static:
  - name: tower
    color: "#4a5866"
    parts:
      - {box: {size: [1.4, 0.3, 1.4]}, position: [0, 0.15, 0]}
      - {box: {size: [0.35, 5.5, 0.35]}, position: [0, 3.05, 0]}

dynamic:
  - name: jib
    mass: 600
    position: [0, 6, 0]
    parts:
      - {box: {size: [6, 0.3, 0.3]}, position: [1.2, 0, 0], color: "#f2b134"}
      - {box: {size: [0.8, 0.7, 0.7]}, position: [-1.6, -0.2, 0], color: "#7d8b99"}
  - {name: drum, cylinder: {radius: 0.2, length: 0.5}, mass: 30, position: [-0.6, 6.35, 0], rotation: [90, 0, 0], color: "#c8553d"}
  # The cable is two rods that slide in each other, and swings from the tip of the jib.
  - {name: cable, cylinder: {radius: 0.02, length: 2.4}, mass: 10, position: [4, 4.8, 0], color: "#2b2d33"}
  - name: hook
    mass: 20
    position: [4, 1.7, 0]
    parts:
      - {sphere: {radius: 0.12}, color: "#c8553d"}
      - {cylinder: {radius: 0.02, length: 2.4}, position: [0, 1.2, 0], color: "#2b2d33"}

joints:
  - {name: slew, bodies: [tower, jib], revolute: {axis: [0, 1, 0], drive: {velocity: 0, max_force: 8000}}}
  - {name: winch, bodies: [jib, drum], revolute: {axis: [0, 0, 1], drive: {velocity: 0, max_force: 4000}}}
  - {name: sheave, bodies: [jib, cable], anchor: [4, 6, 0], spherical: {axis: [0, 1, 0], twist: 0}}
  - {name: run, bodies: [cable, hook], prismatic: {axis: [0, 1, 0], limit: {lower: -0.5, upper: 1.7}}}
  - {name: winding, rack_and_pinion: {joints: [winch, run], radius: 0.2}}
