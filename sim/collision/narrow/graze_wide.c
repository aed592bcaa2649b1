// Keeps a shape that slides or flies past another from being stopped by a contact that would never happen.
// The nearest points give a plane that the motion may cross although the shapes never meet; they do not meet
// if some other direction parts them from the start of the motion to its end.
#include "sim/collision/narrow/shape_pair.h"

// A skimming shape is never on a surface for long enough to be borne at its true height. So it may pass a face
// from the first number of slops below it, and dip to the second.
static const float SKIMMING_SLOPS = 4, DIPPING_SLOPS = 10;
// Within this cosine of a face, a skimming shape is on the face and not on its edge, which would make it
// wobble.
static const float LEVEL_COSINE = 0.999F;
enum { MOST_FACES = 256 }; // a hull with more is round, and its faces would cost more than they tell

typedef struct Passage {
    Vec3 motion;
    float sink, slop, fastest; // the first two are how far it may overlap at its start and its end
    Vec3 axis;                 // the best so far that parts them
    float gap, approach;
} Passage;

static void offer_axis(Passage *passage, Vec3 axis, float gap) {
    float approach = -vec3_dot(passage->motion, axis);
    if (approach >= passage->fastest || gap <= -passage->sink || gap - float_max(approach, 0) <= -passage->slop)
        return;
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

// A cylinder's end that is towards the other shape.
static void offer_end(Passage *passage, const ShapePair *shapes, const Solid *owner) {
    if (owner->geometry->kind != GEOMETRY_CYLINDER) return;
    Vec3 axis = owner->rotation.y;
    if (vec3_dot(axis, shapes->second.position) < 0) axis = vec3_negate(axis);
    offer_axis(passage, axis, solid_gap(&shapes->first, &shapes->second, axis));
}

// The faces come first: on a row of tiles, theirs is the normal that the neighbouring tile has too.
static bool find_passage(Passage *passage, ShapePair *shapes, Vec3 normal, float separation) {
    Solid *first = &shapes->first, *second = &shapes->second;
    float limit = passage->fastest;
    ManifoldPoint point = shapes->scratch->points.items[0];
    solid_need_hull(first, &shapes->scratch->boxes[0]);
    solid_need_hull(second, &shapes->scratch->boxes[1]);
    if (second->hull && second->hull->face_count <= MOST_FACES)
        offer_faces(passage, second, first, -1, point.position);
    if (first->hull && first->hull->face_count <= MOST_FACES)
        offer_faces(passage, first, second, 1, vec3_add_scaled(point.position, normal, point.separation));
    offer_end(passage, shapes, second);
    offer_end(passage, shapes, first);
    if (passage->fastest < limit) return true;
    // What bears on an edge or a curve follows it, and would run off along the plane of its motion.
    if (shape_pair_may_bear(separation, shapes->slop)) return false;
    Vec3 motion = passage->motion;
    passage->sink = passage->slop = shapes->slop;
    Vec3 across = vec3_normalize_or(vec3_cross(vec3_cross(motion, normal), motion), normal);
    offer_axis(passage, across, solid_gap(first, second, across));
    return passage->fastest < limit;
}

// A point on a curved shape moves to where a new normal meets it.
static void roll_point(const ShapePair *shapes, ManifoldPoint *point, Vec3 from, Vec3 to) {
    bool on_first = shapes->first.geometry->radius > 0;
    Pose pose = on_first ? (Pose){{0, 0, 0}, shapes->pair->orientation_a}
                         : (Pose){shapes->second.position, shapes->pair->orientation_b};
    Vec3 own = vec3_add_scaled(point->position, from, on_first ? 0 : point->separation),
         rolled = geometry_roll(on_first ? shapes->first.geometry : shapes->second.geometry, pose, own,
                                on_first ? to : vec3_negate(to));
    point->position = vec3_add(point->position, vec3_sub(rolled, own));
}

// Adds the points as lying on a face of one of the shapes, if it has one with nearly their normal.
static bool add_on_face(ShapePair *shapes, Vec3 normal, bool of_first) {
    NarrowScratch *scratch = shapes->scratch;
    Solid *owner = of_first ? &shapes->first : &shapes->second;
    solid_need_hull(owner, &scratch->boxes[!of_first]);
    if (!owner->hull || owner->hull->face_count > MOST_FACES) return false;
    float sign = of_first ? 1 : -1;
    Vec3 outwards = mat3_apply_transposed(owner->rotation, vec3_scale(normal, sign));
    for (uint32_t i = 0; i < owner->hull->face_count; i++) {
        const Wide4 *planes = &owner->hull->face_blocks[i / LANES];
        Vec3 face = wide3_lane(wide3_from4(*planes), (int)(i % LANES));
        if (vec3_dot(face, outwards) < LEVEL_COSINE) continue;
        Vec3 level = vec3_scale(mat3_apply(owner->rotation, face), sign);
        for (ManifoldPoint *point = scratch->points.items;
             point < scratch->points.items + scratch->points.count; point++) {
            roll_point(shapes, point, normal, level);
            Vec3 others = vec3_add_scaled(point->position, normal, of_first ? point->separation : 0);
            point->separation = vec3_dot(face, solid_local_point(owner, others)) - planes->w[i % LANES];
            point->position = vec3_add_scaled(others, level, of_first ? -point->separation : 0);
        }
        patch_add(scratch, &level, 0, shapes->slop);
        return true;
    }
    return false;
}

void WIDE(shape_pair_finish)(ShapePair *shapes, const Vec3 *normal, float separation) {
    NarrowScratch *scratch = shapes->scratch;
    if (scratch->points.count == 0) return;
    Vec3 motion = shapes->pair->motion;
    float slop = shapes->slop, approach = -vec3_dot(motion, *normal);
    bool skims = vec3_length_squared(motion) > SKIMMING_MOTION * SKIMMING_MOTION * slop * slop;
    Passage passage = {.motion = motion,
                       .sink = float_max(skims ? SKIMMING_SLOPS * slop : slop, shapes->pair->give),
                       .slop = float_max(skims ? DIPPING_SLOPS * slop : slop, shapes->pair->give),
                       .fastest = GRAZE_SLOWER * approach};
    bool on_first =
        shapes->pair->a->reach > shapes->pair->b->reach || shapes->pair->b->kind == GEOMETRY_CYLINDER;
    bool slides = skims && approach < CORNER_COSINE * vec3_length(motion);
    if (slides && fabsf(separation) < passage.sink && add_on_face(shapes, *normal, on_first)) return;
    if (!shape_pair_is_blocked(shapes->pair, approach, separation, skims ? passage.sink : slop) ||
        !find_passage(&passage, shapes, *normal, separation)) {
        patch_add(scratch, normal, 0, slop);
        return;
    }
    bool bears = skims ? separation < passage.sink : shape_pair_may_bear(separation, slop);
    bears &= vec3_dot(passage.axis, *normal) >= GRAZE_TURN_COSINE;
    // What is to pass may yet be knocked off its way. The plane between them guards against that, just beyond
    // it.
    float guard = float_max(float_max(passage.gap, passage.approach), 0) + slop;
    for (ManifoldPoint *point = scratch->points.items; point < scratch->points.items + scratch->points.count;
         point++) {
        roll_point(shapes, point, *normal, passage.axis);
        if (!bears) point->separation = guard;
    }
    patch_add(scratch, &passage.axis, 0, slop);
}
