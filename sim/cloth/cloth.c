#include "sim/cloth/cloth.h"

#include <string.h>

#include "sim/base/hash.h"
#include "sim/cloth/fabric/fabrics.h"
#include "sim/cloth/fabric/pace.h"
#include "sim/cloth/holds.h"
#include "sim/cloth/kernels.h"
#include "sim/cloth/links/step.h"
#include "sim/cloth/mesh_cache.h"
#include "sim/cloth/motion.h"
#include "sim/cloth/riders.h"

struct Cloths {
    Stepper stepper;
    Fabrics *fabrics;
    MeshCache mesh_cache;
    IndexArray lasting; // the timeline's forces that still act
    Totals *shares;     // of the totals, one a sheet
    Arena arena;
};

static bool prepare_surroundings(Surroundings *around, Arena *arena) {
    const Scene *scene = around->scene;

    around->creases = arena_allocate(arena, scene->geometries.count, sizeof *around->creases);
    for (size_t i = 0; around->creases && i < scene->geometries.count; i++) {
        const Geometry *geometry = &scene->geometries.items[i];
        if (geometry->kind == GEOMETRY_MESH && !creases_find(&around->creases[i], geometry->mesh, arena))
            return false;
    }
    return around->creases != NULL;
}

static bool create_sheets(Cloths *cloths, const Scene *scene) {
    Stepper *stepper = &cloths->stepper;
    stepper->sheets = memory_allocate(scene->cloths.count, sizeof *stepper->sheets);
    cloths->shares = arena_allocate(&cloths->arena, scene->cloths.count, sizeof *cloths->shares);
    if (!stepper->sheets || !cloths->shares || !prepare_surroundings(&stepper->around, &cloths->arena))
        return false;
    for (uint32_t i = 0; i < scene->cloths.count; i++) {
        const CachedMesh *entry = &cloths->mesh_cache.entries.items[cloths->mesh_cache.entry_of[i]];
        stepper->sheet_count++;
        if (!sheet_create(&stepper->sheets[i], &scene->cloths.items[i], &entry->mesh, &stepper->around,
                          i ? &stepper->sheets[i - 1] : NULL, &cloths->arena))
            return false;
    }
    if (!stepper_prepare(stepper, &cloths->arena)) return false;
    stepper_close(stepper);
    cloths->fabrics = fabrics_create(&stepper->around, stepper->tasks, stepper->sheets, stepper->sheet_count);
    return cloths->fabrics != NULL;
}

Cloths *cloths_create(const Scene *scene, Rigid *rigid, Isa isa, Tasks *tasks, Error *error) {
    Cloths *cloths = memory_allocate(1, sizeof *cloths);
    if (!cloths) {
        error_no_memory(error);
        return NULL;
    }
    cloths->stepper.tasks = tasks;
    cloths->stepper.around = (Surroundings){
        .scene = scene, .rigid = rigid, .isa = isa, .gravity = scene->gravity, .wind = scene->wind};
    if (!scene->cloths.count || (mesh_cache_cook(&cloths->mesh_cache, scene, error) &&
                                 (create_sheets(cloths, scene) || error_no_memory(error))))
        return cloths;
    cloths_destroy(cloths);
    return NULL;
}

void cloths_destroy(Cloths *cloths) {
    if (!cloths) return;
    fabrics_destroy(cloths->fabrics);
    ARRAY_FREE(cloths->lasting);
    for (uint32_t i = 0; i < cloths->stepper.sheet_count; i++) sheet_free(&cloths->stepper.sheets[i]);
    free(cloths->stepper.sheets);
    stepper_free(&cloths->stepper);
    mesh_cache_free(&cloths->mesh_cache);
    arena_free(&cloths->arena);
    free(cloths);
}

void cloths_use_device(Cloths *cloths, Device *device) {
    if (cloths->fabrics) fabrics_use_device(cloths->fabrics, device);
}

bool cloths_apply(Cloths *cloths, const Action *action) {
    Stepper *stepper = &cloths->stepper;
    if (action->kind == ACTION_WIND) stepper->around.wind = action->wind;
    if (action->kind == ACTION_GRAVITY) stepper->around.gravity = action->vector;
    if (action->kind == ACTION_PIN || action->kind == ACTION_RELEASE)
        for (uint32_t i = 0; i < action->targets.count; i++)
            holds_apply(&stepper->sheets[action->targets.items[i]], action);
    if (action->kind == ACTION_TELEPORT)
        for (uint32_t i = 0; i < stepper->sheet_count; i++) motion_note_teleport(&stepper->sheets[i], action);
    if (action->kind == ACTION_CLOTH_ENABLE || action->kind == ACTION_CLOTH_DISABLE)
        for (uint32_t i = 0; i < action->targets.count; i++)
            stepper->sheets[action->targets.items[i]].state.disabled = action->kind == ACTION_CLOTH_DISABLE;
    if (action->kind == ACTION_PRESSURE)
        fabrics_set_pressure(cloths->fabrics, action->targets, action->vector.x);
    if (action->kind != ACTION_CLOTH_FORCE && action->kind != ACTION_CLOTH_ACCELERATION) return true;
    return ARRAY_PUSH(cloths->lasting, (uint32_t)(action - stepper->around.scene->timeline.items));
}

