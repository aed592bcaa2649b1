"""Fabric at its defaults: beside Blender's cloth on the same meshes, and at two sizes."""

import json
import math
import shutil
import sys
from pathlib import Path
from statistics import fmean

from harness import Bench, output_of, print_table

Points = list[list[float]]
Triangles = list[list[int]]

SECONDS = 2
# At full size a run fails if it is outside these.
LEAST_LEAD, MOST_KILOBYTES, MOST_GROWTH = 3, 2, 20
STATICS = [
    {"name": "ground", "plane": {}},
    {"name": "ball", "sphere": {"radius": 0.3}, "position": [0, 0.3, 0]},
]
# Each sheet's side in metres, cells, position and rotation.
SCENES = {
    "sheet": [(1.6, 80, [0.1, 0.8, 0.05], [-80, 10, 0])],
    "layers": [(1.0, 36, [0, 0.63 + 0.03 * i, 0], [-90, 20 * i, 0]) for i in range(4)],
}


def square(side: float, cells: int) -> tuple[Points, Triangles]:
    """Its diagonals alternate."""
    line = [side * (i / cells - 0.5) for i in range(cells + 1)]
    triangles = []
    for row in range(cells):
        for column in range(cells):
            a = row * (cells + 1) + column
            b, c, d = a + cells + 1, a + cells + 2, a + 1
            triangles += [[a, b, d], [d, b, c]] if (row + column) % 2 else [[a, b, c], [a, c, d]]
    return [[x, -y, 0] for y in line for x in line], triangles


def write_mesh(path: Path, points: Points, triangles: Triangles) -> dict[str, object]:
    lines = [f"v {x} {y} {z}" for x, y, z in points] + [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in triangles]
    path.write_text("\n".join(lines) + "\n")
    return {"file": path.name, "weld": 0}


def points_at(bench: Bench, dump: Path, step: object) -> Points:
    rows = output_of(bench.topple, "dump", dump, "--table", "cloth", "--steps", step).splitlines()[1:]
    return [[float(value) for value in row.split(",")[4:7]] for row in rows]


def soundness(bench: Bench, start: Points, end: Points, triangles: Triangles) -> list[object]:
    """The edges through triangles, as topple measures them in a pinned copy; and the mean change of length."""
    cloth = {
        "name": "copy",
        "mesh": write_mesh(bench.folder / "copy.obj", end, triangles),
        "model": "links",
        "max_distance": 0,
    }
    measure = {"name": "crossings", "target": "copy", "of": "crossings"}
    scenario = bench.write("copy", {"steps": 1, "cloth": [cloth], "measure": [measure]})
    summary = json.loads(output_of(bench.topple, "run", scenario, "--no-output", "--json"))
    strain = fmean(
        abs(math.dist(end[a], end[b]) / math.dist(start[a], start[b]) - 1)
        for corners in triangles
        for a, b in zip(corners, corners[1:])
    )
    return [round(summary["measures"]["crossings"]), f"{strain:.1%}"]


def race(bench: Bench, name: str) -> list[list[object]]:
    cloths: list[dict[str, object]] = []
    triangles: Triangles = []
    count, seconds = 0, 0.25 if bench.quick else SECONDS
    for i, (side, cells, position, rotation) in enumerate(SCENES[name]):
        points, own = square(side, cells // 4 if bench.quick else cells)
        mesh = write_mesh(bench.folder / f"{name}{i}.obj", points, own)
        cloths.append({"name": f"s{i}", "mesh": mesh, "position": position, "rotation": rotation})
        triangles += [[count + corner for corner in corners] for corners in own]
        count += len(points)
    record = {"every": 100_000, "precision": 0}
    scenario = {"duration": seconds, "record": record, "static": STATICS, "wind": {}, "cloth": cloths}
    dump, job = bench.folder / "fabric.traj", bench.folder / "job.json"
    run = bench.best_run(bench.write(name, scenario), 2, "-o", dump)
    start = points_at(bench, dump, 0)
    rows = [
        [name, "topple", run.step_seconds, *soundness(bench, start, points_at(bench, dump, "last"), triangles)]
    ]
    if shutil.which("blender"):
        job.write_text(json.dumps({"points": start, "triangles": triangles, "seconds": seconds}))
        script = Path(__file__).parent / "blender" / "cloth.py"
        output_of("blender", "--background", "--python-exit-code", 1, "--python", script, "--", job)
        result = json.loads(job.read_text())
        rows.append([name, "Blender", result["seconds"], *soundness(bench, start, result["points"], triangles)])
    return rows


def drop(bench: Bench, vertices: int) -> list[float]:
    """A sheet with cells of 2 cm falls on the ball and the ground."""
    cells = math.isqrt(bench.scaled(vertices)) - 1
    grid = {"size": [cells / 50] * 2, "cells": [cells] * 2}
    cloth = {"grid": grid, "position": [0, 0.61, 0], "rotation": [-90, 0, 0]}
    run = bench.best_run(bench.write("drop", {"steps": 30, "static": STATICS, "cloth": [cloth]}), 2)
    return [run.particles, run.step_milliseconds, run.peak_megabytes, 1000 * run.peak_megabytes / run.particles]


def shortfalls(rows: list[list[object]], sizes: list[list[float]]) -> list[str]:
    seconds = {(row[0], row[1]): float(str(row[2])) for row in rows}
    found = [f"{row[0]} has crossings" for row in rows if row[1] == "topple" and row[3]]
    for name in SCENES:
        if seconds.get((name, "Blender"), math.inf) < LEAST_LEAD * seconds[name, "topple"]:
            found.append(f"{name} is under {LEAST_LEAD} times as fast as in Blender")
    small, large = sizes
    if large[1] > MOST_GROWTH * small[1]:
        found.append(f"ten times the vertices take over {MOST_GROWTH} times as long")
    if large[3] > MOST_KILOBYTES:
        found.append(f"a vertex takes over {MOST_KILOBYTES} kB")
    return found


def fabric(bench: Bench) -> None:
    rows = [row for name in SCENES for row in race(bench, name)]
    print_table("Fabric, on two threads", ["scene", "engine", "seconds", "crossings", "mean strain"], rows)
    sizes = [drop(bench, vertices) for vertices in (10_000, 100_000)]
    print_table("Ten times the fabric", ["vertices", "ms a step", "peak MB", "kB a vertex"], sizes)
    if not bench.quick and (found := shortfalls(rows, sizes)):
        sys.exit(f"bench: fabric falls short: {'; '.join(found)}")
