# A hand takes a tablecloth by one corner, pulls it off the table and lets it fall.
duration: 5
record: {every: 2, precision: 1e-3}
static:
  - {name: ground, plane: {}}
  - name: table
    color: "#a07848"
    parts:
      - {box: {size: [1.1, 0.05, 0.7]}, position: [0, 0.725, 0]}
      - {cylinder: {radius: 0.06, length: 0.7}, position: [-0.3, 0.35, 0]}
      - {cylinder: {radius: 0.06, length: 0.7}, position: [0.3, 0.35, 0]}
kinematic:
  - name: hand
    sphere: {radius: 0.04}
    path:
      interpolation: smooth
      keys:
        - {time: 0, position: [0.78, 0.8, 0.58]}
        - {time: 1, position: [0.75, 0.8, 0.55]}
        - {time: 3.5, position: [2.4, 1.1, 1.1]}
cloth:
  - name: tablecloth
    grid: {size: [1.5, 1.1], cells: [24, 18]}
    position: [0, 0.8, 0]
    rotation: [-90, 0, 0]
    color: white
    friction: 0.4
    collide: [ground, table]
    pins: [{name: corner, vertices: [474], body: hand}]
timeline:
  - {at: 3.8, target: tablecloth, release: corner}
expect:
  - {target: tablecloth, at: 1, position: [0, 0.71, 0], within: 0.05}
  - {target: tablecloth, below: 0.3}
  - {target: tablecloth, always: true, above: 0.0005}
