"""Reads a dump by topple-trajectory(5), in the page's order and with its names. It shares no code with topple,
and favours plainness over speed."""

import math
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

MAGIC = bytes.fromhex("89 54 52 41 4a 0d 0a 1a")
NONE = 0xFFFFFFFF
POSE = "3d4f"
ROWS = {"HASH": "Q", "TOTL": "2d2I", "EVNT": "3If", "HITS": "2If3d3f", "CONT": "2I3d3f2f", "GONE": "I"}
ROWS |= {"LOAD": "2H", "EXCU": "10H", "SOLV": "fIHIH2IHIH2I"}
# What the rows of older dumps end without.
LATER = {"TOTL": "7f", "LOAD": "6b"}
DERIVED_ORDERS = [1, 1, 1, 1, 2]

Row = tuple[Any, ...]


def require(condition: bool, why: str) -> None:
    if not condition:
        raise ValueError(why)


class Cursor:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def ended(self) -> bool:
        return self.at == len(self.data)

    def take(self, size: int) -> bytes:
        require(self.at + size <= len(self.data), "cut short")
        self.at += size
        return self.data[self.at - size : self.at]

    def read(self, form: str) -> Row:
        return struct.unpack("<" + form, self.take(struct.calcsize("<" + form)))

    def u32(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def name(self) -> str:
        return self.take(self.u32()).decode()

    def block(self) -> bytes:
        return self.take(*self.read("Q"))

    def packed(self) -> bytes:
        (size,), data = self.read("Q"), zlib.decompress(self.block(), wbits=-15)
        require(len(data) == size, "wrong packed size")
        return data

    def section(self) -> tuple[str, "Cursor"]:
        return self.take(4).decode(), Cursor(self.block())

    def sections(self) -> dict[str, "Cursor"]:
        found = []
        while not self.ended():
            found.append(self.section())
        return dict(found)

    def record(self) -> tuple[str, "Cursor"]:
        start, section = self.at, self.section()
        require(zlib.crc32(self.data[start : self.at]) == self.u32(), "wrong checksum")
        return section


def read_geometry(data: Cursor) -> Row:
    common = data.read("I6f3f3f")
    if common[0] == 4:
        vertices, faces, corners = data.read("3I")
        return (*common, data.read(f"{3 * vertices}f"), data.read(f"{corners}I"), data.read("4f2I" * faces))
    if common[0] == 6:
        vertices, triangles, closed = data.read("2I?")
        return (*common, closed, data.read(f"{3 * vertices}f"), data.read(f"{3 * triangles}I"))
    if common[0] == 7:
        columns, rows, *size, holes = data.read("2I2f?")
        return (*common, size, data.read(f"{columns * rows}f"), data.take((columns - 1) * (rows - 1) * holes))
    return common


def read_joint(data: Cursor) -> Row:
    joint = (data.name(), *data.read("3I" + POSE))
    return (*joint, *data.read("3d")) if joint[1] == 1 else joint


def read_surface(data: Cursor) -> Row:
    vertices, faces, corners, *grid, uvs = data.read("5I?")
    forms = [f"{3 * vertices}f", f"{faces + 1}I", f"{corners}I", f"{2 * corners * uvs}f"]
    return (vertices, grid, *map(data.read, forms))


def read_cloth(data: Cursor) -> Row:
    cloth = (data.name(), *data.read("2I" + POSE))
    return (*cloth, [(data.name(), *data.read("I?"), data.read(f"{data.u32()}I")) for _ in range(data.u32())])


def read_lists(sections: dict[str, Cursor]) -> dict[str, list[Row]]:
    entries: dict[str, Any] = {
        "GEOM": read_geometry,
        "BODY": lambda data: (data.name(), *data.read("I?" + POSE + "4f")),
        "PART": lambda data: data.read("3I7f"),
        "JOIN": read_joint,
        "SURF": read_surface,
        "CLTH": read_cloth,
        "QURY": lambda data: (data.name(), data.u32()),
    }
    if "FROM" in sections:
        entries["FILE"] = lambda data: (data.name(), *data.read("QI"))
        entries["VALS"] = lambda data: (data.name(), data.name(), data.name())
    return {tag: [read(sections[tag]) for _ in range(sections[tag].u32())] for tag, read in entries.items()}


def read_table(tag: str, data: Cursor) -> list[Row]:
    size, planes = data.u32(), data.packed()
    count = len(planes) // size
    form = "<I" + ROWS[tag]
    form += LATER.get(tag, "") if size > struct.calcsize(form) else ""
    return [struct.unpack_from(form, planes[i::count]) for i in range(count)]


def f16(bits: int) -> float:
    return float(struct.unpack("<f", struct.pack("<I", bits << 16))[0])


def wrap(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


def f32(number: float) -> float:
    """One operation on such numbers, done in f64 and then rounded, gives what it would in f32."""
    return float(struct.unpack("f", struct.pack("f", number))[0])


class Channel:
    def __init__(self, quantum: float, order: int, items: int) -> None:
        self.quantum, self.order = quantum, order
        self.word, self.high, self.change, self.level = ([0] * items for _ in range(4))
        self.trends = [[0] * items for _ in range(4)]  # this frame's first
        self.model: list[tuple[int, int, int, int]] = []

    def value(self, i: int, form: int) -> float:
        halves = struct.pack("<2i", self.word[i], self.high[i])
        (number,) = struct.unpack_from("<" + "ifqd"[form], halves)
        return float(number if form % 2 else number * self.quantum)


class Strip:
    def __init__(self, tag: str, items: int, p: float) -> None:
        self.tag, self.items, self.p = tag, range(items), p
        self.stored = {
            "BODS": [(10 * p, 1)] * 3 + [(1000 * p * math.pi / 180, 1)] * 3 + [(p, 2)] * 7 + [(1.0, 1)] * 2,
            "PNTS": [(p, 2)] * 3,
            "JNTS": [(0.0, 2), (0.0, 1), (0.0, 1), (1.0, 1)],
            "JLDS": [(0.0, 1)] * 8,
            "JAXS": [(0.0, 2), (0.0, 1), (0.0, 1)] * 6,
        }[tag]
        self.channels: list[Channel] = []
        self.surprise: list[int] = []

    def begin_slice(self, data: Cursor) -> None:
        self.fields, self.position, self.classes = data.block(), 0, Cursor(data.packed())

    def bits(self, width: int) -> int:
        byte, bit = divmod(self.position, 8)
        self.position += width
        return int.from_bytes(self.fields[byte : byte + 5], "little") >> bit & ((1 << width) - 1)

    def residuals(self, level: list[int] | None) -> list[int]:
        widest, r = self.bits(6), [0] * len(self.items)
        classes = self.classes.take((len(r) + 1) >> 1) if widest else b""
        for i in self.items if widest else ():
            kind = classes[i >> 1] >> 4 * (i & 1) & 15
            shift = max(level[i] + self.surprise[i] - 32, 0) >> 4 & 31 if level else 0
            if kind in (0, 15):
                u = self.bits(widest if kind else shift)
            else:
                u = self.bits(shift + kind - 1) + (1 << shift + kind - 1)
            r[i] = -(u + 1) // 2 if u & 1 else u // 2
            if level:
                excess = 16 * u.bit_length() - level[i]
                level[i] += excess >> 2
                self.surprise[i] += (excess - self.surprise[i]) >> 2
        return r

    def read_predicted(self, channel: Channel, age: int) -> None:
        if self.bits(1):
            channel.model = [
                (self.bits(5), self.bits(2), self.bits(12) - 1024, (self.bits(16) ^ 0x8000) - 0x8000)
                for _ in range(self.bits(5))
            ]
        terms = [
            (self.channels[source].trends[back], offset, weight)
            for source, back, offset, weight in channel.model
            if back + self.channels[source].order <= age
        ]
        for i, r in enumerate(self.residuals(channel.level)):
            total = sum(weight * trend[i + by] for trend, by, weight in terms if 0 <= i + by < len(trend))
            channel.trends[0][i] = wrap(r + (wrap(2048 + total) >> 12))

    def read_channel(self, channel: Channel, age: int) -> list[float]:
        form, trend = self.bits(2), channel.trends[0]
        if age < channel.order:
            for i, r in enumerate(self.residuals(None)):
                trend[i] = wrap(r + (trend[i - 1] if i else 0))
        else:
            self.read_predicted(channel, age)
        for i in self.items:
            channel.change[i] = wrap(trend[i] + (channel.change[i] if channel.order == 2 and age >= 2 else 0))
            channel.word[i] = wrap(channel.word[i] + channel.change[i])
        if form >= 2:
            channel.high = [wrap(high + r) for high, r in zip(channel.high, self.residuals(None))]
        return [channel.value(i, form) for i in self.items]

    def derive_turns(self) -> None:
        s = next((s for s in range(31) if self.p * 2**s >= 1 / 1024), 31)
        for i in self.items:
            a, b, c = (channel.trends[0][i] for channel in self.channels[3:6])
            x, y, z, w = (channel.word[i] >> s for channel in self.channels[9:13])
            turns = (
                a * w + b * z - c * y,
                b * w + c * x - a * z,
                c * w + a * y - b * x,
                -a * x - b * y - c * z,
            )
            for channel, turn in zip(self.channels[15:19], turns):
                channel.trends[0][i] = wrap(turn) >> 10

    def derive_closure(self) -> None:
        one, axes, w = (
            f32(min(1 / self.p, 2**30) if self.p else 2**30),
            self.channels[9:12],
            self.channels[12],
        )
        for i in self.items:
            rest = f32(one * one)
            for axis in axes:
                rest = f32(rest - f32(f32(axis.word[i]) ** 2))
            size, coast = int(f32(f32(math.sqrt(max(rest, 0))) + 0.5)), wrap(w.word[i] + w.change[i])
            if any(axis.change[i] for axis in axes):
                self.channels[19].trends[0][i] = wrap((-size if coast < 0 else size) - coast)

    def read_frame(self, age: int) -> Iterator[Row]:
        """The values of each item."""
        if age == 0:
            layout = self.stored + [(0.0, order) for order in DERIVED_ORDERS]
            self.channels = [Channel(quantum, order, len(self.items)) for quantum, order in layout]
        for channel in self.channels:
            channel.trends = [[0] * len(self.items), *channel.trends[:3]]
        self.surprise, columns = [0] * len(self.items), []
        for number, channel in enumerate(self.channels[: len(self.stored)]):
            if number == 9 and self.tag == "BODS":
                self.derive_turns()
            if number == 12 and self.tag == "BODS":
                self.derive_closure()
            columns.append(self.read_channel(channel, age))
        return zip(*columns)


@dataclass
class Dump:
    """`rows` has each table's rows and, under a strip's tag, the step, number and values of each item."""

    info: Row
    lists: dict[str, list[Row]]
    rows: dict[str, list[Row]] = field(default_factory=lambda: {tag: [] for tag in ROWS})
    up: str = "Y"
    index: Row = ()
    chunks: list[Row] = field(default_factory=list)
    measures: dict[str, Row] = field(default_factory=dict)
    unread: int = 0  # bytes of the header and the index that this version of the page does not explain


def make_strips(dump: Dump) -> dict[str, list[Strip]]:
    p, _, has_joints, _, *sizes = dump.info[8:]
    counts = {
        "BODS": sum(body[1] != 0 for body in dump.lists["BODY"]),
        "PNTS": sum(dump.lists["SURF"][cloth[1]][0] for cloth in dump.lists["CLTH"]),
        "JNTS": len(dump.lists["JOIN"]) * has_joints,
        "JLDS": len(dump.lists.get("AXES", [])),
        "JAXS": len(dump.lists.get("AXES", [])) * any(joint[1] == 5 for joint in dump.lists["JOIN"]),
    }
    return {
        tag: [Strip(tag, min(size, count - first), p) for first in range(0, count, size)]
        for (tag, count), size in zip(counts.items(), sizes + sizes[-1:] * 2)
    }


def read_slice(data: Cursor, dump: Dump, strips: dict[str, list[Strip]]) -> None:
    (_, first_age), sections = data.read("2I"), data.sections()
    tables = {tag: read_table(tag, sections[tag]) for tag in ROWS if tag in sections}
    for tag, rows in tables.items():
        dump.rows[tag] += rows
    for tag in strips if "TOTL" in tables else ():
        for strip in strips[tag]:
            strip.begin_slice(sections[tag])
        for age, (step, *_) in enumerate(tables["TOTL"], first_age):
            items = (item for strip in strips[tag] for item in strip.read_frame(age))
            dump.rows.setdefault(tag, []).extend((step, i, *item) for i, item in enumerate(items))


def read_dump(data: bytes) -> Dump:
    file = Cursor(data)
    require(file.take(8) == MAGIC and file.u32() == 1, "not a dump of version 1")
    header = Cursor(file.record()[1].packed()).sections()
    dump = Dump(header["INFO"].read("IQId3fId3?3I"), read_lists(header))
    if not header["INFO"].ended():
        dump.up = "YZ"[header["INFO"].u32()]
    if "AXES" in header:
        dump.lists["AXES"] = [header["AXES"].read("B") for _ in dump.lists["JOIN"]]
    if "FROM" in header:
        dump.lists["FROM"] = [(header["FROM"].name(), *header["FROM"].read("?"))]
    strips, tag = make_strips(dump), ""
    while tag != "INDX":
        offset, (tag, content) = file.at, file.record()
        if tag == "SLCE":
            read_slice(content, dump, strips)
    dump.index = content.read("3IQ?")
    dump.chunks = [content.read("Q2I") for _ in range(content.u32())]
    for _ in range(0 if content.ended() else content.u32()):
        name = content.name()
        dump.measures[name] = (content.name(), *content.read("d"))
    dump.unread = sum(len(part.data) - part.at for part in [*header.values(), content])
    require(file.read("Q") == (offset,) and file.ended(), "the file does not end with its index")
    return dump
