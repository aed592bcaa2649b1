"""Usage: random_trees.py TOPPLE [COUNT]. Compares topple with MuJoCo on seeded, random URDF trees: the efforts and
reactions that hold a pose, and half a second of free motion."""

import csv
import importlib
import io
import json
import math
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

mujoco: Any = importlib.import_module("mujoco")
numpy: Any = importlib.import_module("numpy")

SECONDS = 0.5
REFERENCE_STEP = 1e-4
# A share of each effort, or of a hundredth of the largest if that is more.
HOLDING_BOUND = 0.005
# Shares of the farthest that any link travels.
MOTION_BOUND = 0.005


@dataclass
class Tree:
    text: str = ""
    free: bool = False
    links: list[str] = field(default_factory=list)
    starts: dict[str, float] = field(default_factory=dict)  # radians or metres
    hinges: set[str] = field(default_factory=set)
    armatures: dict[str, float] = field(default_factory=dict)
    unturned: dict[str, str] = field(default_factory=dict)  # each <inertial>, and the same in the link's axes

    def in_units(self, joint: str, value: float) -> float:
        return math.degrees(value) if joint in self.hinges else value


def numbers(dice: random.Random, bound: float) -> str:
    return " ".join(f"{dice.uniform(-bound, bound):.6g}" for _ in range(3))


def inertial(center: str, angles: list[float], mass: float, tensor: Any) -> str:
    entries = (f'i{"xyz"[i]}{"xyz"[k]}="{tensor[i][k]:.12g}"' for i in range(3) for k in range(i, 3))
    return (
        f'<inertial><origin xyz="{center}" rpy="{" ".join(map(str, angles))}"/><mass value="{mass}"/>'
        f'<inertia {" ".join(entries)}/></inertial>'
    )


def make_link(dice: random.Random, tree: Tree, name: str, massless: bool) -> str:
    """A box of any proportions, turned and off its centre. It has no shape, so that nothing collides."""
    if massless:
        return f'<link name="{name}"/>'
    mass, center = 10 ** dice.uniform(-1, 1), numbers(dice, 0.15)
    x, y, z = (mass * dice.uniform(0.05, 0.4) ** 2 / 12 for _ in range(3))
    tilt = dice.uniform(-0.4, 0.4) * math.sqrt(x * y)
    tensor = numpy.array([[y + z, tilt, 0], [tilt, x + z, 0], [0, 0, x + y]])
    angles, quaternion, turn = [dice.uniform(-3, 3) for _ in range(3)], numpy.zeros(4), numpy.zeros((3, 3))
    mujoco.mju_euler2Quat(quaternion, angles, "XYZ")
    mujoco.mju_quat2Mat(turn.reshape(9), quaternion)
    turned = inertial(center, angles, mass, tensor)
    tree.unturned[turned] = inertial(center, [0, 0, 0], mass, turn @ tensor @ turn.T)
    return f'<link name="{name}">{turned}</link>'


def make_tree(seed: int) -> Tree:
    dice = random.Random(seed)
    tree = Tree(free=seed % 4 == 3, links=["link0"])
    parts = [make_link(dice, tree, "link0", False)]
    for i in range(1, dice.randint(3, 12)):
        name, child = f"joint{i}", f"link{i}"
        kind = dice.choice(["revolute"] * 3 + ["continuous", "prismatic"] + ["fixed"] * 2 * (i > 1))
        parent = tree.links[-1] if dice.random() < 0.6 else dice.choice(tree.links)
        parts += [
            make_link(dice, tree, child, kind == "fixed" and dice.random() < 0.5),
            f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
            f'<origin xyz="{numbers(dice, 0.3)}" rpy="{numbers(dice, 3)}"/><axis xyz="{numbers(dice, 1)}"/>'
            '<limit lower="-100" upper="100" effort="1e4" velocity="100"/>'
            f'<dynamics damping="{dice.choice([0, 0.01, 0.3])}"/></joint>',
        ]
        tree.links.append(child)
        if kind != "fixed":
            tree.starts[name] = dice.uniform(-1, 1) * (0.2 if kind == "prismatic" else 3)
            tree.armatures[name] = dice.choice([0, 0, 0.05])
        if kind in ("revolute", "continuous"):
            tree.hinges.add(name)
    dice.shuffle(parts)
    settings = '<mujoco><compiler fusestatic="false"/></mujoco>'
    tree.text = "\n".join(['<robot name="tree">', settings, *parts, "</robot>"])
    return tree


