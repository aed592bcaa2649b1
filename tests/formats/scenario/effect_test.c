// No key is accepted and then ignored: changing it changes the states, events or hits of a short run.
#include "sim/base/hash.h"
#include "sim/world.h"
#include "tests/formats/scenario/loading.h"

COMMAND_SUITE(scenario_effect);

static uint64_t add_report(uint64_t hash, const StepReport *report) {
    hash = hash_add(hash_add(hash_add(hash, report->hash), report->events.count), report->hits.count);
    for (const QueryHit *hit = report->hits.items; hit && hit < report->hits.items + report->hits.count; hit++)
        hash = hash_bytes(hash_add(hash, hit->body), &hit->distance, sizeof hit->distance);
    return hash;
}

static uint64_t outcome(const char *yaml, const char *override) {
    Scenario scenario = loading_with(yaml, (const char *[]){override, NULL}, ERROR_NONE);
    Error error = {0};
    World *world = world_create(&scenario.scene, isa_fastest(), NULL, &error);
    cr_assert(world, "%s: %s", override, error_message(&error));
    uint64_t hash = add_report(0, world_report(world));
    for (uint32_t step = 0; step < scenario.scene.steps; step++) {
        cr_assert(world_step(world, &error), "%s: %s", override, error_message(&error));
        hash = add_report(hash, world_report(world));
    }
    world_destroy(world);
    scenario_free(&scenario);
    return hash;
}

// `changes` are overrides of the keys below `path`, with spaces between them and none inside.
static void expect_effects(const char *yaml, const char *path, const char *changes) {
    yaml = command_format("steps: 15\nrecord: {events: true}\n%s", yaml);
    uint64_t before = outcome(yaml, NULL);
    for (char *rest = command_format("%s", changes), *change; (change = strsep(&rest, " "));)
        cr_expect_neq(outcome(yaml, command_format("%s%s", path, change)), before, "%s%s has no effect", path,
                      change);
}

#define GROUND "static: [{name: ground, plane: {}}]\n"
#define SPRING "stiffness=300 damping=30 cfm=0.1"

Test(scenario_effect, the_solver_and_materials) {
    const char *yaml = GROUND "materials: [{name: default, restitution: 0.2}, {name: m, static_friction: 0.9, "
                              "dynamic_friction: 0.3, restitution: 0.6}]\n"
                              "kinematic: [{sphere: {radius: 1}, position: [-9, 0, 0]}, {sphere: {radius: 1}, "
                              "position: [-9, 1, 0], velocity: [0, 1, 0]}]\n"
                              "dynamic:\n- {sphere: {radius: 0.5}, position: [0, 0.6, 0], velocity: [2, -3, "
                              "0], angular_velocity: [0, 90, 0], material: m}\n"
                              "- {box: {size: [1, 1, 1]}, position: [4, 0.3, 0], velocity: [1, 0, 1], repeat: "
                              "{count: [1, 2, 1], spacing: 1, jitter: 0.01}}\n"
                              "- {box: {size: [1, 1, 1]}, position: [8, 0.5, 0], wake_counter: 0.05}\n"
                              "- {name: pulled, box: {size: [1, 1, 1]}, position: [12, 0.5, 0], material: m}\n"
                              "timeline: [{at: 0, until: 1, target: pulled, force: [9000, 0, 0]}]";
    expect_effects(yaml, "", "rate=50 gravity=[0,-5,0] seed=1 duration=0.1");
    expect_effects(
        yaml, "solver.",
        "tolerance=0.001 type=pgs position_iterations=3 velocity_iterations=3 friction=one_directional "
        "friction=two_directional sleep=false "
        "bounce_threshold=9 max_depenetration_velocity=0.1 report_pairs=static_kinematic "
        "report_pairs=kinematic_kinematic");
    expect_effects(yaml, "materials.m.",
                   "density=900 static_friction=0.3 dynamic_friction=0.1 restitution=0 rolling_friction=0.1 "
                   "spinning_friction=0.1 friction_combine=min restitution_combine=max");
}

