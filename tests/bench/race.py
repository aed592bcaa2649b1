"""The parts that run the nine scenes: speed and quality beside Jolt, threads, and recording."""

import functools
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from flatten import Flattener, Unsupported, load
from harness import Bench, output_of, print_table, seconds_of
from quality import FIGURES, SAMPLED_EVERY, read_tracks

SCENE_FOLDER = Path(__file__).parent / "scenes"
NOT_RUN = "cannot run it"
FLOATS_PER_BODY, FLOATS_PER_PARTICLE, FLOAT_BYTES = 13, 3, 4
MANY_THREADS, MANY_CORES = 8, 16


@dataclass
class Timing:
    topple: float
    jolt: float | None


class Scene:
    def __init__(self, bench: Bench, name: str) -> None:
        self.bench, self.name, self.path = bench, name, SCENE_FOLDER / f"{name}.yaml"
        self.source = load(self.path)
        self.steps = bench.scaled(self.source["steps"])
        self.flags = ["--steps", self.steps]
        self.every = SAMPLED_EVERY.get(name, self.steps)
        self.jolt_table = bench.folder / f"{name}.csv"  # its states, which each timed run leaves
        self.timings: dict[int, Timing] = {}

    @functools.cached_property
    def flat(self) -> Path | None:
        path = self.bench.folder / f"{self.name}.flat"
        try:
            path.write_text(Flattener(self.path, self.steps).text())
        except Unsupported:
            return None
        return path

    def timing(self, threads: int) -> Timing:
        """The engines take turns, so that a busy spell on the machine slows both."""
        if threads not in self.timings:
            ours, theirs = [], []
            for _ in range(self.bench.laps):
                ours.append(self.bench.run(self.path, threads, *self.flags).step_seconds)
                if self.flat:
                    theirs.append(
                        float(output_of(self.bench.jolt, self.flat, threads, self.jolt_table, self.every))
                    )
            self.timings[threads] = Timing(min(ours), min(theirs) if theirs else None)
        return self.timings[threads]


def speed(scenes: list[Scene]) -> None:
    rows = []
    for scene in scenes:
        row: list[object] = [scene.name]
        for timing in map(scene.timing, (1, 2)):
            row += [timing.topple, timing.jolt or NOT_RUN, timing.jolt / timing.topple if timing.jolt else ""]
        rows.append(row)
    head = ["scene", "topple, 1 thread", "Jolt", "times faster", "topple, 2 threads", "Jolt", "times faster"]
    print_table("Seconds in the steps", head, rows)


def quality(scenes: list[Scene]) -> None:
    rows = []
    for scene in scenes:
        bench = scene.bench
        dump, table = bench.folder / "quality.traj", bench.folder / "quality.csv"
        bench.run(scene.path, 2, *scene.flags, "-o", dump, "--set", f"record.every={scene.every}")
        table.write_text(
            output_of(bench.topple, "dump", dump, "--table", "cloth" if "cloth" in scene.source else "bodies")
        )
        ours, theirs = read_tracks(table), None
        if scene.flat:
            scene.timing(2)
            theirs = read_tracks(scene.jolt_table)
        for figure in FIGURES[scene.name]:
            peer = figure.measure(theirs) if theirs else NOT_RUN
            rows.append([scene.name, figure.title, figure.measure(ours), peer, figure.limit])
    print_table("Quality", ["scene", "figure", "topple", "Jolt", "goal, at most"], rows)


def threads(scenes: list[Scene]) -> None:
    """Each ratio is the median over laps of runs that follow each other, as the machine's speed drifts."""
    rows = []
    for scene in scenes:
        bench, flags = scene.bench, scene.flags
        laps = [
            (
                bench.run(scene.path, 1, *flags),
                bench.run(scene.path, 2, *flags),
                bench.run(scene.path, MANY_THREADS, *flags),
                bench.side_by_side(scene.path, *flags),
            )
            for _ in range(2 * bench.laps + 1)
        ]
        gain = median(one.step_seconds / two.step_seconds for one, two, _, _ in laps)
        apart = median(2 * one.step_seconds / beside for one, _, _, beside in laps)
        serial = median(two.serial_seconds / one.step_seconds for one, two, _, _ in laps)
        crowding = median(many.step_seconds / two.step_seconds for _, two, many, _ in laps)
        projected = 1 / (serial + (1 - serial) / MANY_CORES)
        rows.append([scene.name, gain, apart, f"{serial:.1%}", projected, f"{crowding - 1:+.0%}"])
    head = [
        "scene",
        "gain of 2 threads",
        "gain of 2 separate runs",
        "serial share",
        f"most that {MANY_CORES} cores can gain",
        f"time of {MANY_THREADS} threads against 2",
    ]
    print_table("Threads", head, rows)


def jobs(scenes: list[Scene]) -> None:
    """Checks shortened copies of the scenes, with and without more threads than cores."""
    bench = scenes[0].bench
    folder = bench.folder / "scenarios"
    folder.mkdir()
    for scene in scenes:
        short = {
            "include": [str(scene.path.resolve())],
            "steps": max(1, scene.steps // 4),
            "record": {"every": 50},
        }
        bench.write(f"scenarios/{scene.name}", short)
    output_of(bench.topple, "bless", folder)
    rows = []
    for job_count, thread_count in ((2, 1), (1, 2), (2, 2), (4, 2)):
        command = [bench.topple, "check", folder, "--jobs", job_count, "--threads", thread_count]
        rows.append([job_count, thread_count, min(seconds_of(*command) for _ in range(bench.laps))])
    print_table("Checking the scenes at a quarter of their length", ["jobs", "threads", "seconds"], rows)


def recording(scenes: list[Scene]) -> None:
    rows = []
    for scene in scenes:
        bench, flags = scene.bench, [*scene.flags, "-o", scene.bench.folder / "recording.traj"]
        loading = bench.best_run(scene.path, 1, "--steps", 1).other_seconds
        one, two = (bench.best_run(scene.path, count, *flags) for count in (1, 2))
        moving = one.bodies - len(scene.source.get("static", []))
        raw = FLOAT_BYTES * (FLOATS_PER_BODY * moving + FLOATS_PER_PARTICLE * one.particles) * (one.steps + 1)
        rates = [raw / 1e6 / (run.other_seconds - loading) for run in (one, two)]
        rows.append(
            [scene.name, raw / one.dump_bytes, *rates, one.total_seconds, scene.timing(1).jolt or NOT_RUN]
        )
    head = [
        "scene",
        "times smaller than raw",
        "raw MB/s, 1 thread",
        "raw MB/s, 2 threads",
        "whole run on 1 thread, s",
        "Jolt's steps alone, s",
    ]
    print_table("Recording every step", head, rows)
