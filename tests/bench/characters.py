"""What a character adds to the cost of the garment that it wears."""

import array
import base64
import json
import math
from pathlib import Path
from typing import Iterable

from harness import Bench, print_table

BONES = 16
HEIGHT, RADIUS = 1.6, 0.15
KEYS = 24
CHARACTER: dict[str, object] = {"characters": [{"name": "column", "file": "column.gltf", "loop": True}]}
# Without a skin to meet, the garment hangs from a bone, so that it moves as much.
BONE_PATH = {"file": "column.gltf", "node": "bone2"}
HANGER: dict[str, object] = {
    "kinematic": [{"name": "column", "trigger": True, "sphere": {"radius": 0.01}, "path": BONE_PATH}]
}
Point = tuple[float, float, float]


def tube(rows: int, around: int, top: float, length: float, flare: float, radius: float) -> list[Point]:
    return [
        (wide * math.sin(angle), top - length * row / (rows - 1), wide * math.cos(angle))
        for row in range(rows)
        for wide in [radius + flare * row / (rows - 1)]
        for angle in (2 * math.pi * column / around for column in range(around))
    ]


def tube_corners(rows: int, around: int) -> list[int]:
    return [
        (row + down) * around + (column + on) % around
        for row in range(rows - 1)
        for column in range(around)
        for down, on in ((0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1))
    ]


def write_character(bench: Bench, rows: int, around: int) -> None:
    """A column on a chain of bones, down which a wave runs. Each vertex has four weights."""
    data = bytearray()
    views: list[dict[str, int]] = []
    accessors: list[dict[str, object]] = []

    def add(code: str, width: int, numbers: Iterable[float]) -> int:
        values = array.array(code, numbers)
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(values) * values.itemsize})
        data.extend(values.tobytes())
        kind = {1: "SCALAR", 16: "MAT4"}.get(width, f"VEC{width}")
        component = {"f": 5126, "I": 5125, "H": 5123}[code]
        accessors.append(
            {
                "bufferView": len(views) - 1,
                "componentType": component,
                "type": kind,
                "count": len(values) // width,
            }
        )
        return len(accessors) - 1

    link = HEIGHT / BONES
    points = tube(rows, around, HEIGHT, HEIGHT, 0, RADIUS)
    depths = [(HEIGHT - y) / link for _, y, _ in points]
    bones = [[min(max(int(depth) + k, 0), BONES - 1) for k in (-2, -1, 0, 1)] for depth in depths]
    # Those of a cubic B-spline, times 6.
    shares = [
        ((1 - t) ** 3, 3 * t**3 - 6 * t**2 + 4, 1 + 3 * (t + t**2 - t**3), t**3)
        for t in (d % 1 for d in depths)
    ]
    attributes = {
        "POSITION": add("f", 3, (x for point in points for x in point)),
        "JOINTS_0": add("H", 4, (bone for four in bones for bone in four)),
        "WEIGHTS_0": add("f", 4, (share / 6 for four in shares for share in four)),
    }
    mesh = {"primitives": [{"attributes": attributes, "indices": add("I", 1, tube_corners(rows, around))}]}
    binds = (x for i in range(BONES) for x in (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, i * link - HEIGHT, 0, 1))
    skin = {"joints": list(range(BONES)), "inverseBindMatrices": add("f", 16, binds)}
    times = add("f", 1, (key / KEYS for key in range(KEYS + 1)))
    samplers = []
    for i in range(BONES):
        halves = [0.03 * math.sin(2 * math.pi * key / KEYS - 0.5 * i) for key in range(KEYS + 1)]
        turns = add("f", 4, (x for half in halves for x in (0, 0, math.sin(half), math.cos(half))))
        samplers.append({"input": times, "output": turns})
    channels = [{"sampler": i, "target": {"node": i, "path": "rotation"}} for i in range(BONES)]
    nodes: list[dict[str, object]] = [
        {
            "name": f"bone{i}",
            "translation": [0, -link if i else HEIGHT, 0],
            "children": [i + 1][: BONES - 1 - i],
        }
        for i in range(BONES)
    ]
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, BONES]}],
        "nodes": [*nodes, {"mesh": 0, "skin": 0}],
        "meshes": [mesh],
        "skins": [skin],
        "animations": [{"samplers": samplers, "channels": channels}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data), "uri": uri}],
    }
    (bench.folder / "column.gltf").write_text(json.dumps(document))


def write_garment(bench: Bench, side: int) -> None:
    corners = [corner + 1 for corner in tube_corners(side, side)]
    with (bench.folder / "garment.obj").open("w") as file:
        file.writelines(f"v {x:.6f} {y:.6f} {z:.6f}\n" for x, y, z in tube(side, side, 1.4, 1.1, 0.1, 0.17))
        file.writelines("f {} {} {}\n".format(*corners[i : i + 3]) for i in range(0, len(corners), 3))


def write_both(bench: Bench) -> str:
    """Returns what they are."""
    side, around = (round(math.sqrt(bench.scaled(count))) for count in (10_000, 15_625))
    rows = bench.scaled(25_000) // around + 1
    write_character(bench, rows, around)
    write_garment(bench, side)
    return f"A garment of {side * side:,} vertices on a character of {2 * (rows - 1) * around:,} triangles"


def dress(bench: Bench, wearer: dict[str, object]) -> Path:
    garment = {"mesh": {"file": "garment.obj"}, "pins": [{"edge": "top", "body": "column"}]}
    return bench.write("dressed", {"steps": 60, "cloth": [garment]} | wearer)


def dress_character(bench: Bench) -> Path:
    write_both(bench)
    return dress(bench, CHARACTER)


def characters(bench: Bench) -> None:
    title = write_both(bench)
    alone, worn = (bench.best_run(dress(bench, wearer), 1).step_milliseconds for wearer in (HANGER, CHARACTER))
    head = ["garment alone, ms a step", "on the character", "what the character adds, over the garment"]
    print_table(title, head, [[alone, worn, worn / alone - 1]])
