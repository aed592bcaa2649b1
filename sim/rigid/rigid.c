#include "sim/rigid/rigid.h"

#include "sim/rigid/actions.h"
#include "sim/rigid/kinematic.h"
#include "sim/rigid/state.h"
#include "sim/rigid/step_control.h"
#include "sim/rigid/strides.h"

#define NOWHERE                                                                                                \
    { 0, NO_INDEX, NO_INDEX }
static const SolverReport EMPTY_REPORT = {NOWHERE, NOWHERE, NOWHERE, NOWHERE, NOWHERE};

static void note_features(Rigid *rigid) {
    const Scene *scene = rigid->scene;
    rigid->wants_events = scene->record.events;
    for (size_t i = 0; i < scene->expectations.count; i++)
        rigid->wants_events |= scene->expectations.items[i].kind == EXPECT_TOUCHED;
    rigid->wants_impulses = rigid->wants_events || scene->record.contacts;
    rigid->has_filters = scene->contact_rules.count > 0;
    for (const SceneBody *body = scene->bodies.items; body && body < scene->bodies.items + scene->bodies.count;
         body++) {
        rigid->sleep_threshold = float_max(rigid->sleep_threshold, body->sleep_threshold);
        rigid->has_frames |= body->is_frame;
        rigid->has_filters |= body->trigger || body->ignore.count > 0;
        rigid->has_own_solver |= body->position_iterations > 0 || body->velocity_iterations > 0 ||
                                 (body->kind == BODY_DYNAMIC && !body->ccd);
    }
    for (size_t i = 0; i < scene->materials.count; i++)
        rigid->has_bounces |= scene->materials.items[i].restitution > 0;
    for (size_t i = 0; i < scene->contact_rules.count; i++)
        rigid->has_bounces |= scene->contact_rules.items[i].restitution > 0;
    rigid->wants_paths =
        rigid->wants_events || scene->timeline.count > 0 || scene->cloths.count > 0 || scene->queries.count > 0;
}

static void create_body(Rigid *rigid, uint32_t index) {
    static const SceneBody world = {.pose.orientation = {0, 0, 0, 1}};
    const SceneBody *source = index == rigid_world_body(rigid) ? &world : &rigid->scene->bodies.items[index];
    rigid->frames[index] = body_frame(source);
    WorldPose pose =
        body_pose_for(rigid->frames[index], source->path.count ? path_pose(&source->path, 0) : source->pose);
    Body *body = &rigid->bodies[index];
    *body = (Body){.orientation = pose.orientation,
                   .center = pose.position,
                   .velocity = source->velocity,
                   .angular_velocity = source->angular_velocity,
                   .size = INFINITY,
                   .mass = source->mass.mass};
    rigid->records[index] = (BodyRecord){.start_orientation = pose.orientation,
                                         .kept_share = 1,
                                         .time_limit = INFINITY,
                                         .effort.direct_load = INFINITY,
                                         .sleep_leader = NO_INDEX,
                                         .next_sleeper = NO_INDEX,
                                         .dormant_pairs = NO_INDEX};
    rigid->costs[index].body = index;
    body_set_kind(body, source, source->kind);
    rigid->first_parts[index] = source == &world ? (uint32_t)rigid->scene->parts.count : source->first_part;
}

// One with no parts is as large as its inertia says, and can meet nothing however far it strays.
static void size_bare_body(Rigid *rigid, uint32_t index) {
    const SceneBody *source = &rigid->scene->bodies.items[index];
    Body *body = &rigid->bodies[index];
    Mat3 inertia = source->mass.inertia;
    body->reach =
        source->mass.mass > 0 ? sqrtf((inertia.x.x + inertia.y.y + inertia.z.z) / source->mass.mass) : 1;
    body->size = 2 * body->reach;
    body->margin = GEOMETRY_PLANE_REACH;
    if (!source->is_frame) return;
    WorldPose carrier = body_pose(&rigid->bodies[source->carrier]);
    rigid->frames[index] = (BodyFrame){vec3_from(world_pose_unapply(carrier, source->pose.position)),
                                       quat_mul(quat_inverse(carrier.orientation), source->pose.orientation)};
}

static bool start_body(Rigid *rigid, uint32_t index) {
    const SceneBody *source = &rigid->scene->bodies.items[index];
    if (source->part_count) rigid->bodies[index].margin = rigid->parts[source->first_part].margin;
    if (source->is_frame) return true;
    if (source->kind == BODY_KINEMATIC) kinematic_start(rigid, index);
    rigid->hash += rigid_rehash(rigid, index);
    if (source->kind == BODY_KINEMATIC) return ARRAY_PUSH(rigid->kinematic, index);
    return source->asleep && rigid->scene->solver.sleep ? sleep_begin(rigid, &index, 1)
                                                        : sleep_activate(rigid, index);
}

