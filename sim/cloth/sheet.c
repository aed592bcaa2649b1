#include "sim/cloth/sheet.h"

#include "sim/cloth/holds.h"
#include "sim/cloth/links/step_control.h"
#include "sim/cloth/motion.h"

// A particle with no area or density keeps this share of the mean mass, so that it can still be solved.
#define LEAST_MASS_SHARE 1e-3F

static float map_value(const float *map, uint32_t vertex) { return map ? map[vertex] : 1; }

static void weigh_particles(ClothSheet *sheet) {
    const ClothMesh *mesh = sheet->mesh;
    const SceneCloth *source = sheet->source;
    float least = LEAST_MASS_SHARE * source->density * mesh->mean_edge * mesh->mean_edge;
    for (uint32_t i = 0; i < mesh->block_count * LANES; i++) {
        uint32_t vertex = mesh->vertex_of[i];
        if (vertex == NO_INDEX) continue;
        sheet->masses[i] =
            float_max(mesh->areas[i] * source->density * map_value(source->density_map, vertex), least);
        sheet->mass += (double)sheet->masses[i];
    }
}

// With a guide, they start where it puts them.
static void place_particles(ClothSheet *sheet) {
    const ClothMesh *mesh = sheet->mesh;
    WorldPose pose = sheet->source->pose;
    Vec3 center = vec3_lerp(mesh->bounds.low, mesh->bounds.high, 0.5F);
    Vec3 stride = vec3_scale(sheet->source->velocity, sheet->rates.duration);
    sheet->state.origin = world_pose_apply(pose, center);
    sheet->state.frame = sheet->state.earlier_frame = pose;
    Placement frame = placement_of(pose, sheet->state.origin);
    for (uint32_t i = 0; i < mesh->block_count * LANES; i++) {
        if (mesh->vertex_of[i] == NO_INDEX) continue;
        Vec3 place = placement_apply(&frame, points_get(sheet->places[0], i));
        points_set(sheet->position, i, place);
        points_set(sheet->previous, i, vec3_sub(place, stride));
    }
    if (sheet->source->attach.body == NO_INDEX) return;
    sheet->attachment = pose_within(rigid_view(sheet->around->rigid, sheet->source->attach.body).end, pose);
    // The frame is taken to have moved as the cloth did, so that the inertia scales apply to the difference.
    sheet->state.earlier_frame.position = dvec3_offset(pose.position, vec3_negate(stride));
}

// value * map + bias for each particle, and never below `least`.
static float *spread_map(const ClothMesh *mesh, const float *map, float value, float bias, float least,
                         Arena *arena) {
    float *numbers = points_allocate_numbers(arena, mesh->block_count);
    for (uint32_t i = 0; numbers && i < mesh->block_count * LANES; i++)
        if (mesh->vertex_of[i] != NO_INDEX)
            numbers[i] = float_max(value * map_value(map, mesh->vertex_of[i]) + bias, least);
    return numbers;
}

static bool create_limits(ClothSheet *sheet, Arena *arena) {
    const SceneCloth *source = sheet->source;
    const ClothMesh *mesh = sheet->mesh;
    sheet->places[0] = sheet->places[1] = mesh->rest;
    if (source->guide.frame_count && !(points_allocate(&sheet->places[0], arena, mesh->block_count) &&
                                       points_allocate(&sheet->places[1], arena, mesh->block_count)))
        return false;
    if (source->max_distance.enabled) {
        sheet->max_distances = spread_map(mesh, source->max_distance.map, source->max_distance.value,
                                          source->max_distance.bias, 0, arena);
        if (!sheet->max_distances) return false;
    }
    if (!source->backstop.enabled) return true;
    sheet->backstop_distances =
        spread_map(mesh, source->backstop.map, source->backstop.distance, 0, -INFINITY, arena);
    return sheet->backstop_distances && points_allocate(&sheet->normals, arena, mesh->block_count);
}

static bool create_particle_trees(ClothSheet *sheet, Arena *arena) {
    const ClothMesh *mesh = sheet->mesh;
    uint32_t blocks = mesh->block_count, leaves = (uint32_t)mesh->patches.count * PATCH_BLOCKS;
    if (sheet->source->model != MODEL_LINKS) return true;
    bool meets_itself = sheet->source->self_distance > 0,
         meets_others = sheet->around->scene->cloth_collision_distance > 0;
    if (!mesh->is_grid || meets_itself || meets_others) {
        sheet->records = arena_allocate(arena, blocks, sizeof(Wide4));
        if (!sheet->records) return false;
    }
    if (!meets_itself && !meets_others) return true;
    sheet->old_records = arena_allocate(arena, blocks, sizeof(Wide4));
    return sheet->old_records &&
           (!meets_others || box_tree_build_balanced(&sheet->current.tree, NULL, leaves, arena)) &&
           (!meets_itself || (points_allocate(&sheet->listed.places, arena, blocks) &&
                              box_tree_build_balanced(&sheet->listed.tree, NULL, leaves, arena)));
}