def load_in_mujoco(tree: Tree, free: bool) -> tuple[Any, Any]:
    """MuJoCo 3.12 pays no heed to the rpy of an <inertial>, and so gets the tensors turned already."""
    text = tree.text
    for turned, unturned in tree.unturned.items():
        text = text.replace(turned, unturned)
    spec = mujoco.MjSpec.from_string(text)
    if free:
        spec.body("link0").add_freejoint()
    model = spec.compile()
    model.opt.timestep, model.opt.integrator = REFERENCE_STEP, mujoco.mjtIntegrator.mjINT_RK4
    data = mujoco.MjData(model)
    for name, start in tree.starts.items():
        model.joint(name).armature[0] = tree.armatures[name]
        data.joint(name).qpos[0] = start
    mujoco.mj_forward(model, data)
    return model, data


def run_topple(topple: str, tree: Tree, path: Path, table: str, **keys: object) -> dict[str, dict[str, str]]:
    amended = [
        {"name": name, "revolute" if name in tree.hinges else "prismatic": {"armature": armature}}
        for name, armature in tree.armatures.items()
    ]
    start = {name: tree.in_units(name, value) for name, value in tree.starts.items()}
    kit = {"file": path.name, "start": start, "joints": amended, "instances": [{"name": "r"}]}
    scenario, dump = path.with_suffix(".yaml"), path.with_suffix(".traj")
    kit["base"] = "free" if tree.free and table == "bodies" else "fixed"
    scenario.write_text(
        json.dumps({"up": "z", "record": {"joints": True, "precision": 0}, "kits": [kit], **keys})
    )
    subprocess.run([topple, "run", scenario, "--quiet", "--threads", "1", "-o", dump], check=True)
    command = [topple, "dump", str(dump), "--table", table, "--steps", "last"]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {row["name"].removeprefix("r/"): row for row in csv.DictReader(io.StringIO(printed))}


def holding_error(topple: str, tree: Tree, path: Path) -> float:
    model, data = load_in_mujoco(tree, False)
    brakes = [{"at": 0, "target": "r/*", "drive": {"velocity": 0}}]
    rows = run_topple(topple, tree, path, "joints", duration=0.2, timeline=brakes)
    efforts = {name: float(data.joint(name).qfrc_bias[0]) for name in tree.starts}
    least = max(abs(effort) for effort in efforts.values()) / 100
    errors = [abs(float(rows[name]["effort"]) - e) / max(abs(e), least) for name, e in efforts.items()]
    for name in tree.starts:
        weight = 9.81 * float(model.body_subtreemass[model.joint(name).bodyid[0]])
        errors.append(math.dist([float(rows[name][f"f{axis}"]) for axis in "xyz"], [0, 0, weight]) / weight)
    return max(errors)


def motion_error(topple: str, tree: Tree, path: Path) -> float:
    """A free base would only fall, so its joints get efforts in place of gravity."""
    model, data = load_in_mujoco(tree, tree.free)
    efforts = {name: (0.02 if i % 2 else -0.02) * tree.free for i, name in enumerate(tree.starts)}
    for name, effort in efforts.items():
        data.joint(name).qfrc_applied[0] = effort
    model.opt.gravity[2] = gravity = 0 if tree.free else -9.81
    before = {name: list(data.body(name).xpos) for name in tree.links}
    mujoco.mj_step(model, data, round(SECONDS / REFERENCE_STEP))
    mujoco.mj_forward(model, data)
    timeline = [{"at": 0, "target": f"r/{name}", "effort": effort} for name, effort in efforts.items()]
    rows = run_topple(
        topple, tree, path, "bodies", duration=SECONDS, gravity=[0, 0, gravity], timeline=timeline
    )
    travel = max(0.01, *(math.dist(data.body(name).xpos, before[name]) for name in tree.links))
    places = {name: [float(row[f"p{axis}"]) for axis in "xyz"] for name, row in rows.items()}
    return max(math.dist(places.get(name, before[name]), data.body(name).xpos) for name in tree.links) / travel


def main(topple: str, count: int) -> None:
    holding, motion = [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(count):
            tree, path = make_tree(seed), Path(folder) / "tree.urdf"
            path.write_text(tree.text)
            holding.append(holding_error(topple, tree, path))
            motion.append(motion_error(topple, tree, path))
            if holding[-1] > HOLDING_BOUND or motion[-1] > MOTION_BOUND:
                print(f"seed {seed}: holding {holding[-1]:.3%}, free motion {motion[-1]:.3%}")
    print(f"{count} trees against MuJoCo {mujoco.__version__}")
    for name, errors in (("holding", holding), ("free motion", motion)):
        print(f"{name}: median {sorted(errors)[count // 2]:.4%}, worst {max(errors):.4%}")
    sys.exit(max(holding) > HOLDING_BOUND or max(motion) > MOTION_BOUND)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 100)
