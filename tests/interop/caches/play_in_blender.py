"""Run by Blender, with the baked folder after `--`: plays the exports with the settings of docs/caches.md."""

import importlib
import sys
from pathlib import Path
from typing import Any

from dump_tables import FPS, FRAMES, MARKS, STEPS_PER_FRAME, Dump, Point, require, require_same, z_up

bpy: Any = importlib.import_module("bpy")
mathutils: Any = importlib.import_module("mathutils")


def start_afresh() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = FPS


def vertices_of(thing: Any) -> list[Point]:
    shown = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [shown.matrix_world @ vertex.co for vertex in shown.data.vertices]


def play_glb(folder: Path, dump: Dump) -> None:
    start_afresh()
    bpy.ops.import_scene.gltf(filepath=str(folder / "whole.glb"), import_shading="SMOOTH")
    require(len(bpy.data.objects["flag"].data.uv_layers) == 1, "the flag has no UVs")
    for frame in range(FRAMES):
        bpy.context.scene.frame_set(frame)
        step = frame * STEPS_PER_FRAME
        for name, marks in dump.bodies.items():
            # The importer turns each object's own axes as well.
            seen = [bpy.data.objects[name].matrix_world @ mathutils.Vector(z_up(mark)) for mark in MARKS]
            require_same(f"glb: {name} in frame {frame}", seen, map(z_up, marks[step]))
        for name, points in dump.cloths.items():
            require_same(
                f"glb: {name} in frame {frame}", vertices_of(bpy.data.objects[name]), map(z_up, points[step])
            )


def play_cache(cache: Path, dump: Dump, **axes: str) -> None:
    start_afresh()
    bpy.ops.wm.obj_import(filepath=str(cache.with_suffix(".obj")), **axes)
    (cape,) = bpy.context.scene.objects
    modifier = cape.modifiers.new("cache", "MESH_CACHE")
    modifier.cache_format = cache.suffix[1:].upper()
    modifier.filepath = str(cache)
    for frame in range(FRAMES):
        bpy.context.scene.frame_set(frame)
        right = dump.cloths["cape"][frame * STEPS_PER_FRAME]
        require_same(f"{cache.name}: frame {frame}", vertices_of(cape), map(z_up, right))


def open_sequence(folder: Path, dump: Dump) -> None:
    files = sorted((folder / "frames").glob("*.obj"))
    require(len(files) == 5, f"the sequence has {len(files)} files")
    for frame, file in enumerate(files):
        start_afresh()
        bpy.ops.wm.obj_import(filepath=str(file))
        for name, points in dump.cloths.items():
            right = points[frame * STEPS_PER_FRAME]
            require_same(f"{file.name}: {name}", vertices_of(bpy.data.objects[name]), map(z_up, right))


def main() -> None:
    folder = Path(sys.argv[-1]).resolve()
    dump = Dump(folder)
    play_glb(folder, dump)
    play_cache(folder / "cape_y.pc2", dump)
    play_cache(folder / "cape_z.mdd", dump, forward_axis="Y", up_axis="Z")
    open_sequence(folder, dump)
    print("Blender plays the glb, the PC2, the MDD and the OBJ sequence as the dump has them")


main()