// A force is shared out by mass.
static void add_forces(Cloths *cloths) {
    Stepper *stepper = &cloths->stepper;
    for (uint32_t i = 0; i < stepper->sheet_count; i++) stepper->sheets[i].acceleration = (Vec3){0};
    size_t kept = 0;
    for (size_t i = 0; i < cloths->lasting.count; i++) {
        const Action *action = &stepper->around.scene->timeline.items[cloths->lasting.items[i]];
        if (action->until <= stepper->around.step) continue;
        cloths->lasting.items[kept++] = cloths->lasting.items[i];
        for (uint32_t k = 0; k < action->targets.count; k++) {
            ClothSheet *sheet = &stepper->sheets[action->targets.items[k]];
            float scale = action->kind == ACTION_CLOTH_FORCE ? (float)(1 / sheet->mass) : 1;
            sheet->acceleration = vec3_add_scaled(sheet->acceleration, action->vector, scale);
        }
    }
    cloths->lasting.count = kept;
}

static bool has_fabrics(const Cloths *cloths) { return cloths->stepper.fabrics.count > 0; }

bool cloths_may_repeat_step(const Cloths *cloths) {
    return has_fabrics(cloths) && fabrics_may_repeat_step(cloths->fabrics);
}

bool cloths_begin_step(Cloths *cloths, uint32_t step) {
    Stepper *stepper = &cloths->stepper;
    stepper->around.step = step;
    add_forces(cloths);
    for (uint32_t i = 0; i < stepper->sheet_count; i++)
        if (!holds_update(&stepper->sheets[i])) return false;
    if (has_fabrics(cloths)) fabrics_begin_step(cloths->fabrics);
    return true;
}

bool cloths_begin_round(Cloths *cloths) { return !has_fabrics(cloths) || fabrics_begin_spans(cloths->fabrics); }

bool cloths_follow_bodies(Cloths *cloths, bool ends_step) {
    return !has_fabrics(cloths) ||
           (fabrics_end_spans(cloths->fabrics) &&
            (!ends_step || fabrics_repeat_step(cloths->fabrics) || fabrics_end_step(cloths->fabrics)));
}

bool cloths_repeat_step(const Cloths *cloths) {
    return has_fabrics(cloths) && fabrics_repeat_step(cloths->fabrics);
}

bool cloths_end_step(Cloths *cloths, Error *error) {
    Stepper *stepper = &cloths->stepper;
    if (!stepper->sheet_count) return true;
    if (!stepper_step(stepper)) return error_no_memory(error);
    stepper_end_fabrics(stepper);
    for (const ClothSheet *sheet = stepper->sheets; sheet < stepper->sheets + stepper->sheet_count; sheet++)
        for (size_t i = 0; i < sheet->mesh->tiles.count; i++) {
            if (sheet->tiles[i].out_of_memory) return error_no_memory(error);
            if (!sheet->tiles[i].finite)
                return error_set(error, ERROR_RUN, "the state of cloth '%s' is not finite at step %u",
                                 sheet->source->name, stepper->around.step + 1);
        }
    return true;
}

uint64_t cloths_hash(const Cloths *cloths) {
    uint64_t sum = 0;
    for (uint32_t index = 0; index < cloths->stepper.sheet_count; index++) {
        const ClothSheet *sheet = &cloths->stepper.sheets[index];
        DVec3 origin = dvec3_add(sheet->state.origin, (DVec3){0});
        uint64_t seed = hash_bytes(index, &origin, sizeof origin);
        for (size_t i = 0; i < sheet->mesh->tiles.count; i++) sum += hash_mix(seed ^ sheet->tiles[i].hash);
    }
    return sum;
}

typedef struct SheetObservation {
    Cloths *cloths;
    ClothState *states;
} SheetObservation;

