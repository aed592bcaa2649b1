#include "sim/rigid/inner_faces.h"

#include "sim/geometry/operations.h"
#include "sim/rigid/state.h"

// A crack, or a step, of under this share of a box's size is rounding.
static const float CRACK_SHARE = 1e-3F;
// Shapes that are apart along a normal that leans into inner faces by over the first sine have a nearer point
// in the next box. An overlap that leans by under the second may be all that bears a corner which stands on a
// seam.
static const float APART_SINE = 0.1F, OVERLAP_SINE = 0.995F;

// A face's bit is twice its axis, plus 1 on the negative side.
static uint8_t covered_faces(const Part *part, const Part *other) {
    Quat back = quat_inverse(other->pose.orientation);
    Mat3 turn = mat3_from_quat(quat_mul(back, part->pose.orientation));
    Vec3 center = quat_rotate(back, vec3_sub(part->pose.position, other->pose.position)),
         half = part->geometry->half_size;
    const Vec3 axes[3] = {turn.x, turn.y, turn.z};
    float crack = CRACK_SHARE * part->size;
    uint8_t faces = 0;
    for (int face = 0; face < 6; face++) {
        int axis = face / 2;
        Vec3 far = vec3_abs(vec3_add_scaled(
            center, axes[axis], (vec3_component(half, axis) + 2 * crack) * (face % 2 ? -1.0F : 1.0F)));
        for (int k = 1; k < 3; k++)
            far = vec3_add_scaled(far, vec3_abs(axes[(axis + k) % 3]), vec3_component(half, (axis + k) % 3));
        if (vec3_largest(vec3_sub(far, other->geometry->half_size)) <= crack) faces |= (uint8_t)(1U << face);
    }
    return faces;
}

static bool find_in_body(Part *parts, uint32_t count, Isa isa, IndexArray *near) {
    Arena arena = {0};
    BoxTree tree;
    Bounds *boxes = arena_allocate(&arena, count, sizeof *boxes);
    for (uint32_t i = 0; boxes && i < count; i++)
        boxes[i] = bounds_at(dvec3_from(parts[i].pose.position),
                             geometry_bounds(parts[i].geometry, parts[i].pose.orientation));
    bool ok = boxes && box_tree_build(&tree, boxes, count, &arena);
    for (uint32_t i = 0; ok && i < count; i++) {
        if (parts[i].geometry->kind != GEOMETRY_BOX) continue;
        near->count = 0;
        ok =
            WIDE_PICK(isa, box_tree_query_box)(&tree, bounds_grow(boxes[i], CRACK_SHARE * parts[i].size), near);
        for (size_t k = 0; k < near->count; k++)
            if (near->items[k] != i && parts[near->items[k]].geometry->kind == GEOMETRY_BOX)
                parts[i].inner_faces |= covered_faces(&parts[i], &parts[near->items[k]]);
    }
    arena_free(&arena);
    return ok;
}

bool inner_faces_find(Rigid *rigid) {
    for (size_t i = 0; i < rigid->scene->bodies.count; i++) {
        const SceneBody *body = &rigid->scene->bodies.items[i];
        if (body->part_count > 1 && !find_in_body(rigid->parts + body->first_part, body->part_count, rigid->isa,
                                                  &rigid->workers[0].found))
            return false;
    }
    return true;
}

// The sine by which a normal leans into inner faces, squared.
static float inner_lean(const Part *part, Quat orientation, Vec3 outwards) {
    Vec3 own = quat_unrotate(orientation, outwards);
    float squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        float along = vec3_component(own, axis);
        if (part->inner_faces >> (2 * axis + (along < 0)) & 1) squared += along * along;
    }
    return squared;
}

uint32_t inner_faces_drop(const Rigid *rigid, const Pair *pair, const NarrowPair *shapes, float depth,
                          Manifold *manifolds, uint32_t count) {
    uint32_t kept = 0;
    for (const Manifold *manifold = manifolds; manifold < manifolds + count; manifold++) {
        float lean = float_max(inner_lean(&rigid->parts[pair->part_a], shapes->orientation_a, manifold->normal),
                               inner_lean(&rigid->parts[pair->part_b], shapes->orientation_b,
                                          vec3_negate(manifold->normal))),
              deepest = manifold_separation(manifold);
        float sine = deepest > 0 ? APART_SINE : OVERLAP_SINE;
        if (deepest < -depth || lean <= sine * sine) manifolds[kept++] = *manifold;
    }
    return kept;
}
