// A group of fabrics sleeps together with the bodies that it touches, until anything that acts on it changes.
#include "sim/cloth/fabric/groups.h"

#include <string.h>

#include "sim/base/hash.h"

static uint64_t hash_pose(uint64_t hash, WorldPose pose) {
    return hash_bytes(hash_bytes(hash, &pose.position, sizeof pose.position), &pose.orientation,
                      sizeof pose.orientation);
}

static uint64_t hash_mover(uint64_t hash, const Mover *mover) {
    return mover->dynamic || mover->body == NO_INDEX ? hash
                                                     : hash_pose(hash_pose(hash, mover->start), mover->end);
}

static bool keeps_changing(const FabricCloth *cloth) {
    const ClothSheet *sheet = cloth->sheet;
    const SceneCloth *source = sheet->source;
    for (uint32_t i = 0; sheet->places[0].x != sheet->places[1].x && i < cloth->layer.count; i++)
        if (!vec3_is_zero(vec3_sub(points_get(sheet->places[0], cloth->particles[i]),
                                   points_get(sheet->places[1], cloth->particles[i]))))
            return true;
    return sheet->holds_shift || (source->in_air && !vec3_is_zero(sheet->around->wind.velocity)) ||
           (cloth->stitch_count && cloth->state.age < source->seams.duration);
}

// What keeps changing adds the step.
uint64_t rest_hash(const FabricGroup *group, bool all) {
    const ContactSpace *space = &group->space;
    const Surroundings *around = space->feedback->around;
    uint64_t hash = hash_bytes(space->layers.count, &around->gravity, sizeof around->gravity);
    bool changing = false;
    for (size_t i = 0; i < space->layers.count; i++) {
        const FabricCloth *cloth = group_cloth(group, i);
        const ClothSheet *sheet = cloth->sheet;
        const float numbers[] = {sheet->acceleration.x, sheet->acceleration.y, sheet->acceleration.z,
                                 cloth->state.pressure, (float)sheet->holds.count};
        hash = hash_bytes(hash, numbers, sizeof numbers);
        changing = changing || keeps_changing(cloth);
    }
    for (const ContactObstacle *obstacle = space->obstacles.items; obstacle < ARRAY_END(space->obstacles);
         obstacle++) {
        if (obstacle->dormant && !all) continue;
        changing |= obstacle->skin && obstacle->skin->travel > 0;
        hash = hash_mover(hash_add(hash, obstacle->name), &space->movers.items[obstacle->mover]);
    }
    for (const Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++)
        if (mover->carries) hash = hash_mover(hash, mover);
    return changing ? hash_add(hash, around->step) : hash;
}

static bool is_awake(const Mover *mover) { return mover->dynamic && !mover->asleep; }

bool rest_lasts(const FabricGroup *group, uint64_t hash, bool all) {
    const ContactSpace *space = &group->space;
    for (size_t i = 0; i < space->layers.count; i++) {
        const FabricState *state = &group_cloth(group, i)->state;
        if (!state->asleep || (all ? state->surroundings : state->touching) != hash) return false;
    }
    for (const ContactObstacle *obstacle = space->obstacles.items; obstacle < ARRAY_END(space->obstacles);
         obstacle++)
        if ((all || !obstacle->dormant) && is_awake(&space->movers.items[obstacle->mover])) return false;
    for (const Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++)
        if (mover->carries && is_awake(mover)) return false;
    return true;
}

// The obstacles go through the span as one stride, past cloth that stays where it is.
bool rest_watch(FabricGroup *group) {
    ContactSpace *space = &group->space;
    for (size_t i = 0; i < space->layers.count; i++)
        if (!group_cloth(group, i)->state.asleep) return true;
    space->time = space->ahead = space->age = 0;
    space_pose(space, true);
    space_mark_start(space);
    space->time = space->past = (float)(1 / space->feedback->span.rate);
    space->horizon = 0;
    space->mean_velocity = (Vec3){0};
    space_pose(space, true);
    space_is_listed(space);
    if (!space_look_about(space)) return false;
    group->asleep = rest_lasts(group, rest_hash(group, false), false);
    for (size_t i = 0; i < space->obstacles.count; i++) space->obstacles.items[i].dormant = true;
    space->has_animated = false;
    return true;
}

static void note_stillness(const Nodes *nodes, FabricCloth *cloth, float step) {
    const Row *places = nodes->place + cloth->layer.first;
    float most = FABRIC_STILL_SHARE * cloth->layer.mean_edge;
    bool still = true;
    for (uint32_t i = 0; still && i < cloth->layer.count; i++)
        still = vec3_length_squared(vec3_sub(row_vector(places[i]), cloth->anchors[i])) <= most * most;
    cloth->state.still_time = still ? cloth->state.still_time + step : 0;
    for (uint32_t i = 0; !still && i < cloth->layer.count; i++) cloth->anchors[i] = row_vector(places[i]);
}

