"""Usage: guide.py TOPPLE FOLDER. Runs the blocks of docs/artists.md there, and leaves the dumps' tables."""

import csv
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

GUIDE = Path(__file__).resolve().parents[3] / "docs/artists.md"
STEPS_IN_A_FRAME = 2
FRAMES = range(0, 31, 5)
TOLERANCE = 2e-4  # metres
TABLES = {"figure": ("skin", "cloth"), "wall": ("bodies",)}
# Those that have a texture come first.
MATERIALS = {"figure": ("tartan", "wood", "band", "linen"), "wall": ("bricks", "rubble", "concrete")}


def require(condition: object, why: str) -> None:
    if not condition:
        raise AssertionError(why)


def blocks(language: str) -> list[str]:
    return re.findall(f"```{language}\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)


def dumped(folder: Path, run: str, frame: int) -> dict[str, list[list[float]]]:
    """For each name, the place of a body or those of the vertices of a cloth or a skin."""
    places = defaultdict(list)
    for table in TABLES[run]:
        with open(folder / f"{table}.csv", encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                if int(row["step"]) == STEPS_IN_A_FRAME * frame:
                    places[row["name"]].append([float(row[key]) for key in ("px", "py", "pz")])
    require(len(places) > 2, f"{run} has too little to compare")
    return places


def main() -> None:
    programs, folder = Path(sys.argv[1]).parent, Path(sys.argv[2])
    for scenario in blocks("yaml"):
        (folder / scenario.split()[1]).write_text(scenario, encoding="utf-8")
    dumps = [
        f"topple dump {run}.traj --table {table} --steps 0::{STEPS_IN_A_FRAME * FRAMES.step} > {table}.csv\n"
        for run, tables in TABLES.items()
        for table in tables
    ]
    environment = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-ec", "".join(blocks("sh") + dumps)], cwd=folder, env=environment, check=True)


if __name__ == "__main__":
    main()
