# A ball knocks over a stack of crates, beside a hanging banner.
#
#   topple run starter.yaml                   simulate it and write starter.traj
#   topple export starter.traj -o view.html   watch it in a browser
#   topple bless starter.yaml                 keep the result as its golden
#   topple check starter.yaml                 run it again and compare
#
# Metres, kilograms, seconds and degrees; Y is up. `man topple-scenario` lists every key.

duration: 3 # seconds, at 60 steps a second

materials:
  - {name: wood, density: 400, static_friction: 0.6, dynamic_friction: 0.5}
  - {name: rubber, density: 1100, dynamic_friction: 0.9, restitution: 0.3, rolling_friction: 0.1}

# Bodies that never move.
static:
  - {name: ground, plane: {}}

# Bodies that fall and collide. Their mass comes from their material unless `mass` is given.
dynamic:
  - name: crate
    box: {size: [0.4, 0.4, 0.4]}
    position: [0, 0.2, 0] # of the centre
    material: wood
    color: "#c8964f"
    repeat: {count: [1, 4, 1], spacing: [0, 0.4, 0]} # makes crate_0 to crate_3
  - name: ball
    sphere: {radius: 0.2}
    position: [-2.5, 0.8, 0]
    velocity: [6, 2, 0]
    material: rubber
    color: "#d9453a"

cloth:
  - name: banner
    grid: {size: [1, 1.2], cells: [12, 14]}
    position: [0, 1.5, -1.2]
    preset: cotton
    color: "#3a7bd9"
    pins: [{edge: top}]

wind: {velocity: [1, 0, 3]}

# What must be true, at the end unless `at` or `always` is given. A failure makes topple exit with 1.
expect:
  - {target: ball, above: 0, always: true}
  - {target: crate_3, below: 1.5}
  - {target: banner, max_strain: 0.2}
