#include "sim/world.h"

#include "sim/base/hash.h"
#include "sim/characters/characters.h"
#include "sim/cloth/cloth.h"
#include "sim/cloth/fabric/fabrics.h"
#include "sim/query.h"
#include "sim/rigid/rigid.h"

struct World {
    const Scene *scene;
    Rigid *rigid;
    Characters *characters;
    Cloths *cloths;
    Queries *queries;
    size_t next_action;
    IndexSet cues;
    SnapshotCopy start; // of the step, while cloth may have that taken again
    StepReport report;
    Frame frame;
    Profile profile;
};

// Books the time since the last stage ended, and passes on whether this one had the memory.
static bool stage(World *world, Stage which, bool done) {
    profile_end_stage(&world->profile, which);
    return done;
}

static bool play(World *world, size_t index) {
    const Action *action = &world->scene->timeline.items[index];
    return cloths_apply(world->cloths, action) && rigid_apply(world->rigid, action);
}

void world_cue(World *world, IndexSet actions) { world->cues = actions; }

static bool play_timeline(World *world) {
    characters_begin_step(world->characters, world->report.step);
    for (; world->next_action < world->scene->timeline.count; world->next_action++) {
        if (world->scene->timeline.items[world->next_action].step > world->report.step) break;
        if (!play(world, world->next_action)) return false;
    }
    for (uint32_t i = 0; i < world->cues.count; i++)
        if (!play(world, world->cues.items[i])) return false;
    return rigid_begin_step(world->rigid) && cloths_begin_step(world->cloths, world->report.step);
}

static bool collide(World *world) {
    do {
        if (!stage(world, STAGE_BROAD_PHASE, rigid_find_pairs(world->rigid))) return false;
        if (!stage(world, STAGE_NARROW_PHASE, rigid_find_contacts(world->rigid))) return false;
    } while (rigid_has_newcomers(world->rigid));
    return !rigid_is_at_start(world->rigid) || rigid_find_overlaps(world->rigid, &world->report.overlaps);
}

// The bodies that are furthest behind take a stride, and the fabrics that have waited for them follow.
static bool take_round(World *world, bool last_interval, bool *more, Error *error) {
    Rigid *rigid = world->rigid;
    if (!stage(world, STAGE_CLOTH, cloths_begin_round(world->cloths)) || !collide(world) ||
        !stage(world, STAGE_ISLANDS, rigid_find_islands(rigid)) ||
        !stage(world, STAGE_SOLVER, rigid_solve(rigid, error)))
        return false;
    *more = rigid_next_round(rigid);
    return (*more || stage(world, STAGE_TIMELINE, rigid_end_interval(rigid, error))) &&
           stage(world, STAGE_CLOTH, cloths_follow_bodies(world->cloths, last_interval && !*more));
}

// It gives up as soon as cloth wants the step taken again.
static bool try_step(World *world, Error *error) {
    uint32_t intervals = rigid_interval_count(world->rigid);
    world->report.overlaps.count = 0;
    if (!stage(world, STAGE_TIMELINE, play_timeline(world))) return false;
    for (uint32_t i = 0; i < intervals; i++) {
        if (!stage(world, STAGE_TIMELINE, rigid_begin_interval(world->rigid, i))) return false;
        for (bool more = true; more;) {
            if (!take_round(world, i + 1 == intervals, &more, error)) return false;
            if (cloths_repeat_step(world->cloths)) return true;
        }
    }
    return true;
}

static bool list_state(void *world, Snapshot *snapshot) { return world_snapshot(world, snapshot); }

static bool move_bodies(World *world, Error *error) {
    if (cloths_may_repeat_step(world->cloths) &&
        !stage(world, STAGE_CLOTH, snapshot_copy(&world->start, list_state, world)))
        return false;
    bool done = try_step(world, error);
    while (done && cloths_repeat_step(world->cloths))
        done = stage(world, STAGE_CLOTH, snapshot_put_back(&world->start, list_state, world)) &&
               try_step(world, error);
    world->cues.count = 0;
    world->report.step += done;
    return done && stage(world, STAGE_BROAD_PHASE, rigid_cover_paths(world->rigid));
}

static bool report(World *world) {
    StepReport *report = &world->report;
    report->hash = rigid_hash(world->rigid) + cloths_hash(world->cloths);
    report->run_hash = hash_mix(hash_add(report->run_hash + HASH_STRIDE, report->hash));
    report->solver = rigid_report(world->rigid);
    cloths_report(world->cloths, &report->solver);
    rigid_take_events(world->rigid, &report->events);
    return queries_run(world->queries, world->rigid, report->step, &report->hits);
}

