// Makes joints, in the world and in radians.
#include "formats/scenario/build/pieces.h"

#include <string.h>

// The sine of the least angle between an axis and its normal.
#define LEAST_SKEW 1e-4F

// One joint in the making.
typedef struct Joiner {
    Builder *builder;
    const Instance *instance;
    const JointSpec *spec;
    SceneJoint *joint;
    DVec3 places[2]; // of the bodies or frames that it names
} Joiner;

static JointLimit make_limit(Builder *builder, const LimitSpec *spec, bool angular) {
    JointLimit limit = {
        .enabled = true,
        .lower = GIVEN(spec, lower) ? build_in_units(spec->lower, angular) : -INFINITY,
        .upper = GIVEN(spec, upper) ? build_in_units(spec->upper, angular) : INFINITY,
        .restitution = spec->restitution,
        .spring = SPRING_OF(builder, spec, RIGID),
    };
    if (!GIVEN(spec, lower) && !GIVEN(spec, upper))
        reader_error(builder->reader, spec->node, "a limit needs 'lower', 'upper' or both");
    if (limit.lower > limit.upper)
        reader_error(builder->reader, spec->node, "the limit is upside down: 'lower' is %g and 'upper' is %g",
                     (double)spec->lower, (double)spec->upper);
    return limit;
}

static void make_axis(const Joiner *joiner, JointAxis *axis, const LimitSpec *limit, const DriveSpec *drive,
                      bool angular) {
    axis->free = true;
    if (limit) axis->limit = make_limit(joiner->builder, limit, angular);
    if (drive)
        axis->drive =
            build_drive(joiner->builder, drive, (DriveUse){joiner->joint->name, axis, angular, 0}, axis->drive);
}

// A zero `normal` is not given. Y then stays as near as it can, or else goes where a turn about Z takes it.
static void set_frame(const Joiner *joiner, const Node *node, Vec3 axis, Vec3 normal) {
    Vec3 x = build_unit(axis), z = vec3_cross(x, vec3_is_zero(normal) ? (Vec3){0, 1, 0} : build_unit(normal));
    if (vec3_length(z) < LEAST_SKEW) {
        if (!vec3_is_zero(normal))
            reader_error(joiner->builder->reader, node_place(node, "normal"),
                         "the normal must not lie along the axis");
        z = fabsf(x.y) > 0.5F ? (Vec3){0, 0, 1} : vec3_perpendicular(x);
    }
    Vec3 y = build_unit(vec3_cross(z, x));
    WorldPose local = {.orientation = quat_from_mat3((Mat3){x, y, vec3_cross(x, y)})};
    joiner->joint->frame.orientation = build_compose(joiner->instance->pose, local).orientation;
}

static DVec3 to_world(const Joiner *joiner, DVec3 point) {
    return build_compose(joiner->instance->pose, (WorldPose){point, QUAT_IDENTITY}).position;
}

static void make_fixed(const Joiner *joiner) {
    joiner->joint->fixed = SPRING_OF(joiner->builder, joiner->spec->fixed, RIGID);
}

// The bound that is left out gives way to the other, so that `max` alone may be less than the starting length.
static void make_distance(const Joiner *joiner) {
    const DistanceSpec *spec = joiner->spec->distance;
    SceneJoint *joint = joiner->joint;
    DVec3 end = joint->bodies[1] == NO_INDEX ? joint->frame.position : joiner->places[1];
    joint->distance.end = GIVEN(spec, end) ? to_world(joiner, spec->end) : end;
    float length = (float)dvec3_length(dvec3_sub(joint->distance.end, joint->frame.position));
    joint->distance.min = GIVEN(spec, min)   ? spec->min
                          : GIVEN(spec, max) ? float_min(length, spec->max)
                                             : length;
    joint->distance.max = GIVEN(spec, max) ? spec->max : float_max(length, spec->min);
    joint->distance.spring = SPRING_OF(joiner->builder, spec, RIGID);
    if (joint->distance.min > joint->distance.max)
        reader_error(joiner->builder->reader, spec->node,
                     "the range is upside down: 'min' is %g and 'max' is %g", (double)spec->min,
                     (double)spec->max);
}

static void make_spherical(const Joiner *joiner) {
    const SphericalSpec *spec = joiner->spec->spherical;
    SceneJoint *joint = joiner->joint;
    set_frame(joiner, spec->node, spec->axis, spec->normal);
    joint->spherical.swing_y = GIVEN(spec, swing) ? build_in_units(spec->swing.first, true) : -1;
    joint->spherical.swing_z = GIVEN(spec, swing) ? build_in_units(spec->swing.second, true) : -1;
    joint->spherical.twist = GIVEN(spec, twist) ? build_in_units(spec->twist, true) : -1;
}

