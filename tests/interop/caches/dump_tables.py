"""The dump's own tables, which every consumer's reading of an export must match."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

Point = tuple[float, float, float]

# As bake.yaml and bake.sh have them.
STEPS = RATE = 60
FPS, FILM_FPS = 30, 24000 / 1001
DOOR_AWAY = range(16, 46)  # steps

TOLERANCE = 1e-4  # metres
# Between steps a body moves on an arc, and is compared with its chord: 1 m at 15 degrees a step is 9 mm off.
ARC_TOLERANCE = 0.01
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


def frames(fps: float) -> Iterable[tuple[int, float]]:
    """Each frame's number, and the step that it shows."""
    return ((frame, frame * RATE / fps) for frame in range(math.floor(STEPS * fps / RATE) + 1))


def at(track: dict[int, list[Point]], step: float) -> list[Point]:
    share = step % 1
    return [
        (a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2]))
        for a, b in zip(track[math.floor(step)], track[math.ceil(step)], strict=True)
    ]


def body_tolerance(step: float) -> float:
    return ARC_TOLERANCE if step % 1 else TOLERANCE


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
    what: str,
    seen: Iterable[Sequence[float]],
    right: Iterable[Sequence[float]],
    scale: float = 1,
    tolerance: float = TOLERANCE,
) -> None:
    """The same number of points, in the same order."""
    error = max(math.dist([x / scale for x in a], b) for a, b in zip(seen, right, strict=True))
    require(error <= tolerance, f"{what}: {error:.3g} m from the dump")