Test(scenario_effect, bodies) {
    const char *yaml =
        GROUND "materials: [{name: ice, static_friction: 0}]\n"
               "dynamic:\n- {name: a, box: {size: [1, 1, 2]}, position: [0, 0.6, 0], velocity: [4, 0, 0], "
               "angular_velocity: [50, 90, 0]}\n"
               "- {name: b, sphere: {radius: 0.5}, position: [1.6, 0.5, 0], layer: balls}\n"
               "- {name: calm, sphere: {radius: 0.5}, position: [9, 0.5, 0], wake_counter: 0.05, ignore: "
               "balls, layer: calm}\n"
               "- {name: shot, sphere: {radius: 0.01}, position: [20, 9, 0], velocity: [0, 0, 300]}\n"
               "- {name: pane, box: {size: [1, 1, 0.01]}, position: [20, 9, 7], ccd: false}";
    expect_effects(
        yaml, "dynamic.a.",
        "position.1=0.7 rotation=[0,9,0] orientation=[0,1,0,9] material=ice ignore=balls trigger=true "
        "velocity.0=3 angular_velocity.1=0 "
        "mass=9 center_of_mass=[0,0,0.5] inertia=[90,90,90] linear_damping=1 angular_damping=1 gravity_scale=2 "
        "lock=linear_x lock=angular_y position_iterations=60 velocity_iterations=4 box.size.0=0.9");
    expect_effects(yaml, "dynamic.",
                   "calm.sleep_threshold=0 calm.wake_counter=0.1 calm.asleep=true shot.ccd=false");
}

Test(scenario_effect, paths) {
    expect_effects(
        "kinematic: [{name: a, sphere: {radius: 1}, path: {keys: [{time: 0}, {time: 0.1, position: [1, 0, "
        "0]}]}}]",
        "kinematic.a.path.",
        "interpolation=smooth loop=true keys.1.time=0.2 keys.1.position.1=1 keys.1.rotation=[9,0,0]");
}

Test(scenario_effect, terrain) {
    assets_save("white.png", assets_png((uint16_t[]){255}, 1, 1, (PngForm){.depth = 8}));
    assets_save("slope.png", assets_png((uint16_t[]){0, 9, 0, 9}, 2, 2, (PngForm){.depth = 8}));
    expect_effects("materials: [{name: ice, static_friction: 0}]\n"
                   "static: [{name: a, heightfield: {file: slope.png, size: [4, 4], material_map: white.png, "
                   "materials: [default, default]}}]\n"
                   "dynamic: [{box: {size: [1, 1, 1]}, position: [0, 0.53, 0], velocity: [1, 0, 0]}]",
                   "static.a.heightfield.", "size=[3,3] range=[0,0.5] holes=white.png materials.1=ice");
}

Test(scenario_effect, contact_rules_and_kits) {
    const char *yaml = GROUND
        "dynamic: [{name: a, box: {size: [1, 1, 1]}, mass: 1, position: [0, 0.6, 0], velocity: [2, -3, 0]}]\n"
        "contact_rules: [{between: [ground, a], ignore: false}]\n"
        "kits: [{name: k, dynamic: [{sphere: {radius: 1}, repeat: {count: [2, 1, 1], spacing: 1.5}}], "
        "instances: [{name: i, position: [9, 9, 9]}]}]";
    expect_effects(yaml, "contact_rules.0.",
                   "ignore=true static_friction=0.1 dynamic_friction=0.1 restitution=0.5 max_force=5 "
                   "surface_velocity=[0,0,1] one_way=[0,-1,0] " SPRING);
    expect_effects(yaml, "kits.k.",
                   "self_collision=false instances.i.velocity=[1,0,0] instances.i.rotation=[0,0,9] "
                   "dynamic.0.repeat.random_rotation=true");
}

#define TUMBLING                                                                                               \
    "dynamic: [{name: a, box: {size: [0.4, 0.5, 0.6]}, mass: 1, position: [0.3, 0.2, 0.1], velocity: [3, 4, "  \
    "5], angular_velocity: [400, 500, 600]}]\n"
#define JOINED(type) TUMBLING "joints: [{name: j, bodies: [world, a], anchor: [0, 0, 0], " type "}]"
#define LIMIT(end) "limit.upper=" end " limit.restitution=0.5 limit.stiffness=30 limit.damping=3 limit.cfm=0.1 "
#define DRIVE "drive.velocity=9 drive.position=9 drive.max_force=0.01 drive.stiffness=9 drive.damping=9"
#define MOTION "limit: {lower: -0.1, upper: 0.1}, drive: {stiffness: 0.1}"

