"""Measures topple, beside Jolt where it can, and prints the tables of docs/performance.md."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

import race
import sizes
from characters import characters
from devices import devices
from fabric import fabric
from harness import Bench, output_of
from ordinary import ordinary
from quality import FIGURES

SCENE_PARTS = {
    part.__name__: part for part in (race.speed, race.quality, race.threads, race.jobs, race.recording)
}
SIZE_PARTS = {
    part.__name__: part
    for part in (
        ordinary,
        sizes.loading,
        sizes.scaling,
        sizes.sleepers,
        sizes.startup,
        characters,
        fabric,
        devices,
    )
}
PARTS = [*SCENE_PARTS, *SIZE_PARTS]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"Parts: {' '.join(PARTS)}. Scenes: {' '.join(FIGURES)}."
    )
    parser.add_argument(
        "words", nargs="*", metavar="PART_OR_SCENE", help="scenes alone give their speed and quality"
    )
    parser.add_argument("--topple", type=Path, required=True)
    parser.add_argument("--jolt", type=Path, required=True)
    parser.add_argument("--laps", type=int, default=2, help="runs of which the quickest counts (default: 2)")
    parser.add_argument("--quick", action="store_true", help="small sizes and few steps, to try the parts")
    arguments = parser.parse_intermixed_args()
    for word in arguments.words:
        if word not in PARTS and word not in FIGURES:
            parser.error(f"{word} is none of: {' '.join([*PARTS, *FIGURES])}")
    if arguments.laps < 1:
        parser.error("--laps must be 1 or more")
    return arguments


def describe(bench: Bench) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    processor = next(
        (line.split(": ")[1] for line in lines if line.startswith("model name")), platform.machine()
    )
    version = output_of(bench.topple, "--version").splitlines()[0]
    warning = " Shortened by --quick: not for quoting." if bench.quick else ""
    return f"{version} and Jolt 5.5 on {len(os.sched_getaffinity(0))} cores of {processor}; best of {bench.laps}.{warning}"


def main() -> None:
    arguments = parse_arguments()
    names = [name for name in FIGURES if name in arguments.words]
    parts = [part for part in PARTS if part in arguments.words] or (["speed", "quality"] if names else PARTS)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(
            arguments.topple.resolve(), arguments.jolt.resolve(), Path(folder), arguments.laps, arguments.quick
        )
        scenes = [race.Scene(bench, name) for name in names or FIGURES]
        print(describe(bench), end="\n\n", flush=True)
        for part in parts:
            if part in SCENE_PARTS:
                SCENE_PARTS[part](scenes)
            else:
                SIZE_PARTS[part](bench)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(f"bench: {' '.join(failure.cmd)} ended with status {failure.returncode}")
