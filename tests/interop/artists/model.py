"""Run by Blender, with a folder after `--`: models figure.glb and wall.glb there, as docs/artists.md says to.

The files of those names in scenarios/assets were made by it.
"""

import importlib
import math
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

bpy: Any = importlib.import_module("bpy")
addon_utils: Any = importlib.import_module("addon_utils")

Point = tuple[float, float, float]
FPS = 24
AROUND = 28
# The figure faces -Y. Each joint has its place, its radius and its parent; those with ".L" are mirrored.
JOINTS: dict[str, tuple[Point, float, str]] = {
    "hips": ((0, 0, 0.92), 0.135, ""),
    "waist": ((0, 0, 1.08), 0.115, "hips"),
    "chest": ((0, 0, 1.36), 0.13, "waist"),
    "neck": ((0, 0, 1.52), 0.05, "chest"),
    "chin": ((0, -0.01, 1.58), 0.1, "neck"),
    "crown": ((0, -0.01, 1.74), 0.1, "chin"),
    "shoulder.L": ((0.2, 0, 1.4), 0.055, "chest"),
    "elbow.L": ((0.42, 0, 1.22), 0.045, "shoulder.L"),
    "hand.L": ((0.64, -0.03, 1.02), 0.035, "elbow.L"),
    "hip.L": ((0.085, 0, 0.78), 0.08, "hips"),
    "knee.L": ((0.095, 0, 0.46), 0.06, "hip.L"),
    "ankle.L": ((0.1, 0.01, 0.05), 0.045, "knee.L"),
    "toe.L": ((0.1, -0.16, 0.03), 0.035, "ankle.L"),
}
for left in [name for name in JOINTS if name.endswith(".L")]:
    (across, depth, height), girth, above = JOINTS[left]
    JOINTS[left.replace(".L", ".R")] = ((-across, depth, height), girth, above.replace(".L", ".R"))
FRAME: list[tuple[str, Point, Point]] = [
    ("frame_sill", (0, 0, -0.1), (3.6, 0.5, 0.2)),
    ("frame_left", (-1.65, 0, 1), (0.3, 0.3, 2)),
    ("frame_right", (1.65, 0, 1), (0.3, 0.3, 2)),
]


def start_afresh() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = FPS


def add_object(name: str, data: Any) -> Any:
    thing = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(thing)
    bpy.context.view_layer.objects.active = thing
    return thing


def make_material(name: str, color: Point, pattern: Callable[[int, int], Point] | None = None) -> Any:
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    shader = material.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = (*color, 1)
    shader.inputs["Roughness"].default_value = 0.8
    if pattern:
        texture = material.node_tree.nodes.new("ShaderNodeTexImage")
        texture.image = bpy.data.images.new(name, 64, 64)
        texture.image.pixels = [part for y in range(64) for x in range(64) for part in (*pattern(x, y), 1)]
        material.node_tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    return material


