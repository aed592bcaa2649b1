# A crane lifts a crate of 500 kg, turns a quarter, and sets it down on a plinth.
duration: 12
record: {every: 8, precision: 1e-3, events: true} # with events, pictures show the ropes

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}
  - {name: plinth, box: {size: [2.6, 0.6, 2.6]}, position: [0, 0.3, -4], color: "#b8b0a0"}

kits:
  - {name: crane, file: crane.yaml, self_collision: false, instances: [{name: crane}]}

dynamic:
  - {name: crate, box: {size: [1, 0.8, 1]}, position: [4, 0.4, 0], mass: 500, linear_damping: 1, angular_damping: 1, color: "#2a9d8f"}

# A joint outside a kit may name its members.
joints:
  - {name: sling_0, bodies: [crate, crane/hook], anchor: [3.5, 0.8, -0.5], distance: {min: 0}}
  - {name: sling_1, bodies: [crate, crane/hook], anchor: [3.5, 0.8, 0.5], distance: {min: 0}}
  - {name: sling_2, bodies: [crate, crane/hook], anchor: [4.5, 0.8, -0.5], distance: {min: 0}}
  - {name: sling_3, bodies: [crate, crane/hook], anchor: [4.5, 0.8, 0.5], distance: {min: 0}}

timeline:
  - {at: 0, target: crane/winch, drive: {velocity: 180}} # 0.63 m/s
  - {at: 2, target: crane/winch, drive: {velocity: 0}}
  - {at: 2, target: crane/slew, drive: {velocity: 18}}
  - {at: 7, target: crane/slew, drive: {velocity: 0}}
  - {at: 9.5, target: crane/winch, drive: {velocity: -180}}
  - {at: 10.7, target: crane/winch, drive: {velocity: 0}}
  - {at: 11, target: "sling_*", break: true}

expect:
  - {target: crate, at: 2.2, position: [4, 1.66, 0], within: 0.1}
  - {target: crate, position: [0, 1, -4], within: 0.6, touched: plinth}
