"""The dump's own tables, which every consumer's reading of an export must match."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

Point = tuple[float, float, float]

# The exports that are compared have 30 frames a second, of a run of 60 steps at 60 a second.
FPS = 30
STEPS_PER_FRAME = 2
FRAMES = 31
TOLERANCE = 1e-4  # metres
# Three points of a body's frame, which together fix its pose.
MARKS: list[Point] = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def cross(a: Sequence[float], b: Sequence[float]) -> Point:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def z_up(point: Sequence[float]) -> Point:
    return (point[0], -point[2], point[1])


def place(row: dict[str, str], mark: Point) -> Point:
    """Where a point of a body's frame is in the world."""
    axis = [float(row[key]) for key in ("qx", "qy", "qz")]
    once = cross(axis, mark)
    twice = cross(axis, once)
    x, y, z = (
        float(row[key]) + mark[i] + 2 * (float(row["qw"]) * once[i] + twice[i])
        for i, key in enumerate(("px", "py", "pz"))
    )
    return (x, y, z)


class Dump:
    """For each name and step, a body's marks or a cloth's vertices."""

    def __init__(self, folder: Path) -> None:
        self.bodies: dict[str, dict[int, list[Point]]] = defaultdict(dict)
        self.cloths: dict[str, dict[int, list[Point]]] = defaultdict(lambda: defaultdict(list))
        with open(folder / "bodies.csv", encoding="utf-8", newline="") as table:
            for row in csv.DictReader(table):
                self.bodies[row["name"]][int(row["step"])] = [place(row, mark) for mark in MARKS]
        with open(folder / "cloth.csv", encoding="utf-8", newline="") as table:
            for row in csv.DictReader(table):
                self.cloths[row["name"]][int(row["step"])].append(
                    (float(row["px"]), float(row["py"]), float(row["pz"]))
                )
        require(len(self.bodies) > 1 and len(self.cloths) > 1, "the dump has too little to compare")


def require(condition: bool, why: str) -> None:
    if not condition:
        raise AssertionError(why)


def require_same(
    what: str, seen: Iterable[Sequence[float]], right: Iterable[Sequence[float]], scale: float = 1
) -> None:
    """The same number of points, in the same order."""
    error = max(math.dist([x / scale for x in a], b) for a, b in zip(seen, right, strict=True))
    require(error <= TOLERANCE, f"{what}: {error:.3g} m from the dump")
