// The force of each selected pair in one substep: a barrier, damping, and Coulomb friction.
#include "sim/cloth/contact/nearest_wide.h"
#include "sim/cloth/contact/sums_wide.h"

// Eight pairs as they are in this substep, with the cloth's side first.
typedef struct Touch {
    Wide3 normal, velocity;  // the first side's, against the second's
    Wide distance, foreseen; // now, and after a substep like the last
    Wide crowding;           // the corners' stiffness of contact over their masses, weighted
    Wide share;
} Touch;

// With the speeds of the movers' fastest points.
WIDE_INLINE Wide4 gather_spins(const ContactSpace *space, GLOBAL const ContactLanes *lanes) {
    return rows_gather((GLOBAL const Row *)space->poses.items, OWN_NODES(lanes->poses));
}

// Notes the distance, and lets the gap recover. Gives the pairs that touch, or will in the next substep.
WIDE_INLINE WideMask approach(const ContactSpace *space, GLOBAL ContactLanes *lanes, Touch *touch,
                              bool obstacle) {
    float duration = space->substep;
    if (obstacle && wide_any(OWN(lanes->yields))) {
        // By no more than the body itself has moved: a vertex that rattles is no rebound.
        Wide opened =
            wide_min(touch->distance - OWN(lanes->distance), gather_spins(space, lanes).w * duration) -
            CONTACT_REBOUND_SPEED * duration;
        Wide crushed = wide_max(wide_fnma(opened, wide_splat(CONTACT_REBOUND_CRUSH), OWN(lanes->gap)),
                                wide_max(touch->distance, OWN(lanes->full_gap) * CONTACT_OVERLOADED));
        OWN(lanes->gap) = wide_select(OWN(lanes->yields), wide_min(OWN(lanes->gap), crushed), OWN(lanes->gap));
    }
    touch->foreseen = wide_min(touch->distance + touch->distance - OWN(lanes->distance), touch->distance);
    OWN(lanes->distance) = touch->distance;
    Wide speed = wide_fma(OWN(lanes->full_gap) - wide_max(OWN(lanes->gap), wide_splat(-1)),
                          wide_splat(CONTACT_RECOVERY_RATE), wide_splat(CONTACT_RECOVERY_SPEED));
    // Layers that are held together are not forced apart.
    if (!obstacle)
        speed = wide_keep(wide_greater(touch->distance, OWN(lanes->gap) * CONTACT_RECOVERY_ROOM), speed);
    OWN(lanes->gap) = wide_min(wide_fma(speed, wide_splat(duration), OWN(lanes->gap)), OWN(lanes->full_gap));
    return wide_less(touch->foreseen, OWN(lanes->gap));
}

// Takes back the reactions of the pairs that are not near.
WIDE_INLINE void end_reactions(GLOBAL ContactChunk *chunk, GLOBAL const ContactLanes *lanes, WideMask near) {
    EACH_LANE (lane, OWN(lanes->yields) & ~near) {
        GLOBAL Reaction *reaction = &chunk->reactions.items[lanes->reactions.at[lane]];
        reaction->force = reaction->moment = row_of(vec3_splat(0), 0);
    }
}

WIDE_INLINE void let_go(const ContactSpace *space, GLOBAL ContactLanes *lanes, PairKind kind) {
    OWN(lanes->stiffness) = WIDE_ZERO;
    own3_set(&lanes->grip, WIDE3_ZERO);
    if (kind >= PAIR_OBSTACLE_POINT) own3_set(&lanes->mean, WIDE3_ZERO);
    sums_skip(space, lanes, pair_corner_count(kind));
}

WIDE_INLINE Wide3 no_longer_than(Wide3 vector, Wide most) {
    return wide3_scale(vector, wide_min(most * wide3_inverse_length(vector), wide_splat(1)));
}

