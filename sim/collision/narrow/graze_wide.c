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

// `sign` turns the owner's normals into axes from the first towards the second.
static void offer_faces(Passage *passage, const Solid *owner, const Solid *other, float sign) {
    for (uint32_t i = 0; owner->hull && i < geometry_blocks(owner->hull->face_count); i++) {
        Wide4 planes = solid_planes(owner, i);
        Wide gaps = solid_lowest(other, wide3_from4(planes)) - planes.w;
        FOR_EACH_LANE(lane, wide_greater(gaps, wide_splat(-passage->slop)))
        offer_axis(passage, vec3_scale(wide3_lane(wide3_from4(planes), lane), sign), gaps[lane]);
    }
}

// The faces come first: on a row of tiles, theirs is the normal that the neighbouring tile has too.
static bool find_passage(Passage *passage, Encounter *encounter, Vec3 normal) {
    enum { MOST_FACES = 256 }; // a hull with more is round, and its faces would cost more than they tell
    Solid *first = &encounter->first, *second = &encounter->second;
    float limit = passage->fastest;
    solid_need_hull(first, &encounter->scratch->boxes[0]);
    solid_need_hull(second, &encounter->scratch->boxes[1]);
    if (second->hull && second->hull->face_count <= MOST_FACES) offer_faces(passage, second, first, -1);
    if (first->hull && first->hull->face_count <= MOST_FACES) offer_faces(passage, first, second, 1);
    if (passage->fastest < limit) return true;
    Vec3 motion = passage->motion;
    Vec3 across = vec3_normalize_or(vec3_cross(vec3_cross(motion, normal), motion), normal);
    offer_axis(passage, across, solid_gap(first, second, across));
    return passage->fastest < limit;
}

void WIDE(encounter_finish)(Encounter *encounter, const Vec3 *normal, float separation) {
    NarrowScratch *scratch = encounter->scratch;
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
