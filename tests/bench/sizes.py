"""The parts that write their own scenarios: very large inputs, growth with size, and a very small run."""

import array
import math
import statistics
import sys
from pathlib import Path
from typing import Iterable

from harness import Bench, print_table, seconds_of

GROUND = {"name": "ground", "plane": {}}
CUBE = {"size": [1, 1, 1]}


def side_for(bench: Bench, items: int) -> int:
    return round(math.sqrt(bench.scaled(items)))


def hills(x: int, z: int) -> float:
    """From 0 to 1."""
    return 0.5 + 0.5 * math.sin(x / 37) * math.cos(z / 23)


def with_ball(bench: Bench, name: str, land: dict[str, object]) -> Path:
    ball = {"name": "ball", "sphere": {"radius": 0.5}, "position": [0, 11, 0]}
    return bench.write(name, {"steps": 1, "static": [land], "dynamic": [ball]})


def heightfield_scenario(bench: Bench, side: int) -> Path:
    with (bench.folder / "field.r16").open("wb") as file:
        for z in range(side):
            row = array.array("H", (int(65535 * hills(x, z)) for x in range(side)))
            if sys.byteorder == "big":
                row.byteswap()
            row.tofile(file)
    return with_ball(
        bench, "field", {"heightfield": {"file": "field.r16", "size": [side, side], "range": [0, 10]}}
    )


def mesh_scenario(bench: Bench, cells: int) -> Path:
    side = cells + 1
    with (bench.folder / "mesh.obj").open("w") as file:
        file.writelines(f"v {x} {10 * hills(x, z):.5f} {z}\n" for z in range(side) for x in range(side))
        for first in (z * side + x + 1 for z in range(cells) for x in range(cells)):
            file.write(
                f"f {first} {first + side} {first + 1}\nf {first + 1} {first + side} {first + side + 1}\n"
            )
    return with_ball(bench, "mesh", {"mesh": {"file": "mesh.obj"}})


def written_out_scenario(bench: Bench, count: int) -> Path:
    path = bench.folder / "written.yaml"
    line = "  - {{name: box{}, box: {{size: [1, 1, 1]}}, position: [{}, 0.5, {}]}}\n"
    path.write_text(
        "steps: 1\ndynamic:\n" + "".join(line.format(i, 2 * (i % 300), 2 * (i // 300)) for i in range(count))
    )
    return path


def loading(bench: Bench) -> None:
    def row(title: str, scenario: Path) -> list[object]:
        run = bench.best_run(scenario, 1)
        return [title, run.total_seconds, run.peak_megabytes]

    side, cells = side_for(bench, 4097**2), side_for(bench, 501_000)
    rows = [
        row(f"heightfield of {side:,} × {side:,} samples, .r16", heightfield_scenario(bench, side)),
        row(f"mesh of {2 * cells * cells:,} triangles, OBJ", mesh_scenario(bench, cells)),
    ]
    for count in map(bench.scaled, (10_000, 100_000)):
        rows.append(row(f"{count:,} bodies, each written out", written_out_scenario(bench, count)))
    print_table("Loading and one step, on one thread", ["input", "seconds", "peak MB"], rows)


def stacks(name: str, side: int, height: int, corner: float) -> dict[str, object]:
    repeat = {"count": [side, height, side], "spacing": [1.5, 1, 1.5]}
    return {"name": name, "box": CUBE, "position": [corner, 0.5, corner], "repeat": repeat}


def boxes_scenario(bench: Bench, count: int) -> Path:
    boxes = stacks("box", side_for(bench, count // 4), 4, 0)
    return bench.write(
        f"boxes{count}", {"steps": 60, "solver": {"sleep": False}, "static": [GROUND], "dynamic": [boxes]}
    )


def cloth_scenario(bench: Bench, particles: int) -> Path:
    cells = side_for(bench, particles) - 1
    grid = {"size": [cells / 50, cells / 50], "cells": [cells, cells]}
    cloth = {
        "name": "sheet",
        "model": "links",
        "grid": grid,
        "position": [0, 1, 0],
        "rotation": [-90, 0, 0],
        "pins": [{"edge": "top"}],
    }
    return bench.write(f"cloth{particles}", {"steps": 30, "static": [GROUND], "cloth": [cloth]})


def scaling(bench: Bench) -> None:
    """The two sizes take turns, and each figure is the median over the laps."""

    def figures(scenario: Path) -> list[float]:
        one, two = (bench.run(scenario, threads) for threads in (1, 2))
        count = one.particles or one.bodies - 1
        return [count, one.other_seconds, one.step_milliseconds, two.step_milliseconds, one.peak_megabytes]

    def medians(laps: Iterable[list[float]]) -> list[float]:
        return [statistics.median(column) for column in zip(*laps)]

    rows: list[list[object]] = []
    for noun, write, amount in (("boxes", boxes_scenario, 10_000), ("particles", cloth_scenario, 100_000)):
        both = [write(bench, count) for count in (amount, 10 * amount)]
        laps = [[figures(scenario) for scenario in both] for _ in range(bench.laps + 1)]
        for count, *rest in map(medians, zip(*laps)):
            rows.append([f"{count:,.0f} {noun}", *rest])
        rows.append(["ratio", *medians([big / small for small, big in zip(*lap)] for lap in laps)[1:]])
    head = ["scene", "loading and cooking, s", "ms a step, 1 thread", "ms a step, 2 threads", "peak MB"]
    print_table("Ten times the size", head, rows)


def sleepers(bench: Bench) -> None:
    """A short run is taken from a long one, which leaves out the first step's search for pairs."""
    short, long = 10, 10 + bench.scaled(3000)
    awake = stacks("awake", 5, 4, -20) | {"sleep_threshold": 0}
    asleep = stacks("asleep", side_for(bench, 100_000), 1, 0) | {"asleep": True}
    rows = []
    for bodies in ([awake], [awake, asleep]):
        scenario = bench.write("sleepers", {"steps": long, "static": [GROUND], "dynamic": bodies})
        first, whole = (bench.best_run(scenario, 1, "--steps", steps) for steps in (short, long))
        rows.append([whole.bodies - 101, 1000 * (whole.step_seconds - first.step_seconds) / (long - short)])
    print_table("Sleeping bodies beside 100 that are awake", ["asleep", "ms a step"], rows)


def startup(bench: Bench) -> None:
    repeat = {"count": [1, 10, 1], "spacing": [0, 1.5, 0], "jitter": 0.2}
    boxes = {"name": "box", "box": CUBE, "position": [0, 1, 0], "repeat": repeat}
    scenario = bench.write("small", {"steps": 600, "static": [GROUND], "dynamic": [boxes]})
    command = [bench.topple, "run", scenario, "--quiet", "-o", bench.folder / "small.traj"]
    seconds = statistics.median(seconds_of(*command) for _ in range(7 * bench.laps))
    print_table(
        "A small run",
        ["scenario", "ms, from launch to exit"],
        [["10 boxes, 600 recorded steps", 1000 * seconds]],
    )