static void make_one_axis(const Joiner *joiner, const OneAxisSpec *spec, JointAxis *axis, bool angular) {
    set_frame(joiner, spec->node, spec->axis, vec3_splat(0));
    *axis = (JointAxis){.friction = spec->friction,
                        .damping = spec->damping,
                        .armature = spec->armature,
                        .max_effort = spec->max_effort,
                        .rated_velocity = build_in_units(spec->rated_velocity, angular)};
    make_axis(joiner, axis, spec->limit, spec->drive, angular);
}

static void make_revolute(const Joiner *joiner) {
    make_one_axis(joiner, joiner->spec->revolute, &joiner->joint->revolute, true);
}

static void make_prismatic(const Joiner *joiner) {
    make_one_axis(joiner, joiner->spec->prismatic, &joiner->joint->prismatic, false);
}

// A slerp drive frees the turns that are not given, as it could not move a locked one.
static void make_d6(const Joiner *joiner) {
    const D6Spec *spec = joiner->spec->d6;
    const D6AxisSpec *axes[AXIS_COUNT] = {spec->x, spec->y, spec->z, spec->twist, spec->swing_y, spec->swing_z};
    SceneJoint *joint = joiner->joint;
    set_frame(joiner, spec->node, spec->axis, spec->normal);
    for (int i = 0; i < AXIS_COUNT; i++) {
        const D6AxisSpec *axis = axes[i];
        if (!axis) {
            joint->d6.axes[i].free = spec->slerp && i >= AXIS_TWIST;
        } else if (axis->free || axis->limit || axis->drive || axis->friction + axis->damping > 0) {
            joint->d6.axes[i] = (JointAxis){.friction = axis->friction, .damping = axis->damping};
            make_axis(joiner, &joint->d6.axes[i], axis->limit, axis->drive, i >= AXIS_TWIST);
            if (GIVEN(axis, free) && !axis->free)
                reader_error(
                    joiner->builder->reader, PLACE(axis, free),
                    "an axis with a limit, a drive, friction or damping is not locked; leave 'free' out");
        }
    }
    joint->d6.slerp_target = spec->slerp ? TURN_OF(spec->slerp) : QUAT_IDENTITY;
    if (spec->slerp)
        joint->d6.slerp =
            build_drive(joiner->builder, spec->slerp, (DriveUse){joint->name, NULL, true, 0}, joint->d6.slerp);
}

static void make_contact(const Joiner *joiner) {
    const ContactSpec *spec = joiner->spec->contact;
    set_frame(joiner, spec->node, spec->normal, vec3_splat(0));
    joiner->joint->contact.separation = spec->separation;
    joiner->joint->contact.restitution = spec->restitution;
}

static const JointSpec *spec_of(const Builder *builder, uint32_t joint) {
    return builder->joints.items[joint].entry->spec;
}

static void couple(const Joiner *joiner, const Node *node, const char *ratio_key, float ratio) {
    Builder *builder = joiner->builder;
    const Node *names = node_find(node, "joints");
    uint32_t *joints = joiner->joint->coupling.joints;
    joiner->joint->coupling.ratio = ratio;
    if (ratio == 0) reader_error(builder->reader, node_place(node, ratio_key), "'%s' must not be 0", ratio_key);
    if (joiner->spec->bodies.count || joiner->spec->collide)
        reader_error(builder->reader, node_place(joiner->spec->node, "bodies"),
                     "this joint couples two joints, and takes neither 'bodies' nor 'collide'");
    for (int i = 0; i < 2; i++) {
        const char *type = joiner->spec->gear ? "revolute or prismatic" : i == 0 ? "revolute" : "prismatic";
        joints[i] = names_find(builder, joiner->instance, &names->items[i], (Wanted){ROLE_JOINT, 0, "a joint"});
        const JointSpec *other = joints[i] == NO_INDEX ? NULL : spec_of(builder, joints[i]);
        if (other && !other->node->damaged && !(other->revolute && strstr(type, "revolute")) &&
            !(other->prismatic && strstr(type, "prismatic")))
            reader_error(builder->reader, &names->items[i], "'%s' must be a %s joint", names->items[i].text,
                         type);
    }
    if (joints[0] == joints[1] && joints[0] != NO_INDEX)
        reader_error(builder->reader, names, "a joint cannot be coupled to itself");
}

