// The force of each selected pair in one substep: a barrier, damping, and Coulomb friction.
#include "sim/cloth/contact/nearest_wide.h"

// Eight pairs as they are in this substep, with the cloth's side first.
typedef struct Touch {
    Wide3 normal, velocity;  // the first side's, against the second's
    Wide distance, foreseen; // now, and after a substep like the last
    Wide crowding;           // the corners' stiffness of contact over their masses, weighted
    Wide share;
} Touch;

// Notes the distance, and lets the gap recover. Gives the pairs that touch, or will in the next substep.
WIDE_INLINE WideMask approach(const ContactSpace *space, ContactLanes *lanes, Touch *touch, bool obstacle) {
    float duration = space->substep;
    if (obstacle && wide_any(lanes->yields)) {
        // By no more than the body itself has moved: a vertex that rattles is no rebound.
        Wide opened = wide_min(touch->distance - lanes->distance,
                               rows_gather(space->spins.items, lanes->movers.at).w * duration) -
                      CONTACT_REBOUND_SPEED * duration;
        Wide crushed = wide_max(wide_fnma(opened, wide_splat(CONTACT_REBOUND_CRUSH), lanes->gap),
                                wide_max(touch->distance, lanes->full_gap * CONTACT_OVERLOADED));
        lanes->gap = wide_select(lanes->yields, wide_min(lanes->gap, crushed), lanes->gap);
    }
    touch->foreseen = wide_min(touch->distance + touch->distance - lanes->distance, touch->distance);
    lanes->distance = touch->distance;
    Wide speed = wide_fma(lanes->full_gap - wide_max(lanes->gap, wide_splat(-1)),
                          wide_splat(CONTACT_RECOVERY_RATE), wide_splat(CONTACT_RECOVERY_SPEED));
    // Layers that are held together are not forced apart.
    if (!obstacle) speed = wide_keep(wide_greater(touch->distance, lanes->gap * CONTACT_RECOVERY_ROOM), speed);
    lanes->gap = wide_min(wide_fma(speed, wide_splat(duration), lanes->gap), lanes->full_gap);
    return wide_less(touch->foreseen, lanes->gap);
}