// A stage that fails without saying why has run out of memory.
bool world_step(World *world, Error *error) {
    Rigid *rigid = world->rigid;
    error_clear(error);
    world->profile.mark = clock_seconds();
    bool done = move_bodies(world, error) && stage(world, STAGE_CLOTH, cloths_end_step(world->cloths, error)) &&
                stage(world, STAGE_REPORT, rigid_end_step(rigid) && report(world));
    return done || (error->kind == ERROR_NONE && error_no_memory(error));
}

static bool create_parts(World *world, Isa isa, Tasks *tasks, Error *error) {
    const Scene *scene = world->scene;
    world->frame.bodies = memory_allocate(scene->bodies.count, sizeof *world->frame.bodies);
    world->frame.cloths = memory_allocate(scene->cloths.count, sizeof *world->frame.cloths);
    world->frame.joints = memory_allocate(scene->joints.count, sizeof *world->frame.joints);
    world->queries = queries_create(scene, isa, tasks);
    world->rigid = rigid_create(scene, isa, tasks);
    if (!world->frame.bodies || !world->frame.cloths || !world->frame.joints || !world->queries ||
        !world->rigid)
        return error_no_memory(error);
    world->characters = characters_create(scene, isa, tasks);
    if (!world->characters) return error_no_memory(error);
    world->cloths = cloths_create(characters_scene(world->characters), world->rigid, isa, tasks, error);
    return world->cloths && (report(world) || error_no_memory(error));
}

World *world_create(const Scene *scene, Isa isa, Tasks *tasks, Error *error) {
    World *world = memory_allocate(1, sizeof *world);
    if (!world) {
        error_no_memory(error);
        return NULL;
    }
    world->scene = scene;
    if (create_parts(world, isa, tasks, error)) return world;
    world_destroy(world);
    return NULL;
}

void world_destroy(World *world) {
    if (!world) return;
    if (world->cloths) cloths_destroy(world->cloths);
    characters_destroy(world->characters);
    if (world->queries) queries_destroy(world->queries);
    rigid_destroy(world->rigid);
    ARRAY_FREE(world->start);
    ARRAY_FREE(world->report.events);
    ARRAY_FREE(world->report.hits);
    ARRAY_FREE(world->report.overlaps);
    ARRAY_FREE(world->frame.contacts);
    free(world->frame.bodies);
    free(world->frame.cloths);
    free(world->frame.joints);
    free(world);
}

const char *world_device_program(void) { return fabrics_program(); }

void world_use_device(World *world, Device *device) { cloths_use_device(world->cloths, device); }

const StepReport *world_report(const World *world) { return &world->report; }

const Frame *world_frame(World *world) {
    if (!rigid_observe(world->rigid, &world->frame) ||
        !cloths_observe(world->cloths, world->frame.cloths, &world->frame.totals))
        return NULL;
    return &world->frame;
}

const Profile *world_profile(const World *world) { return &world->profile; }

const IslandCost *world_island_costs(const World *world) { return rigid_island_costs(world->rigid); }
BodyState world_body(const World *world, uint32_t body) { return rigid_body_state(world->rigid, body); }

JointState world_joint(const World *world, uint32_t joint) { return rigid_joint_state(world->rigid, joint); }

ClothSummary world_cloth(const World *world, uint32_t cloth) { return cloths_summarize(world->cloths, cloth); }

bool world_cloth_is_disabled(const World *world, uint32_t cloth) {
    return cloths_is_disabled(world->cloths, cloth);
}

bool world_snapshot(World *world, Snapshot *snapshot) {
    StepReport *report = &world->report;
    return SNAPSHOT_VALUE(snapshot, world->next_action) && SNAPSHOT_VALUE(snapshot, report->step) &&
           SNAPSHOT_VALUE(snapshot, report->hash) && SNAPSHOT_VALUE(snapshot, report->run_hash) &&
           SNAPSHOT_VALUE(snapshot, report->solver) && SNAPSHOT_ARRAY(snapshot, report->events) &&
           SNAPSHOT_ARRAY(snapshot, report->hits) && rigid_snapshot(world->rigid, snapshot) &&
           cloths_snapshot(world->cloths, snapshot);
}
