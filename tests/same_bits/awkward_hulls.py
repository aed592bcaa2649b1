"""Prints a scenario of convex hulls whose points are nearly equal, nearly in line or nearly in one plane."""

import json
import math
import random
from collections.abc import Callable

Point = tuple[float, float, float]

HULLS_OF_A_KIND = 40
chance = random.Random(1)


def revolve(profile: list[tuple[float, float]]) -> list[Point]:
    count = chance.randint(5, 20)
    turns = [2 * math.pi * i / count for i in range(count + 1)]
    return [(radius * math.cos(turn), y, radius * math.sin(turn)) for radius, y in profile for turn in turns]


def capsule(length: float) -> list[Point]:
    """As modelling scripts make one: each pole is a ring of points 1e-16 apart, and the seam is doubled."""
    rings = chance.randint(2, 5)
    angles = [math.pi / 2 * i / rings for i in range(rings + 1)]
    top = [(math.sin(angle), math.cos(angle) + length) for angle in angles]
    return revolve(top + [(math.sin(math.pi - angle), -math.cos(angle) - length) for angle in angles])


def lattice() -> list[Point]:
    return [(x / 3, y / 3, z / 3) for x in range(4) for y in range(4) for z in range(4)]


def shaken(points: list[Point]) -> list[Point]:
    size = 10 ** chance.uniform(-9, -4)
    return [(x + chance.gauss(0, size), y + chance.gauss(0, size), z) for x, y, z in points + points]


def turned(points: list[Point]) -> list[Point]:
    for _ in range(2):
        angle = chance.uniform(0, math.pi)
        c, s = math.cos(angle), math.sin(angle)
        points = [(z, c * x - s * y, s * x + c * y) for x, y, z in points]
    return points


KINDS: dict[str, Callable[[], list[Point]]] = {
    "sphere": lambda: capsule(0),
    "capsule": lambda: capsule(chance.uniform(0.1, 2)),
    "turned_capsule": lambda: turned(capsule(1)),
    "cone": lambda: turned(revolve([(i / 4, -i / 4) for i in range(5)])),
    "coin": lambda: revolve([(0, 0), (1, 0), (1, 1e-3), (0.5, 1e-3)]),
    "turned_lattice": lambda: turned(lattice()),
    "shaken_lattice": lambda: shaken(lattice()),
    "far_cylinder": lambda: [(x + 300, y, z) for x, y, z in turned(revolve([(1, 0), (1, 0.5), (1, 1)]))],
}


def main() -> None:
    bodies: list[dict[str, object]] = []
    for kind, make in KINDS.items():
        for number in range(HULLS_OF_A_KIND):
            shape = {"points": make(), "scale": round(chance.uniform(0.1, 1.5), 3)}
            bodies.append({"name": f"{kind}_{number}", "convex": shape, "position": [0, 0, 20 * len(bodies)]})
    print(json.dumps({"steps": 2, "dynamic": bodies}))


main()