static void make_gear(const Joiner *joiner) {
    const GearSpec *spec = joiner->spec->gear;
    couple(joiner, spec->node, "ratio", spec->ratio);
    uint32_t second = joiner->joint->coupling.joints[1];
    if (second == NO_INDEX) return;
    bool angular = spec_of(joiner->builder, second)->revolute != NULL;
    units_note_axis(joiner->builder->reader, spec->node, angular);
    joiner->joint->coupling.offset = build_in_units(spec->offset, angular);
}

static void make_rack(const Joiner *joiner) {
    couple(joiner, joiner->spec->rack_and_pinion->node, "radius", joiner->spec->rack_and_pinion->radius);
}

static JointRow make_row(Builder *builder, const CustomRowSpec *spec) {
    units_note_axis(builder->reader, spec->node, vec3_is_zero(spec->linear));
    JointRow row = {
        .linear = spec->linear,
        .angular = spec->angular,
        .velocity = build_in_units(spec->velocity, vec3_is_zero(spec->linear)),
        .min_force = GIVEN(spec, min_force) ? spec->min_force : -INFINITY,
        .max_force = GIVEN(spec, max_force) ? spec->max_force : INFINITY,
        .spring = SPRING_OF(builder, spec, RIGID),
    };
    if (vec3_length_squared(row.linear) + vec3_length_squared(row.angular) < 1e-20F)
        reader_error(builder->reader, spec->node,
                     "a row needs a 'linear' or 'angular' direction that is not zero");
    if (row.min_force > row.max_force)
        reader_error(builder->reader, spec->node,
                     "the bounds are upside down: 'min_force' is above 'max_force'");
    return row;
}

static void make_custom(const Joiner *joiner) {
    const CustomSpec *spec = joiner->spec->custom;
    Builder *builder = joiner->builder;
    set_frame(joiner, spec->node, spec->axis, spec->normal);
    if (spec->rows.count == 0)
        reader_error(builder->reader, PLACE(spec, rows), "a custom joint needs at least one row");
    JointRow *rows = build_allocate(builder, spec->rows.count, sizeof *rows);
    for (uint32_t i = 0; rows && i < spec->rows.count; i++) rows[i] = make_row(builder, &spec->rows.items[i]);
    joiner->joint->custom.rows = rows;
    joiner->joint->custom.count = spec->rows.count;
}

static const struct {
    const char *key;
    void (*make)(const Joiner *joiner);
} kinds[JOINT_KIND_COUNT] = {
    [JOINT_FIXED] = {"fixed", make_fixed},
    [JOINT_DISTANCE] = {"distance", make_distance},
    [JOINT_SPHERICAL] = {"spherical", make_spherical},
    [JOINT_REVOLUTE] = {"revolute", make_revolute},
    [JOINT_PRISMATIC] = {"prismatic", make_prismatic},
    [JOINT_D6] = {"d6", make_d6},
    [JOINT_CONTACT] = {"contact", make_contact},
    [JOINT_GEAR] = {"gear", make_gear},
    [JOINT_RACK_AND_PINION] = {"rack_and_pinion", make_rack},
    [JOINT_CUSTOM] = {"custom", make_custom},
};

// The anchor's default is the second body's position, or the first's if the second is the world.
static void join_bodies(Joiner *joiner) {
    Builder *builder = joiner->builder;
    SceneJoint *joint = joiner->joint;
    const Node *names = PLACE(joiner->spec, bodies);
    bool found = true;
    for (int i = 0; i < 2; i++) {
        if (strcmp(names->items[i].text, "world") == 0) continue;
        joint->bodies[i] = names_find(builder, joiner->instance, &names->items[i], ANY_BODY);
        found &= joint->bodies[i] != NO_INDEX;
        if (joint->bodies[i] == NO_INDEX) continue;
        const SceneBody *body = &builder->scene->bodies.items[joint->bodies[i]];
        joint->frame.position = joiner->places[i] = body->pose.position;
        if (body->is_frame) joint->bodies[i] = body->carrier;
    }
    if (found && joint->bodies[0] == joint->bodies[1])
        reader_error(builder->reader, names, "a joint cannot join '%s' to itself", names->items[0].text);
    joint->collides_if_apart = !GIVEN(joiner->spec, collide) && !joint->collide &&
                               count_min(joint->bodies[0], joint->bodies[1]) < builder->scene->static_count;
    if (GIVEN(joiner->spec, anchor)) joint->frame.position = to_world(joiner, joiner->spec->anchor);
}