Test(scenario_effect, joints) {
    expect_effects(JOINED("fixed: {}"), "joints.j.fixed.", SPRING);
    expect_effects(JOINED("spherical: {}"), "joints.j.",
                   "anchor.0=1 break.force=1 spherical.swing=5 spherical.twist=5");
    expect_effects(JOINED("fixed: {}"), "joints.j.", "break.torque=0.1");
    expect_effects(JOINED("spherical: {swing: [5, 30]}"), "joints.j.spherical.",
                   "axis=[0,1,1] normal=[0,1,1] swing.1=9");
    expect_effects(JOINED("distance: {}"), "joints.j.distance.", "end=[0.3,0.3,0] min=0.5 max=0.5 " SPRING);
    expect_effects(JOINED("revolute: {" MOTION "}"), "joints.j.revolute.",
                   "axis=[0,1,0] " LIMIT("5") "drive.stiffness=9");
    expect_effects(JOINED("revolute: {drive: {stiffness: 1, damping: 0.1}}"), "joints.j.revolute.", DRIVE);
    expect_effects(JOINED("prismatic: {" MOTION "}"), "joints.j.prismatic.",
                   "axis=[0,1,0] " LIMIT("0.2") "drive.stiffness=9");
    expect_effects(JOINED("prismatic: {drive: {stiffness: 1, damping: 0.1}}"), "joints.j.prismatic.", DRIVE);
    expect_effects(JOINED("contact: {normal: [-1, 0, 0]}"), "joints.j.contact.",
                   "normal=[0,0,-1] separation=0.1 restitution=0.5");
    expect_effects(
        JOINED("custom: {rows: [{linear: [1, 1, 0]}]}"), "joints.j.custom.",
        "axis=[1,1,0] normal=[0,1,1] rows.0.linear.2=1 rows.0.angular=[0,1,0] "
        "rows.0.velocity=1 rows.0.min_force=-1 rows.0.max_force=-99 rows.0.stiffness=9 rows.0.damping=9");
    expect_effects(GROUND TUMBLING "joints: [{name: j, bodies: [ground, a], spherical: {}}]", "joints.j.",
                   "collide=true");
}

Test(scenario_effect, d6_joints) {
    expect_effects(JOINED("d6: {}"), "joints.j.d6.",
                   "x.free=true y.free=true z.free=true twist.free=true swing_y.free=true swing_z.free=true");
    expect_effects(JOINED("d6: {slerp: {stiffness: 1}}"), "joints.j.d6.slerp.",
                   "rotation=[9,0,0] max_force=0.01 damping=1");
    static const char *const axes[] = {"x", "y", "z", "twist", "swing_y", "swing_z"};
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        expect_effects(TUMBLING "joints: [{name: j, bodies: [world, a], d6: {x: &a {drive: {stiffness: 0.1, "
                                "damping: 0.01}}, y: *a, z: *a, twist: *a, swing_y: *a, swing_z: *a}}]",
                       command_format("joints.j.d6.%s.", axes[i]), "limit.upper=0.1 " DRIVE);
}

Test(scenario_effect, gears_and_racks) {
    expect_effects("dynamic: [{name: w, sphere: {radius: 1}, angular_velocity: [90, 0, 0], repeat: {count: [3, "
                   "1, 1], spacing: 3}}]\n"
                   "joints:\n- {name: a, bodies: [world, w_0], revolute: {}}\n- {name: b, bodies: [world, "
                   "w_1], revolute: {}}\n- {name: c, bodies: [world, w_2], prismatic: {}}\n"
                   "- {name: g, gear: {joints: [a, b], ratio: 2}}\n- {name: r, rack_and_pinion: {joints: [a, "
                   "c], radius: 1}}",
                   "joints.", "g.gear.ratio=3 r.rack_and_pinion.radius=2 g.break.torque=1 r.break.force=1");
}

#define SHEET "cloth:\n- name: c\n  grid: {size: [1, 1], cells: [4, 4]}\n  rotation: [-80, 0, 10]\n"
#define HANGING SHEET "  pins: [{name: p, vertices: [0, 4]}]\n"
#define WHIRLING                                                                                               \
    "kinematic: [{name: k, sphere: {radius: 0.1}, position: [3, 0, 0], path: {keys: [{time: 0}, {time: 0.2, "  \
    "position: [1, 0, 0], rotation: [0, 90, 0]}]}}]\n"

