# A flag flies from a pole in a gusty wind, and falls limp when the wind drops.
duration: 6
record: {every: 2, precision: 1e-3}
wind: {velocity: [7, 0, 1], gust: {strength: 0.4, period: 1.5}}
static:
  - {name: ground, plane: {}}
  - {name: pole, capsule: {radius: 0.025, length: 3}, position: [0, 1.5, 0]}
cloth:
  - name: flag
    grid: {size: [1.5, 1], cells: [24, 16]}
    position: [0.79, 2.45, 0]
    color: red
    preset: nylon
    pins: [{edge: left}]
timeline:
  - {at: 3.5, wind: {velocity: [0, 0, 0]}}
expect:
  - {target: flag, at: 3, position: [0.77, 2.35, 0.1], within: 0.2}
  - {target: flag, position: [0.1, 1.9, 0], within: 0.3}
  - {target: flag, always: true, max_strain: 0.08}
