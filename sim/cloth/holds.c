#include "sim/cloth/holds.h"

#include <string.h>

#include "sim/cloth/motion.h"

// A fixed target is written to each of the two arrays of positions.
enum { POSITION_ARRAYS = 2 };

static uint32_t particle_in(const ClothSheet *sheet, const ClothPin *pin, uint32_t slot) {
    return sheet->mesh->particle_of[pin->vertices.items[slot]];
}

// Between steps: the offset that holds a particle at `place`, which is measured from the origin.
static Vec3 offset_for(const ClothSheet *sheet, const ClothPin *pin, WorldPose holder, uint32_t particle,
                       Vec3 place) {
    Vec3 local = vec3_from(world_pose_unapply(holder, dvec3_offset(sheet->state.origin, place)));
    return pin->body == NO_INDEX ? vec3_sub(local, points_get(sheet->places[0], particle)) : local;
}

// Holds a pin's vertices where they are, and has them move by `shift` during the next step.
static void grip(ClothSheet *sheet, uint32_t index, Vec3 shift) {
    const ClothPin *pin = &sheet->source->pins[index];
    WorldPose holder =
        pin->body == NO_INDEX ? sheet->state.frame : rigid_view(sheet->around->rigid, pin->body).end;
    for (uint32_t slot = 0; slot < pin->vertices.count; slot++) {
        uint32_t particle = particle_in(sheet, pin, slot);
        if (particle == NO_INDEX) continue;
        Vec3 place = points_get(sheet->position, particle);
        sheet->pins[index].start[slot] = offset_for(sheet, pin, holder, particle, place);
        sheet->pins[index].end[slot] = offset_for(sheet, pin, holder, particle, vec3_add(place, shift));
    }
}

static Vec3 way_to(const ClothSheet *sheet, const ClothPin *pin, DVec3 center) {
    DVec3 sum = {0};
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < pin->vertices.count; slot++) {
        uint32_t particle = particle_in(sheet, pin, slot);
        if (particle == NO_INDEX) continue;
        sum = dvec3_offset(sum, points_get(sheet->position, particle));
        count++;
    }
    return count ? dvec3_difference(center, dvec3_add(sheet->state.origin, dvec3_scale(sum, 1.0 / count)))
                 : (Vec3){0};
}

void holds_apply(ClothSheet *sheet, const Action *action) {
    PinState *state = &sheet->pins[action->pin];
    bool active = action->kind == ACTION_PIN;
    sheet->holds_changed |= state->active != active;
    state->active = active;
    if (!active) return;
    motion_sample_places(sheet, action->step);
    const ClothPin *pin = &sheet->source->pins[action->pin];
    grip(sheet, action->pin, action->has_position ? way_to(sheet, pin, action->pose.position) : (Vec3){0});
    sheet->holds_shift = true;
}

// Of several pins on one particle, the last wins. `taken` is a flag for each particle.
static bool list_holds(ClothSheet *sheet, bool *taken) {
    const ClothMesh *mesh = sheet->mesh;
    sheet->holds.count = 0;
    for (uint32_t index = sheet->source->pin_count; index-- > 0;) {
        const ClothPin *pin = &sheet->source->pins[index];

        for (uint32_t slot = 0; sheet->pins[index].active && slot < pin->vertices.count; slot++) {
            uint32_t particle = particle_in(sheet, pin, slot);
            if (particle == NO_INDEX || taken[particle]) continue;
            taken[particle] = true;
            if (!ARRAY_PUSH(sheet->holds, (ParticleHold){particle, index, slot})) return false;
        }
    }

    for (uint32_t i = 0; i < mesh->block_count * LANES; i++) {
        if (mesh->vertex_of[i] == NO_INDEX) continue;
        sheet->inverse_masses[i] = 1 / sheet->masses[i];
        if (sheet->max_distances && sheet->max_distances[i] == 0 && !taken[i] &&
            !ARRAY_PUSH(sheet->holds, (ParticleHold){i, NO_INDEX, NO_INDEX}))
            return false;
    }
    return true;
}

static uint32_t holder_of(const ClothSheet *sheet, ParticleHold hold) {
    return hold.pin == NO_INDEX ? NO_INDEX : sheet->source->pins[hold.pin].body;
}

static bool has_same_holds(const ClothSheet *sheet, const ClothSheet *twin) {
    if (!twin || twin->mesh != sheet->mesh || twin->holds.count != sheet->holds.count ||
        twin->source->pins != sheet->source->pins || twin->source->tethers.kind != sheet->source->tethers.kind)
        return false;
    return !sheet->holds.count ||
           memcmp(twin->holds.items, sheet->holds.items, sheet->holds.count * sizeof(ParticleHold)) == 0;
}

static Tethers *tie_tethers(const ClothSheet *sheet, const ClothSheet *twin) {
    if (has_same_holds(sheet, twin)) {
        twin->tethers->users++;
        return twin->tethers;
    }
    TetherAnchor *anchors = memory_allocate(sheet->holds.count, sizeof *anchors);
    if (!anchors) return NULL;
    for (size_t i = 0; i < sheet->holds.count; i++) {
        ParticleHold hold = sheet->holds.items[i];
        anchors[i] = (TetherAnchor){hold.particle, holder_of(sheet, hold)};
    }
    Tethers *tethers =
        tethers_create(sheet->mesh, sheet->source->tethers.kind, anchors, (uint32_t)sheet->holds.count);
    free(anchors);
    return tethers;
}