// With s the depth, f = F s^2 / (1 - s)^2 and k = df/dx = 2 F s / (1 - s)^3 / gap.
//
// The damping is as strong as an explicit step allows, however many pairs a vertex has: each takes the share of
// the vertex's mass that it had of its stiffness in the last substep (Tonge and others 2012, mass splitting).
// So a pair counts from one substep before it touches. Gives the force, with the stiffness for each unit of
// weight.
WIDE_INLINE Wide4 find_force(GLOBAL ContactLanes *lanes, const Touch *touch, WideMask near, float duration,
                             bool obstacle) {
    Wide scale = wide_max(OWN(lanes->gap), obstacle ? OWN(lanes->least_scale) : wide_splat(CLOTH_TOUCHING)),
         per_gap = 1.0F / scale;
    Wide deepest = obstacle ? OWN(lanes->deepest) : wide_splat(CONTACT_DEEPEST_IN_CLOTH);
    Wide strength = OWN(lanes->hardness) * touch->share *
                    (obstacle ? wide_splat(CONTACT_LENGTH) : wide_min(scale, wide_splat(CONTACT_LENGTH)));
    Wide depth = wide_clamp((OWN(lanes->gap) - touch->distance) * per_gap, WIDE_ZERO, deepest);
    Wide next = wide_clamp((OWN(lanes->gap) - touch->foreseen) * per_gap, WIDE_ZERO, deepest);
    Wide ratio = depth / (1.0F - depth), left = 1.0F - next;
    Wide push = strength * ratio * ratio,
         stiffness = (strength + strength) * per_gap * next / (left * left * left);
    float sides = obstacle ? 1 : 2;
    Wide damping = wide_min(OWN(lanes->stiffness) * sides / (touch->crowding + CLOTH_TINY),
                            OWN(lanes->mass) + OWN(lanes->mass)) *
                   (1 / duration);
    damping = wide_keep(wide_greater(depth, WIDE_ZERO), damping);

    Wide opening = wide3_dot(touch->velocity, touch->normal);
    Wide3 slip = wide3_sub_scaled(touch->velocity, touch->normal, opening);
    Wide braking = damping * CONTACT_DAMPING * opening;
    Wide3 grip =
        wide3_sub_scaled(OWN3(lanes->grip), touch->normal, wide3_dot(OWN3(lanes->grip), touch->normal));
    grip = no_longer_than(wide3_sub_scaled(grip, slip, stiffness * (CONTACT_GRIP * duration)),
                          OWN(lanes->friction) * (push - wide_min(braking, WIDE_ZERO)));
    own3_set(&lanes->grip, wide3_keep(near, grip));
    if (obstacle) {
        // A standard linear solid: the force doubles when it changes, and then relaxes.
        Wide3 elastic = wide3_add_scaled(grip, touch->normal, push),
              change = wide3_sub(elastic, OWN3(lanes->mean));
        own3_set(&lanes->mean,
                 wide3_keep(near, wide3_add_scaled(OWN3(lanes->mean), change,
                                                   wide_splat(duration / (duration + CONTACT_RELAXATION)))));
        change = wide3_keep(OWN(lanes->yields), change);
        Wide along = wide3_dot(change, touch->normal);
        push += along;
        grip = wide3_add(grip, wide3_sub_scaled(change, touch->normal, along));
        stiffness += wide_keep(OWN(lanes->yields), stiffness);
    }
    OWN(lanes->stiffness) = wide_keep(near, stiffness);
    push = wide_max(push - braking, WIDE_ZERO);
    Wide3 friction = no_longer_than(wide3_sub_scaled(grip, slip, damping * CONTACT_SLIP_DAMPING),
                                    OWN(lanes->friction) * push);
    return wide4_from3(wide3_add_scaled(friction, touch->normal, push), stiffness * sides);
}

WIDE_INLINE void set_reaction(const ContactSpace *space, GLOBAL Reaction *reaction, Vec3 point, Vec3 force,
                              float stiffness) {
    Vec3 arm = vec3_sub(point, space->poses.items[reaction->mover].now.position);
    reaction->force = row_of(force, stiffness);
    reaction->moment = row_of(vec3_cross(arm, force), stiffness * vec3_length_squared(arm));
}

