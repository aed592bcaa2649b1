"""Checks that includes run one way: each part of the program includes only itself and the rows below it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A part is a folder, with the files of its name beside it. `formats` and `sim` are their other loose files.
ROWS = [
    ["cli"],
    ["formats/measures"],
    ["formats/viewer", "formats/picture", "formats/export"],
    ["formats/drawing"],
    ["formats/scenario", "formats/trajectory"],
    ["formats/asset"],
    ["formats"],
    ["sim"],
    ["sim/cloth", "sim/characters"],
    ["sim/rigid"],
    ["sim/solver"],
    ["sim/constraints"],
    ["sim/frame", "sim/profile"],
    ["sim/scene"],
    ["sim/collision"],
    ["sim/geometry"],
    ["sim/compute"],
    ["sim/tasks"],
    ["sim/math"],
    ["sim/base"],
]
ROW_OF = {part: number for number, row in enumerate(ROWS) for part in row}
INCLUDE = re.compile(r'\s*#\s*include\s+"([^"]+)"')


def part_of(path: Path) -> str:
    top, *rest = path.parts
    if top == "cli" or not rest:
        return top
    named = f"{top}/{Path(rest[0]).stem}"
    return named if len(rest) > 1 or named in ROW_OF else top


def faults_of(source: Path) -> Iterator[str]:
    own = part_of(source)
    if own not in ROW_OF:
        yield f"{source}: {own} has no row in mk/check_layout.py"
        return
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), start=1):
        found = INCLUDE.match(line)
        if not found:
            continue
        other = part_of(Path(found[1]))
        if other != own and ROW_OF.get(other, -1) <= ROW_OF[own]:
            yield f"{source}:{number}: includes {found[1]}, but {other} is not below {own}"


def main() -> int:
    sources = sorted(path for top in ("cli", "formats", "sim") for path in Path(top).rglob("*.[ch]"))
    faults = [fault for source in sources for fault in faults_of(source)]
    if not sources:
        faults.append("no sources: run this from the root of the repository")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