static void observe_sheet(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const SheetObservation *observation = context;
    ClothSheet *sheet = &observation->cloths->stepper.sheets[task];
    Totals share = {.potential =
                        -sheet->mass * dvec3_dot(dvec3_from(sheet->around->gravity), sheet->state.origin)};
    for (size_t i = 0; i < sheet->mesh->tiles.count; i++)
        WIDE_PICK(sheet->around->isa, tile_add_totals)(&sheet->tiles[i], &share);
    share.angular_momentum =
        dvec3_add(share.angular_momentum, dvec3_cross(sheet->state.origin, share.momentum));
    share.elastic = fabrics_energy(observation->cloths->fabrics, task);
    observation->cloths->shares[task] = sheet->state.disabled ? (Totals){0} : share;
    observation->states[task] = sheet_observe(sheet);
}

bool cloths_observe(Cloths *cloths, ClothState *states, Totals *totals) {
    tasks_run(cloths->stepper.tasks, cloths->stepper.sheet_count, observe_sheet,
              &(SheetObservation){cloths, states});
    for (uint32_t i = 0; i < cloths->stepper.sheet_count; i++) {
        const Totals *share = &cloths->shares[i];
        totals->kinetic += share->kinetic;
        totals->potential += share->potential;
        totals->elastic += share->elastic;
        totals->momentum = dvec3_add(totals->momentum, share->momentum);
        totals->angular_momentum = dvec3_add(totals->angular_momentum, share->angular_momentum);
    }
    return riders_draw_in(cloths->stepper.sheets, cloths->stepper.sheet_count);
}

void cloths_report(const Cloths *cloths, SolverReport *report) {
    if (cloths->fabrics) fabrics_report(cloths->fabrics, report);
}

ClothSummary cloths_summarize(const Cloths *cloths, uint32_t cloth) {
    return sheet_summarize(&cloths->stepper.sheets[cloth]);
}

bool cloths_is_disabled(const Cloths *cloths, uint32_t cloth) {
    return cloths->stepper.sheets[cloth].state.disabled;
}

bool cloths_snapshot(Cloths *cloths, Snapshot *snapshot) {
    Stepper *stepper = &cloths->stepper;
    if (!SNAPSHOT_VALUE(snapshot, stepper->around.gravity) || !SNAPSHOT_VALUE(snapshot, stepper->around.wind))
        return false;
    for (uint32_t i = 0; i < stepper->sheet_count; i++)
        if (!sheet_snapshot(&stepper->sheets[i], snapshot)) return false;
    if (snapshot->restoring) stepper_close(stepper);
    return !cloths->fabrics ||
           (SNAPSHOT_ARRAY(snapshot, cloths->lasting) && fabrics_snapshot(cloths->fabrics, snapshot));
}

static bool describe(const CachedMesh *entry, const Scene *scene, CookedClothArray *cooked) {
    CookedCloth summary = {.first_cloth = entry->first_cloth,
                           .cloth_count = entry->cloth_count,
                           .particles = entry->mesh.particle_count};
    const SceneCloth *first = &scene->cloths.items[entry->first_cloth];
    if (first->model == MODEL_FABRIC) {
        const ClothSurface *surface = &scene->surfaces.items[first->surface];
        summary.triangles = surface->corner_count - 2 * surface->face_count;
        summary.substep = fabric_pace(first, surface).substep;
        return ARRAY_PUSH(*cooked, summary);
    }
    memcpy(summary.constraints, entry->mesh.link_counts, sizeof summary.constraints);
    memcpy(summary.sets, entry->mesh.set_counts, sizeof summary.sets);
    // The first cloth, cut loose from the bodies, gives the tethers.
    SceneCloth loose = *first;
    Arena arena = {0};
    ClothPin *pins = arena_copy(&arena, loose.pins, loose.pin_count, sizeof *pins);
    for (uint32_t i = 0; pins && i < loose.pin_count; i++) pins[i].body = NO_INDEX;
    loose.pins = pins;
    loose.attach.body = NO_INDEX;
    loose.collider_count = 0;
    loose.backstop.enabled = false;
    ClothSheet sheet = {0};
    bool done =
        pins && sheet_create(&sheet, &loose, &entry->mesh, &(Surroundings){.scene = scene}, NULL, &arena);
    if (done) summary.tethers = sheet.tethers->count;
    sheet_free(&sheet);
    arena_free(&arena);
    return done && ARRAY_PUSH(*cooked, summary);
}

bool cloths_describe(const Scene *scene, CookedClothArray *cooked, Error *error) {
    MeshCache mesh_cache;
    bool done = mesh_cache_cook(&mesh_cache, scene, error);
    for (size_t i = 0; done && i < mesh_cache.entries.count; i++)
        done = describe(&mesh_cache.entries.items[i], scene, cooked) || error_no_memory(error);
    mesh_cache_free(&mesh_cache);
    return done;
}
