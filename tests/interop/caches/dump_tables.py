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

# Of long.yaml: about each end, and about the first and the last change from one mesh to the next.
LONG_STEPS = [0, 1, 255.5, 256, 256.5, 257, 510, 511, 512, 1300.25, 2040, 2041, 2042, 2159]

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


def frames(fps: float) -> Iterable[tuple[int, float]]:
    """Each frame's number, and the step that it shows."""
    return ((frame, frame * RATE / fps) for frame in range(math.floor(STEPS * fps / RATE) + 1))


def at(track: dict[int, list[Point]], step: float) -> list[Point]:
    share = step % 1
    return [
        (a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2]))
        for a, b in zip(track[math.floor(step)], track[math.ceil(step)], strict=True)
    ]


def body_tolerance(track: dict[int, list[Point]], step: float) -> float:
    """Between steps a body moves on a curve, and is compared with its chord.

    The curve bows out by at most a quarter of the change in its velocity, times the step.
    """
    if step % 1 == 0:
        return TOLERANCE
    bends = (
        max(2 * math.dist(b, [(x + y) / 2 for x, y in zip(a, c)]) for a, b, c in zip(*marks))
        for middle in (max(math.floor(step), 1), min(math.ceil(step), STEPS - 1))
        for marks in [[track[middle + offset] for offset in (-1, 0, 1)]]
    )
    return 10 * TOLERANCE + sum(bends) / 4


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


def long_flag(folder: Path) -> dict[int, list[Point]]:
    """The flag of long.yaml, at each step."""
    track: dict[int, list[Point]] = defaultdict(list)
    with open(folder / "long.csv", encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table):
            track[int(row["step"])].append((float(row["px"]), float(row["py"]), float(row["pz"])))
    return track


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