def tartan(x: int, y: int) -> Point:
    if 44 in (x // 2 * 2, y // 2 * 2):
        return (0.95, 0.85, 0.45)
    dark = (x < 24) + (y < 24)
    return (0.75 - 0.3 * dark, 0.15 + 0.02 * dark, 0.15 + 0.06 * dark)


def bricks(x: int, y: int) -> Point:
    along = x + y // 16 % 2 * 16
    shade = 0.06 * ((along // 32 % 2 + 2 * (y // 16)) % 3)
    return (0.8, 0.77, 0.7) if y % 16 < 2 or along % 32 < 2 else (0.62 + shade, 0.27 + shade, 0.2)


def make_body() -> Any:
    names = list(JOINTS)
    mesh = bpy.data.meshes.new("body")
    edges = [(names.index(name), names.index(parent)) for name, (_, _, parent) in JOINTS.items() if parent]
    mesh.from_pydata([place for place, _, _ in JOINTS.values()], edges, [])
    body = add_object("body", mesh)
    body.modifiers.new("skin", "SKIN").use_smooth_shade = True
    for vertex, (_, radius, parent) in zip(mesh.skin_vertices[0].data, JOINTS.values()):
        vertex.radius, vertex.use_root = (radius, radius), not parent
    body.modifiers.new("round", "SUBSURF").levels = 1
    for modifier in ("skin", "round"):
        bpy.ops.object.modifier_apply(modifier=modifier)
    body.data.materials.append(make_material("wood", (0.6, 0.38, 0.2)))
    return body


def make_armature() -> Any:
    """Each bone is named after the joint at which it ends."""
    armature = add_object("armature", bpy.data.armatures.new("armature"))
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for name, (place, _, parent) in JOINTS.items():
        bone = bones.new(name)
        bone.head, bone.tail = JOINTS[parent][0] if parent else (0, 0, 0.82), place
        bone.parent = bones.get(parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def turn(bone: Any, frame: int, degrees: Point) -> None:
    """About the armature's own axes."""
    rest = bone.bone.matrix_local.to_quaternion()
    wanted = importlib.import_module("mathutils").Euler([math.radians(part) for part in degrees], "YXZ")
    bone.rotation_quaternion = rest.inverted() @ wanted.to_quaternion() @ rest
    bone.keyframe_insert("rotation_quaternion", frame=frame)


def key_walk(armature: Any) -> None:
    """On the spot. The last frame is the first again."""
    bones = armature.pose.bones
    for frame in range(0, FPS + 1, 2):
        phase = 2 * math.pi * frame / FPS
        turn(bones["hips"], frame, (0, 0, 6 * math.sin(phase)))
        turn(bones["chest"], frame, (0, 0, -10 * math.sin(phase)))
        for side, sign in ((".L", 1), (".R", -1)):
            swing = sign * math.sin(phase)
            turn(bones["knee" + side], frame, (24 * swing - 6, 0, 0))
            turn(bones["ankle" + side], frame, (22 - 20 * sign * math.cos(phase), 0, 0))
            turn(bones["elbow" + side], frame, (-22 * swing, 24 * sign, 0))
    armature.animation_data.action.name = "walk"


def make_garment(name: str, rings: list[tuple[float, float]], materials: list[Any]) -> None:
    """A tube through rings of a height and a radius. Its first row of faces has the first material."""
    angles = [2 * math.pi * column / AROUND for column in range(AROUND)]
    points = [(radius * math.cos(a), radius * math.sin(a), height) for height, radius in rings for a in angles]
    cells = [(row, column) for row in range(len(rings) - 1) for column in range(AROUND)]
    corners = [
        [(row + down, column + on) for down, on in ((0, 0), (1, 0), (1, 1), (0, 1))] for row, column in cells
    ]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], [[row * AROUND + column % AROUND for row, column in face] for face in corners])
    for loop, (row, column) in zip(mesh.uv_layers.new().data, (corner for face in corners for corner in face)):
        loop.uv = (8 * column / AROUND, 5 * rings[row][0])
    for material in materials:
        mesh.materials.append(material)
    for face, (row, _) in zip(mesh.polygons, cells):
        face.material_index, face.use_smooth = int(row > 0), True
    add_object(name, mesh)


def model_figure(path: Path) -> None:
    start_afresh()
    body, armature = make_body(), make_armature()
    body.select_set(True)
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    key_walk(armature)
    band = make_material("band", (0.03, 0.03, 0.05))
    skirt = [(1.06 - 0.05 * row, 0.135 + 0.018 * row) for row in range(12)]
    make_garment("skirt", skirt, [band, make_material("tartan", (1, 1, 1), tartan)])
    top = [(1.27 - 0.045 * row, 0.14 + 0.011 * row) for row in range(8)]
    make_garment("top", top, [band, make_material("linen", (0.8, 0.78, 0.68))])
    bpy.ops.export_scene.gltf(filepath=str(path))


def model_wall(path: Path) -> None:
    start_afresh()
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 1), scale=(3, 0.2, 2))
    wall = bpy.context.object
    wall.name = "wall"
    for loop, uv in zip(wall.data.loops, wall.data.uv_layers[0].data):
        x, y, z = wall.data.vertices[loop.vertex_index].co
        uv.uv = (2 * (x + y), 3 * (z + y))
    wall.data.materials.append(make_material("bricks", (1, 1, 1), bricks))
    wall.data.materials.append(make_material("rubble", (0.45, 0.2, 0.12)))
    # The cells grow from the vertices of a child, and are smaller near the middle.
    chance = random.Random(4)
    seeds = bpy.data.meshes.new("seeds")
    spots = [(chance.triangular(-1.6, 1.6), 0, chance.triangular(-1.1, 1.1)) for _ in range(48)]
    seeds.from_pydata(spots, [], [])
    child = add_object("seeds", seeds)
    child.parent = wall
    bpy.context.view_layer.objects.active = wall
    bpy.context.view_layer.update()
    addon_utils.enable("object_fracture_cell")
    bpy.ops.object.add_fracture_cell_objects(source={"VERT_CHILD"}, material_index=1, use_debug_redraw=False)
    for spent in (child, wall):
        bpy.data.objects.remove(spent)
    concrete = make_material("concrete", (0.4, 0.4, 0.38))
    for name, place, size in FRAME:
        bpy.ops.mesh.primitive_cube_add(size=1, location=place, scale=size)
        bpy.context.object.name = name
        bpy.context.object.data.materials.append(concrete)
    bpy.ops.export_scene.gltf(filepath=str(path))


if __name__ == "__main__":
    folder = Path(sys.argv[sys.argv.index("--") + 1])
    model_figure(folder / "figure.glb")
    model_wall(folder / "wall.glb")
