# A basin from a 16-bit image: crates stay on its grass, slide on its ice, and drop through its hole.
duration: 5
record: {every: 2, precision: 1e-3}

materials:
  - {name: grass, dynamic_friction: 1, friction_combine: max}
  - {name: ice, dynamic_friction: 0.08, friction_combine: min}

static:
  - name: basin
    color: "#a9c5a0"
    heightfield:
      file: ../assets/basin.png
      size: [10, 10]
      range: [0, 3] # the heights of black and white
      holes: ../assets/basin-holes.png # white has no ground
      material_map: ../assets/basin-ground.png
      materials: [grass, ice] # darkest first
  - {name: cellar, plane: {}, position: [0, -1.5, 0], color: "#d9d4c7"}

x-crate: &crate {box: {size: [0.4, 0.25, 0.4]}, repeat: {count: [1, 1, 3], spacing: 1}}

dynamic:
  - {<<: *crate, name: on_grass, position: [-3, 1.35, -1], color: "#c8553d"}
  - {<<: *crate, name: on_ice, position: [3, 1.35, -1], color: "#3a7bd9"}

expect:
  - {target: "on_grass_*", above: 0.8, asleep: true}
  - {target: "on_ice_*", below: 0.6}
  - {target: cellar, touched: "on_ice_*"}
