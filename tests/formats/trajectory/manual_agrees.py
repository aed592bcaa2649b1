"""Usage: manual_agrees.py FILE.traj. Fails unless manual_reader finds in the file what `topple` prints of it."""

import json
import math
import subprocess
import sys
from pathlib import Path

from manual_reader import NONE, Dump, Row, f16, read_dump, require

EVENTS = ["touch_found", "touch_lost", "trigger_enter", "trigger_exit", "joint_break", "sleep", "wake"]
# topple keeps most values as floats.
FLOAT_ROUNDING = 2e-7


def ask(*arguments: str) -> list[dict[str, object]]:
    printed = subprocess.run(["topple", *arguments], capture_output=True, check=True).stdout
    return [json.loads(line) for line in printed.splitlines()]


def tables_of(dump: Dump) -> dict[str, list[Row]]:
    """With the columns of `topple dump`, but for the time."""
    lists, rows = dump.lists, dump.rows
    bodies = {NONE: None} | {i: body[0] for i, body in enumerate(lists["BODY"])}
    moving = [body[0] for body in lists["BODY"] if body[1] != 0]
    points = [(cloth[0], i) for cloth in lists["CLTH"] for i in range(lists["SURF"][cloth[1]][0])]
    joints, queries, hashes = lists["JOIN"], lists["QURY"], dict((row[0], row[1]) for row in rows["HASH"])

    def coordinate(kind: int, value: float) -> float | None:
        return {1: value, 3: math.degrees(value), 4: value}.get(kind)

    def motion(row: int, joint: int) -> list[float | None]:
        if "AXES" not in lists:
            return [None] * 26
        kind, (free,), (velocity, effort, *reaction) = (
            joints[joint][1],
            lists["AXES"][joint],
            rows["JLDS"][row][2:],
        )
        axes = rows["JAXS"][row][2:] if free else ()
        return [
            coordinate(kind, velocity),
            effort if kind in (3, 4) else None,
            *([None] * 6 if kind in (7, 8) else reaction),
            *(
                coordinate(3 if axis > 2 and part < 2 else 4, axes[3 * axis + part])
                if free >> axis & 1
                else None
                for part in range(3)
                for axis in range(6)
            ),
        ]

    return {
        "bodies": [
            (step, moving[i], *v[6:13], *v[:3], *map(math.degrees, v[3:6]), v[13])
            for step, i, *v in rows["BODS"]
        ],
        "cloth": [(step, *points[i], *place) for step, i, *place in rows["PNTS"]],
        "joints": [
            (step, joints[i][0], coordinate(joints[i][1], value), *rest, *motion(row, i))
            for row, (step, i, value, *rest) in enumerate(rows["JNTS"])
        ],
        "contacts": [(step, bodies[a], bodies[b], *rest) for step, a, b, *rest in rows["CONT"]],
        "events": [
            (step, EVENTS[kind], joints[a][0] if kind == 4 else bodies[a], bodies[b], impulse)
            for step, kind, a, b, impulse in rows["EVNT"]
        ],
        "queries": [
            (step, queries[i][0], bodies[body], *([None] * 7 if body == NONE or queries[i][1] == 2 else rest))
            for step, i, body, *rest in rows["HITS"]
        ],
        "totals": [(*row[:5], f"{hashes[row[0]]:016x}", *(row[5:] or [None] * 7)) for row in rows["TOTL"]],
        "solver": [
            (
                *row[:2],
                *(float(f"{f16(row[i]):.3g}") for i in (3, 5, 8, 10)),
                *(bodies[row[i]] for i in (2, 4, 6, 7, 9, 11, 12)),
            )
            for row in rows["SOLV"]
        ],
    }


def agree(read: object, printed: object, precision: float) -> bool:
    if isinstance(read, float) and isinstance(printed, (int, float)):
        return math.isclose(read, printed, rel_tol=FLOAT_ROUNDING, abs_tol=0.51 * precision)
    return read == printed


def main(path: str) -> None:
    data = Path(path).read_bytes()
    dump, (info,) = read_dump(data), ask("info", path, "--json")
    require(dump.unread == 0, "the header or the index has bytes that the page does not explain")
    require(dump.index[0] == info["steps"] and f"{dump.index[3]:016x}" == info["hash"], "the index differs")
    values = {
        name: None if math.isnan(row[1]) else float(f"{row[1]:.12g}") for name, row in dump.measures.items()
    }
    require(values == info["measures"], "the measures differ")
    for offset, step, frame in dump.chunks:
        require(data[offset : offset + 4] == b"SLCE" and dump.rows["TOTL"][frame][0] == step, "a chunk differs")
    for table, rows in tables_of(dump).items():
        for read, row in zip(rows, ask("dump", path, "--table", table, "--format", "jsonl"), strict=True):
            printed = [value for key, value in row.items() if key != "time"]
            same = all(agree(a, b, dump.info[8]) for a, b in zip(read, printed, strict=True))
            require(same, f"{table}: read {read}, but topple prints {printed}")
    print(*(f"{tag} {len(rows)}" for tag, rows in dump.rows.items() if rows), sep="\n")
    # `topple` prints nothing of these.
    for tag in ("FROM", "FILE", "VALS"):
        print(tag, *dump.lists.get(tag, []))
    for tag in ("LOAD", "EXCU"):
        print(
            tag,
            *(
                (step, *map(f16, numbers[: 2 if tag == "LOAD" else None]))
                for step, *numbers in dump.rows[tag][:1]
            ),
        )


main(sys.argv[1])
