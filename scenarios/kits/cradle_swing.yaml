# Newton's cradle passes a blow from its first ball to its last, and back.
duration: 4
record: {every: 3, precision: 1e-4}
solver: {bounce_threshold: 0.05} # by default, impacts under 1 m/s do not bounce

static:
  - {name: table, plane: {}, color: "#d9d4c7"}

kits:
  - {name: cradle, file: cradle.yaml, instances: [{name: cradle}]}

expect:
  - {target: cradle/last/ball, at: 1.03, position: [0.976, 0.481, 0], within: 0.04}
  - {target: [cradle/first/ball, "cradle/middle_*"], at: 1.03, max_speed: 0.05}
  - {target: cradle/first/ball, at: 2.05, position: [-0.976, 0.481, 0], within: 0.06}
