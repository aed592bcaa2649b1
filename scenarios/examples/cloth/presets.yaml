# Cusick's drape test on six presets: a disc of 30 cm lies on a table of 18 cm. The stiffer, the less it hangs.
duration: 1.5
record: {every: 2, precision: 1e-3}
x-specimen: &specimen
  mesh: {file: ../../assets/disc.obj}
  rotation: [-90, 0, 0]
  damping: 0.5
  collide: none
  pins: [{group: table}]
static:
  - {name: ground, plane: {}}
  - name: table
    cylinder: {radius: 0.07, length: 0.148}
    position: [-0.36, 0.074, -0.2]
    repeat: {count: [3, 1, 2], spacing: [0.36, 0, 0.4]}
cloth:
  - {<<: *specimen, name: silk, preset: silk, position: [-0.36, 0.15, 0.2], color: pink}
  - {<<: *specimen, name: jersey, preset: jersey, position: [0, 0.15, 0.2], color: teal}
  - {<<: *specimen, name: wool, preset: wool, position: [0.36, 0.15, 0.2], color: "#7d8b99"}
  - {<<: *specimen, name: cotton, preset: cotton, position: [-0.36, 0.15, -0.2], color: white}
  - {<<: *specimen, name: denim, preset: denim, position: [0, 0.15, -0.2], color: "#35507a"}
  - {<<: *specimen, name: canvas, preset: canvas, position: [0.36, 0.15, -0.2], color: "#c8b384"}
expect:
  # A cloth's position is its centre of mass.
  - {target: silk, position: [-0.36, 0.13, 0.2], within: 0.003}
  - {target: cotton, position: [-0.36, 0.136, -0.2], within: 0.003}
  - {target: canvas, position: [0.36, 0.143, -0.2], within: 0.003}
