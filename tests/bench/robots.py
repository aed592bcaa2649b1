"""Races topple with MuJoCo, each at its defaults and on one thread: an arm under servo control, and the same arm
as it grips a box. It runs in the Python that has MuJoCo."""

import argparse
import csv
import importlib
import io
import json
import math
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import output_of, print_table

mujoco: Any = importlib.import_module("mujoco")
rollout: Any = importlib.import_module("mujoco.rollout")

ARM = Path(__file__).parents[2] / "scenarios/assets/arm.urdf"
# The stiffness, damping and armature of each servo. MuJoCo's default integrator needs the damping in the joint.
SERVOS = {
    "waist": (4000, 200, 0.5),
    "shoulder": (4000, 200, 0.5),
    "upper_roll": (2000, 80, 0.3),
    "elbow": (2000, 80, 0.3),
    "fore_roll": (500, 20, 0.1),
    "wrist_pitch": (500, 20, 0.1),
    "wrist_roll": (200, 5, 0.05),
    "finger": (2000, 50, 0.1),
}
SAMPLES_A_SECOND = 50
FINE_STEP = 1e-4


def box_link(name: str, mass: float, size: tuple[float, float, float]) -> str:
    x, y, z = (mass * length**2 / 12 for length in size)
    origin = f'<origin xyz="0 0 {size[2] / 2}"/>'
    return (
        f'<link name="{name}"><inertial>{origin}<mass value="{mass}"/><inertia ixx="{y + z}" iyy="{x + z}" '
        f'izz="{x + y}" ixy="0" ixz="0" iyz="0"/></inertial><collision>{origin}'
        f'<geometry><box size="{size[0]} {size[1]} {size[2]}"/></geometry></collision></link>'
    )


def finger(name: str, side: int, more: str) -> str:
    return box_link(f"{name}_link", 0.1, (0.03, 0.01, 0.08)) + (
        f'<joint name="{name}" type="prismatic"><parent link="palm"/><child link="{name}_link"/>'
        f'<origin xyz="0 {0.045 * side} 0.04"/><axis xyz="0 {-side} 0"/>'
        f'<limit lower="-0.01" upper="0.035" effort="100" velocity="1"/>{more}</joint>'
    )


GRIPPER = (
    box_link("palm", 0.6, (0.05, 0.12, 0.04))
    + '<joint name="hand" type="fixed"><parent link="tool"/><child link="palm"/></joint>'
    + finger("finger", 1, "")
    + finger("thumb", -1, '<mimic joint="finger"/>')
)
# The arm reaches straight down at the box, which lies on a table.
REACH = {"shoulder": 45.0, "elbow": 75.0, "wrist_pitch": 60.0}
BOX, BOX_SIZE, BOX_MASS, TABLE_TOP = (0.629, 0.0, 0.21), 0.05, 0.3, 0.185


def ease(share: float) -> float:
    return (1 - math.cos(math.pi * min(max(share, 0), 1))) / 2


def waving(now: float) -> dict[str, float]:
    arm = list(SERVOS)[:7]
    return {name: math.radians(40) * ease(now) * math.sin((1.5 + 0.4 * i) * now) for i, name in enumerate(arm)}


def gripping(now: float) -> dict[str, float]:
    """Closes, lifts, and swings to and fro."""
    targets = {name: math.radians(REACH.get(name, 0)) for name in SERVOS}
    targets["shoulder"] -= 0.5 * ease(now - 1)
    targets["waist"] = 0.8 * ease(now - 2) * math.sin(2 * (now - 2))
    return targets | {"finger": 0.03 * ease(now / 0.6)}


@dataclass
class Task:
    name: str
    seconds: int
    targets: Callable[[float], dict[str, float]]
    grips: bool

    @property
    def watched(self) -> str:
        return "box" if self.grips else "tool"


def load_in_mujoco(task: Task, urdf: Path, fine: bool) -> Any:
    """The fine model also has contacts that are stiff and do not creep."""
    spec = mujoco.MjSpec.from_file(str(urdf))
    spec.compiler.fusestatic = False
    for name in task.targets(0):
        stiffness, damping, spec.joint(name).armature = SERVOS[name]
        servo = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=stiffness)
    if task.grips:
        kind = mujoco.mjtGeom.mjGEOM_BOX
        spec.worldbody.add_geom(type=kind, size=[0.1, 0.1, TABLE_TOP / 2], pos=[*BOX[:2], TABLE_TOP / 2])
        box = spec.worldbody.add_body(name="box", pos=BOX)
        box.add_freejoint()
        box.add_geom(type=kind, size=[BOX_SIZE / 2] * 3, mass=BOX_MASS)
        if not spec.equalities:
            spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1="thumb", name2="finger").data[:5] = [
                0,
                1,
                0,
                0,
                0,
            ]
    spec.add_exclude(bodyname1="base", bodyname2="turret")
    model = spec.compile()
    for name in task.targets(0):
        model.joint(name).damping[0] = SERVOS[name][1]
    if fine:
        model.opt.timestep, model.opt.integrator = FINE_STEP, mujoco.mjtIntegrator.mjINT_RK4
        model.opt.cone, model.opt.noslip_iterations = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
        model.geom_solref[:, 0] = model.eq_solref[:, 0] = 10 * FINE_STEP
    return model


