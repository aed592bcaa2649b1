// Puts a kit's bodies where its joints start: each goes with the motions of the joints between it and the base.
#include "formats/scenario/build/builder.h"

// Metres or radians that are only rounding.
#define SAME_PLACE 1e-4

// How a body is moved, as a pose that goes before its own.
typedef struct BodyMove {
    WorldPose move;
    uint32_t first_end; // of its joints: twice the joint, plus the side; or NO_INDEX
    bool known, is_second;
} BodyMove;

typedef struct JointMove {
    float by;
    const Node *place; // that says so, or NULL
    uint32_t next_ends[2];
    uint32_t leader; // one more than a joint that it is coupled to as the second, or 0
} JointMove;

typedef struct Starter {
    Builder *builder;
    uint32_t depth;
    BodyMove *bodies; // and the world's
    JointMove *joints;
    IndexArray queue;
    const Node *blamed; // any start
} Starter;

static bool is_inside(const Starter *starter, size_t joint) {
    return starter->builder->joints.items[joint].instance->depth >= starter->depth;
}

// Either kind has its axis at one place in the union.
static JointAxis *axis_of(const Starter *starter, uint32_t joint) {
    return &starter->builder->scene->joints.items[joint].revolute;
}

static double coordinate_of(const Starter *starter, uint32_t joint) {
    return (double)axis_of(starter, joint)->start + (double)starter->joints[joint].by;
}

static void set_start(Starter *starter, uint32_t joint, double value, const Node *place) {
    starter->joints[joint].by = (float)(value - (double)axis_of(starter, joint)->start);
    starter->blamed = starter->joints[joint].place = place;
}

// `gear` is the coupling that has put the joint there, or NULL.
static void check_limit(const Starter *starter, uint32_t index, const SceneJoint *gear) {
    Reader *reader = starter->builder->reader;
    const SceneJoint *joint = &starter->builder->scene->joints.items[index];
    bool angular = joint->kind == JOINT_REVOLUTE;
    JointLimit limit = axis_of(starter, index)->limit;
    double value = coordinate_of(starter, index), unit = angular ? MATH_RADIANS_PER_DEGREE : 1;
    if (limit.enabled && fmax((double)limit.lower - value, value - (double)limit.upper) > SAME_PLACE)
        reader_error(reader, starter->joints[index].place,
                     "'%s' cannot start outside its limit, which is from %.6g to %.6g %s%s", joint->name,
                     (double)limit.lower / unit, (double)limit.upper / unit, angular ? "degrees" : "m",
                     gear ? reader_format(reader, ", but '%s' puts it at %.6g", gear->name, value / unit) : "");
}

static void read_starts(Starter *starter, const Instance *instance) {
    Builder *builder = starter->builder;
    const Node *starts = PLACE(instance->kit, start);
    for (uint32_t i = 0; i < starts->count; i++) {
        uint32_t index = names_find(builder, instance, node_key(starts, i), (Wanted){ROLE_JOINT, 0, "a joint"});
        if (index == NO_INDEX) continue;
        const SceneJoint *joint = &builder->scene->joints.items[index];
        if (!is_inside(starter, index) || (joint->kind != JOINT_REVOLUTE && joint->kind != JOINT_PRISMATIC)) {
            reader_error(builder->reader, node_key(starts, i),
                         "only the kit's own revolute and prismatic joints take a start, and '%s' is none",
                         node_key(starts, i)->text);
            continue;
        }
        units_note_axis(builder->reader, node_value(starts, i), joint->kind == JOINT_REVOLUTE);
        double value = (double)build_in_units(instance->kit->start.items[i], joint->kind == JOINT_REVOLUTE);
        set_start(starter, index, value, node_value(starts, i));
        check_limit(starter, index, NULL);
    }
}

// The two joints of a coupling, if all three are inside; or NULL.
static const uint32_t *coupled_pair(const Starter *starter, size_t index) {
    const SceneJoint *gear = &starter->builder->scene->joints.items[index];
    const uint32_t *pair = gear->coupling.joints;
    return is_inside(starter, index) && joint_is_coupling(gear->kind) && is_inside(starter, pair[0]) &&
                   is_inside(starter, pair[1])
               ? pair
               : NULL;
}

