#include "sim/rigid/proxies.h"

#include "sim/base/sort.h"
#include "sim/rigid/state.h"

enum { BODIES_PER_TASK = 128 };

// A sphere turns without moving its surface, and a capsule's surface only as its ends do.
static float part_spin_reach(const Part *part) {
    const Geometry *geometry = part->geometry;
    bool rounded = geometry->kind == GEOMETRY_SPHERE || geometry->kind == GEOMETRY_CAPSULE;
    return vec3_length(part->pose.position) + (rounded ? geometry->half_length : geometry->reach);
}

static void create_part(Rigid *rigid, uint32_t index) {
    const ScenePart *source = &rigid->scene->parts.items[index];
    const Geometry *geometry = &rigid->scene->geometries.items[source->geometry];
    BodyFrame frame = rigid->frames[source->body];
    Pose pose = {pose_apply(frame, source->pose.position),
                 quat_mul(frame.orientation, source->pose.orientation)};
    Part *part = &rigid->parts[index];
    *part = (Part){geometry,
                   pose,
                   source->body,
                   proxies_margin(geometry->reach),
                   geometry->thickness > 0 ? 2 * geometry->thickness : INFINITY,
                   geometry->reach,
                   geometry->radius,
                   geometry->kind == GEOMETRY_CYLINDER,
                   false,
                   vec3_is_zero(pose.position) && vec3_is_zero(quat_vector(pose.orientation))};
    Body *body = &rigid->bodies[source->body];
    body->spin_reach = float_max(body->spin_reach, part_spin_reach(part));
    body->reach = float_max(body->reach, vec3_length(pose.position) + geometry->reach);
    body->size = float_min(body->size, part->size);
}

Bounds proxies_sweep_bounds(const Part *part, WorldPose body, Vec3 travel, float swing) {
    WorldPose pose = part_pose(part, body);
    Bounds box = geometry_bounds(part->geometry, pose.orientation);
    if (swing > 0) {
        Bounds any_turn =
            bounds_grow((Bounds){0}, part->geometry->reach + 2 * vec3_length(part->pose.position));
        box = bounds_grow(box, swing);
        box = (Bounds){vec3_max(box.low, any_turn.low), vec3_min(box.high, any_turn.high)};
    }
    box = bounds_join(box, (Bounds){vec3_add(box.low, travel), vec3_add(box.high, travel)});
    return bounds_at(pose.position, box);
}

static Bounds enlarge(const Part *part, Bounds box, Vec3 travel) {
    Vec3 zero = {0, 0, 0};
    box = bounds_grow(box, PROXIES_ROOM_IN_MARGINS * part->margin);
    return (Bounds){vec3_add(box.low, vec3_min(travel, zero)), vec3_add(box.high, vec3_max(travel, zero))};
}

static const IndexArray *predicted_bodies(const Rigid *rigid) {
    return rigid->clock.tick == 0 ? &rigid->active : &rigid->clock.due;
}

static void predict_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    Rigid *rigid = context;
    const IndexArray *bodies = predicted_bodies(rigid);
    WIDE_PICK(rigid->isa, proxies_predict_bodies)
    (rigid, bodies->items, tasks_range(task, bodies->count, BODIES_PER_TASK));
}

static bool gather_changed(Rigid *rigid, const uint32_t *bodies, size_t body_count) {
    IndexArray *moved = &rigid->proxies.moved;
    if (!ARRAY_RESERVE(*moved, moved->count + rigid->scene->parts.count)) return false;
    size_t count = moved->count;
    bool *changed = rigid->proxies.changed;
    for (size_t i = 0; i < body_count; i++) {
        const uint32_t *parts = &rigid->first_parts[bodies[i]];
        for (uint32_t part = parts[0], end = parts[1]; part < end; part++) {
            moved->items[count] = part;
            count += changed[part];
            changed[part] = false;
        }
    }
    moved->count = count;
    return true;
}

bool proxies_predict(Rigid *rigid) {
    const IndexArray *bodies = predicted_bodies(rigid);
    tasks_run(rigid->tasks, tasks_needed(bodies->count, BODIES_PER_TASK), predict_task, rigid);
    return gather_changed(rigid, bodies->items, bodies->count);
}

static void stretch(Rigid *rigid, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    const BodyRecord *record = &rigid->records[index];
    for (uint32_t i = rigid->first_parts[index]; i < rigid->first_parts[index + 1]; i++) {
        Bounds needed = proxies_sweep_bounds(&rigid->parts[i], body_pose(body), vec3_negate(record->travel),
                                             vec3_length(record->turn) * body->spin_reach);
        if (bounds_contain(rigid->proxies.boxes[i], needed)) continue;
        rigid->proxies.boxes[i] = enlarge(&rigid->parts[i], needed, (Vec3){0, 0, 0});
        rigid->proxies.changed[i] = true;
    }
}

