"""Ordinary scenes of many kinds and sizes, which show whether speed carries over from the named ones."""

import math
import random
from pathlib import Path
from typing import Callable, Sequence

from flatten import Entry, Flattener
from harness import Bench, output_of, print_table

GROUND = {"name": "ground", "plane": {}}
RAGDOLL = str(Path(__file__).parent / "scenes/kits/ragdoll.yaml")
Numbers = Sequence[float]


def box(name: str, size: Numbers, position: Numbers, **more: object) -> Entry:
    return {"name": name, "box": {"size": size}, "position": position, **more}


def ball(name: str, radius: float, position: Numbers, **more: object) -> Entry:
    return {"name": name, "sphere": {"radius": radius}, "position": position, **more}


def rod(name: str, radius: float, length: float, position: Numbers, rotation: Numbers) -> Entry:
    capsule = {"radius": radius, "length": length}
    return {"name": name, "capsule": capsule, "position": position, "rotation": rotation}


def joint(a: str, b: str, anchor: Numbers, hinge: Numbers | None = None) -> Entry:
    kind: Entry = {"revolute": {"axis": hinge}} if hinge else {"spherical": {}}
    return {"name": f"{a}_to_{b}", "bodies": [b, a] if b == "world" else [a, b], "anchor": anchor, **kind}


def many(count: Sequence[int], spacing: Numbers) -> Entry:
    return {"count": count, "spacing": spacing}


def bin_of(width: float, height: float) -> list[Entry]:
    out, up = 0.55 * width, height / 2
    sides = [box(f"x{i}", [width / 10, height, 1.2 * width], [s * out, up, 0]) for i, s in enumerate((-1, 1))]
    ends = [box(f"z{i}", [1.2 * width, height, width / 10], [0, up, s * out]) for i, s in enumerate((-1, 1))]
    return [GROUND, *sides, *ends]