// What a coupling asks of its second joint, and whether that is elsewhere.
static bool is_unmet(const Starter *starter, const SceneJoint *gear, double *wanted) {
    *wanted = (double)gear->coupling.ratio * coordinate_of(starter, gear->coupling.joints[0]) +
              (double)gear->coupling.offset;
    return fabs(*wanted - coordinate_of(starter, gear->coupling.joints[1])) > SAME_PLACE * (1 + fabs(*wanted));
}

// A joint that has no start of its own takes the one that its coupling asks for.
static void follow_couplings(Starter *starter) {
    const SceneJoint *joints = starter->builder->scene->joints.items;
    for (bool any = true; any;) {
        any = false;
        for (size_t i = 0; i < starter->builder->joints.count; i++) {
            const uint32_t *pair = coupled_pair(starter, i);
            if (!pair) continue;
            const Node *first = starter->joints[pair[0]].place, *second = starter->joints[pair[1]].place;
            double wanted;
            if (is_unmet(starter, &joints[i], &wanted) && first && second)
                reader_error(starter->builder->reader, second,
                             "'%s' and '%s' are coupled by '%s', which their starts do not suit; give only one",
                             joints[pair[0]].name, joints[pair[1]].name, joints[i].name);
            if (first && !second) set_start(starter, pair[1], wanted, first);
            if (second && !first)
                set_start(starter, pair[0],
                          (coordinate_of(starter, pair[1]) - (double)joints[i].coupling.offset) /
                              (double)joints[i].coupling.ratio,
                          second);
            if (!first != !second) check_limit(starter, pair[!second], &joints[i]);
            any |= !first != !second;
        }
    }
}

// Where no start says how to meet an offset, the first joint of its train stays.
static void hold_leaders(Starter *starter) {
    const Builder *builder = starter->builder;
    for (size_t i = 0; i < builder->joints.count; i++)
        if (coupled_pair(starter, i))
            starter->joints[coupled_pair(starter, i)[1]].leader = coupled_pair(starter, i)[0] + 1;
    for (size_t i = 0; i < builder->joints.count; i++) {
        const uint32_t *pair = coupled_pair(starter, i);
        double wanted;
        if (!pair || starter->joints[*pair].place ||
            !is_unmet(starter, &builder->scene->joints.items[i], &wanted))
            continue;
        uint32_t first = *pair;
        for (size_t hops = 0; starter->joints[first].leader && hops < builder->joints.count; hops++)
            first = starter->joints[first].leader - 1;
        set_start(starter, first, coordinate_of(starter, first), builder->joints.items[i].entry->node);
    }
}

// What a joint does to its second body, or undoes for its first.
static WorldPose joint_move(const SceneJoint *joint, float by) {
    Vec3 along = quat_rotate(joint->frame.orientation, (Vec3){by, 0, 0});
    if (joint->kind != JOINT_REVOLUTE) return (WorldPose){dvec3_from(along), QUAT_IDENTITY};
    Quat turn = quat_from_rotation_vector(along);
    return (WorldPose){dvec3_sub(joint->frame.position, quat_rotate_far(turn, joint->frame.position)), turn};
}

static uint32_t body_at(const Starter *starter, const SceneJoint *joint, uint32_t side) {
    return joint->bodies[side] == NO_INDEX ? (uint32_t)starter->builder->scene->bodies.count
                                           : joint->bodies[side];
}

// A rope or a spring holds no pose, and may be stretched.
static void link_bodies(Starter *starter) {
    const Scene *scene = starter->builder->scene;
    for (size_t i = 0; i <= scene->bodies.count; i++)
        starter->bodies[i] = (BodyMove){.move.orientation = QUAT_IDENTITY, .first_end = NO_INDEX};
    for (uint32_t i = 0; i < scene->joints.count; i++) {
        const SceneJoint *joint = &scene->joints.items[i];
        for (uint32_t side = 0; side < 2 && is_inside(starter, i) && !joint_is_coupling(joint->kind) &&
                                joint->kind != JOINT_DISTANCE;
             side++) {
            BodyMove *body = &starter->bodies[body_at(starter, joint, side)];
            starter->joints[i].next_ends[side] = body->first_end;
            body->first_end = 2 * i + side;
            body->is_second |= side == 1;
        }
    }
}

static bool are_alike(WorldPose a, WorldPose b, DVec3 point) {
    WorldPose at = {point, QUAT_IDENTITY};
    return dvec3_length(dvec3_sub(build_compose(a, at).position, build_compose(b, at).position)) < SAME_PLACE &&
           (double)vec3_length(quat_vector(quat_mul(a.orientation, quat_inverse(b.orientation)))) < SAME_PLACE;
}

