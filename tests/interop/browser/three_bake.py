"""Plays bakes with three.js in Chromium, and compares its vertices and its pictures with the dump.

Usage: three_bake.py BAKED THREE, with the folder that caches/bake.sh fills and that of three.js.
"""

import csv
import json
import math
import shutil
import sys
from pathlib import Path

from chromium import Chromium

BAKED, THREE = (Path(argument).resolve() for argument in sys.argv[1:])
RATE = 60
# About each end, and about the first and the last change from one mesh to the next.
STEPS = [0, 1, 255.5, 256, 256.5, 257, 510, 511, 512, 1300.25, 2040, 2041, 2042, 2159]


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise SystemExit(f"three_bake.py: {complaint}")


def check_flag(browser: Chromium) -> None:
    flag: dict[int, list[list[float]]] = {}
    with open(BAKED / "long.csv", encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table):
            flag.setdefault(int(row["step"]), []).append([float(row[key]) for key in ("px", "py", "pz")])
    for step in STEPS:
        pairs = zip(flag[math.floor(step)], flag[math.ceil(step)])
        right = [[x + step % 1 * (y - x) for x, y in zip(a, b)] for a, b in pairs]
        seen = browser.evaluate(f"(await READY).flag({step / RATE}, {json.dumps(right)})")
        require(len(seen["meshes"]) == 1, f"{len(seen['meshes'])} meshes are shown at step {step}")
        error = max(map(math.dist, seen["meshes"][0], right))
        require(error < 1e-4, f"at step {step} the flag is {error} m from the dump")
        require(seen["wrong"] < 5 and seen["pixels"] > 100, f"at step {step} it is drawn wrongly: {seen}")


def main() -> None:
    shutil.copy(Path(__file__).with_suffix(".html"), BAKED)
    (BAKED / "three").unlink(missing_ok=True)
    (BAKED / "three").symlink_to(THREE)
    browser = Chromium(BAKED / "chromium.log", "--allow-file-access-from-files")
    try:
        browser.open((BAKED / "three_bake.html").as_uri())
        check_flag(browser)
        roots = browser.evaluate(f"{[tick / 997 for tick in range(997)]}.map((await READY).rootOfBlade)")
    finally:
        browser.close()
    stray = max(math.hypot(*root) for root in roots)
    require(stray < 0.004, f"the blade leaves its hub by {stray} m")
    print(
        f"three.js plays the long flag as the dump has it, and the blade within {1000 * stray:.1f} mm of its hub"
    )


if __name__ == "__main__":
    main()
