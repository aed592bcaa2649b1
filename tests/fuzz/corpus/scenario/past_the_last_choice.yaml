materials:
  - {name: ice, dynamic_friction: 0.02,hemiction_combine: min}
  - {name: wood, density: 600, restitution: 0.3}