static void set_reactions(const ContactSpace *space, GLOBAL ContactChunk *chunk,
                          GLOBAL const ContactLanes *lanes, WideMask near, const Wide4 *forces,
                          const Wide3 *points) {
    EACH_LANE (lane, near & OWN(lanes->yields))
        set_reaction(space, &chunk->reactions.items[lanes->reactions.at[lane]], wide3_lane(*points, lane),
                     vec3_negate(wide3_lane(wide3_from4(*forces), lane)), WIDE_LANE(forces->w, lane));
}

WIDE_INLINE void respond_pairs(const ContactSpace *space, GLOBAL ContactChunk *chunk,
                               GLOBAL ContactLanes *lanes, PairKind kind) {
    bool obstacle = kind >= PAIR_OBSTACLE_POINT;
    WideCorners nodes = own_corners(lanes->corners);
    Wide3 corners[4], velocities[4];
    Wide radii[4], crowdings[4];
    gather_corners(space->nodes.place, nodes, corners, radii);
    Nearest nearest = nearest_of_nodes(corners, &nodes, kind);
    Touch touch = {.normal = nearest.normal, .distance = nearest.distance, .share = nearest.share};
    if (obstacle) touch.distance -= weighted_size(radii, nearest.weights);
    WideMask near = approach(space, lanes, &touch, obstacle);
    if (obstacle) end_reactions(chunk, lanes, near);
    if (!wide_any(near)) {
        let_go(space, lanes, kind);
        return;
    }
    if (obstacle) {
        touch.normal = wide3_scale(touch.normal, OWN(lanes->sense));
        EACH_OF_FEW
        for (int k = 0; k < 4; k++) nearest.weights[k] *= OWN(lanes->sense);
    }
    gather_corners(space->nodes.velocity, nodes, velocities, crowdings);
    touch.velocity = weighted_sum(velocities, nearest.weights);
    touch.crowding = weighted_size(crowdings, nearest.weights);
    if (obstacle) {
        Wide3 turning = wide3_cross(wide3_from4(gather_spins(space, lanes)), touch.normal);
        touch.velocity =
            wide3_sub(wide3_sub_scaled(touch.velocity, turning, nearest.distance), OWN3(lanes->belt));
    }
    Wide4 force = find_force(lanes, &touch, near, space->substep, obstacle);
    sums_add(space, chunk, lanes, near, force, nearest.weights, 4);
    if (!obstacle || !wide_any(near & OWN(lanes->yields))) return;
    EACH_OF_FEW
    for (int k = 0; k < 4; k++) nearest.weights[k] = wide_max(nearest.weights[k], WIDE_ZERO);
    Wide3 points = weighted_sum(corners, nearest.weights);
    set_reactions(space, chunk, lanes, near, &force, &points);
}

// Of a vertex, or of a point of a face.
WIDE_INLINE Wide4 gather_point(GLOBAL const Row *rows, GLOBAL const ContactLanes *lanes, const Wide *weights,
                               PairKind kind) {
    Wide4 sum = rows_gather(rows, OWN_NODES(lanes->corners[0]));
    if (kind == PAIR_SOLID) return sum;
    sum = wide4_scale(sum, weights[0]);
    for (int k = 1; k < 3; k++) {
        Wide4 row = rows_gather(rows, OWN_NODES(lanes->corners[k]));
        sum = wide4_from3(wide3_add_scaled(wide3_from4(sum), wide3_from4(row), weights[k]),
                          wide_fma(row.w, weights[k], sum.w));
    }
    return sum;
}

