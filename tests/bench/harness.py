"""Runs and measures the two engines, and prints tables as Markdown."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Sequence

QUICK_DIVISOR = 25


@dataclass
class Run:
    steps: int
    bodies: int
    particles: int
    dump_bytes: int
    step_seconds: float
    serial_seconds: float
    total_seconds: float
    peak_megabytes: float

    @property
    def other_seconds(self) -> float:
        """Loading, cooking and writing."""
        return self.total_seconds - self.step_seconds

    @property
    def step_milliseconds(self) -> float:
        return 1000 * self.step_seconds / self.steps


def output_of(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def seconds_of(*command: object) -> float:
    start = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - start


@dataclass
class Bench:
    topple: Path
    jolt: Path
    folder: Path  # for what the parts write
    laps: int
    quick: bool

    def scaled(self, amount: int) -> int:
        return max(2, amount // QUICK_DIVISOR) if self.quick else amount

    def write(self, name: str, scenario: dict[str, object]) -> Path:
        path = self.folder / f"{name}.yaml"
        path.write_text(json.dumps(scenario))
        return path

    def run(self, scenario: Path, threads: int, *flags: object) -> Run:
        """GNU time takes the peak: a child of Python would count Python's own memory."""
        peak = self.folder / "peak"
        output = [] if "-o" in flags else ["--no-output"]
        command = [self.topple, "run", scenario, "--json", "--threads", threads, *output, *flags]
        line = json.loads(output_of("time", "--format=%M", f"--output={peak}", *command))
        steps, bodies, particles, size = (line[key] for key in ("steps", "bodies", "particles", "bytes"))
        stepping, serial, total = (line[f"{key}_seconds"] for key in ("step", "serial", "total"))
        return Run(steps, bodies, particles, size, stepping, serial, total, int(peak.read_text()) * 1024 / 1e6)

    def side_by_side(self, scenario: Path, *flags: object) -> float:
        """The mean seconds in the steps of two runs at once, each on one thread."""
        command = [self.topple, "run", scenario, "--json", "--threads", 1, "--no-output", *flags]
        with ThreadPoolExecutor(2) as pool:
            lines = pool.map(lambda _: output_of(*command), range(2))
            return fmean(json.loads(line)["step_seconds"] for line in lines)

    def best_run(self, scenario: Path, threads: int, *flags: object) -> Run:
        runs = [self.run(scenario, threads, *flags) for _ in range(self.laps)]
        return min(runs, key=lambda run: run.total_seconds)


def cell(value: object) -> str:
    if isinstance(value, float) and abs(value) < 100:
        return f"{value:.3g}"
    return f"{value:,.0f}" if isinstance(value, (int, float)) else str(value)


def print_table(title: str, head: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"### {title}\n\n| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |")
    print(flush=True)
