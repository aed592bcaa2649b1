#include "sim/collision/cast_advance.h"

#include "sim/math/functions.h"

// A search that runs out of rounds reports an impact where it stands, which is early and so safe.
enum { MOST_ROUNDS = 1000, STEPS_ON_ONE_AXIS = 16, MOST_HALVINGS = 60 };
// How near to the depth counts as reaching it, as shares of the depth and of the tolerance.
#define NEAR_DEPTH 0.05
#define NEAR_TOLERANCE 0.25

static DVec3 turn_by(DVec3 axis, SineCosine turn, DVec3 vector) {
    DVec3 across = dvec3_cross(axis, vector);
    return dvec3_add(dvec3_add(vector, dvec3_scale(across, turn.sine)),
                     dvec3_scale(dvec3_cross(axis, across), 1 - turn.cosine));
}

DVec3 advance_turn(const CastMotion *motion, DVec3 vector, double fraction) {
    return motion->angle == 0 ? vector
                              : turn_by(motion->axis, math_sine_cosine(motion->angle * fraction), vector);
}

static DVec3 corner_of(const ConvexShape *shape, uint32_t corner) {
    if (!shape->geometry) return shape->points[corner];
    Bounds box = shape->geometry->bounds;
    DVec3 point = shape->position;
    for (int axis = 0; axis < 3; axis++) {
        float extent = vec3_component(corner >> axis & 1 ? box.high : box.low, axis);
        point = dvec3_add(point, dvec3_scale(shape->axes[axis], (double)extent));
    }
    return point;
}

Mover advance_mover(ConvexShape shape, CastMotion motion) {
    double squared = 0;
    uint32_t corners = motion.angle == 0 ? 0 : shape.geometry ? 8 : shape.point_count;
    for (uint32_t i = 0; i < corners; i++) {
        DVec3 across = dvec3_cross(motion.axis, corner_of(&shape, i));
        if (dvec3_dot(across, across) > squared) squared = dvec3_dot(across, across);
    }
    return (Mover){shape, motion, sqrt(squared)};
}

static ConvexShape shape_at(const Mover *mover, double fraction) {
    ConvexShape shape = mover->shape;
    const CastMotion *motion = &mover->motion;
    if (mover->arm > 0 && fraction > 0) {
        SineCosine turn = math_sine_cosine(motion->angle * fraction);
        for (uint32_t i = 0; i < shape.point_count; i++)
            shape.points[i] = turn_by(motion->axis, turn, shape.points[i]);
        for (int i = 0; i < 3 && shape.geometry; i++)
            shape.axes[i] = turn_by(motion->axis, turn, shape.axes[i]);
        shape.position = turn_by(motion->axis, turn, shape.position);
    }
    DVec3 center = dvec3_add(motion->center, dvec3_scale(motion->travel, fraction));
    for (uint32_t i = 0; i < shape.point_count; i++) shape.points[i] = dvec3_add(shape.points[i], center);
    shape.position = dvec3_add(shape.position, center);
    return shape;
}

static double gap_along(const Mover *a, const Mover *b, DVec3 axis, double fraction) {
    ConvexShape first = shape_at(a, fraction), second = shape_at(b, fraction);
    return distance_along(&first, &second, axis);
}

// Turning about the axis itself brings no point nearer along it.
static double turning_speed(const Mover *mover, DVec3 axis) {
    return mover->arm > 0
               ? mover->motion.angle * mover->arm * dvec3_length(dvec3_cross(mover->motion.axis, axis))
               : 0;
}

// A fraction up to which the gap along one axis, `gap` at the start, surely stays above `floor`; NO_IMPACT if
// it does so until `end`.
static double advance_along(const Mover *a, const Mover *b, DVec3 axis, double fraction, double gap,
                            double floor, double end) {
    double turning = turning_speed(a, axis) + turning_speed(b, axis);
    double speed = dvec3_dot(dvec3_sub(a->motion.travel, b->motion.travel), axis) + turning,
           first_room = gap - floor;
    for (int step = 0; step < STEPS_ON_ONE_AXIS && gap - floor > first_room / 4; step++) {
        if (speed * (end - fraction) < gap - floor) return NO_IMPACT;
        fraction += (gap - floor) / speed;
        if (turning == 0) break;
        gap = gap_along(a, b, axis, fraction);
    }
    return fraction;
}

bool advance_rules_out(const Mover *a, const Mover *b, DVec3 axis, const ImpactSearch *search) {
    double gap = gap_along(a, b, axis, 0);
    if (search->earliest <= 1 && gap > 0 &&
        advance_along(a, b, axis, 0, gap, 0, search->earliest) >= search->earliest)
        return true;
    return gap > -search->depth && advance_along(a, b, axis, 0, gap, -search->depth, 1) > 1;
}

typedef struct AdvanceSample {
    double fraction, gap;
} AdvanceSample;

static Separation separation_at(const Mover *a, const Mover *b, double fraction) {
    ConvexShape first = shape_at(a, fraction), second = shape_at(b, fraction);
    return distance_signed(&first, &second);
}

DVec3 advance_first_axis(const Mover *a, const Mover *b) { return separation_at(a, b, 0).normal; }

// Narrows a stretch from apart to touching, by turns along the secant and by halves.
static double find_touch(const Mover *a, const Mover *b, AdvanceSample apart, AdvanceSample touching,
                         double tolerance) {
    for (int round = 0; round < MOST_HALVINGS && apart.gap > tolerance; round++) {
        double share = round % 2 ? 0.5 : (apart.gap - tolerance / 2) / (apart.gap - touching.gap);
        double fraction = apart.fraction + share * (touching.fraction - apart.fraction);
        AdvanceSample middle = {fraction, separation_at(a, b, fraction).distance};
        *(middle.gap > 0 ? &apart : &touching) = middle;
    }
    return apart.fraction;
}

// Advances towards the depth rather than towards the touch, so that sliding takes long strides. The touch that
// led there is then looked for behind.
DVec3 advance_to_impact(const Mover *a, const Mover *b, ImpactSearch *search) {
    Separation now = separation_at(a, b, 0);
    double near = NEAR_DEPTH * search->depth, fraction = 0;
    if (near < NEAR_TOLERANCE * search->tolerance) near = NEAR_TOLERANCE * search->tolerance;
    // Shapes that start too deep have an impact only if they go deeper.
    double floor = now.distance - 2 * near < -search->depth ? now.distance - 2 * near : -search->depth;
    AdvanceSample apart = {0, now.distance}, touching = apart;
    for (int round = 0; round < MOST_ROUNDS && now.distance > floor + near; round++) {
        fraction = advance_along(a, b, now.normal, fraction, now.distance, floor, 1);
        if (fraction > 1) return now.normal;
        bool was_apart = now.distance > 0;
        now = separation_at(a, b, fraction);
        if (now.distance > 0) apart = (AdvanceSample){fraction, now.distance};
        if (now.distance > 0 || was_apart) touching = (AdvanceSample){fraction, now.distance};
        if (apart.fraction >= search->earliest) return now.normal;
    }
    double touch = touching.fraction > apart.fraction ? find_touch(a, b, apart, touching, search->tolerance)
                                                      : apart.fraction;
    if (touch < search->earliest) search->earliest = touch;
    return now.normal;
}