static bool rebuild(ClothSheet *sheet, const ClothSheet *twin) {
    bool *taken = memory_allocate(sheet->mesh->block_count, LANES * sizeof *taken);
    bool listed = taken && list_holds(sheet, taken);
    free(taken);
    if (!listed) return false;
    sheet->holds_changed = false;
    sheet->holds_move = sheet->source->attach.body != NO_INDEX || sheet->source->guide.frame_count;
    for (size_t i = 0; i < sheet->holds.count; i++) {
        ParticleHold hold = sheet->holds.items[i];
        sheet->inverse_masses[hold.particle] = 0;

        sheet->holds_move |= holder_of(sheet, hold) != NO_INDEX;
    }
    tethers_release(sheet->tethers);
    sheet->tethers = tie_tethers(sheet, twin);
    return sheet->tethers != NULL;
}

bool holds_create(ClothSheet *sheet, const ClothSheet *twin, Arena *arena) {
    const SceneCloth *source = sheet->source;
    size_t most = sheet->max_distances ? sheet->mesh->particle_count : 0;
    sheet->pins = arena_allocate(arena, source->pin_count, sizeof *sheet->pins);
    sheet->pin_frames = arena_allocate(arena, source->pin_count, sizeof *sheet->pin_frames);
    if (!sheet->pins || !sheet->pin_frames) return false;
    for (uint32_t i = 0; i < source->pin_count; i++) {
        PinState *state = &sheet->pins[i];
        uint32_t count = source->pins[i].vertices.count;
        *state = (PinState){.active = source->pins[i].active};
        state->start = arena_allocate(arena, count, sizeof(Vec3));
        state->end = arena_allocate(arena, count, sizeof(Vec3));
        if (!state->start || !state->end) return false;
        if (source->pins[i].body != NO_INDEX) grip(sheet, i, (Vec3){0});
        most += count;
    }
    return points_allocate(&sheet->targets, arena, (uint32_t)(most / LANES + 1)) && rebuild(sheet, twin);
}

bool holds_snapshot(ClothSheet *sheet, Snapshot *snapshot) {
    for (uint32_t i = 0; i < sheet->source->pin_count; i++) {
        PinState *state = &sheet->pins[i];
        size_t size = sheet->source->pins[i].vertices.count * sizeof(Vec3);
        bool was_active = state->active;
        if (!SNAPSHOT_VALUE(snapshot, state->active) || !snapshot_bytes(snapshot, state->start, size))
            return false;
        memcpy(state->end, state->start, size);
        sheet->holds_changed |= state->active != was_active;
    }
    return true;
}

bool holds_update(ClothSheet *sheet) { return !sheet->holds_changed || rebuild(sheet, NULL); }

static Vec3 target_of(const ClothSheet *sheet, ParticleHold hold) {
    Vec3 local = {0};
    if (hold.pin != NO_INDEX) {
        const PinState *state = &sheet->pins[hold.pin];
        local = vec3_lerp(state->start[hold.slot], state->end[hold.slot], sheet->share_now);
        if (holder_of(sheet, hold) != NO_INDEX) return placement_apply(&sheet->pin_frames[hold.pin], local);
    }
    Vec3 place = vec3_lerp(points_get(sheet->places[0], hold.particle),
                           points_get(sheet->places[1], hold.particle), sheet->share_now);
    return placement_apply(&sheet->frame, vec3_add(place, local));
}

void holds_find_targets(ClothSheet *sheet) {
    for (uint32_t i = 0; i < sheet->source->pin_count; i++) {
        uint32_t body = sheet->source->pins[i].body;
        if (body == NO_INDEX || !sheet->pins[i].active) continue;
        sheet->pin_frames[i] = placement_of(
            surroundings_body_pose(sheet->around, body, sheet_body_share(sheet)), sheet->state.origin);
    }
    for (uint32_t i = 0; i < sheet->holds.count; i++)
        points_set(sheet->targets, i, target_of(sheet, sheet->holds.items[i]));
}

void holds_begin_iteration(ClothSheet *sheet) {
    if (!sheet->holds_move && !sheet->holds_shift && sheet->iteration >= POSITION_ARRAYS) return;
    holds_find_targets(sheet);
    for (uint32_t i = 0; i < sheet->holds.count; i++)
        points_set(sheet->position, sheet->holds.items[i].particle, points_get(sheet->targets, i));
}

uint32_t holds_carrier(const ClothSheet *sheet, ParticleHold hold) {
    uint32_t body = holder_of(sheet, hold);
    return body == NO_INDEX ? sheet->source->attach.body : body;
}

void holds_end_step(ClothSheet *sheet) {
    for (uint32_t i = 0; sheet->holds_shift && i < sheet->source->pin_count; i++)
        memcpy(sheet->pins[i].start, sheet->pins[i].end, sheet->source->pins[i].vertices.count * sizeof(Vec3));
    sheet->holds_shift = false;
}

uint32_t holds_only_body(const ClothSheet *sheet) {
    uint32_t body = NO_INDEX;
    for (uint32_t i = 0; i < sheet->source->pin_count; i++) {
        uint32_t own = sheet->source->pins[i].body;
        if (!sheet->pins[i].active) continue;
        if (own == NO_INDEX || (body != NO_INDEX && own != body)) return NO_INDEX;
        body = own;
    }
    return body;
}