Test(scenario_effect, the_stuff_of_cloth) {
    command_write("map.txt", "1 1 1 1 1\n1 1 1 1 1\n1 1 0.5 1 1\n1 1 1 1 1\n0.5 0.5 1 1 0.1\n");
    expect_effects(
        HANGING, "cloth.c.",
        "velocity=[0,0,1] density_map=map.txt preset=silk solver_frequency=120 stiffness_frequency=20 "
        "damping=0.5 damping=[0.05,0.05,0.5] "
        "phases.vertical=0.5 phases.horizontal=0.5 phases.shearing=0.1 phases.bending=0.9 tethers=none "
        "tethers.scale=0.9 tethers.stiffness=0.5 "
        "pins.p.active=false max_distance=0.1 backstop.radius=1 drag=1 lift=1 model=links pressure=1 "
        "seams.pairs=[[20,24]] "
        "fabric.stretch=100 fabric.shear=500 fabric.bending=0.1 fabric.damping=0 fabric.strain_limit=0.001 "
        "fabric.stretch_map=map.txt fabric.bending_map=map.txt fabric.shrink=0.9");
    expect_effects(HANGING "  seams: {pairs: [[20, 24]]}\n  fabric: {shrink: 0.9}", "cloth.c.",
                   "seams.duration=0.1 seams.strength=1e-6 fabric.shrink_map=map.txt");
    expect_effects(
        HANGING "  model: links", "cloth.c.",
        "self_collision.distance=0.7 solver_frequency=120 stiffness_frequency=20 preset=silk tethers=none");
    expect_effects(HANGING "  phases: {shearing: {multiplier: 0, compression_limit: 0.9, stretch_limit: 1.1}}",
                   "cloth.c.phases.shearing.", "multiplier=1 compression_limit=1 stretch_limit=1");
    expect_effects(HANGING "  max_distance: 0.1", "cloth.c.max_distance.",
                   "map=map.txt bias=0.1 stiffness=0.5");
    expect_effects(HANGING "  backstop: {distance: 0.1, radius: 1}", "cloth.c.backstop.",
                   "map=map.txt distance=0 radius=0.2");
    expect_effects(HANGING "  model: links\n  self_collision: {distance: 0.7}", "cloth.c.self_collision.",
                   "stiffness=0.1");
    expect_effects(HANGING "wind: {velocity: [0, 5, 5], gust: {strength: 0.5}}", "",
                   "wind.velocity.0=1 wind.turbulence=0 wind.density=2 wind.gust.strength=0 wind.gust.period=1 "
                   "cloth.c.density=1 "
                   "cloth.c.drag=2 cloth.c.lift=0");
    expect_effects(
        HANGING
        "  model: links\n  repeat: {count: [1, 2, 1], spacing: [0, 0.05, 0]}\ncloth_collision: {distance: 0.1}",
        "cloth_collision", "=off .distance=0.2 .stiffness=0.1");
}

Test(scenario_effect, cloth_from_files) {
    command_write("open.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nv 1.001 0 0\nv 1 0 1\nv 0 0 1\nf 1 3 2\nf 4 6 5\n");
    assets_save("rising.pc2", assets_pc2((float[36]){[19] = 1}, 2, 6));
    const char *yaml = "cloth: [{name: c, mesh: {file: open.obj}, pins: [{vertices: [0]}]}]";
    expect_effects(yaml, "cloth.c.", "mesh.weld=0.01 mesh.scale=2 guide=rising.pc2");
    expect_effects("cloth: [{name: c, mesh: {file: open.obj}, pins: [{vertices: [0]}], guide: rising.pc2}]",
                   "cloth.c.guide.", "fps=5 first_frame=0.5");
}

Test(scenario_effect, cloth_and_bodies) {
    expect_effects(WHIRLING HANGING, "cloth.c.", "attach=k pins.p.body=k");
    expect_effects(WHIRLING HANGING "  attach: k", "cloth.c.",
                   "inertia.linear=0 inertia.angular=0 inertia.centrifugal=0 attach.inertia.linear=0");
    expect_effects(WHIRLING HANGING
                   "  attach: k\ntimeline: [{at: 0.1, target: k, teleport: {position: [0, 1, 0]}}]",
                   "timeline.0.", "keep_inertia=true teleport.keep_inertia=true");
    expect_effects(
        "dynamic: [{sphere: {radius: 0.3}, mass: 1, position: [0, -0.35, 0], gravity_scale: 0}]\n" SHEET,
        "cloth.c.", "friction=0 thickness=0.02 collide=none two_way=false");
}

