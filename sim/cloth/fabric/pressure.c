// Pressure: which way it pushes each triangle, and that it drives no cloth along.
#include "sim/cloth/fabric/cook.h"

#include "sim/math/functions.h"

// A piece is flat if its volume is under this share of its area to the power of 3 / 2.
#define FLAT_VOLUME 1e-5F
// Sewn panels enclose a space if their areas, as vectors, leave less than this share.
#define SHUT_SHARE 0.1F

// Triangles that edges join.
typedef struct Piece {
    uint32_t begin, end; // in the order of the search
    bool open;
} Piece;

typedef struct Orienter {
    const FabricCook *cook;
    uint32_t *order;
    int8_t *signs;     // of each triangle; 0 until it is found
    uint32_t *parents; // sets of the vertices that faces and stitches join
    Row *centers;      // in the lowest vertex of each: the sum of the places, with their number
} Orienter;

// Twice the area, along the normal.
static Vec3 area_of(const Orienter *orienter, size_t triangle) {
    const uint32_t *at = orienter->cook->corners + 3 * triangle;
    const Vec3 *rest = orienter->cook->rest;
    return vec3_scale(vec3_cross(vec3_sub(rest[at[1]], rest[at[0]]), vec3_sub(rest[at[2]], rest[at[0]])),
                      orienter->signs[triangle]);
}

static void find_centers(const Orienter *orienter) {
    const FabricCook *cook = orienter->cook;
    const FabricCloth *cloth = cook->cloth;
    for (uint32_t i = 0; i < cloth->layer.count; i++) orienter->parents[i] = i;
    for (size_t i = 0; i < 3 * (size_t)cook->triangle_count; i++)
        nodes_unite(orienter->parents, cook->corners[i], cook->corners[i - i % 3]);
    for (uint32_t i = 0; i < cloth->stitch_count; i++)
        nodes_unite(orienter->parents, cloth->stitches[i].nodes[0] - cloth->layer.first,
                    cloth->stitches[i].nodes[1] - cloth->layer.first);
    for (uint32_t i = 0; i < cloth->layer.count; i++)
        orienter->centers[nodes_root(orienter->parents, i)] += row_of(cook->rest[i], 1);
}

// Winds a triangle's whole piece as it is wound.
static Piece spread_sign(const Orienter *orienter, uint32_t first, uint32_t begin) {
    const FabricCook *cook = orienter->cook;
    Piece piece = {begin, begin + 1, false};
    orienter->order[begin] = first;
    orienter->signs[first] = 1;
    for (uint32_t head = begin; head < piece.end; head++)
        for (uint32_t k = 0, own = orienter->order[head]; k < 3; k++) {
            uint32_t other = cook->triangles[own].partners[k];
            piece.open |= other == NO_INDEX;
            if (other == NO_INDEX || orienter->signs[other / 3]) continue;
            bool alike =
                cook->corners[other - other % 3 + (other + 1) % 3] == cook->corners[3 * own + (k + 2) % 3];
            orienter->signs[other / 3] = (int8_t)(alike ? orienter->signs[own] : -orienter->signs[own]);
            orienter->order[piece.end++] = other / 3;
        }
    return piece;
}

// A closed or a sewn piece looks away from the middle of all that it is sewn to. Any other looks the way that
// most of its faces do.
static bool looks_inward(const Orienter *orienter, Piece piece) {
    const FabricCook *cook = orienter->cook;
    Row sum =
        orienter
            ->centers[nodes_root(orienter->parents, cook->corners[3 * (size_t)orienter->order[piece.begin]])];
    Vec3 center = row_vector(sum / sum[3]);
    double volume = 0, area = 0, votes = 0;
    for (uint32_t i = piece.begin; i < piece.end; i++) {
        size_t triangle = orienter->order[i];
        volume += (double)vec3_dot(vec3_sub(cook->rest[cook->corners[3 * triangle]], center),
                                   area_of(orienter, triangle));
        area += (double)cook->triangles[triangle].area;
        votes += (double)cook->triangles[triangle].area * orienter->signs[triangle];
    }
    bool encloses =
        (!piece.open || cook->cloth->stitch_count) && fabs(volume) > (double)FLAT_VOLUME * area * sqrt(area);
    return (encloses ? volume : votes) < 0;
}