// Whether a body that cloth touches is as ready to sleep as it would be on a rigid support.
static bool note_rest(Fabrics *fabrics, const Mover *mover, float step) {
    const SceneBody *body = &fabrics->around->scene->bodies.items[mover->body];
    float squared =
        vec3_length_squared(mover->velocity) + vec3_length_squared(mover->spin) * mover->reach * mover->reach;
    float *time = &fabrics->rest_times[mover->body];
    *time = squared < 2 * body->sleep_threshold ? *time + step : 0;
    for (uint32_t i = 1; i < mover->linkage.count; i++)
        if (vec3_length_squared(rigid_view(fabrics->around->rigid, mover->linkage.bodies[i]).velocity) >=
            2 * body->sleep_threshold)
            *time = 0;
    return *time > 0 && *time >= body->wake_counter;
}

static bool add_sleeper(Fabrics *fabrics, uint32_t body) {
    const Rigid *rigid = fabrics->around->rigid;
    if (fabrics->pushers[body]) return true;
    BodyView view = rigid_view(rigid, body);
    if (view.asleep || !body_can_be_pushed(&view)) return true;
    fabrics->pushers[body] = 1;
    return ARRAY_PUSH(fabrics->found, body);
}

// Lulls the bodies that the cloth touches, and all that those are joined to or touch; or clears `sleeps`.
static bool lull_bodies(Fabrics *fabrics, const ContactSpace *space, bool *sleeps) {
    const Surroundings *around = fabrics->around;
    const Stops *stops = &fabrics->feedback.stops;
    IndexArray *found = &fabrics->found;
    bool done = true;
    found->count = 0;
    for (size_t i = 0; done && i < space->movers.count; i++)
        done = !space->movers.items[i].touched || add_sleeper(fabrics, space->movers.items[i].body);
    for (size_t i = 0; done && *sleeps && i < found->count; i++) {
        uint32_t body = found->items[i], joined[LINKAGE_BODIES];
        *sleeps = vec3_length_squared(rigid_view(around->rigid, body).velocity) <
                  2 * around->scene->bodies.items[body].sleep_threshold;
        for (uint32_t k = rigid_list_linkage(around->rigid, body, joined); done && k-- > 0;)
            done = add_sleeper(fabrics, joined[k]);
        for (const Stop *stop = stops_find(stops, body); done && stop; stop = stops_next(stops, stop))
            done = add_sleeper(fabrics, stop->other);
    }
    for (size_t i = 0; i < found->count; i++) fabrics->pushers[found->items[i]] = 0;
    return done &&
           (!*sleeps || !found->count || rigid_lull(around->rigid, found->items, (uint32_t)found->count));
}

bool rest_review(Fabrics *fabrics, FabricGroup *group) {
    const ContactSpace *space = &group->space;
    const Scene *scene = fabrics->around->scene;
    float step = (float)(1 / fabrics->feedback.span.rate);
    bool sleeps = scene->solver.sleep && fabrics->feedback.span.to == 1;
    uint64_t touching = rest_hash(group, false);
    for (size_t i = 0; i < space->layers.count; i++) {
        FabricCloth *cloth = group_cloth(group, i);
        if (cloth->state.touching != touching) cloth->state.still_time = 0;
        cloth->state.touching = touching;
        note_stillness(&fabrics->nodes, cloth, step);
        sleeps &= cloth->state.still_time >= FABRIC_STILL_TIME;
    }
    const Mover *movers = space->movers.items, *end = ARRAY_END(space->movers);
    for (const Mover *mover = movers; mover < end; mover++)
        if (mover->touched) sleeps &= note_rest(fabrics, mover, step);
    if (sleeps && !lull_bodies(fabrics, space, &sleeps)) return false;
    for (const Mover *mover = movers; mover < end; mover++) {
        if (!mover->dynamic || !space->two_way) continue;
        bool *lulled = &fabrics->feedback.lulled[mover->body];
        if (!sleeps && *lulled && mover->asleep &&
            !rigid_nudge(fabrics->around->rigid, mover->body, (BodyNudge){0}))
            return false;
        *lulled = sleeps && (mover->touched || (*lulled && mover->asleep));
    }
    for (size_t i = 0; i < space->layers.count; i++) {
        FabricCloth *cloth = group_cloth(group, i);
        cloth->state.asleep = sleeps;
        cloth->places_sent &= !sleeps;
        if (sleeps) memset(fabrics->nodes.velocity + cloth->layer.first, 0, cloth->layer.count * sizeof(Row));
    }
    return true;
}

void rest_attend(Fabrics *fabrics, const FabricGroup *group) {
    for (const Mover *mover = group->space.movers.items; mover < ARRAY_END(group->space.movers); mover++)
        if (mover->body != NO_INDEX) fabrics->attended[mover->body] = true;
}

// Wakes the bodies that fell asleep with a cloth which has since been disabled or taken away.
bool rest_wake_forsaken(Fabrics *fabrics) {
    bool *lulled = fabrics->feedback.lulled, done = true;
    for (uint32_t body = 0; done && body < fabrics->around->scene->bodies.count; body++) {
        if (!lulled[body] || fabrics->attended[body]) continue;
        lulled[body] = false;
        BodyView view = rigid_view(fabrics->around->rigid, body);
        if (view.asleep && !view.disabled) done = rigid_nudge(fabrics->around->rigid, body, (BodyNudge){0});
    }
    return done;
}