WIDE_INLINE void let_go(ContactLanes *lanes, bool obstacle) {
    lanes->stiffness = WIDE_ZERO;
    lanes->grip = WIDE3_ZERO;
    if (obstacle) lanes->mean = WIDE3_ZERO;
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
WIDE_INLINE Wide4 find_force(ContactLanes *lanes, const Touch *touch, WideMask near, float duration,
                             bool obstacle) {
    Wide scale = wide_max(lanes->gap, obstacle ? lanes->least_scale : wide_splat(CLOTH_TOUCHING)),
         per_gap = 1.0F / scale;
    Wide deepest = obstacle ? lanes->deepest : wide_splat(CONTACT_DEEPEST_IN_CLOTH);
    Wide strength = lanes->hardness * touch->share *
                    (obstacle ? wide_splat(CONTACT_LENGTH) : wide_min(scale, wide_splat(CONTACT_LENGTH)));
    Wide depth = wide_clamp((lanes->gap - touch->distance) * per_gap, WIDE_ZERO, deepest);
    Wide next = wide_clamp((lanes->gap - touch->foreseen) * per_gap, WIDE_ZERO, deepest);
    Wide ratio = depth / (1.0F - depth), left = 1.0F - next;
    Wide push = strength * ratio * ratio,
         stiffness = (strength + strength) * per_gap * next / (left * left * left);
    float sides = obstacle ? 1 : 2;
    Wide damping =
        wide_min(lanes->stiffness * sides / (touch->crowding + CLOTH_TINY), lanes->mass + lanes->mass) *
        (1 / duration);
    damping = wide_keep(wide_greater(depth, WIDE_ZERO), damping);

    Wide opening = wide3_dot(touch->velocity, touch->normal);
    Wide3 slip = wide3_sub_scaled(touch->velocity, touch->normal, opening);
    Wide braking = damping * CONTACT_DAMPING * opening;
    Wide3 grip = wide3_sub_scaled(lanes->grip, touch->normal, wide3_dot(lanes->grip, touch->normal));
    grip = no_longer_than(wide3_sub_scaled(grip, slip, stiffness * (CONTACT_GRIP * duration)),
                          lanes->friction * (push - wide_min(braking, WIDE_ZERO)));
    lanes->grip = wide3_keep(near, grip);
    if (obstacle) {
        // A standard linear solid: the force doubles when it changes, and then relaxes.
        Wide3 elastic = wide3_add_scaled(grip, touch->normal, push), change = wide3_sub(elastic, lanes->mean);
        lanes->mean =
            wide3_keep(near, wide3_add_scaled(lanes->mean, change,
                                              wide_splat(duration / (duration + CONTACT_RELAXATION))));
        change = wide3_keep(lanes->yields, change);
        Wide along = wide3_dot(change, touch->normal);
        push += along;
        grip = wide3_add(grip, wide3_sub_scaled(change, touch->normal, along));
        stiffness += wide_keep(lanes->yields, stiffness);
    }
    lanes->stiffness = wide_keep(near, stiffness);
    push = wide_max(push - braking, WIDE_ZERO);
    Wide3 friction =
        no_longer_than(wide3_sub_scaled(grip, slip, damping * CONTACT_SLIP_DAMPING), lanes->friction * push);
    return wide4_from3(wide3_add_scaled(friction, touch->normal, push), stiffness * sides);
}

// The body's sums are the force with the stiffness, and the moment with the stiffness times the arm squared.
static void add_reactions(const ContactSpace *space, ContactChunk *chunk, const ContactLanes *lanes,
                          uint32_t bits, const Wide4 *forces, const Wide3 *points) {
    while (bits) {
        int lane = next_lane(&bits);
        Vec3 arm =
            vec3_sub(wide3_lane(*points, lane), space->movers.items[lanes->movers.at[lane]].now.position);
        Vec3 force = vec3_negate(wide3_lane(wide3_from4(*forces), lane));
        Row *sums = &chunk->sums.items[lanes->reactions.at[lane]];
        sums[0] += row_of(force, forces->w[lane]);
        sums[1] += row_of(vec3_cross(arm, force), forces->w[lane] * vec3_length_squared(arm));
    }
}

WIDE_INLINE void add_to_sums(ContactChunk *chunk, const ContactLanes *lanes, uint32_t bits, Wide4 force,
                             const Wide *weights, int count) {
    Row rows[4][LANES], *sums = chunk->sums.items;
    EACH_OF_FEW
    for (int k = 0; k < count; k++)
        rows_store(rows[k], wide3_scale(wide3_from4(force), weights[k]), force.w * wide_abs(weights[k]));
    while (bits) {
        int lane = next_lane(&bits);
        EACH_OF_FEW
        for (int k = 0; k < count; k++) sums[lanes->slots[k][lane]] += rows[k][lane];
    }
}

WIDE_INLINE void respond_listed(const ContactSpace *space, ContactChunk *chunk, PairKind kind) {
    const Nodes *nodes = space->nodes;
    bool obstacle = kind >= PAIR_OBSTACLE_POINT;
    for (size_t i = 0; i < chunk->contacts[kind].count; i++) {
        ContactLanes *lanes = &chunk->contacts[kind].items[i];
        Wide3 corners[4], velocities[4];
        Wide radii[4], crowdings[4];
        gather_corners(nodes->place, lanes->corners, corners, radii);
        Nearest nearest = nearest_of_nodes(corners, lanes->corners, kind);
        Touch touch = {.normal = nearest.normal, .distance = nearest.distance, .share = nearest.share};
        if (obstacle) touch.distance -= weighted_size(radii, nearest.weights);
        WideMask near = approach(space, lanes, &touch, obstacle);
        uint32_t bits = wide_mask_bits(near);
        if (!bits) {
            let_go(lanes, obstacle);
            continue;
        }
        if (obstacle) {
            touch.normal = wide3_scale(touch.normal, lanes->sense);
            EACH_OF_FEW
            for (int k = 0; k < 4; k++) nearest.weights[k] *= lanes->sense;
        }
        gather_corners(nodes->velocity, lanes->corners, velocities, crowdings);
        touch.velocity = weighted_sum(velocities, nearest.weights);
        touch.crowding = weighted_size(crowdings, nearest.weights);
        if (obstacle) {
            Wide3 turning = wide3_cross(rows_gather3(space->spins.items, lanes->movers.at), touch.normal);
            touch.velocity =
                wide3_sub(wide3_sub_scaled(touch.velocity, turning, nearest.distance), lanes->belt);
        }
        Wide4 force = find_force(lanes, &touch, near, space->substep, obstacle);
        add_to_sums(chunk, lanes, bits, force, nearest.weights, 4);
        if (!obstacle || !wide_any(near & lanes->yields)) continue;
        EACH_OF_FEW
        for (int k = 0; k < 4; k++) nearest.weights[k] = wide_max(nearest.weights[k], WIDE_ZERO);
        Wide3 points = weighted_sum(corners, nearest.weights);
        add_reactions(space, chunk, lanes, wide_mask_bits(near & lanes->yields), &force, &points);
    }
}

// Of a vertex, or of a point of a face.
WIDE_INLINE Wide4 gather_point(const Row *rows, const ContactLanes *lanes, const Wide *weights, PairKind kind) {
    Wide4 sum = rows_gather(rows, lanes->corners[0].at);
    if (kind == PAIR_SOLID) return sum;
    sum = wide4_scale(sum, weights[0]);
    for (int k = 1; k < 3; k++) {
        Wide4 row = rows_gather(rows, lanes->corners[k].at);
        sum = wide4_from3(wide3_add_scaled(wide3_from4(sum), wide3_from4(row), weights[k]),
                          wide_fma(row.w, weights[k], sum.w));
    }
    return sum;
}

WIDE_INLINE void respond_solids(const ContactSpace *space, ContactChunk *chunk, PairKind kind) {
    for (size_t i = 0; i < chunk->contacts[kind].count; i++) {
        ContactLanes *lanes = &chunk->contacts[kind].items[i];
        const ContactObstacle *solid = &space->obstacles.items[lanes->solid];
        const Mover *mover = &space->movers.items[solid->mover];
        const Wide weights[] = {1.0F - lanes->weights[0] - lanes->weights[1], lanes->weights[0],
                                lanes->weights[1]};
        Wide3 place = wide3_from4(gather_point(space->nodes->place, lanes, weights, kind));
        Touch touch = {.share = wide_splat(1)};
        touch.distance = distance_of_solid(space, solid, &mover->now, place, &touch.normal);
        WideMask near = approach(space, lanes, &touch, true);
        if (!wide_any(near)) {
            let_go(lanes, true);
            continue;
        }
        Wide4 velocity = gather_point(space->nodes->velocity, lanes, weights, kind);
        touch.velocity =
            wide3_sub(wide3_sub(wide3_from4(velocity), mover_velocities(mover, place)), lanes->belt);
        touch.crowding = velocity.w + mover->crowding;
        Wide4 force = find_force(lanes, &touch, near, space->substep, true);
        add_to_sums(chunk, lanes, wide_mask_bits(near), force, weights, kind == PAIR_SOLID ? 1 : 3);
        add_reactions(space, chunk, lanes, wide_mask_bits(near & lanes->yields), &force, &place);
    }
}

void WIDE(chunk_respond)(const ContactSpace *space, ContactChunk *chunk) {
    if (!chunk->sums.count) return;
    memset(chunk->sums.items, 0, chunk->sums.count * sizeof(Row));
    respond_listed(space, chunk, PAIR_POINT);
    respond_listed(space, chunk, PAIR_EDGE);
    respond_listed(space, chunk, PAIR_OBSTACLE_POINT);
    respond_listed(space, chunk, PAIR_OBSTACLE_EDGE);
    respond_solids(space, chunk, PAIR_SOLID);
    respond_solids(space, chunk, PAIR_FACE);
}
