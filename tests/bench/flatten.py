"""Turns a benchmark scene into the form that the Jolt driver reads (jolt/flat_scene.hpp).

It knows only the keys that the scenes use, and refuses the rest, so that both engines do the same work.
"""

import itertools
import math
import struct
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator, Sequence

import yaml

from vectors import Vector, add, compose, from_degrees, rotate, scale

Entry = dict[str, Any]
Record = list[object]

SHAPES = {"sphere", "box", "capsule", "plane", "convex", "mesh", "heightfield"}
PLACING = {"name", "position", "rotation", "repeat"}
SETS = {"static", "dynamic", "joints", "kits", "cloth"}
COTTON = [1, 0.6, 0.4]  # stretch, shear and bend
STEP_SECONDS = 1 / 60


class Unsupported(Exception):
    """The scene asks for something that the driver cannot do."""


@dataclass
class Frame:
    name: str = ""
    position: Vector = field(default_factory=lambda: [0, 0, 0])
    turn: Vector = field(default_factory=lambda: [0, 0, 0, 1])

    def place(self, point: Vector) -> Vector:
        return add(self.position, rotate(self.turn, point))


def load(path: Path) -> Entry:
    entry: Entry = yaml.safe_load(path.read_text())
    return entry


def allow(entry: Entry, keys: set[str]) -> None:
    if set(entry) - keys:
        raise Unsupported(", ".join(sorted(set(entry) - keys)))


def copies(entry: Entry, frame: Frame) -> Iterator[Frame]:
    repeat = entry.get("repeat", {"count": [1, 1, 1], "spacing": [0, 0, 0]})
    allow(repeat, {"count", "spacing"})
    turn = compose(frame.turn, from_degrees(entry.get("rotation", [0, 0, 0])))
    for number, cell in enumerate(itertools.product(*map(range, reversed(repeat["count"])))):
        offset = [index * gap for index, gap in zip(reversed(cell), repeat["spacing"])]
        name = frame.name + entry["name"] + (f"_{number}" if "repeat" in entry else "")
        yield Frame(name, frame.place(add(entry.get("position", [0, 0, 0]), offset)), turn)


def numbers(items: Sequence[float]) -> Record:
    return [len(items), *items]


def points(items: Sequence[Vector]) -> Record:
    return [len(items), *itertools.chain(*items)]


def mesh_record(path: Path) -> Record:
    lines = [line.split() for line in path.read_text().splitlines() if line.strip()]
    vertices = [[float(word) for word in line[1:4]] for line in lines if line[0] == "v"]
    corners = [int(word) - 1 for line in lines if line[0] == "f" for word in line[1:4]]
    return points(vertices) + numbers(corners)


def heightfield_record(path: Path, size: float, low: float, high: float) -> Record:
    """The image must be square and of 16-bit grey, in one chunk and unfiltered."""
    data = path.read_bytes()
    side, height = struct.unpack(">II", data[16:24])
    rows, stride = zlib.decompress(data[41:-16]), 2 * side + 1
    if side != height or len(rows) != side * stride or any(rows[::stride]):
        raise Unsupported(f"the form of {path}")
    greys = itertools.chain(*(struct.unpack_from(f">{side}H", rows, row * stride + 1) for row in range(side)))
    return [side, size / (side - 1), *numbers([low + grey / 65535 * (high - low) for grey in greys])]


