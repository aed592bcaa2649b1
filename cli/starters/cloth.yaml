# A sheet hangs by two corners, lets go and drapes over a ball.
#
# Metres, kilograms, seconds and degrees; Y is up. `man topple-scenario` lists every key.

duration: 3

static:
  - {name: ground, plane: {}}
  - {name: ball, sphere: {radius: 0.4}, position: [0, 0.4, 0]}

cloth:
  - name: sheet
    grid: {size: [1.6, 1.6], cells: [24, 24]} # upright, facing +Z, until it is turned
    position: [0, 1.1, 0]
    rotation: [-90, 0, 0]
    preset: cotton # or silk, leather, chainmail
    friction: 0.6
    thickness: 0.01 # the distance that it keeps from bodies
    color: "#3a7bd9"
    pins:
      - {name: corners, vertices: [0, 24]} # numbered row by row, from the top left

timeline:
  - {at: 1, target: sheet, release: corners}

expect:
  - {target: sheet, above: 0, always: true}
  - {target: sheet, below: 1}