static void make_joint(Builder *builder, const Copy *copy, SceneJoint *joint) {
    const JointSpec *spec = copy->entry->spec;
    Joiner joiner = {.builder = builder, .instance = copy->instance, .spec = spec, .joint = joint};
    memset(joint, 0, sizeof *joint);
    joint->name = copy->name;
    joint->bodies[0] = joint->bodies[1] = NO_INDEX;
    joint->frame.orientation = copy->instance->pose.orientation;
    joint->collide = GIVEN(spec, collide) ? spec->collide : spec->distance != NULL;
    joint->break_duration = spec->breaks ? spec->breaks->duration : DEFAULT_BREAK_DURATION;
    joint->break_force = spec->breaks && GIVEN(spec->breaks, force) ? spec->breaks->force : INFINITY;
    joint->break_torque = spec->breaks && GIVEN(spec->breaks, torque) ? spec->breaks->torque : INFINITY;
    if (spec->breaks && !GIVEN(spec->breaks, force) && !GIVEN(spec->breaks, torque) &&
        !spec->breaks->node->damaged)
        reader_error(builder->reader, spec->breaks->node, "'break' needs 'force', 'torque' or both");
    if (spec->bodies.count) join_bodies(&joiner);
    for (JointKind kind = 0; kind < JOINT_KIND_COUNT && !spec->node->damaged; kind++) {
        if (!node_find(spec->node, kinds[kind].key)) continue;
        joint->kind = kind;
        kinds[kind].make(&joiner);
    }
}

// What is outside a kit sees it as it starts, so the innermost kits come first.
static bool make_joints(Builder *builder) {
    uint32_t deepest = 0;
    for (size_t i = 0; i < builder->joints.count; i++)
        deepest = count_max(deepest, builder->joints.items[i].instance->depth);
    for (size_t i = 0; i < builder->started.count; i++)
        deepest = count_max(deepest, builder->started.items[i]->depth);
    for (uint32_t depth = deepest + 1; depth-- > 0;) {
        for (size_t i = 0; i < builder->joints.count && !reader_gave_up(builder->reader); i++)
            if (builder->joints.items[i].instance->depth == depth)
                (builder->joints.items[i].plan ? build_bond_joint : make_joint)(
                    builder, &builder->joints.items[i], &builder->scene->joints.items[i]);
        if (reader_gave_up(builder->reader) || (!builder->reader->error_count && !build_start(builder, depth)))
            return false;
    }
    return true;
}

// As a mimic with a multiplier of 0 is.
static bool is_pinned(const SceneJoint *joint) {
    const JointLimit *limit = joint->kind == JOINT_REVOLUTE    ? &joint->revolute.limit
                              : joint->kind == JOINT_PRISMATIC ? &joint->prismatic.limit
                                                               : NULL;
    return limit && limit->enabled && limit->lower == limit->upper;
}

// A glob means the joints that have motors: in a robot, not those that mimic, float, are planar or cannot move.
static bool mark_drivable(Builder *builder) {
    const SceneJoint *joints = builder->scene->joints.items;
    bool *unpowered = reader_allocate(builder->reader, builder->joints.count, sizeof *unpowered);
    for (size_t i = 0; unpowered && i < builder->joints.count; i++)
        if (joints[i].kind == JOINT_GEAR && builder->joints.items[i].instance->articulation &&
            joints[i].coupling.joints[1] != NO_INDEX)
            unpowered[joints[i].coupling.joints[1]] = true;
        else if (builder->joints.items[i].instance->articulation && is_pinned(&joints[i]))
            unpowered[i] = true;
    for (size_t i = 0; unpowered && i < builder->joints.count; i++)
        if (joints[i].kind == JOINT_D6
                ? !builder->joints.items[i].instance->articulation
                : (joints[i].kind == JOINT_REVOLUTE || joints[i].kind == JOINT_PRISMATIC) && !unpowered[i])
            names_add_role(builder, joints[i].name, ROLE_AXIS);
    return unpowered != NULL;
}

bool build_joints(Builder *builder) {
    Scene *scene = builder->scene;
    if (!ARRAY_RESIZE(scene->joints, builder->joints.count)) return reader_no_memory(builder->reader);
    if (scene->joints.count) memset(scene->joints.items, 0, scene->joints.count * sizeof *scene->joints.items);
    if (!make_joints(builder) || !mark_drivable(builder)) return false;
    for (uint32_t i = 0; i < scene->joints.count; i++) {
        const SceneJoint *joint = &scene->joints.items[i];
        bool angular = joint->kind == JOINT_REVOLUTE, has_axis = angular || joint->kind == JOINT_PRISMATIC;
        if (has_axis)
            build_check_lag(builder,
                            (angular ? spec_of(builder, i)->revolute : spec_of(builder, i)->prismatic)->drive,
                            (DriveUse){joint->name, &joint->revolute, angular, 0}, joint->revolute.drive);
    }
    return !reader_gave_up(builder->reader);
}