static bool create_skins(ClothSheet *sheet, Arena *arena) {
    const SceneCloth *source = sheet->source;
    sheet->skins = arena_allocate(arena, source->collider_count, sizeof *sheet->skins);
    if (!sheet->skins) return false;
    const Scene *scene = sheet->around->scene;
    for (uint32_t i = 0; i < source->collider_count; i++) {
        if (source->colliders[i].kind != COLLIDER_MESH) continue;
        if (!skin_create(&sheet->skins[i], &source->colliders[i], scene->rate, arena)) return false;
    }
    return true;
}

static bool create_particles(ClothSheet *sheet, Arena *arena) {
    const ClothMesh *mesh = sheet->mesh;
    if (!points_allocate(&sheet->position, arena, mesh->block_count) ||
        !points_allocate(&sheet->previous, arena, mesh->block_count) ||
        (sheet->source->model == MODEL_LINKS && !points_allocate(&sheet->starts, arena, mesh->block_count)))
        return false;
    sheet->inverse_masses = points_allocate_numbers(arena, mesh->block_count);
    sheet->masses = points_allocate_numbers(arena, mesh->block_count);
    for (int axis = 0; axis < 3; axis++) {
        sheet->vertices[axis] = arena_allocate(arena, mesh->vertex_count, sizeof(float));
        if (!sheet->vertices[axis]) return false;
    }
    sheet->patch_boxes = arena_allocate(arena, mesh->patches.count, sizeof *sheet->patch_boxes);
    if (!sheet->masses || !sheet->inverse_masses || !sheet->patch_boxes) return false;

    weigh_particles(sheet);
    return true;
}

bool sheet_create(ClothSheet *sheet, const SceneCloth *source, const ClothMesh *mesh,
                  const Surroundings *around, const ClothSheet *twin, Arena *arena) {
    Subdivision subdivision = {rates_least_iterations(source, around->scene->rate), 1};
    *sheet =
        (ClothSheet){.source = source,
                     .mesh = mesh,
                     .around = around,
                     .coupled = source->model == MODEL_LINKS && around->scene->cloth_collision_distance > 0,
                     .state = {.subdivision = subdivision, .wanted = subdivision},
                     .teleport.body = NO_INDEX,
                     .tiles = memory_allocate(mesh->tiles.count, sizeof(TileWork))};
    if (!sheet->tiles) return false;
    sheet->rates = step_control_rates(sheet);
    for (size_t i = 0; i < mesh->tiles.count; i++)
        sheet->tiles[i] = (TileWork){.sheet = sheet, .tile = &mesh->tiles.items[i]};
    if (!create_particles(sheet, arena) || !create_limits(sheet, arena) ||
        !create_particle_trees(sheet, arena) || !create_skins(sheet, arena))
        return false;
    motion_sample_places(sheet, 0);
    place_particles(sheet);
    return holds_create(sheet, twin, arena);
}

void sheet_free(ClothSheet *sheet) {
    for (size_t i = 0; sheet->tiles && i < sheet->mesh->tiles.count; i++) {
        TileWork *work = &sheet->tiles[i];
        obstacles_free(&work->obstacles);
        pairs_free(&work->pairs);
        pairs_free(&work->close_pairs);
        pairs_free(&work->foreign_pairs);

        ARRAY_FREE(work->contacts);
        ARRAY_FREE(work->contact_ends);
        ARRAY_FREE(work->found);
    }
    free(sheet->tiles);
    ARRAY_FREE(sheet->holds);
    tethers_release(sheet->tethers);
}

static bool snapshot_points(Snapshot *snapshot, Points points, uint32_t blocks) {
    size_t size = blocks * sizeof(Wide);
    return !points.x || (snapshot_bytes(snapshot, points.x, size) && snapshot_bytes(snapshot, points.y, size) &&
                         snapshot_bytes(snapshot, points.z, size));
}

bool sheet_snapshot(ClothSheet *sheet, Snapshot *snapshot) {
    uint32_t blocks = sheet->mesh->block_count;
    if (!SNAPSHOT_VALUE(snapshot, sheet->state) || !snapshot_points(snapshot, sheet->position, blocks) ||
        !snapshot_points(snapshot, sheet->previous, blocks) ||
        !snapshot_points(snapshot, sheet->listed.places, blocks))
        return false;
    for (size_t i = 0; sheet->listed.places.x && i < sheet->mesh->tiles.count; i++) {
        // The spare entries after the last are part of a list too.
        PairList *pairs = &sheet->tiles[i].pairs;
        if (!SNAPSHOT_ARRAY(snapshot, pairs->a) || !SNAPSHOT_ARRAY(snapshot, pairs->b) ||
            !pairs_end_list(pairs))
            return false;
    }
    if (snapshot->restoring) sheet->rates = step_control_rates(sheet);
    return holds_snapshot(sheet, snapshot);
}