def poured(count: int, side: int, gap: float, make: Callable[[str, Numbers, Numbers], Entry]) -> list[Entry]:
    """Bodies in layers of side x side, each a little off its place and turned at random."""
    dice, bodies = random.Random(count), []
    for i in range(count):
        cell = [i % side - (side - 1) / 2, i // side**2 + 0.7, i // side % side - (side - 1) / 2]
        position = [round(gap * (x + dice.uniform(-0.04, 0.04)), 4) for x in cell]
        bodies.append(make(f"piece{i}", position, [dice.randrange(360) for _ in range(3)]))
    return bodies


def dominoes() -> Entry:
    """2,000 dominoes, 20 cm tall, in 40 rows"""
    size, across = [0.03, 0.2, 0.1], [0.12, 0, 0.3]
    first = box("first", size, [-0.09, 0.101, 0], rotation=[0, 0, -15], repeat=many([1, 1, 40], across))
    rest = box("domino", size, [0, 0.1, 0], repeat=many([49, 1, 40], across))
    return {"static": [GROUND], "dynamic": [first, rest]}


def ball_pit() -> Entry:
    """3,000 balls of 20 cm poured into a bin"""
    return {"static": bin_of(4, 6), "dynamic": poured(3000, 16, 0.24, lambda n, p, _: ball(n, 0.1, p))}


def sticks() -> Entry:
    """800 sticks of 60 cm poured into a bin"""
    bodies = poured(800, 8, 0.7, lambda name, place, turn: rod(name, 0.03, 0.54, place, turn))
    return {"static": bin_of(5.8, 12), "dynamic": bodies}


def debris() -> Entry:
    """1,500 blocks of 8 to 80 cm poured on the ground"""
    dice = random.Random(1)

    def block(name: str, place: Numbers, turn: Numbers) -> Entry:
        length = 0.08 * 10 ** (dice.random() ** 2)
        return box(name, [round(length * share, 2) for share in (1, 0.7, 0.5)], place, rotation=turn)

    return {"static": [GROUND], "dynamic": poured(1500, 14, 1.15, block)}


def towers() -> Entry:
    """20 towers of 60 planks, each struck by a falling ball"""
    planks = []
    for level in range(20):
        size, spacing = ([0.9, 0.15, 0.28], [0, 0, 0.31]) if level % 2 else ([0.28, 0.15, 0.9], [0.31, 0, 0])
        place = [-spacing[0], 0.075 + 0.15 * level, -spacing[2]]
        count = [1, 1, 3] if level % 2 else [3, 1, 1]
        planks.append(box(f"level{level}", size, place, repeat=many(count, spacing)))
    kit = {"name": "tower", "dynamic": [*planks, ball("ball", 0.4, [0.6, 7, 0.3])]}
    return {
        "static": [GROUND],
        "kits": [kit | {"instances": [{"name": "t", "repeat": many([5, 1, 4], [6] * 3)}]}],
    }


def wrecking() -> Entry:
    """a ball on a chain swings into a wall of 600 bricks"""
    rows = [
        box(
            f"row{i}",
            [0.3, 0.25, 0.6],
            [0, 0.125 + 0.25 * i, 0.3 * (i % 2) - 9],
            repeat=many([1, 1, 30], [0.6] * 3),
        )
        for i in range(20)
    ]
    names = ["world", *(f"link{i}" for i in range(10)), "ball"]
    links = [rod(f"link{i}", 0.1, 0.4, [-1.3 - 0.6 * i, 9, 0], [0, 0, 90]) for i in range(10)]
    joints = [joint(names[i], names[i + 1], [-1 - 0.6 * i, 9, 0]) for i in range(11)]
    return {"static": [GROUND], "dynamic": [*rows, *links, ball("ball", 0.8, [-7.8, 9, 0])], "joints": joints}


def bridges() -> Entry:
    """20 hinged bridges of 30 planks, with 10 crates dropped on each"""
    names = ["world", *(f"plank_{i}" for i in range(30)), "world"]
    heights = [5 - 1.2 * math.sin(math.pi * i / 30) for i in range(31)]
    planks = [
        box(
            names[i + 1],
            [0.46, 0.08, 2],
            [0.5 * i + 0.25, (heights[i] + heights[i + 1]) / 2, 0],
            rotation=[0, 0, math.degrees(math.atan2(heights[i + 1] - heights[i], 0.5))],
        )
        for i in range(30)
    ]
    crates = box("crate", [0.5] * 3, [4, 6, 0], repeat=many([5, 2, 1], [1.7, 1, 0]))
    joints = [joint(names[i], names[i + 1], [0.5 * i, heights[i], 0], [0, 0, 1]) for i in range(31)]
    instances = [{"name": "bridge", "repeat": many([1, 1, 20], [4] * 3)}]
    kit = {"name": "bridge", "dynamic": [*planks, crates], "joints": joints, "instances": instances}
    return {"static": [GROUND], "kits": [kit]}


def carts() -> Entry:
    """400 carts on four wheels roll down a slope and into a wall"""
    corners = [[x, 0.35, z] for x in (-0.8, 0.8) for z in (-0.9, 0.9)]
    wheels = [ball(f"wheel{i}", 0.3, corner) for i, corner in enumerate(corners)]
    axles = [joint("body", f"wheel{i}", corner, [0, 0, 1]) for i, corner in enumerate(corners)]
    rise = math.tan(math.radians(10))
    row: Entry = {"rotation": [0, 0, 10], "repeat": many([1, 1, 40], [3] * 3)}
    instances = [{"name": f"row{i}", "position": [3 * i, 3 * i * rise, 0], **row} for i in range(10)]
    kit = {"name": "cart", "dynamic": [box("body", [2.4, 0.3, 1.1], [0, 0.45, 0]), *wheels], "joints": axles}
    land = [GROUND | {"rotation": [0, 0, 10]}, box("wall", [1, 8, 130], [-8, 0, 60])]
    return {"static": land, "kits": [kit | {"instances": instances}]}


def stairs() -> Entry:
    """100 ragdolls that collide with themselves fall down stairs"""
    flight = [box(f"step{i}", [0.3, 0.4, 60], [0.3 * i, 0.25 * i, 25]) for i in range(40)]
    row: Entry = {"rotation": [0, 0, 20], "repeat": many([1, 1, 25], [2] * 3)}
    instances = [{"name": f"row{i}", "position": [6 + 1.5 * i, 5.6 + 1.25 * i, 0], **row} for i in range(4)]
    kit = {"name": "ragdoll", "file": RAGDOLL, "instances": instances}
    return {"static": [GROUND, *flight], "kits": [kit]}


def net() -> Entry:
    """a net of 30 x 30 knots, held at its rim, catches 16 balls"""
    side, gap = 30, 0.2

    def knot(x: int, z: int) -> str:
        return f"knot_{z * side + x}" if 0 <= min(x, z) and max(x, z) < side else "world"

    joints = [
        joint(knot(x - 1, z), knot(x, z), [gap * (x - 0.5), 3, gap * z])
        for x in range(side + 1)
        for z in range(side)
    ]
    joints += [
        joint(knot(x, z - 1), knot(x, z), [gap * x, 3, gap * (z - 0.5)])
        for x in range(side)
        for z in range(side + 1)
    ]
    knots = ball("knot", 0.08, [0, 3, 0], repeat=many([side, 1, side], [gap] * 3))
    balls = ball("ball", 0.2, [1.3, 4, 1.35], repeat=many([4, 1, 4], [1.03] * 3))
    return {"dynamic": [knots, balls], "joints": [j | {"name": f"tie{i}"} for i, j in enumerate(joints)]}


def ropes() -> Entry:
    """40 ropes of 50 links fall on end, and coil"""
    lean = math.radians(10)
    along = [0.15 * math.sin(lean), 0.15 * math.cos(lean), 0]
    links = [rod(f"link{i}", 0.03, 0.08, [(i + 0.5) * x for x in along], [0, 0, -10]) for i in range(50)]
    joints = [joint(f"link{i - 1}", f"link{i}", [i * x for x in along]) for i in range(1, 50)]
    instances = [{"name": "rope", "position": [0, 0.2, 0], "repeat": many([8, 1, 5], [4] * 3)}]
    return {
        "static": [GROUND],
        "kits": [{"name": "rope", "dynamic": links, "joints": joints, "instances": instances}],
    }


def crates() -> Entry:
    """10,000 crates fall side by side, and come to rest"""
    bodies = poured(10000, 100, 2, lambda name, place, turn: box(name, [0.8] * 3, place, rotation=turn))
    return {"static": [GROUND], "dynamic": bodies}


SCENES = (dominoes, ball_pit, sticks, debris, towers, wrecking, bridges, carts, stairs, net, ropes, crates)


def ordinary(bench: Bench) -> None:
    rows, steps = [], bench.scaled(300)
    for scene in SCENES:
        path, flat = bench.write(scene.__name__, scene() | {"steps": steps}), bench.folder / "ordinary.flat"
        flat.write_text(Flattener(path, steps).text())
        laps = [
            (bench.run(path, 1).step_seconds, float(output_of(bench.jolt, flat, 1))) for _ in range(bench.laps)
        ]
        ours, theirs = min(lap[0] for lap in laps), min(lap[1] for lap in laps)
        rows.append([scene.__name__, scene.__doc__, ours, theirs, theirs / ours])
    print_table(
        "Ordinary scenes, on one thread", ["scene", "what it is", "topple", "Jolt", "times faster"], rows
    )
