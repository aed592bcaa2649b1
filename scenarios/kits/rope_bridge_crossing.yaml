# A barrel of 150 kg rolls onto a rope bridge and settles between two planks near the middle.
duration: 8
record: {every: 6, precision: 1e-3, events: true} # with events, pictures show the ropes

static:
  - {name: river, plane: {}, position: [0, -2.9, 0], color: "#7fb2c9"}

kits:
  - {name: bridge, file: rope_bridge.yaml, instances: [{name: bridge}]}

dynamic:
  - name: barrel
    cylinder: {radius: 0.4, length: 0.8}
    position: [-4.4, 0.43, 0]
    rotation: [90, 0, 0]
    velocity: [1.5, 0, 0]
    angular_damping: 1.5
    mass: 150
    color: "#3d5a80"

timeline:
  - {at: 0, until: 1.5, target: barrel, force: [250, 0, 0]}

expect:
  - {target: barrel, touched: bridge/plank_6}
  - {target: barrel, position: [0, -0.25, 0], within: 1.2}
  - {target: "bridge/plank_*", above: -1.1, always: true}