WIDE_INLINE void respond_solid(const ContactSpace *space, GLOBAL ContactChunk *chunk,
                               GLOBAL ContactLanes *lanes, PairKind kind) {
    GLOBAL const ContactObstacle *solid = &space->obstacles.items[lanes->solid];
    GLOBAL const MoverPose *pose = &space->poses.items[solid->mover];
    const Wide weights[4] = {1.0F - OWN(lanes->weights[0]) - OWN(lanes->weights[1]), OWN(lanes->weights[0]),
                             OWN(lanes->weights[1])};
    Wide3 place = wide3_from4(gather_point(space->nodes.place, lanes, weights, kind));
    Touch touch = {.share = wide_splat(1)};
    touch.distance = distance_of_solid(space, solid, false, place, &touch.normal);
    WideMask near = approach(space, lanes, &touch, true);
    end_reactions(chunk, lanes, near);
    if (!wide_any(near)) {
        let_go(space, lanes, kind);
        return;
    }
    Wide4 velocity = gather_point(space->nodes.velocity, lanes, weights, kind);
    touch.velocity =
        wide3_sub(wide3_sub(wide3_from4(velocity), pose_velocities(pose, place)), OWN3(lanes->belt));
    touch.crowding = velocity.w + pose->crowding;
    Wide4 force = find_force(lanes, &touch, near, space->substep, true);
    sums_add(space, chunk, lanes, near, force, weights, pair_corner_count(kind));
    if (wide_any(near & OWN(lanes->yields))) set_reactions(space, chunk, lanes, near, &force, &place);
}

// `done` counts the batches so far, so that the next list starts with the items that had least to do.
WIDE_INLINE void respond(const ContactSpace *space, GLOBAL ContactChunk *chunk, uint32_t *done, PairKind kind) {
    for (int side = 0; side < 2; side++) {
        GLOBAL ContactLanes *items = chunk->contacts[kind][side].items;
        uint32_t count = (uint32_t)chunk->contacts[kind][side].count / LANES;
        for (uint32_t i = (TEAM_BATCH - *done) % TEAM_BATCHES; i < count; i += TEAM_BATCHES)
            if (kind < PAIR_SOLID)
                respond_pairs(space, chunk, &items[i], kind);
            else
                respond_solid(space, chunk, &items[i], kind);
        *done += count;
    }
}

// The force on one corner. The teller also notes that on the body.
static Row tug_of(const ContactSpace *space, GLOBAL const Untangler *untangler, uint32_t corner) {
    const Nodes *nodes = &space->nodes;
    Row velocity = row_of(vec3_splat(0), 0);
    for (int k = 0; k < UNTANGLER_NODES; k++)
        velocity += nodes->velocity[untangler->nodes[k]] * untangler->weights[k];
    float lack = float_max(untangler->speed - vec3_dot(row_vector(velocity), untangler->direction), 0);
    Row force = row_of(untangler->direction, 0) * (lack * untangler->mass / space->substep);
    if (untangler->reaction != NO_INDEX && corner == untangler->teller)
        set_reaction(space, &space->reactions.items[untangler->reaction], untangler_point(nodes, untangler),
                     row_vector(force * -untangler->sense), 0);
    return force * untangler->weights[corner];
}

static void push_apart(const ContactSpace *space, GLOBAL const ContactChunk *chunk) {
    GLOBAL const uint64_t *tugs = space->tugs.items;
    IndexSpan own = chunk_tugs(chunk, tugs, space->tugs.count);
    EACH_ITEM (first, own.begin, own.end)
        for (uint32_t i = first, end = tugs_taken(tugs, own, first); i < end; i++)
            space->nodes.pushes[tugs[i] >> 32] +=
                tug_of(space, &space->untanglers.items[(uint32_t)tugs[i] / TUG_CORNERS], tugs[i] % TUG_CORNERS);
}

void WIDE(chunk_respond)(const ContactSpace *space, GLOBAL ContactChunk *chunk) {
    if (space->tangled) push_apart(space, chunk);
    if (!chunk->contact_count) return;
    uint32_t done = 0;
    sums_clear(chunk);
    FOR_SIX(respond, space, chunk, &done);
}
