#include "sim/cloth/crossed.h"

typedef struct PosedTriangle {
    Vec3 corners[3];
    uint32_t cloth;
} PosedTriangle;

typedef struct CrossedSearch {
    const Scene *scene;
    ARRAY(PosedTriangle) triangles;
    ARRAY(Bounds) boxes;
    IndexArray found;
    IndexArray named; // for each cloth, one more than the last that was listed with it
    Arena arena;
} CrossedSearch;

static bool add_cloth(CrossedSearch *search, uint32_t index, DVec3 origin) {
    const SceneCloth *cloth = &search->scene->cloths.items[index];
    const ClothSurface *surface = &search->scene->surfaces.items[cloth->surface];
    const Vec3 *places = cloth->guide.frame_count ? cloth->guide.points : surface->vertices;
    for (uint32_t face = 0; face < surface->face_count; face++)
        for (uint32_t first = surface->face_starts[face], i = first + 2; i < surface->face_starts[face + 1];
             i++) {
            const uint32_t corners[] = {first, i - 1, i};
            PosedTriangle triangle = {.cloth = index};
            Bounds box = BOUNDS_EMPTY;
            for (int k = 0; k < 3; k++) {
                triangle.corners[k] = dvec3_difference(
                    world_pose_apply(cloth->pose, places[surface->corners[corners[k]]]), origin);
                box = bounds_include(box, triangle.corners[k]);
            }
            if (!ARRAY_PUSH(search->triangles, triangle) || !ARRAY_PUSH(search->boxes, box)) return false;
        }
    return true;
}

static bool pierces(const PosedTriangle *a, const PosedTriangle *b) {
    Vec3 where;
    for (int k = 0; k < 3; k++)
        if (edge_crosses((Vec3[]){a->corners[k], a->corners[(k + 1) % 3]}, b->corners, &where)) return true;
    return false;
}

static bool share_a_corner(const PosedTriangle *a, const PosedTriangle *b, float weld) {
    for (int k = 0; k < 9; k++)
        if (vec3_length_squared(vec3_sub(a->corners[k / 3], b->corners[k % 3])) <= weld * weld) return true;
    return false;
}

static bool test_triangle(CrossedSearch *search, const BoxTree *tree, uint32_t index, KeyArray *pairs) {
    const PosedTriangle *own = &search->triangles.items[index];
    const SceneCloth *cloth = &search->scene->cloths.items[own->cloth];
    float weld = search->scene->surfaces.items[cloth->surface].weld;
    search->found.count = 0;
    if (!WIDE_PICK(isa_fastest(), box_tree_query_box)(tree, search->boxes.items[index], &search->found))
        return false;
    for (size_t i = 0; i < search->found.count; i++) {
        const PosedTriangle *other = &search->triangles.items[search->found.items[i]];
        bool self = other->cloth == own->cloth;
        if (other <= own || search->named.items[other->cloth] == own->cloth + 1 ||
            (self ? cloth->self_distance == 0 || share_a_corner(own, other, weld)
                  : cloth->layer_distance == 0) ||
            !(pierces(own, other) || pierces(other, own)))
            continue;
        search->named.items[other->cloth] = own->cloth + 1;
        if (!ARRAY_PUSH(*pairs, (uint64_t)own->cloth << 32 | other->cloth)) return false;
    }
    return true;
}

static bool search_cloths(CrossedSearch *search, KeyArray *pairs) {
    const Scene *scene = search->scene;
    for (uint32_t i = 0; i < scene->cloths.count; i++) {
        const SceneCloth *cloth = &scene->cloths.items[i];
        bool flat_and_alone = scene->cloths.count == 1 && scene->surfaces.items[cloth->surface].grid_columns &&
                              !cloth->guide.frame_count;
        if (!ARRAY_PUSH(search->named, 0) || (cloth->model == MODEL_FABRIC && !flat_and_alone &&
                                              !add_cloth(search, i, scene->cloths.items[0].pose.position)))
            return false;
    }
    BoxTree tree = {0};
    uint32_t count = (uint32_t)search->triangles.count;
    if (count && !box_tree_build(&tree, search->boxes.items, count, &search->arena)) return false;
    for (uint32_t i = 0; i < count; i++)
        if (!test_triangle(search, &tree, i, pairs)) return false;
    return true;
}

bool cloths_find_crossed(const Scene *scene, KeyArray *pairs) {
    CrossedSearch search = {.scene = scene};
    bool done = search_cloths(&search, pairs);
    ARRAY_FREE(search.triangles);
    ARRAY_FREE(search.boxes);
    ARRAY_FREE(search.found);
    ARRAY_FREE(search.named);
    arena_free(&search.arena);
    return done;
}
