#include "sim/rigid/rigid.h"

#include "sim/rigid/actions.h"
#include "sim/rigid/continuous.h"
#include "sim/rigid/kinematic.h"
#include "sim/rigid/state.h"

// The default sleep threshold suits bodies of this reach in metres and larger; it shrinks with smaller ones.
static const float SLEEP_REACH = 0.1F;

static void note_features(Rigid *rigid) {
    const Scene *scene = rigid->scene;
    rigid->wants_events = scene->record.events;
    for (size_t i = 0; i < scene->expectations.count; i++)
        rigid->wants_events |= scene->expectations.items[i].kind == EXPECT_TOUCHED;
    rigid->wants_impulses = rigid->wants_events || scene->record.contacts;
    rigid->has_filters = scene->contact_rules.count > 0;
    for (const SceneBody *body = scene->bodies.items; body && body < scene->bodies.items + scene->bodies.count;
         body++) {
        rigid->has_filters |= body->trigger || body->ignore.count > 0;
        rigid->has_body_iterations |= body->position_iterations > 0 || body->velocity_iterations > 0;
        rigid->has_ccd |= body->ccd;
    }
    rigid->wants_paths = rigid->wants_events || rigid->has_ccd || scene->timeline.count > 0 ||
                         scene->cloths.count > 0 || scene->queries.count > 0;
}

static void create_body(Rigid *rigid, uint32_t index) {
    static const SceneBody world = {.pose.orientation = {0, 0, 0, 1}};
    const SceneBody *source = index == rigid_world_body(rigid) ? &world : &rigid->scene->bodies.items[index];
    rigid->frames[index] = body_frame(source);
    WorldPose pose =
        body_pose_for(rigid->frames[index], source->path.count ? path_pose(&source->path, 0) : source->pose);
    Body *body = &rigid->bodies[index];
    *body = (Body){.orientation = pose.orientation,
                   .start_orientation = pose.orientation,
                   .center = pose.position,
                   .velocity = source->velocity,
                   .angular_velocity = source->angular_velocity,
                   .size = INFINITY,
                   .mass = source->mass.mass,
                   .rest_energy = source->sleep_threshold,
                   .sleep_leader = NO_INDEX,
                   .next_sleeper = NO_INDEX,
                   .dormant_pairs = NO_INDEX};
    body_set_kind(body, source, source->kind);
    rigid->first_parts[index] = source == &world ? (uint32_t)rigid->scene->parts.count : source->first_part;
}

static bool start_body(Rigid *rigid, uint32_t index) {
    const SceneBody *source = &rigid->scene->bodies.items[index];
    Body *body = &rigid->bodies[index];
    float smallness = float_min(float_max(body->spin_reach, body->size / 2) / SLEEP_REACH, 1);
    if (source->sleep_threshold == DEFAULT_SLEEP_THRESHOLD) body->rest_energy *= smallness * smallness;
    body->span = float_max(body->span, body->size);
    body->margin = rigid->parts[source->first_part].margin;
    if (source->kind == BODY_KINEMATIC) kinematic_start(rigid, index);
    joints_brace(rigid, index);
    rigid->hash += rigid_rehash(rigid, index);
    if (source->kind == BODY_KINEMATIC) return ARRAY_PUSH(rigid->kinematic, index);
    return source->asleep && rigid->scene->solver.sleep ? sleep_begin(rigid, &index, 1)
                                                        : sleep_activate(rigid, index);
}

static bool create_parts(Rigid *rigid) {
    size_t count = rigid->scene->bodies.count + 1;
    rigid->workers = memory_allocate(rigid->worker_count, sizeof *rigid->workers);
    rigid->bodies = memory_allocate(count, sizeof *rigid->bodies);
    rigid->frames = memory_allocate(count, sizeof *rigid->frames);
    rigid->first_parts = memory_allocate(count, sizeof *rigid->first_parts);

    if (!rigid->workers || !rigid->bodies || !rigid->frames || !rigid->first_parts) return false;
    for (uint32_t i = 0; i < rigid->worker_count; i++) {
        rigid->workers[i].not_finite = NO_INDEX;
        if (!contacts_create_scratch(&rigid->workers[i].contacts, rigid->isa)) return false;
    }
    for (uint32_t i = 0; i < count; i++) create_body(rigid, i);
    if (!proxies_create(rigid) || !joints_create(rigid) || !islands_create(&rigid->islands, count))
        return false;
    for (uint32_t i = rigid->scene->static_count; i + 1 < count; i++)
        if (!start_body(rigid, i)) return false;
    rigid->events.count = 0;
    return pairs_update(rigid);
}

Rigid *rigid_create(const Scene *scene, Isa isa, Tasks *tasks) {
    Rigid *rigid = memory_allocate(1, sizeof *rigid);
    if (!rigid) return NULL;
    *rigid = (Rigid){.scene = scene,
                     .isa = isa,
                     .tasks = tasks,
                     .worker_count = tasks_thread_count(tasks),
                     .step_time = (float)(1 / scene->rate),
                     .gravity = scene->gravity,
                     .pairs.free = NO_INDEX};
    note_features(rigid);
    if (create_parts(rigid)) return rigid;
    rigid_destroy(rigid);
    return NULL;
}

