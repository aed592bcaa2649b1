# A ball is shot at a pinned net, too fast for the shortest stride, so that vertices are bound into zones.
rate: 2000
steps: 2
dynamic: [{sphere: {radius: 0.03}, position: [0.02, 0.04, 0.01], velocity: [0, -300, 0], mass: 0.05}]
cloth: [{grid: {size: [0.3, 0.3], cells: [3, 3]}, rotation: [-90, 0, 0], pins: [{edge: top}, {edge: bottom}]}]
