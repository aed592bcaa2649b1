"""How good a scene's result is, from a table of states. Lower is better in every figure."""

import csv
import math
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, NamedTuple

from vectors import Vector, add, rotate


class State(NamedTuple):
    position: Vector
    turn: Vector
    velocity: Vector


# A body's states in time, or a cloth's vertices, step after step.
Tracks = dict[str, list[State]]


def read_tracks(path: Path) -> Tracks:
    tracks: Tracks = {}
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            columns = (("px", "py", "pz"), ("qx", "qy", "qz", "qw"), ("vx", "vy", "vz"))
            state = State(*([float(row[key]) for key in keys if key in row] for keys in columns))
            tracks.setdefault(row["name"], []).append(state)
    return tracks


def drift(tracks: Tracks) -> float:
    return max(math.dist(track[0].position, track[-1].position) for track in tracks.values())


def final_speed(tracks: Tracks) -> float:
    return statistics.fmean(math.hypot(*track[-1].velocity) for track in tracks.values())


def count_lost(is_lost: Callable[[float, float, float], bool]) -> Callable[[Tracks], float]:
    return lambda tracks: sum(is_lost(*track[-1].position) for track in tracks.values())


def outside_the_bin(x: float, y: float, z: float) -> bool:
    return y < 0.2 or max(abs(x), abs(z)) > 11


def under_the_valley(x: float, y: float, z: float) -> bool:
    return y < 0.002 * (x * x + z * z) + 0.6 * math.sin(0.45 * x) * math.cos(0.35 * z) + 0.6


def widest_gap(upper: list[State], lower: list[State], reach: float) -> float:
    """At the joint between two links, each `reach` from it along its own Y."""
    return max(
        math.dist(
            add(a.position, rotate(a.turn, [0, -reach, 0])), add(b.position, rotate(b.turn, [0, reach, 0]))
        )
        for a, b in zip(upper, lower)
    )


def knee_gap(tracks: Tracks) -> float:
    thighs = [name for name in tracks if "thigh" in name]
    return statistics.fmean(
        widest_gap(tracks[name], tracks[name.replace("thigh", "shin")], 0.22) for name in thighs
    )


def chain_gap(tracks: Tracks) -> float:
    links = [tracks[f"chain_0/link_{number}"] for number in range(25)]
    return max(widest_gap(upper, lower, 0.2) for upper, lower in zip(links, links[1:]))


def mean_strain(name: str, cells: int) -> Callable[[Tracks], float]:
    stride = cells + 1
    count = stride * stride

    def measure(tracks: Tracks) -> float:
        first, last = (
            [state.position for state in part] for part in (tracks[name][:count], tracks[name][-count:])
        )
        edges = [(i, i + 1) for i in range(count) if (i + 1) % stride]
        edges += [(i, i + stride) for i in range(count - stride)]
        return statistics.fmean(
            abs(math.dist(last[a], last[b]) / math.dist(first[a], first[b]) - 1) for a, b in edges
        )

    return measure


@dataclass
class Figure:
    title: str
    measure: Callable[[Tracks], float]
    limit: float


FIGURES = {
    "pyramid": [Figure("largest drift, m", drift, 0.18)],
    "pyramids": [Figure("largest drift, m", drift, 0.007)],
    "rocks": [
        Figure("mean final speed, m/s", final_speed, 0.001),
        Figure("bodies lost", count_lost(outside_the_bin), 0),
    ],
    "terrain": [Figure("bodies lost", count_lost(under_the_valley), 0)],
    "ragdolls": [
        Figure("bodies lost", count_lost(lambda x, y, z: y < -0.25), 0),
        Figure("mean widest knee gap, m", knee_gap, 0.003),
    ],
    "chains": [Figure("widest joint gap, m", chain_gap, 0.017)],
    "capes": [Figure("mean final strain", mean_strain("cape_0", 32), 0.012)],
    "curtain": [Figure("mean final strain", mean_strain("curtain", 200), 0.04)],
    "heap": [Figure("mean final strain", mean_strain("sheet", 96), 0.034)],
}
# Steps between samples. The other scenes need only their first and last.
SAMPLED_EVERY = {"ragdolls": 10, "chains": 10}