#define MEETING(collider)                                                                                      \
    WHIRLING SHEET "  collide: none\n  colliders: [{position: [0, -0.3, 0], " collider "}]"

Test(scenario_effect, colliders) {
    assets_save(
        "rising.pc2",
        assets_pc2((float[]){-2, 0, -2, 0, 0, 2, 2, 0, -2, -2, 0.1F, -2, 0, 0.1F, 2, 2, 0.1F, -2}, 2, 3));
    const char *path = "cloth.c.colliders.0.";
    expect_effects(MEETING("sphere: {radius: 0.25}"), path, "sphere.radius=0.2 position.0=0.1 body=k");
    expect_effects(MEETING("capsule: {ends: [[-1, 0, 0], [1, 0, 0]], radii: 0.2}"), path,
                   "capsule.radii=[0.2,0.1] capsule.ends.0.1=-0.2 capsule.length=0.1 rotation=[0,90,0]");
    expect_effects(MEETING("plane: {}"), path, "plane.normal=[0,9,1] plane.offset=0.1");
    expect_effects(MEETING("convex: {planes: [{}, {normal: [1, 0, 0]}]}"), path, "convex.planes.1.offset=0.3");
    expect_effects(MEETING("mesh: {vertices: [[-2, 0, -2], [0, 0, 2], [2, 0, -2]], triangles: [[0, 1, 2]]}"),
                   path, "mesh.scale=0.1 cache=rising.pc2 mesh.cache=rising.pc2");
}

Test(scenario_effect, the_timeline) {
    const char *yaml = TUMBLING "timeline: [{at: 0.1, target: a, force: [1, 0, 0]}]";
    expect_effects(yaml, "timeline.0.",
                   "at=0 until=0.2 force.1=1 point=[0,0,0] acceleration=[1,0,0] torque=[1,0,0] impulse=[1,0,0] "
                   "velocity_change=[1,0,0] angular_impulse=[1,0,0] "
                   "velocity=[1,0,0] angular_velocity=[1,0,0] teleport.position=[1,0,0] "
                   "teleport.rotation=[1,0,0] become=kinematic enable=false gravity=[0,0,0]");
    expect_effects(TUMBLING "timeline: [{at: 0, target: a, sleep: true}, {at: 0.1, target: a, enable: true}]",
                   "timeline.", "0.sleep=false 1.wake=true");
    expect_effects(
        JOINED("revolute: {}") "\ntimeline: [{at: 0.1, target: j, drive: {stiffness: 1, damping: 0.1}}]",
        "timeline.0.", "break=true " DRIVE);
    expect_effects(
        JOINED("d6: {x: {free: true}, y: {free: true}}") "\ntimeline: [{at: 0.1, target: j, drive: {axis: x}}]",
        "timeline.0.", "drive.axis=y");
    expect_effects(HANGING "timeline: [{at: 0.05, target: c, release: p}, {at: 0.1, target: c, pin: p}]",
                   "timeline.", "0= 1= 1.position=[0,0,0] 1.wind.velocity=[0,9,0]");
}

Test(scenario_effect, queries) {
    const char *yaml =
        TUMBLING "static: [{plane: {}, position: [0, -9, 0]}, {box: {size: [9, 1, 9]}, position: [0, -5, 0], "
                 "layer: shelf}]\n"
                 "queries:\n- {name: r, at: 0, raycast: {origin: [2, 0, 0], direction: [0, -1, 0]}}\n"
                 "- {name: s, every: 5, sweep: {origin: [2, -2, 0], direction: [0, -1, 0], capsule: {radius: "
                 "0.1, length: 1}}}\n"
                 "- {name: o, at: 0, overlap: {origin: [0, -3, 0], sphere: {radius: 1}}}";
    expect_effects(yaml, "queries.",
                   "r.at=0.1 r.body=a r.ignore=shelf r.raycast.origin.1=1 r.raycast.direction.2=0.1 "
                   "r.raycast.distance=1 r.raycast.all=true "
                   "s.every=4 s.sweep.rotation=[0,0,90] s.sweep.sphere.radius=1 s.sweep.box.size=[1,2,1] "
                   "s.sweep.all=true o.overlap.sphere.radius=2");
}
