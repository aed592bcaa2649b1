"""Usage: read_in_usd.py FOLDER. Reads the baked .usda files with OpenUSD, and compares them with the dump."""

import importlib
import sys
from pathlib import Path
from typing import Any

from dump_tables import DOOR_AWAY, FILM_FPS, FPS, MARKS, RATE, STEPS, Dump, Point
from dump_tables import at, body_tolerance, frames, require, require_same, z_up

Gf: Any = importlib.import_module("pxr.Gf")
Usd: Any = importlib.import_module("pxr.Usd")
UsdGeom: Any = importlib.import_module("pxr.UsdGeom")


def check_topology(path: Path) -> None:
    """usdchecker does not look at indices."""
    stage = Usd.Stage.Open(str(path))
    meshes = [UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
    require(len(meshes) > 0, f"{path.name} has no mesh")
    for mesh in meshes:
        count = len(mesh.GetPointsAttr().Get(0))
        indices, sizes = mesh.GetFaceVertexIndicesAttr().Get(), mesh.GetFaceVertexCountsAttr().Get()
        valid, why = UsdGeom.Mesh.ValidateTopology(indices, sizes, count)
        require(valid, f"{path.name}: {mesh.GetPath()}: {why}")
        require(len(mesh.GetNormalsAttr().Get(0)) == count, f"{path.name}: {mesh.GetPath()} lacks normals")


def check_motion(path: Path, dump: Dump, fps: float, up: str, scale: float) -> None:
    def turned(points: list[Point]) -> list[Point]:
        return [z_up(point) for point in points] if up == "Z" else points

    stage = Usd.Stage.Open(str(path))
    require(UsdGeom.GetStageUpAxis(stage) == up, "the up axis is wrong")
    require(UsdGeom.GetStageMetersPerUnit(stage) == 1 / scale, "the unit is wrong")
    require(stage.GetTimeCodesPerSecond() == stage.GetFramesPerSecond() == fps, "a rate is wrong")
    require(
        (stage.GetStartTimeCode(), stage.GetEndTimeCode()) == (0, max(frames(fps))[0]), "the range is wrong"
    )
    prims = {
        prim.GetMetadata("displayName") or prim.GetName(): prim for prim in stage.GetDefaultPrim().GetChildren()
    }
    for frame, step in frames(fps):
        place = f"{path.name}: frame {frame}"
        hidden = UsdGeom.Imageable(prims["door"].GetChild("part_0")).ComputeVisibility(frame) == "invisible"
        require(hidden == (int(step) in DOOR_AWAY), f"{place}: the door's visibility is wrong")
        for name, marks in dump.bodies.items():
            matrix = UsdGeom.Xformable(prims[name]).ComputeLocalToWorldTransform(frame)
            seen = [matrix.Transform(Gf.Vec3d(*mark) * scale) for mark in MARKS]
            require_same(f"{place}: {name}", seen, turned(at(marks, step)), scale, body_tolerance(marks, step))
        for name, points in dump.cloths.items():
            mesh = UsdGeom.Mesh(prims[name])
            require_same(f"{place}: {name}", mesh.GetPointsAttr().Get(frame), turned(at(points, step)), scale)
            if step < STEPS:
                # The velocities alone lead to the next whole step.
                moved = mesh.ComputePointsAtTime((int(step) + 1) * fps / RATE, frame)
                require_same(f"{place}: {name}'s velocities", moved, turned(points[int(step) + 1]), scale)


def main() -> None:
    folder = Path(sys.argv[1])
    for path in sorted(folder.glob("*.usda")):
        check_topology(path)
    dump = Dump(folder)
    check_motion(folder / "whole.usda", dump, FPS, "Y", 1)
    check_motion(folder / "turned.usda", dump, FPS, "Z", 100)
    check_motion(folder / "film.usda", dump, FILM_FPS, "Y", 1)
    print("OpenUSD reads the poses, points and velocities that the dump has")


main()