static bool create_parts(Rigid *rigid) {
    size_t count = rigid->scene->bodies.count + 1;
    rigid->workers = memory_allocate(rigid->worker_count, sizeof *rigid->workers);
    rigid->bodies = memory_allocate(count, sizeof *rigid->bodies);
    rigid->records = memory_allocate(count, sizeof *rigid->records);
    rigid->frames = memory_allocate(count, sizeof *rigid->frames);
    rigid->costs = memory_allocate(count, sizeof *rigid->costs);
    rigid->surprises = memory_allocate(count, sizeof *rigid->surprises);
    rigid->tried = memory_allocate(count, sizeof *rigid->tried);
    rigid->first_parts = memory_allocate(count, sizeof *rigid->first_parts);
    if (!rigid->workers || !rigid->bodies || !rigid->records || !rigid->frames || !rigid->costs ||
        !rigid->surprises || !rigid->tried || !rigid->first_parts)
        return false;
    for (RigidWorker *worker = rigid->workers; worker < rigid->workers + rigid->worker_count; worker++) {
        worker->not_finite = NO_INDEX;
        worker->solver = solver_create();
        if (!worker->solver || !contacts_create_scratch(&worker->contacts, rigid->isa)) return false;
    }
    for (uint32_t i = 0; i < count; i++) create_body(rigid, i);
    for (uint32_t i = rigid->scene->static_count; i + 1 < count; i++)
        if (!rigid->scene->bodies.items[i].part_count) size_bare_body(rigid, i);
    if (!clock_create(&rigid->clock, rigid->scene) || !proxies_create(rigid) ||
        !joints_create(&rigid->joints, rigid->scene, rigid->bodies) || !joints_create_records(rigid) ||
        !exclusions_create(rigid) || !islands_create(&rigid->islands, count))
        return false;
    seams_mark_parts(rigid);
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
                     .report = EMPTY_REPORT,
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
        solver_destroy(rigid->workers[i].solver);
        ARRAY_FREE(rigid->workers[i].found);
        ARRAY_FREE(rigid->workers[i].keys);
        ARRAY_FREE(rigid->workers[i].broken);
    }
    proxies_free(&rigid->proxies);
    pairs_free(&rigid->pairs);
    joints_free(&rigid->joints);
    joints_free_records(&rigid->joint_records);
    exclusions_free(&rigid->exclusions);
    clock_free(&rigid->clock);
    islands_free(&rigid->islands);
    touches_free(&rigid->touches);
    ARRAY_FREE(rigid->active);
    ARRAY_FREE(rigid->kinematic);
    ARRAY_FREE(rigid->jumped);
    ARRAY_FREE(rigid->lasting);
    ARRAY_FREE(rigid->drowsy);
    ARRAY_FREE(rigid->loaded);
    ARRAY_FREE(rigid->events);
    void *blocks[] = {rigid->workers,   rigid->bodies, rigid->records,     rigid->frames, rigid->costs,
                      rigid->surprises, rigid->tried,  rigid->first_parts, rigid->parts,  rigid};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

// A snapshot is of the time between two steps, and may be restored in the middle of one.
static void abandon_step(Rigid *rigid) {
    clock_abandon(&rigid->clock);
    rigid->pairs.unsorted = 0;
    rigid->islands.same_members = false;
    rigid->jumped.count = rigid->drowsy.count = rigid->loaded.count = rigid->events.count = 0;
}

bool rigid_snapshot(Rigid *rigid, Snapshot *snapshot) {
    size_t bodies = rigid->scene->bodies.count;
    if (snapshot->restoring) abandon_step(rigid);
    return SNAPSHOT_VALUE(snapshot, rigid->step) && SNAPSHOT_VALUE(snapshot, rigid->gravity) &&
           SNAPSHOT_VALUE(snapshot, rigid->hash) && SNAPSHOT_VALUE(snapshot, rigid->active_sorted) &&
           SNAPSHOT_VALUE(snapshot, rigid->has_new_sleepers) &&
           snapshot_bytes(snapshot, rigid->bodies, bodies * sizeof *rigid->bodies) &&
           snapshot_bytes(snapshot, rigid->records, bodies * sizeof *rigid->records) &&
           snapshot_bytes(snapshot, rigid->clock.ticks, bodies * sizeof *rigid->clock.ticks) &&
           SNAPSHOT_VALUE(snapshot, rigid->clock.round) && SNAPSHOT_ARRAY(snapshot, rigid->touches.spent) &&
           snapshot_bytes(snapshot, rigid->proxies.boxes, rigid->scene->parts.count * sizeof(Bounds)) &&
           SNAPSHOT_ARRAY(snapshot, rigid->proxies.moved) && SNAPSHOT_ARRAY(snapshot, rigid->active) &&
           SNAPSHOT_ARRAY(snapshot, rigid->kinematic) && SNAPSHOT_ARRAY(snapshot, rigid->lasting) &&
           SNAPSHOT_ARRAY(snapshot, rigid->touches.current) && pairs_snapshot(&rigid->pairs, snapshot) &&
           joints_snapshot(&rigid->joints, snapshot) && joints_snapshot_records(rigid, snapshot) &&
           (!snapshot->restoring || proxies_rebuild(rigid));
}