void rigid_destroy(Rigid *rigid) {
    if (!rigid) return;
    for (uint32_t i = 0; rigid->workers && i < rigid->worker_count; i++) {
        contacts_free_scratch(&rigid->workers[i].contacts);
        solver_free(&rigid->workers[i].solver);
        ARRAY_FREE(rigid->workers[i].found);
        ARRAY_FREE(rigid->workers[i].strays);
    }
    proxies_free(&rigid->proxies);
    pairs_free(&rigid->pairs);
    joints_free(&rigid->joints);
    islands_free(&rigid->islands);
    touches_free(&rigid->touches);
    ARRAY_FREE(rigid->active);
    ARRAY_FREE(rigid->kinematic);
    ARRAY_FREE(rigid->jumped);
    ARRAY_FREE(rigid->lasting);
    ARRAY_FREE(rigid->loaded);
    ARRAY_FREE(rigid->strays);
    ARRAY_FREE(rigid->events);
    void *blocks[] = {rigid->workers, rigid->bodies, rigid->frames, rigid->first_parts, rigid->parts, rigid};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

bool rigid_snapshot(Rigid *rigid, Snapshot *snapshot) {
    size_t bodies = rigid->scene->bodies.count;
    return SNAPSHOT_VALUE(snapshot, rigid->step) && SNAPSHOT_VALUE(snapshot, rigid->gravity) &&
           SNAPSHOT_VALUE(snapshot, rigid->hash) && SNAPSHOT_VALUE(snapshot, rigid->active_sorted) &&
           SNAPSHOT_VALUE(snapshot, rigid->has_new_sleepers) &&
           snapshot_bytes(snapshot, rigid->bodies, bodies * sizeof *rigid->bodies) &&
           snapshot_bytes(snapshot, rigid->proxies.boxes, rigid->scene->parts.count * sizeof(Bounds)) &&
           SNAPSHOT_ARRAY(snapshot, rigid->proxies.moved) && SNAPSHOT_ARRAY(snapshot, rigid->active) &&
           SNAPSHOT_ARRAY(snapshot, rigid->kinematic) && SNAPSHOT_ARRAY(snapshot, rigid->lasting) &&
           SNAPSHOT_ARRAY(snapshot, rigid->loaded) && SNAPSHOT_ARRAY(snapshot, rigid->touches.current) &&
           pairs_snapshot(&rigid->pairs, snapshot) && joints_snapshot(rigid, snapshot) &&
           (!snapshot->restoring || proxies_rebuild(rigid));
}

bool rigid_apply(Rigid *rigid, const Action *action) {
    if (action->kind == ACTION_DRIVE || action->kind == ACTION_BREAK) return joints_apply(rigid, action);
    rigid->islands.same_members = false;
    return actions_apply(rigid, action);
}

bool rigid_drive(Rigid *rigid) { return kinematic_drive(rigid) && actions_add_forces(rigid); }

bool rigid_find_pairs(Rigid *rigid) {
    return sleep_tidy(rigid) && proxies_predict(rigid) && pairs_update(rigid);
}

bool rigid_find_contacts(Rigid *rigid, bool first_round) {
    if (!contacts_update(rigid, first_round)) return false;
    for (size_t i = 0; i < rigid->jumped.count; i++) {
        rigid->bodies[rigid->jumped.items[i]].jumped = false;
        joints_note_jump(&rigid->joints, rigid->jumped.items[i]);
    }
    rigid->jumped.count = 0;
    return true;
}

bool rigid_has_woken(const Rigid *rigid) { return rigid->active_sorted < rigid->active.count; }

bool rigid_find_islands(Rigid *rigid) { return islands_build(rigid); }

bool rigid_solve(Rigid *rigid, Error *error) {
    if (!solver_run(rigid)) return error_no_memory(error);
    uint32_t not_finite = kinematic_move(rigid);
    joints_follow_kinematic(rigid);
    actions_clear_forces(rigid);
    rigid->step++;
    for (RigidWorker *worker = rigid->workers; worker < rigid->workers + rigid->worker_count; worker++) {
        rigid->hash += worker->hash_change;
        worker->hash_change = 0;
        if (worker->not_finite < not_finite) not_finite = worker->not_finite;
    }
    if (not_finite == NO_INDEX) return true;
    return error_set(error, ERROR_RUN, "the state of body '%s' is no longer finite at step %u",
                     rigid->scene->bodies.items[not_finite].name, rigid->step);
}

bool rigid_stop_tunnelling(Rigid *rigid) { return continuous_run(rigid); }

// Cloth may have moved bodies into others, and woken their pairs, which touches and queries must see.
bool rigid_end_step(Rigid *rigid) {
    if (!continuous_run(rigid)) return false;
    return (!rigid->wants_events || touches_update(rigid)) && joints_break_overloaded(rigid) &&
           sleep_resting_islands(rigid) && sleep_tidy(rigid);
}

uint64_t rigid_hash(const Rigid *rigid) { return rigid->hash; }