def run_mujoco(task: Task, urdf: Path, fine: bool, laps: int) -> tuple[float, list[list[float]]]:
    """The seconds in its own loop of steps, and the watched body's places."""
    model = load_in_mujoco(task, urdf, fine)
    data, step = mujoco.MjData(model), model.opt.timestep
    for name, value in task.targets(0).items():
        data.joint(name).qpos[0] = value
    numpy = importlib.import_module("numpy")
    start = numpy.concatenate([[0], data.qpos, data.qvel])
    times = [(i + 0.5 * fine) * step for i in range(round(task.seconds / step))]
    controls = numpy.array([list(task.targets(now).values()) for now in times])
    seconds = math.inf
    for _ in range(laps):
        began = time.perf_counter()
        states = rollout.rollout(model, data, start, controls)[0][0]
        seconds = min(seconds, time.perf_counter() - began)
    places, stride = [], round(1 / SAMPLES_A_SECOND / step)
    for state in states[stride - 1 :: stride]:
        data.qpos = state[1 : 1 + model.nq]
        mujoco.mj_kinematics(model, data)
        places.append(list(data.body(task.watched).xpos))
    return seconds, places


def write_scenario(task: Task, urdf: Path) -> Path:
    names = list(task.targets(0))
    rows = [map(str, [i / 100, *task.targets(i / 100).values()]) for i in range(100 * task.seconds + 10)]
    header = ["time", *(f"{name} ({'m' if name == 'finger' else 'rad'})" for name in names)]
    urdf.with_suffix(".csv").write_text("".join(",".join(row) + "\n" for row in (header, *rows)))
    joints = []
    for name in names:
        stiffness, damping, armature = SERVOS[name]
        drive = {"file": urdf.stem + ".csv", "interpolation": "smooth", "stiffness": stiffness}
        keys = {"damping": damping, "armature": armature, "drive": drive}
        joints.append({"name": name, "prismatic" if name == "finger" else "revolute": keys})
    kit = {
        "file": urdf.name,
        "start": REACH if task.grips else {},
        "joints": joints,
        "instances": [{"name": "a"}],
    }
    scenario = {
        "up": "z",
        "duration": task.seconds,
        "rate": SAMPLES_A_SECOND,
        "kits": [kit],
        "record": {"precision": 0},
    }
    if task.grips:
        scenario |= {
            "materials": [{"name": "default", "dynamic_friction": 1}],
            "static": [{"box": {"size": [0.2, 0.2, TABLE_TOP]}, "position": [*BOX[:2], TABLE_TOP / 2]}],
            "dynamic": [{"name": "box", "box": {"size": [BOX_SIZE] * 3}, "position": BOX, "mass": BOX_MASS}],
        }
    urdf.with_suffix(".yaml").write_text(json.dumps(scenario))
    return urdf.with_suffix(".yaml")


def run_topple(topple: Path, task: Task, urdf: Path, laps: int) -> tuple[float, list[list[float]]]:
    command = [
        topple,
        "run",
        write_scenario(task, urdf),
        "--json",
        "--threads",
        1,
        "-o",
        urdf.with_suffix(".traj"),
    ]
    seconds = min(json.loads(output_of(*command))["step_seconds"] for _ in range(laps))
    rows = csv.DictReader(io.StringIO(output_of(topple, "dump", urdf.with_suffix(".traj"))))
    watched = [row for row in rows if row["name"].removeprefix("a/") == task.watched]
    return seconds, [[float(row[f"p{axis}"]) for axis in "xyz"] for row in watched[1:]]


def race(topple: Path, task: Task, folder: Path, laps: int) -> list[object]:
    urdf = folder / f"{task.name}.urdf"
    urdf.write_text(ARM.read_text().replace("</robot>", GRIPPER * task.grips + "</robot>"))
    _, reference = run_mujoco(task, urdf, True, 1)
    runs = [run_topple(topple, task, urdf, laps), run_mujoco(task, urdf, False, laps)]
    if task.grips and min(places[-1][2] for places in [reference, *(run[1] for run in runs)]) < BOX[2] + 0.1:
        raise SystemExit("bench: the box was not lifted")
    errors = [1000 * max(map(math.dist, places, reference)) for _, places in runs]
    return [task.name, 1000 * runs[0][0], 1000 * runs[1][0], runs[1][0] / runs[0][0], *errors]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topple", type=Path, required=True)
    parser.add_argument("--laps", type=int, default=5, help="runs of which the quickest counts (default: 5)")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the scenes")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tasks = [Task("servo", 10, waving, False), Task("grip", 6, gripping, True)]
        rows = [race(arguments.topple, task, arguments.keep or Path(scratch), arguments.laps) for task in tasks]
    head = ["scene", "topple, ms", "MuJoCo, ms", "times faster", "topple's error, mm", "MuJoCo's, mm"]
    print_table(f"Robots, beside MuJoCo {mujoco.__version__}", head, rows)


if __name__ == "__main__":
    main()
