// Keeps a shape that slides or flies past another from being stopped by a contact that would never happen.
// The nearest points give a plane that the motion may cross although the shapes never meet; they do not meet
// if some other direction parts them from the start of the motion to its end.
#include "sim/collision/narrow/encounter.h"

typedef struct Passage {
    Vec3 motion;
    float slop, fastest;
    Vec3 axis; // the best so far that parts them
    float gap, approach;
} Passage;

static void offer_axis(Passage *passage, Vec3 axis, float gap) {
    float approach = -vec3_dot(passage->motion, axis);
    if (approach >= passage->fastest || gap - float_max(approach, 0) <= -passage->slop) return;
    passage->axis = axis;
    passage->gap = gap;
    passage->approach = passage->fastest = approach;
}

// `sign` turns the owner's normals into axes from the first towards the second. A face parts the shapes no more
// than it does the other's point of contact, or a ball inside the other, which rules out nearly all.
static void offer_faces(Passage *passage, const Solid *owner, const Solid *other, float sign, Vec3 contact) {
    Vec3 center = other->hull ? solid_point(other, other->hull->center) : other->position;
    float radius = other->hull ? other->hull->inner_radius : other->geometry->thickness;
    Vec3 motion = mat3_apply_transposed(owner->rotation, vec3_scale(passage->motion, -sign));
    center = solid_local_point(owner, center);
    contact = solid_local_point(owner, contact);
    for (uint32_t i = 0; i < geometry_blocks(owner->hull->face_count); i++) {
        const Wide4 *planes = &owner->hull->face_blocks[i];
        Wide approach = wide3_dot(wide3_from4(*planes), wide3_splat(motion));
        Wide most = wide_min(planes_height(planes, contact), planes_height(planes, center) - radius);
        FOR_EACH_LANE(lane,
                      wide_first_lanes((int32_t)(owner->hull->face_count - i * LANES)) &
                          wide_less(approach, wide_splat(passage->fastest)) &
                          wide_greater(most - wide_max(approach, WIDE_ZERO), wide_splat(-2 * passage->slop))) {
            Vec3 normal = mat3_apply(owner->rotation, wide3_lane(wide3_from4(*planes), lane));
            float level = planes->w[lane] + vec3_dot(normal, owner->position);
            offer_axis(passage, vec3_scale(normal, sign), -solid_extent(other, vec3_negate(normal)) - level);
        }
    }
}

// The faces come first: on a row of tiles, theirs is the normal that the neighbouring tile has too.
static bool find_passage(Passage *passage, Encounter *encounter, Vec3 normal) {
    enum { MOST_FACES = 256 }; // a hull with more is round, and its faces would cost more than they tell
    Solid *first = &encounter->first, *second = &encounter->second;
    float limit = passage->fastest;
    ManifoldPoint point = encounter->scratch->points.items[0];
    solid_need_hull(first, &encounter->scratch->boxes[0]);
    solid_need_hull(second, &encounter->scratch->boxes[1]);
    if (second->hull && second->hull->face_count <= MOST_FACES)
        offer_faces(passage, second, first, -1, point.position);
    if (first->hull && first->hull->face_count <= MOST_FACES)
        offer_faces(passage, first, second, 1, vec3_add_scaled(point.position, normal, point.separation));
    if (passage->fastest < limit) return true;
    Vec3 motion = passage->motion;
    Vec3 across = vec3_normalize_or(vec3_cross(vec3_cross(motion, normal), motion), normal);
    offer_axis(passage, across, solid_gap(first, second, across));
    return passage->fastest < limit;
}

void WIDE(encounter_finish)(Encounter *encounter, const Vec3 *normal, float separation) {
    NarrowScratch *scratch = encounter->scratch;
    if (scratch->points.count == 0) return;
    float slop = encounter->slop, approach = -vec3_dot(encounter->pair->motion, *normal);
    Passage passage = {.motion = encounter->pair->motion, .slop = slop, .fastest = GRAZE_SLOWER * approach};
    if (!encounter_is_blocked(passage.motion, approach, separation, slop) ||
        !find_passage(&passage, encounter, *normal)) {
        patch_add(scratch, normal, 0, slop);
        return;
    }
    if (!encounter_may_bear(separation, slop) || vec3_dot(passage.axis, *normal) < GRAZE_TURN_COSINE) return;
    const Geometry *first = encounter->first.geometry;
    Vec3 shift =
        vec3_scale(vec3_sub(passage.axis, *normal), first->kind <= GEOMETRY_CAPSULE ? first->radius : 0);
    for (size_t i = 0; i < scratch->points.count; i++)
        scratch->points.items[i].position = vec3_add(scratch->points.items[i].position, shift);
    patch_add(scratch, &passage.axis, 0, slop);
}