bool rigid_apply(Rigid *rigid, const Action *action) {
    if (action->kind >= ACTION_DRIVE && action->kind <= ACTION_BREAK) return joints_apply(rigid, action);
    rigid->islands.same_members = false;
    return actions_apply(rigid, action);
}

bool rigid_begin_step(Rigid *rigid) {
    rigid->report = EMPTY_REPORT;
    rigid->most_removed = 0;
    rigid->touches.spent.count = 0;
    return actions_add_forces(rigid);
}

uint32_t rigid_interval_count(const Rigid *rigid) { return rigid->clock.intervals; }

bool rigid_begin_interval(Rigid *rigid, uint32_t interval) {
    rigid->clock.interval = interval;
    if (!kinematic_drive(rigid)) return false;
    clock_begin_interval(rigid);
    return true;
}

bool rigid_find_pairs(Rigid *rigid) {
    return sleep_tidy(rigid) && clock_list_bodies(rigid) && proxies_predict(rigid) && pairs_update(rigid);
}

bool rigid_find_contacts(Rigid *rigid) {
    if (!clock_list_pairs(rigid) || !touches_note_spent(rigid) || !contacts_update(rigid)) return false;
    for (size_t i = 0; i < rigid->jumped.count; i++) {
        rigid->bodies[rigid->jumped.items[i]].jumped = false;
        rigid->records[rigid->jumped.items[i]].effort.rate = 0;
        joints_note_jump(rigid, rigid->jumped.items[i]);
    }
    rigid->jumped.count = 0;
    return true;
}

bool rigid_has_newcomers(const Rigid *rigid) {
    return rigid->active_sorted < rigid->active.count || rigid->clock.has_newcomers;
}
bool rigid_is_at_start(const Rigid *rigid) { return rigid->clock.round == 1; }

bool rigid_find_islands(Rigid *rigid) {
    if (!islands_build(rigid)) return false;
    step_control_plan(rigid);
    return !rigid_has_failed(rigid) && islands_group(&rigid->islands);
}

static bool check_finite(const Rigid *rigid, uint32_t not_finite, Error *error) {
    return not_finite == NO_INDEX ||
           error_set(error, ERROR_RUN, "the state of body '%s' is no longer finite at step %u",
                     rigid->scene->bodies.items[not_finite].name, rigid->step + 1);
}

bool rigid_solve(Rigid *rigid, Error *error) {
    rigid->joints.time = clock_time(rigid, rigid->clock.tick);
    if (!strides_take(rigid) || !joints_break_overloaded(rigid)) return error_no_memory(error);
    uint32_t not_finite = NO_INDEX;
    for (RigidWorker *worker = rigid->workers; worker < rigid->workers + rigid->worker_count; worker++) {
        rigid->hash += worker->hash_change;
        worker->hash_change = 0;
        not_finite = count_min(not_finite, worker->not_finite);
    }
    return check_finite(rigid, not_finite, error);
}

bool rigid_next_round(Rigid *rigid) { return clock_next_round(rigid); }

bool rigid_end_interval(Rigid *rigid, Error *error) {
    uint32_t not_finite = kinematic_move(rigid);
    joints_follow_kinematic(rigid);
    return pairs_put_in_order(rigid) ? check_finite(rigid, not_finite, error) : error_no_memory(error);
}

bool rigid_cover_paths(Rigid *rigid) {
    actions_clear_forces(rigid);
    rigid->step++;
    rigid->clock.interval = 0;
    return !rigid->wants_paths || (proxies_cover_paths(rigid) && pairs_update(rigid));
}

// Cloth may have moved bodies, and woken their pairs, which touches and queries must see.
bool rigid_end_step(Rigid *rigid) {
    if (rigid->wants_paths && !pairs_update(rigid)) return false;
    touches_merge_spent(&rigid->touches);
    return (!rigid->wants_events || touches_update(rigid)) && sleep_resting_islands(rigid) && sleep_tidy(rigid);
}

SolverReport rigid_report(const Rigid *rigid) { return rigid->report; }
const IslandCost *rigid_island_costs(const Rigid *rigid) { return rigid->costs; }
uint64_t rigid_hash(const Rigid *rigid) { return rigid->hash; }
