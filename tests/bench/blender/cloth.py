"""Runs in Blender: drops a job's triangles on a ball as its default cloth, and writes the result in its place."""

import importlib
import json
import math
import sys
import time
from pathlib import Path
from typing import Any

bpy: Any = importlib.import_module("bpy")

RATE = 24
GAP = 0.003

path = Path(sys.argv[-1])
job = json.loads(path.read_text())
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.gravity = (0, -9.81, 0)
scene.render.fps = RATE

bpy.ops.mesh.primitive_plane_add(size=8, rotation=(-math.pi / 2, 0, 0))
bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=4, radius=0.3, location=(0, 0.3, 0))
for obstacle in scene.objects:
    obstacle.modifiers.new("collision", "COLLISION")
    obstacle.collision.thickness_outer = 0.002

sheet = bpy.data.objects.new("sheet", bpy.data.meshes.new("sheet"))
sheet.data.from_pydata(job["points"], [], job["triangles"])
scene.collection.objects.link(sheet)
settings = sheet.modifiers.new("cloth", "CLOTH").collision_settings
settings.use_self_collision = True
settings.distance_min = settings.self_distance_min = GAP

start = time.perf_counter()
for frame in range(round(RATE * job["seconds"]) + 1):
    scene.frame_set(frame + 1)
seconds = time.perf_counter() - start
vertices = sheet.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
path.write_text(json.dumps({"seconds": seconds, "points": [list(vertex.co) for vertex in vertices]}))