class Flattener:
    def __init__(self, path: Path, steps: int) -> None:
        scene = load(path)
        allow(scene, SETS | {"steps", "solver", "materials"})
        allow(scene.get("solver", {}), {"sleep"})
        (self.material,) = scene.get("materials", [{}])
        allow(self.material, {"name", "density", "static_friction", "dynamic_friction"})
        self.folder = path.parent
        self.shapes: dict[tuple[object, ...], int] = {}
        self.bodies = {"world": -1}
        self.groups = itertools.count(1)
        sleep = scene.get("solver", {}).get("sleep", True)
        self.records: list[Record] = [["world", STEP_SECONDS, steps, 0, -9.81, 0, int(sleep)]]
        self.add_sets(scene, Frame(), 0)

    def text(self) -> str:
        lines = ([f"{word:.9g}" if isinstance(word, float) else str(word) for word in r] for r in self.records)
        return "".join(" ".join(line) + "\n" for line in lines)

    def add_sets(self, sets: Entry, frame: Frame, group: int) -> None:
        for kind in ("static", "dynamic"):
            for body in sets.get(kind, []):
                self.add_body(body, kind == "dynamic", frame, group)
        for kit in sets.get("kits", []):
            members = load(self.folder / kit["file"]) | kit if "file" in kit else kit
            allow(members, SETS | {"name", "file", "self_collision", "instances"})
            for instance in kit["instances"]:
                allow(instance, PLACING)
                for copy in copies(instance, frame):
                    own_group = 0 if members.get("self_collision", True) else next(self.groups)
                    self.add_sets(members, Frame(copy.name + "/", copy.position, copy.turn), own_group)
        for joint in sets.get("joints", []):
            self.add_joint(joint, frame)
        for cloth in sets.get("cloth", []):
            self.add_cloth(cloth, frame)

    def shape_record(self, kind: str, shape: Entry) -> Record:
        allow(shape, {"radius", "length", "size", "points", "file", "range"})
        if kind == "sphere":
            return [shape["radius"]]
        if kind == "box":
            return [*scale(shape["size"], 0.5)]
        if kind == "capsule":
            return [shape["radius"], shape["length"] / 2]
        if kind == "convex":
            return points(shape["points"])
        if kind == "mesh":
            return mesh_record(self.folder / shape["file"])
        if kind == "heightfield":
            return heightfield_record(self.folder / shape["file"], shape["size"][0], *shape["range"])
        return []

    def add_body(self, body: Entry, dynamic: bool, frame: Frame, group: int) -> None:
        allow(body, SHAPES | PLACING)
        (kind,) = SHAPES & set(body)
        shape = (kind, *self.shape_record(kind, body[kind]))
        if shape not in self.shapes:
            self.shapes[shape] = len(self.shapes)
            self.records.append(["shape", *shape])
        friction, density = self.material.get("dynamic_friction", 0.5), self.material.get("density", 1000)
        for copy in copies(body, frame):
            self.bodies[copy.name] = len(self.bodies) - 1
            pose = [*copy.position, *copy.turn]
            self.records.append(
                ["body", copy.name, int(dynamic), *pose, friction, group, self.shapes[shape], density]
            )

    def add_joint(self, joint: Entry, frame: Frame) -> None:
        allow(joint, {"name", "bodies", "anchor", "spherical", "revolute"})
        kind = "spherical" if "spherical" in joint else "revolute"
        keys = joint[kind]
        allow(keys, {"axis", "swing", "twist", "limit"})
        if "limit" in keys:
            limits = [1, math.radians(keys["limit"]["lower"]), math.radians(keys["limit"]["upper"])]
        elif "swing" in keys or "twist" in keys:
            limits = [1, math.radians(keys.get("swing", 180)), math.radians(keys.get("twist", 180))]
        else:
            limits = [0, 0, 0]
        bodies = [self.bodies[name if name == "world" else frame.name + name] for name in joint["bodies"]]
        axis = rotate(frame.turn, keys.get("axis", [1, 0, 0]))
        self.records.append(["joint", kind, *bodies, *frame.place(joint["anchor"]), *axis, *limits])

    def add_cloth(self, cloth: Entry, frame: Frame) -> None:
        allow(cloth, PLACING | {"grid", "pins", "preset", "solver_frequency", "friction", "damping"})
        if cloth["pins"] != [{"edge": "top"}] or cloth["preset"] != "cotton":
            raise Unsupported("cloth other than cotton that is pinned at the top")
        (width, height), (columns, rows) = cloth["grid"]["size"], cloth["grid"]["cells"]
        stride = columns + 1
        grid = [
            [width * (c / columns - 0.5), height * (0.5 - r / rows), 0]
            for r in range(rows + 1)
            for c in range(stride)
        ]
        cells = (row * stride + column for row in range(rows) for column in range(columns))
        corners = [cell + step for cell in cells for step in (0, stride, 1, 1, stride, stride + 1)]
        inverse_masses = [int(index >= stride) for index in range(len(grid))]
        settings = [cloth["solver_frequency"], *COTTON, cloth["friction"], cloth["damping"][0]]
        for copy in copies(cloth, frame):
            surface = points([copy.place(point) for point in grid]) + numbers(inverse_masses) + numbers(corners)
            self.records.append(["cloth", copy.name, *settings, *surface])
