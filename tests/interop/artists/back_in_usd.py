"""Usage: back_in_usd.py FOLDER. Reads the bakes with OpenUSD, and compares them with the dumps."""

import importlib
import math
import sys
from pathlib import Path
from typing import Any

from guide import FRAMES, MATERIALS, TOLERANCE, dumped, require

Usd: Any = importlib.import_module("pxr.Usd")
UsdGeom: Any = importlib.import_module("pxr.UsdGeom")
UsdShade: Any = importlib.import_module("pxr.UsdShade")


def name_of(prim: Any) -> str:
    return str(prim.GetMetadata("displayName") or prim.GetName())


def check_materials(stage: Any, run: str) -> None:
    bound = {}
    for prim in stage.Traverse():
        material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()
        if not material:
            continue
        bound[name_of(material.GetPrim())] = material
        mesh = UsdGeom.Mesh(prim if prim.IsA(UsdGeom.Mesh) else prim.GetParent())
        valid, why = UsdGeom.Subset.ValidateFamily(mesh, "face", "materialBind")
        require(valid or prim.IsA(UsdGeom.Mesh), f"{prim.GetPath()}: {why}")
        if name_of(material.GetPrim()) == MATERIALS[run][0]:
            uvs = UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st").ComputeFlattened()
            counts = len(mesh.GetFaceVertexIndicesAttr().Get()), len(mesh.GetPointsAttr().Get(0))
            require(len(uvs) in counts, f"{prim.GetPath()} has {len(uvs)} UVs")
    require(set(bound) == set(MATERIALS[run]), f"{run} binds {list(bound)}")
    surface = bound[MATERIALS[run][0]].ComputeSurfaceSource()[0]
    texture = surface.GetInput("diffuseColor").GetConnectedSources()[0][0].source
    require(Path(texture.GetInput("file").Get().resolvedPath).is_file(), f"the texture of {run} is not found")


def check(folder: Path, run: str) -> None:
    stage = Usd.Stage.Open(str(folder / f"{run}_bake.usda"))
    check_materials(stage, run)
    prims = {name_of(prim): prim for prim in stage.GetDefaultPrim().GetChildren()}
    for frame in FRAMES:
        for name, right in dumped(folder, run, frame).items():
            if len(right) == 1:
                seen = [UsdGeom.Xformable(prims[name]).ComputeLocalToWorldTransform(frame).ExtractTranslation()]
            else:
                seen = UsdGeom.Mesh(prims[name]).GetPointsAttr().Get(frame)
            error = max(math.dist(a, b) for a, b in zip(seen, right, strict=True))
            require(error <= TOLERANCE, f"{name} in frame {frame} is {error:.3g} m from the dump")


for each in MATERIALS:
    check(Path(sys.argv[1]), each)
print("OpenUSD reads the figure and the wall as the dumps have them, and finds their materials")
