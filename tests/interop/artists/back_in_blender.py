"""Run by Blender, with the folder after `--`: compares the bakes with the dumps, and with their sources."""

import importlib
import math
import sys
from pathlib import Path
from typing import Any

from guide import FRAMES, MATERIALS, TOLERANCE, blocks, dumped, require

bpy: Any = importlib.import_module("bpy")
kdtree: Any = importlib.import_module("mathutils.kdtree")

Row = tuple[float, ...]


def open_file(path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    (importing,) = blocks("python")
    exec(importing, {"bpy": bpy, "bake": str(path)})


def y_up(point: Any) -> Row:
    return (point.x, point.z, -point.y)


def vertices_of(thing: Any) -> list[Row]:
    shown = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [y_up(shown.matrix_world @ vertex.co) for vertex in shown.data.vertices]


def require_among(what: str, some: list[Any], others: list[Any]) -> None:
    """Each row starts with a place. The importer splits and reorders vertices, so their order tells nothing."""
    tree = kdtree.KDTree(len(others))
    for i, row in enumerate(others):
        tree.insert(row[:3], i)
    tree.balance()
    for row in some:
        near = (others[i] for _, i, _ in tree.find_range(row[:3], TOLERANCE))
        require(any(math.dist(row, other) <= TOLERANCE for other in near), f"{what}: nothing matches {row}")


def describe_looks(run: str) -> tuple[list[Row], list[Row]]:
    """The place, UV and material of each corner at rest; and the numbers and pixels of each material."""
    for armature in bpy.data.armatures:
        armature.pose_position = "REST"
    bpy.context.scene.frame_set(0)
    corners: list[Row] = []
    for thing in (thing for thing in bpy.data.objects if thing.type == "MESH"):
        mesh, places = thing.data, vertices_of(thing)
        for face in mesh.polygons:
            name = mesh.materials[face.material_index].name
            for loop in face.loop_indices if name in MATERIALS[run] else []:
                uv = mesh.uv_layers[0].data[loop].uv if mesh.uv_layers else (0, 0)
                corners.append((*places[mesh.loops[loop].vertex_index], *uv, MATERIALS[run].index(name)))
    materials = []
    for name in MATERIALS[run]:
        nodes = bpy.data.materials[name].node_tree.nodes
        inputs = nodes["Principled BSDF"].inputs
        pixels = [part for node in nodes if node.type == "TEX_IMAGE" for part in node.image.pixels[:]]
        numbers = (inputs[key].default_value for key in ("Roughness", "Metallic"))
        materials.append((*inputs["Base Color"].default_value, *numbers, *pixels))
    return corners, materials


def check(folder: Path, run: str) -> None:
    open_file(folder / f"scenarios/assets/{run}.glb")
    source_corners, source_materials = describe_looks(run)
    open_file(folder / f"{run}_bake.glb")
    for frame in FRAMES:
        bpy.context.scene.frame_set(frame)
        for name, right in dumped(folder, run, frame).items():
            thing = bpy.data.objects[name]
            seen = [y_up(thing.matrix_world.translation)] if len(right) == 1 else vertices_of(thing)
            require_among(f"{name} in frame {frame}", seen, right)
            require_among(f"{name} in frame {frame}", right, seen)
    corners, materials = describe_looks(run)
    require(len(corners) == len(source_corners), f"{run} has {len(corners)} corners, not {len(source_corners)}")
    require_among(f"the corners of {run}", source_corners, corners)
    for name, seen_numbers, numbers in zip(MATERIALS[run], materials, source_materials, strict=True):
        require(math.dist(seen_numbers, numbers) < 1e-5, f"the material {name} has changed")


for each in MATERIALS:
    check(Path(sys.argv[-1]), each)
print(
    "Blender plays the figure and the wall as the dumps have them, with their own UVs, materials and textures"
)