static void cover_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    Rigid *rigid = context;
    TaskRange range = tasks_range(task, rigid->active.count, BODIES_PER_TASK);
    for (uint32_t i = range.begin; i < range.end; i++)
        if (rigid->records[rigid->active.items[i]].strayed) stretch(rigid, rigid->active.items[i]);
}

bool proxies_cover_paths(Rigid *rigid) {
    tasks_run(rigid->tasks, tasks_needed(rigid->active.count, BODIES_PER_TASK), cover_task, rigid);
    return gather_changed(rigid, rigid->active.items, rigid->active.count);
}

bool proxies_look_again(Rigid *rigid, uint32_t body) {
    for (uint32_t i = rigid->first_parts[body];
         body >= rigid->scene->static_count && i < rigid->first_parts[body + 1]; i++)
        if (!ARRAY_PUSH(rigid->proxies.moved, i)) return false;
    return true;
}

bool proxies_reset(Rigid *rigid, uint32_t body) {
    rigid->records[body].strayed = false;
    for (uint32_t i = rigid->first_parts[body]; i < rigid->first_parts[body + 1]; i++) {
        const Part *part = &rigid->parts[i];
        Bounds box = proxies_sweep_bounds(part, body_pose(&rigid->bodies[body]), (Vec3){0, 0, 0}, 0);
        bool moves = body >= rigid->scene->static_count;
        rigid->proxies.boxes[i] =
            bounds_grow(box, (moves ? 0.5F + PROXIES_ROOM_IN_MARGINS : 0.5F) * part->margin);
    }
    return proxies_look_again(rigid, body);
}

bool proxies_update_broad_phase(Rigid *rigid, BroadPairArray *pairs) {
    IndexArray *moved = &rigid->proxies.moved;
    size_t sorted = moved->count > 0, distinct = 0;
    while (sorted < moved->count && moved->items[sorted - 1] <= moved->items[sorted]) sorted++;
    if (!sort_merge_tail(moved, sorted)) return false;
    for (size_t i = 0; i < moved->count; i++)
        if (i == 0 || moved->items[i] != moved->items[i - 1]) moved->items[distinct++] = moved->items[i];
    moved->count = pairs->count = 0;
    return distinct == 0 || broad_update(rigid->proxies.broad, moved->items, distinct, pairs);
}

static bool create_broad_phase(Rigid *rigid) {
    BroadProxies proxies = {(uint32_t)rigid->scene->parts.count, rigid->first_parts[rigid->scene->static_count],
                            rigid->proxies.boxes, rigid->proxies.aggregates};
    broad_destroy(rigid->proxies.broad);
    rigid->proxies.broad = broad_create(rigid->scene->solver.broad_phase, proxies, rigid->isa, rigid->tasks);
    return rigid->proxies.broad != NULL;
}

bool proxies_rebuild(Rigid *rigid) {
    IndexArray all = {0};
    bool done = create_broad_phase(rigid);
    for (uint32_t i = rigid->first_parts[rigid->scene->static_count]; done && i < rigid->scene->parts.count;
         i++)
        done = ARRAY_PUSH(all, i);
    done = done && broad_update(rigid->proxies.broad, all.items, all.count, &rigid->pairs.found);
    ARRAY_FREE(all);
    return done;
}

bool proxies_create(Rigid *rigid) {
    const Scene *scene = rigid->scene;
    Proxies *proxies = &rigid->proxies;
    rigid->parts = memory_allocate(scene->parts.count, sizeof *rigid->parts);
    proxies->boxes = memory_allocate(scene->parts.count, sizeof *proxies->boxes);
    proxies->aggregates = memory_allocate(scene->parts.count, sizeof *proxies->aggregates);
    proxies->changed = memory_allocate(scene->parts.count, sizeof *proxies->changed);
    if (!rigid->parts || !proxies->boxes || !proxies->aggregates || !proxies->changed) return false;
    for (uint32_t i = 0; i < scene->parts.count; i++) {
        create_part(rigid, i);
        // A kit's aggregate is numbered below the count of bodies, and a body's own from there.
        const SceneBody *source = &scene->bodies.items[rigid->parts[i].body];
        bool own = source->aggregate == NO_INDEX && source->part_count > 1;
        proxies->aggregates[i] = own ? (uint32_t)scene->bodies.count + rigid->parts[i].body : source->aggregate;
    }
    for (uint32_t body = 0; body < scene->bodies.count; body++)
        if (!proxies_reset(rigid, body)) return false;
    return create_broad_phase(rigid);
}

void proxies_free(Proxies *proxies) {
    broad_destroy(proxies->broad);
    free(proxies->boxes);
    free(proxies->aggregates);
    free(proxies->changed);
    ARRAY_FREE(proxies->moved);
}