static void reach(Starter *starter, uint32_t body, WorldPose move) {
    starter->bodies[body].move = move;
    starter->bodies[body].known = true;
    starter->queue.items[starter->queue.count++] = body;
}

static void spread_moves(Starter *starter) {
    while (starter->queue.count) {
        const BodyMove *body = &starter->bodies[starter->queue.items[--starter->queue.count]];
        for (uint32_t end = body->first_end; end != NO_INDEX;
             end = starter->joints[end / 2].next_ends[end % 2]) {
            const SceneJoint *joint = &starter->builder->scene->joints.items[end / 2];
            float by = starter->joints[end / 2].by;
            WorldPose move =
                by == 0 ? body->move : build_compose(body->move, joint_move(joint, end % 2 ? -by : by));
            uint32_t other = body_at(starter, joint, 1 - end % 2);
            if (!starter->bodies[other].known)
                reach(starter, other, move);
            else if (!are_alike(move, starter->bodies[other].move, joint->frame.position))
                reader_error(starter->builder->reader, starter->blamed,
                             "the starts would tear '%s' apart, which closes a loop; give each of the loop's "
                             "joints a start that suits",
                             joint->name);
        }
    }
}

// What cannot be pushed stays, and so does what is outside the kit. Where nothing is held, a first body stays.
static void find_moves(Starter *starter) {
    const Builder *builder = starter->builder;
    const Scene *scene = builder->scene;
    const WorldPose none = {.orientation = QUAT_IDENTITY};
    for (uint32_t i = 0; i <= scene->bodies.count; i++)
        if (i == scene->bodies.count || scene->bodies.items[i].kind != BODY_DYNAMIC ||
            builder->movers.items[i - scene->static_count].instance->depth < starter->depth)
            reach(starter, i, none);
    spread_moves(starter);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < scene->bodies.count; i++) {
            if (starter->bodies[i].known || (pass == 0 && starter->bodies[i].is_second)) continue;
            reach(starter, i, none);
            spread_moves(starter);
        }
    }
}

static void apply_moves(const Starter *starter) {
    Scene *scene = starter->builder->scene;
    for (uint32_t i = scene->static_count; i < scene->bodies.count; i++) {
        SceneBody *body = &scene->bodies.items[i];
        body->pose = build_compose(starter->bodies[body->is_frame ? body->carrier : i].move, body->pose);
    }
    for (uint32_t i = 0; i < scene->joints.count; i++) {
        SceneJoint *joint = &scene->joints.items[i];
        if (!is_inside(starter, i) || joint_is_coupling(joint->kind)) continue;
        WorldPose second = starter->bodies[body_at(starter, joint, 1)].move;
        bool has_ends = joint->kind == JOINT_DISTANCE;
        joint->frame =
            build_compose(has_ends ? starter->bodies[body_at(starter, joint, 0)].move : second, joint->frame);
        if (has_ends)
            joint->distance.end =
                build_compose(second, (WorldPose){joint->distance.end, QUAT_IDENTITY}).position;
        if (starter->joints[i].by != 0) axis_of(starter, i)->start += starter->joints[i].by;
    }
}

bool build_start(Builder *builder, uint32_t depth) {
    const Scene *scene = builder->scene;
    Starter starter = {
        .builder = builder, .depth = depth, .joints = memory_allocate(scene->joints.count, sizeof(JointMove))};
    if (!starter.joints) return reader_no_memory(builder->reader);
    for (size_t i = 0; i < builder->started.count && !reader_gave_up(builder->reader); i++)
        if (builder->started.items[i]->depth == depth) read_starts(&starter, builder->started.items[i]);
    follow_couplings(&starter);
    hold_leaders(&starter);
    follow_couplings(&starter);
    if (starter.blamed) {
        starter.bodies = memory_allocate(scene->bodies.count + 1, sizeof *starter.bodies);
        if (!starter.bodies || !ARRAY_RESERVE(starter.queue, scene->bodies.count + 1)) {
            reader_no_memory(builder->reader);
        } else {
            link_bodies(&starter);
            find_moves(&starter);
            apply_moves(&starter);
        }
    }
    free(starter.joints);
    free(starter.bodies);
    ARRAY_FREE(starter.queue);
    return !builder->reader->out_of_memory;
}