bool cook_pressure(FabricCook *cook) {
    FabricCloth *cloth = cook->cloth;
    Arena arena = {0};
    Orienter orienter = {cook, arena_allocate(&arena, cook->triangle_count, sizeof(uint32_t)),
                         arena_allocate(&arena, cook->triangle_count, sizeof(int8_t)),
                         arena_allocate(&arena, cloth->layer.count, sizeof(uint32_t)),
                         arena_allocate(&arena, cloth->layer.count, sizeof(Row))};
    bool done = orienter.order && orienter.signs && orienter.parents && orienter.centers;
    if (done) find_centers(&orienter);
    Vec3 left = {0};
    float whole = 0;
    for (uint32_t first = 0, found = 0; done && first < cook->triangle_count; first++) {
        if (orienter.signs[first]) continue;
        Piece piece = spread_sign(&orienter, first, found);
        float sense = looks_inward(&orienter, piece) ? -1 : 1;
        cloth->open |= piece.open;
        for (; found < piece.end; found++) {
            uint32_t triangle = orienter.order[found];
            cook->triangles[triangle].backwards = sense * (float)orienter.signs[triangle] < 0;
            left = vec3_add_scaled(left, area_of(&orienter, triangle), sense / 2);
            whole += cook->triangles[triangle].area;
        }
    }
    cloth->sewn_shut = cloth->stitch_count && vec3_length(left) < SHUT_SHARE * whole;
    arena_free(&arena);
    return done;
}

// The centre of mass, and the inertia about it.
static Mat3 inertia_of(const FabricCloth *cloth, const Row *places, Vec3 *center) {
    DVec3 sum = {0};
    for (uint32_t i = 0; i < cloth->layer.count; i++)
        sum = dvec3_offset(sum, vec3_scale(row_vector(places[i]), cloth->vertices[i / LANES].mass[i % LANES]));
    *center = vec3_scale(vec3_from(sum), 1 / cloth->mass);
    Mat3 spread = {0};
    for (uint32_t i = 0; i < cloth->layer.count; i++) {
        Vec3 arm = vec3_sub(row_vector(places[i]), *center),
             weighted = vec3_scale(arm, cloth->vertices[i / LANES].mass[i % LANES]);
        spread = mat3_add(spread, (Mat3){vec3_scale(weighted, arm.x), vec3_scale(weighted, arm.y),
                                         vec3_scale(weighted, arm.z)});
    }
    return mat3_add(mat3_diagonal(vec3_splat(spread.x.x + spread.y.y + spread.z.z)), mat3_scale(spread, -1));
}

// On a cloth with a rim or with seams, pressure does not add up to nothing; yet nothing blows out of it. So the
// field takes away the force and the moment that are left, unless pins close the opening, as they do under a
// dome.
void pressure_balance(ContactSpace *space, FabricCloth *cloth) {
    if (cloth->state.pressure == 0 || !cloth->open || (cloth->holds.count && !cloth->sewn_shut)) return;
    FETCH_OF(space, cloth, ahead, 0, cloth->layer.count);
    if (!space_wait(space)) return;
    const Elements *triangles = &cloth->layer.elements[ELEMENT_TRIANGLES];
    Vec3 center, force = {0}, moment = {0}, turning = {0};
    Quat axes;
    Vec3 inertias = mat3_diagonalize(inertia_of(cloth, cloth->ahead, &center), &axes);
    for (size_t leaf = 0; leaf < triangles->leaf_count; leaf++)
        for (size_t lane = 0; lane < triangles->counts[leaf]; lane++) {
            const LaneNodes *corners = &triangles->corners[3 * leaf];
            uint32_t first = cloth->layer.first;
            Row a = cloth->ahead[corners[0].at[lane] - first], b = cloth->ahead[corners[1].at[lane] - first],
                c = cloth->ahead[corners[2].at[lane] - first];
            Vec3 push =
                vec3_scale(vec3_cross(row_vector(b - a), row_vector(c - a)),
                           cloth->state.pressure / (cloth->bendings[leaf].least_area[lane] < 0 ? -2.0F : 2.0F));
            force = vec3_add(force, push);
            moment = vec3_add(moment, vec3_cross(vec3_sub(row_vector((a + b + c) / 3), center), push));
        }
    moment = quat_unrotate(axes, moment);
    if (vec3_smallest(inertias) > 0)
        turning =
            quat_rotate(axes, (Vec3){moment.x / inertias.x, moment.y / inertias.y, moment.z / inertias.z});
    Field *field = &cloth->conditions.field;
    field->push = vec3_add(vec3_add_scaled(field->push, force, -1 / cloth->mass), vec3_cross(turning, center));
    field->pull = mat3_add(field->pull, crossing_with(vec3_negate(turning)));
    cloth_send_conditions(space, cloth);
}
