# The solver's options. Compare: topple run solver_options.yaml --sweep solver.friction=patch,two_directional -o runs
duration: 3
rate: 120
record: {every: 2, precision: 1e-3}

solver:
  type: pgs # sweeps over one whole step; tgs, the default, takes substeps
  position_iterations: 16 # by default each island gets what it needs
  velocity_iterations: 2
  friction: two_directional # two rows at each point, bounded one by one
  broadphase: sap # changes the speed, never the result

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}

x-puck: &puck {box: {size: [0.3, 0.1, 0.3]}}

# Two rows grip harder on a diagonal. Under patch friction both pucks would slide 1.63 m.
dynamic:
  - {<<: *puck, name: straight, position: [0, 0.05, -0.5], velocity: [4, 0, 0], color: "#2a9d8f"}
  - {<<: *puck, name: diagonal, position: [0, 0.05, 0], velocity: [2.828, 0, 2.828], color: "#c8553d"}
  - {name: crate, box: {size: [0.4, 0.4, 0.4]}, position: [-1, 0.2, 0], color: "#c8964f", repeat: {count: [1, 4, 1], spacing: 0.4}}
  - {name: anvil, box: {size: [0.4, 0.2, 0.4]}, position: [-1, 1.7, 0], mass: 400, position_iterations: 48, color: "#4a5866"} # for its island

expect:
  - {target: straight, position: [1.63, 0.05, -0.5], within: 0.05}
  - {target: diagonal, position: [0.815, 0.05, 0.815], within: 0.05}
  - {target: anvil, position: [-1, 1.7, 0], within: 0.03}
