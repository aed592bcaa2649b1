# The four presets side by side, each draped over a stool: the stiffer it is, the less it hangs.
duration: 3
record: {every: 60, precision: 1e-4}
x-swatch: &swatch
  grid: {size: [0.5, 0.5], cells: [10, 10]}
  rotation: [-90, 0, 0]
  damping: 0.2
  thickness: 0.02
  # The presets differ more when the solver runs faster.
  solver_frequency: 600
static:
  - {name: ground, plane: {}}
  - name: stool
    cylinder: {radius: 0.12, length: 0.4}
    position: [-0.9, 0.2, 0]
    repeat: {count: [4, 1, 1], spacing: [0.6, 0, 0]}
cloth:
  - {<<: *swatch, name: silk, preset: silk, position: [-0.9, 0.43, 0], color: pink}
  - {<<: *swatch, name: cotton, preset: cotton, position: [-0.3, 0.43, 0], color: white}
  - {<<: *swatch, name: leather, preset: leather, position: [0.3, 0.43, 0], color: "#8b5a2b"}
  - {<<: *swatch, name: chainmail, preset: chainmail, position: [0.9, 0.43, 0], color: "#7d8b99"}
expect:
  # A cloth's position is its centre of mass.
  - {target: silk, position: [-0.9, 0.34, 0], within: 0.005}
  - {target: cotton, position: [-0.3, 0.35, 0], within: 0.005}
  - {target: leather, position: [0.3, 0.36, 0], within: 0.012}
  - {target: chainmail, position: [0.9, 0.37, 0], within: 0.008}
