"""Fabric on each device that OpenCL shows, beside the CPU."""

import dataclasses
import json
import os
import re
import sys
from pathlib import Path
from typing import Any, Callable

from characters import dress_character
from harness import Bench, output_of, print_table

LAYERS, LAYER_VERTICES = 50, 5_000


def pile(bench: Bench) -> Path:
    """Sheets with cells of 2 cm, each turned a little further, fall across a level cylinder."""
    cells = round(bench.scaled(LAYER_VERTICES) ** 0.5) - 1
    side = cells / 50
    sheets = [
        {
            "grid": {"size": [side, side], "cells": [cells, cells]},
            "position": [0, 0.5 * side + 0.01 * (i + 1), 0],
            "rotation": [-90, 7 * i, 0],
        }
        for i in range(LAYERS // 10 if bench.quick else LAYERS)
    ]
    cylinder = {
        "cylinder": {"radius": 0.1 * side, "length": 2 * side},
        "position": [0, 0.4 * side, 0],
        "rotation": [90, 0, 0],
    }
    return bench.write("pile", {"steps": 20, "static": [{"plane": {}}, cylinder], "cloth": sheets})


SCENES: dict[str, Callable[[Bench], Path]] = {"pile": pile, "dressed": dress_character}


def run(bench: Bench, scenario: Path, device: str, threads: int) -> dict[str, Any]:
    flags = ["--no-output", "--json", "--device", device, "--threads", threads]
    summary: dict[str, Any] = json.loads(output_of(bench.topple, "run", scenario, *flags))
    return summary


def compare(bench: Bench, name: str, device: str) -> list[object]:
    scenario, cores = SCENES[name](bench), len(os.sched_getaffinity(0))
    one, all_cores, there = (
        run(bench, scenario, *way) for way in (("cpu", 1), ("cpu", cores), (device, cores))
    )
    use, steps = there["device"], there["steps"]
    if not use or use["failed"] or there["hash"] != one["hash"]:
        sys.exit(f"bench: {name} on {device} has failed, or has another result than on the CPU")
    times = [1000 * summary["step_seconds"] / steps for summary in (one, all_cores, there)]
    traffic = [use["launches"], use["waits"], use["bytes_sent"] / 1e6, use["bytes_fetched"] / 1e6]
    counts = [amount / steps for amount in traffic]
    return [name, there["particles"], *times, times[0] / times[2], *counts, use["bytes_held"] / 1e6]


def devices(bench: Bench) -> None:
    """A device that is no GPU is slow, and gets the small sizes."""
    head = ["scene", "vertices", "one core, ms a step", "all cores", "device", "over one core"]
    head += ["launches a step", "waits", "MB sent", "MB fetched", "MB held"]
    found = re.findall(r"^device +(.*) \((GPU|no GPU),", output_of(bench.topple, "--version"), re.MULTILINE)
    if not found:
        print("No OpenCL driver shows a device.\n")
    for device, kind in found:
        sized = dataclasses.replace(bench, quick=bench.quick or kind != "GPU")
        print_table(f"Fabric on {device}", head, [compare(sized, name, device) for name in SCENES])
