# Two ragdolls are pushed down a flight of stairs.
duration: 4
record: {every: 6, precision: 1e-3}

materials:
  - {name: default, dynamic_friction: 0.35}

static:
  - {name: ground, plane: {}, color: "#d9d4c7"}
  - name: stairs
    color: "#b8b0a0"
    parts:
      - {box: {size: [4, 0.25, 2.5]}, position: [0, 0.125, 0.75]}
      - {box: {size: [4, 0.25, 2.2]}, position: [0, 0.375, 0.6]}
      - {box: {size: [4, 0.25, 1.9]}, position: [0, 0.625, 0.45]}
      - {box: {size: [4, 0.25, 1.6]}, position: [0, 0.875, 0.3]}
      - {box: {size: [4, 0.25, 1.3]}, position: [0, 1.125, 0.15]}
      - {box: {size: [4, 0.25, 1]}, position: [0, 1.375, 0]}

# An instance's members are named INSTANCE/MEMBER.
kits:
  - name: ragdoll
    file: ragdoll.yaml
    instances:
      - {name: forwards, position: [-1, 1.5, 0.3], velocity: [0, 0, 1]}
      - {name: backwards, position: [1, 1.5, 0.3], rotation: [0, 160, 0], velocity: [0, 0, 1]}

timeline:
  - {at: 0, target: "*/chest", impulse: [0, 0, 60]}

expect:
  - {target: "*/head", above: 0.08, always: true}
  - {target: "*/pelvis", touched: [stairs, ground]}
  - {target: "*/chest", below: 1, max_speed: 1}
