"""Run by Blender, with the baked folder after `--`: plays the exports with the settings of docs/caches.md."""

import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dump_tables import DOOR_AWAY, FILM_FPS, FPS, LONG_STEPS, MARKS, RATE, Dump, Point
from dump_tables import at, body_tolerance, frames, long_flag, require, require_same, z_up

bpy: Any = importlib.import_module("bpy")
mathutils: Any = importlib.import_module("mathutils")

FLAG = "旗 #1"
CRATE_SIZE = (0.6, 0.4, 0.5)


def start_afresh(fps: float) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = round(fps)
    bpy.context.scene.render.fps_base = round(fps) / fps


def vertices_of(thing: Any) -> list[Point]:
    shown = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [shown.matrix_world @ vertex.co for vertex in shown.data.vertices]


def rescale_keys(fps: float) -> None:
    """Blender 3.4 places the keys by the whole number in the scene's rate: 24 for 23.98."""
    curves = [curve for action in bpy.data.actions for curve in action.fcurves]
    ends = max(curve.range()[1] for curve in curves), max(frames(fps))[0]
    if ends[0] - ends[1] > 1e-3:
        for key in (key for curve in curves for key in curve.keyframe_points):
            key.co.x *= fps / round(fps)


def play_glb(path: Path, dump: Dump, fps: float, up: str, scale: float) -> None:
    def turned(points: Sequence[Point]) -> list[Point]:
        """The importer takes every file for Y up, and turns it."""
        return [z_up(z_up(point) if up == "Z" else point) for point in points]

    start_afresh(fps)
    bpy.ops.import_scene.gltf(filepath=str(path), import_shading="SMOOTH")
    rescale_keys(fps)
    things = bpy.data.objects
    require(len(things[FLAG].data.uv_layers) == 1, "the flag has no UVs")
    color = things["crate_0"].active_material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    srgb = mathutils.Color(color.default_value[:3]).from_scene_linear_to_srgb()
    require([round(255 * part) for part in srgb] == [0xC0, 0x80, 0x40], "the crate's colour is wrong")
    for frame, step in frames(fps):
        bpy.context.scene.frame_set(frame)
        place = f"{path.name}: frame {frame}"
        require(things["door"].scale.x == (int(step) not in DOOR_AWAY), f"{place}: the door's scale is wrong")
        for name, marks in dump.bodies.items():
            # The importer turns each object's own axes as well.
            seen = [things[name].matrix_world @ (scale * mathutils.Vector(z_up(mark))) for mark in MARKS]
            require_same(f"{place}: {name}", seen, turned(at(marks, step)), scale, body_tolerance(marks, step))
        for name, points in dump.cloths.items():
            require_same(f"{place}: {name}", vertices_of(things[name]), turned(at(points, step)), scale)


def play_long_glb(folder: Path) -> None:
    start_afresh(RATE)
    bpy.ops.import_scene.gltf(filepath=str(folder / "long.glb"), import_shading="SMOOTH")
    flag = long_flag(folder)
    for step in LONG_STEPS:
        bpy.context.scene.frame_set(int(step), subframe=step % 1)
        shown = [mesh for mesh in bpy.data.objects["flag"].children if mesh.scale.x]
        require(len(shown) == 1, f"long.glb: {len(shown)} meshes are shown at frame {step}")
        require_same(f"long.glb: frame {step}", vertices_of(shown[0]), map(z_up, at(flag, step)))


def open_cache(cache: Path, fps: float, **axes: str) -> Any:
    start_afresh(fps)
    bpy.ops.wm.obj_import(filepath=str(cache.with_suffix(".obj")), **axes)
    (thing,) = bpy.context.scene.objects
    modifier = thing.modifiers.new("cache", "MESH_CACHE")
    modifier.cache_format = cache.suffix[1:].upper()
    modifier.filepath = str(cache)
    return thing


def play_cloths(thing: Any, dump: Dump, names: list[str], fps: float, scale: float = 1) -> None:
    for frame, step in frames(fps):
        bpy.context.scene.frame_set(frame)
        right = [z_up(point) for name in names for point in at(dump.cloths[name], step)]
        require_same(f"{thing.name}: frame {frame}", vertices_of(thing), right, scale)


def play_crate(thing: Any, dump: Dump) -> None:
    for frame, step in frames(FPS):
        bpy.context.scene.frame_set(frame)
        center, *ends = (mathutils.Vector(z_up(mark)) for mark in at(dump.bodies["crate_0"], step))
        x, y = (end - center for end in ends)
        seen = [
            [2 * abs(axis.dot(point - center)) for axis in (x, y, x.cross(y))] for point in vertices_of(thing)
        ]
        require_same(f"the crate's corners in frame {frame}", seen, [CRATE_SIZE] * len(seen))


def open_sequence(folder: Path, dump: Dump) -> None:
    files = sorted((folder / "frames").glob("*.obj"))
    require(len(files) == 5, f"the sequence has {len(files)} files")
    for file, (_, step) in zip(files, frames(FPS)):
        start_afresh(FPS)
        bpy.ops.wm.obj_import(filepath=str(file))
        for name, points in dump.cloths.items():
            thing = bpy.data.objects[name.replace(" #", "__")]
            require_same(f"{file.name}: {name}", vertices_of(thing), map(z_up, at(points, step)))


def main() -> None:
    folder = Path(sys.argv[-1]).resolve()
    dump = Dump(folder)
    play_glb(folder / "whole.glb", dump, FPS, "Y", 1)
    play_glb(folder / "turned.glb", dump, FPS, "Z", 100)
    play_glb(folder / "film.glb", dump, FILM_FPS, "Y", 1)
    play_long_glb(folder)
    play_cloths(open_cache(folder / "cape_y.pc2", FPS), dump, ["cape"], FPS)
    play_cloths(open_cache(folder / "cape_z.mdd", FPS, forward_axis="Y", up_axis="Z"), dump, ["cape"], FPS, 100)
    play_cloths(open_cache(folder / "film.mdd", FILM_FPS), dump, ["cape"], FILM_FPS)
    play_cloths(open_cache(folder / "cloths.pc2", FILM_FPS), dump, list(dump.cloths), FILM_FPS)
    play_crate(open_cache(folder / "crate.pc2", FPS), dump)
    open_sequence(folder, dump)
    print("Blender plays the glb, the PC2, the MDD and the OBJ sequence as the dump has them")


main()
