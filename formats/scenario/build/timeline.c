// Turns the timeline's entries into actions, in the order of their steps and each with whole values.
#include "formats/scenario/build/builder.h"

#include <string.h>

#define DYNAMIC_BODY ((Wanted){ROLE_DYNAMIC, 0, "a dynamic body"})
#define LOADED_BODY ((Wanted){ROLE_DYNAMIC, ROLE_FRAME, "a dynamic body"})
#define MOVING_BODY ((Wanted){ROLE_MOVING, 0, "a kinematic or dynamic body"})
#define ANY_JOINT ((Wanted){ROLE_JOINT, 0, "a joint"})
#define DRIVABLE_JOINT ((Wanted){ROLE_AXIS, ROLE_JOINT, "a joint"})
#define ANY_CLOTH ((Wanted){ROLE_CLOTH, 0, "a cloth"})

typedef struct Timed {
    uint32_t step, index;
} Timed;

// The entry in hand, and what the ones before it have left.
typedef struct Director {
    Builder *builder;
    const ActionSpec *spec;
    Action blank; // with the entry's steps
    Wind wind;
    uint64_t action_count;
    uint32_t *last_drives; // for each drive of each joint, one more than the action that set it last
} Director;

// The actions that take a vector, in the order in which those of one entry act.
static const struct {
    const char *key;
    size_t offset;
    ActionKind kind;
    bool lasts, has_point, sets_motion, in_degrees;
} pushes[] = {
    {"velocity", offsetof(ActionSpec, velocity), ACTION_VELOCITY, .sets_motion = true},
    {"angular_velocity", offsetof(ActionSpec, angular_velocity), ACTION_ANGULAR_VELOCITY, .sets_motion = true,
     .in_degrees = true},
    {"impulse", offsetof(ActionSpec, impulse), ACTION_IMPULSE, .has_point = true},
    {"velocity_change", offsetof(ActionSpec, velocity_change), ACTION_VELOCITY_CHANGE, .lasts = false},
    {"angular_impulse", offsetof(ActionSpec, angular_impulse), ACTION_ANGULAR_IMPULSE, .lasts = false},
    {"force", offsetof(ActionSpec, force), ACTION_FORCE, .lasts = true, .has_point = true},
    {"acceleration", offsetof(ActionSpec, acceleration), ACTION_ACCELERATION, .lasts = true},
    {"torque", offsetof(ActionSpec, torque), ACTION_TORQUE, .lasts = true},
};

static bool select_targets(const Director *director, Wanted wanted, Targets *selection) {
    return names_select(director->builder, &director->builder->world, PLACE(director->spec, target), wanted,
                        selection);
}

static bool add(const Director *director, ActionKind kind, Action action) {
    action.kind = kind;
    return ARRAY_PUSH(director->builder->scene->timeline, action) ||
           reader_no_memory(director->builder->reader);
}

static void add_on_bodies(const Director *director, ActionKind kind, Wanted wanted, Action action) {
    Targets selection;
    if (!select_targets(director, wanted, &selection)) return;
    action.targets = selection.bodies;
    add(director, kind, action);
}

// For an action that cloths take too, as the kind `of_cloths`.
static void add_on_both(const Director *director, ActionKind kind, ActionKind of_cloths, Wanted wanted,
                        Action action) {
    Targets selection;
    if (!select_targets(director, wanted, &selection)) return;
    action.targets = selection.bodies;
    if (action.targets.count || !selection.cloths.count) add(director, kind, action);
    action.targets = selection.cloths;
    if (action.targets.count) add(director, of_cloths, action);
}

static void add_pushes(const Director *director) {
    const ActionSpec *spec = director->spec;
    bool lasts = false, has_point = false;
    for (size_t i = 0; i < COUNT_OF(pushes); i++) {
        if (!node_find(spec->node, pushes[i].key)) continue;
        Action action = director->blank;
        memcpy(&action.vector, (const char *)spec + pushes[i].offset, sizeof action.vector);
        if (pushes[i].in_degrees) action.vector = build_radians(action.vector);
        if (pushes[i].lasts && GIVEN(spec, until)) action.until = build_step(director->builder, spec->until);
        if (action.until <= action.step)
            reader_error(director->builder->reader, PLACE(spec, until),
                         "'until' must be at least one step after 'at'");
        action.has_position = pushes[i].has_point && GIVEN(spec, point);
        if (action.has_position) action.pose.position = spec->point;
        Wanted wanted = pushes[i].sets_motion            ? MOVING_BODY
                        : action_is_load(pushes[i].kind) ? LOADED_BODY
                                                         : DYNAMIC_BODY;
        bool force = pushes[i].kind == ACTION_FORCE;
        if ((force && !action.has_position) || pushes[i].kind == ACTION_ACCELERATION)
            add_on_both(director, pushes[i].kind, force ? ACTION_CLOTH_FORCE : ACTION_CLOTH_ACCELERATION,
                        or_cloth(wanted), action);
        else
            add_on_bodies(director, pushes[i].kind, wanted, action);
        lasts |= pushes[i].lasts;
        has_point |= pushes[i].has_point;
    }
    if (GIVEN(spec, until) && !lasts)
        reader_error(
            director->builder->reader, PLACE(spec, until),
            "only 'force', 'acceleration' and 'torque' last until a time; undo the others with a second entry");
    if (GIVEN(spec, point) && !has_point)
        reader_error(director->builder->reader, PLACE(spec, point), "'point' goes with 'force' or 'impulse'");
}

static void add_teleport(const Director *director) {
    const TeleportSpec *spec = director->spec->teleport;
    Action action = director->blank;
    action.pose = POSE_OF(spec);
    action.has_position = GIVEN(spec, position);
    action.has_orientation = TURN_GIVEN(spec);
    action.keep_inertia = spec->keep_inertia || director->spec->keep_inertia;
    if (!action.has_position && !action.has_orientation)
        reader_error(director->builder->reader, spec->node, "a teleport needs a position, a rotation or both");
    add_on_bodies(director, ACTION_TELEPORT, MOVING_BODY, action);
}

static Wanted able_to_become(const ActionSpec *spec) {
    return spec->become == BECOME_DYNAMIC
               ? (Wanted){ROLE_WEIGHTED, 0, "a kinematic or dynamic body that has mass"}
               : MOVING_BODY;
}

static void add_body_actions(const Director *director) {
    const ActionSpec *spec = director->spec;
    if (GIVEN(spec, enable))
        add_on_both(director, spec->enable ? ACTION_ENABLE : ACTION_DISABLE,
                    spec->enable ? ACTION_CLOTH_ENABLE : ACTION_CLOTH_DISABLE, or_cloth(SOLID_BODY),
                    director->blank);
    if (GIVEN(spec, become))
        add_on_bodies(director,
                      spec->become == BECOME_DYNAMIC ? ACTION_BECOME_DYNAMIC : ACTION_BECOME_KINEMATIC,
                      able_to_become(spec), director->blank);
    if (spec->teleport) add_teleport(director);
    add_pushes(director);
    if (GIVEN(spec, sleep) && GIVEN(spec, wake))
        reader_error(director->builder->reader, PLACE(spec, wake), "'sleep' and 'wake' exclude each other");
    if (GIVEN(spec, wake) && !spec->wake)
        reader_error(director->builder->reader, PLACE(spec, wake),
                     "'wake: false' does nothing; to put a body to sleep, use 'sleep: true'");
    if (GIVEN(spec, sleep) || spec->wake)
        add_on_bodies(director, spec->sleep ? ACTION_SLEEP : ACTION_WAKE, DYNAMIC_BODY, director->blank);
}

// A set of one of another's members.
static IndexSet only(IndexSet set, uint32_t member) { return (IndexSet){&set.items[member], 1}; }

// NULL for the slerp drive.
static const JointAxis *axis_of(const SceneJoint *joint, uint32_t axis) {
    if (joint->kind != JOINT_D6) return joint->kind == JOINT_REVOLUTE ? &joint->revolute : &joint->prismatic;
    return axis == AXIS_SLERP ? NULL : &joint->d6.axes[axis];
}

static const JointDrive *first_drive(const SceneJoint *joint, uint32_t axis) {
    return axis == AXIS_SLERP ? &joint->d6.slerp : &axis_of(joint, axis)->drive;
}

static bool choose_d6_axis(Reader *reader, const DriveSpec *spec, const SceneJoint *joint, uint32_t *axis) {
    uint32_t drives = 0;
    for (uint32_t i = 0; i < DRIVES_PER_JOINT && !GIVEN(spec, axis); i++) {
        if (!first_drive(joint, i)->enabled) continue;
        *axis = i;
        drives++;
    }
    if (!GIVEN(spec, axis) && drives != 1)
        return reader_error(reader, spec->node, "'%s' has %u drives, so this needs an 'axis'", joint->name,
                            drives);
    const JointAxis *axes = joint->d6.axes;
    bool movable = *axis == AXIS_SLERP
                       ? axes[AXIS_TWIST].free || axes[AXIS_SWING_Y].free || axes[AXIS_SWING_Z].free
                       : axes[*axis].free;
    return movable || reader_error(reader, PLACE(spec, axis), "that axis of '%s' is locked", joint->name);
}

static bool choose_axis(Reader *reader, const DriveSpec *spec, const SceneJoint *joint, uint32_t *axis) {
    *axis = spec->axis;
    if (joint->kind == JOINT_D6) {
        if (!choose_d6_axis(reader, spec, joint, axis)) return false;
    } else if (joint->kind != JOINT_REVOLUTE && joint->kind != JOINT_PRISMATIC) {
        return reader_error(reader, spec->node, "'%s' has no drive: only revolute, prismatic and d6 joints do",
                            joint->name);
    } else if (GIVEN(spec, axis)) {
        return reader_error(reader, PLACE(spec, axis), "'%s' is no d6 joint, so its drive has no 'axis'",
                            joint->name);
    }
    if (*axis == AXIS_SLERP ? GIVEN(spec, velocity) || GIVEN(spec, position) || spec->file : TURN_GIVEN(spec))
        return reader_error(reader, spec->node,
                            "a slerp drive takes a 'rotation', and any other a 'position' and a 'velocity'");
    return true;
}

// Cues are built after the drives that are in force by then.
static void find_last_drives(Director *director) {
    const Scene *scene = director->builder->scene;
    director->last_drives =
        reader_allocate(director->builder->reader, scene->joints.count, DRIVES_PER_JOINT * sizeof(uint32_t));
    for (uint32_t i = 0; director->last_drives && i < scene->timeline.count; i++) {
        const Action *action = &scene->timeline.items[i];
        if (action->kind == ACTION_DRIVE)
            director->last_drives[(size_t)action->targets.items[0] * DRIVES_PER_JOINT + action->axis] = i + 1;
    }
}

static void add_drives(Director *director, IndexSet joints) {
    Builder *builder = director->builder;
    Scene *scene = builder->scene;
    const DriveSpec *spec = director->spec->drive;
    if (!director->last_drives) find_last_drives(director);
    for (uint32_t i = 0; director->last_drives && i < joints.count; i++) {
        const SceneJoint *joint = &scene->joints.items[joints.items[i]];
        Action action = director->blank;
        if (builder->joints.items[joints.items[i]].entry->node->damaged ||
            !choose_axis(builder->reader, spec, joint, &action.axis))
            return;
        uint32_t *last = &director->last_drives[(size_t)joints.items[i] * DRIVES_PER_JOINT + action.axis];
        const Action *before = *last ? &scene->timeline.items[*last - 1] : NULL;
        action.targets = only(joints, i);
        DriveUse use = {joint->name, axis_of(joint, action.axis),
                        joint->kind == JOINT_REVOLUTE || action.axis >= AXIS_TWIST, action.step};
        action.drive =
            build_drive(builder, spec, use, before ? before->drive : *first_drive(joint, action.axis));
        build_check_lag(builder, spec, use, action.drive);
        if (action.axis == AXIS_SLERP)
            action.pose.orientation = TURN_GIVEN(spec) ? TURN_OF(spec)
                                      : before         ? before->pose.orientation
                                                       : joint->d6.slerp_target;
        if (!add(director, ACTION_DRIVE, action)) return;
        *last = (uint32_t)scene->timeline.count;
    }
}

static bool can_take_effort(Reader *reader, const ActionSpec *spec, const SceneJoint *joint) {
    if (joint->kind == JOINT_D6)
        return !GIVEN(spec, axis)
                   ? reader_error(reader, spec->node, "'%s' is a d6 joint, so its effort needs an 'axis'",
                                  joint->name)
                   : joint->d6.axes[spec->axis].free ||
                         reader_error(reader, PLACE(spec, axis), "that axis of '%s' is locked", joint->name);
    if (joint->kind != JOINT_REVOLUTE && joint->kind != JOINT_PRISMATIC)
        return reader_error(reader, PLACE(spec, effort),
                            "'%s' takes no effort: only revolute, prismatic and d6 joints do", joint->name);
    return !GIVEN(spec, axis) || reader_error(reader, PLACE(spec, axis),
                                              "'%s' is no d6 joint, so its effort has no 'axis'", joint->name);
}

static void add_effort(const Director *director, IndexSet joints) {
    Builder *builder = director->builder;
    const ActionSpec *spec = director->spec;
    for (uint32_t i = 0; i < joints.count; i++) {
        const SceneJoint *joint = &builder->scene->joints.items[joints.items[i]];
        if (builder->joints.items[joints.items[i]].entry->node->damaged ||
            !can_take_effort(builder->reader, spec, joint))
            return;
        units_note_axis(builder->reader, spec->node, joint->kind == JOINT_REVOLUTE || spec->axis >= AXIS_TWIST);
    }
    Action action = director->blank;
    action.targets = joints;
    action.axis = spec->axis;
    action.effort = spec->effort;
    add(director, ACTION_EFFORT, action);
}

static void add_joint_actions(Director *director) {
    const Node *breaks = node_find(director->spec->node, "break");
    Targets selection;
    if (director->spec->drive && select_targets(director, DRIVABLE_JOINT, &selection))
        add_drives(director, selection.joints);
    if (GIVEN(director->spec, effort) && select_targets(director, DRIVABLE_JOINT, &selection))
        add_effort(director, selection.joints);
    if (!breaks || !select_targets(director, ANY_JOINT, &selection)) return;
    Action action = director->blank;
    action.targets = selection.joints;
    if (director->spec->breaks)
        add(director, ACTION_BREAK, action);
    else
        reader_error(director->builder->reader, breaks,
                     "'break' can only be true: a broken joint is not mended");
}

static bool find_pin(Builder *builder, uint32_t cloth_index, const Node *name, uint32_t *pin) {
    const SceneCloth *cloth = &builder->scene->cloths.items[cloth_index];
    for (*pin = 0; *pin < cloth->pin_count; ++*pin)
        if (strcmp(cloth->pins[*pin].name, name->text) == 0) return true;
    if (builder->cloths.items[cloth_index].entry->node->damaged) return false;
    Nearest nearest = {.word = name->text};
    for (uint32_t i = 0; i < cloth->pin_count; i++) nearest_offer(&nearest, cloth->pins[i].name);
    return reader_error(builder->reader, name, "'%s' has no pin named '%s'%s", cloth->name, name->text,
                        nearest_hint(builder->reader, &nearest));
}

static void add_pin_actions(const Director *director, const char *key, ActionKind kind) {
    const Node *names = node_find(director->spec->node, key);
    Targets selection;
    if (!names || !select_targets(director, ANY_CLOTH, &selection)) return;
    Action action = director->blank;
    action.has_position = kind == ACTION_PIN && GIVEN(director->spec, position);
    if (action.has_position) action.pose.position = director->spec->position;
    for (uint32_t i = 0; i < selection.cloths.count; i++) {
        action.targets = only(selection.cloths, i);
        for (uint32_t k = 0; k < names->count; k++)
            if (!find_pin(director->builder, selection.cloths.items[i], &names->items[k], &action.pin) ||
                !add(director, kind, action))
                return;
    }
}

static void add_pressure(const Director *director) {
    Targets selection;
    if (!GIVEN(director->spec, pressure) || !select_targets(director, ANY_CLOTH, &selection)) return;
    Action action = director->blank;
    action.targets = selection.cloths;
    action.vector.x = director->spec->pressure;
    for (uint32_t i = 0; i < action.targets.count; i++) {
        const SceneCloth *cloth = &director->builder->scene->cloths.items[action.targets.items[i]];
        if (cloth->model == MODEL_FABRIC) continue;
        reader_error(director->builder->reader, PLACE(director->spec, pressure),
                     "'%s' is a cloth of links, which holds no pressure", cloth->name);
        return;
    }
    add(director, ACTION_PRESSURE, action);
}

static void add_world_actions(Director *director) {
    const ActionSpec *spec = director->spec;
    Action action = director->blank;
    if (spec->wind) {
        action.wind = director->wind = build_wind(spec->wind, director->wind);
        add(director, ACTION_WIND, action);
    }
    action.vector = spec->gravity;
    if (GIVEN(spec, gravity)) add(director, ACTION_GRAVITY, action);
}

static void add_entry(Director *director) {
    Builder *builder = director->builder;
    const ActionSpec *spec = director->spec;
    size_t before = builder->scene->timeline.count;
    add_body_actions(director);
    add_joint_actions(director);
    add_pin_actions(director, "release", ACTION_RELEASE);
    add_pin_actions(director, "pin", ACTION_PIN);
    add_pressure(director);
    bool targeted = builder->scene->timeline.count > before;
    add_world_actions(director);
    if (builder->reader->error_count) return;
    if (builder->scene->timeline.count == before)
        reader_error(builder->reader, spec->node, "this entry has no action");
    else if (GIVEN(spec, target) && !targeted)
        reader_error(builder->reader, PLACE(spec, target),
                     "'wind' and 'gravity' act on the whole scene, and take no target");
    else if (director->blank.step >= builder->last_step)
        reader_warn(builder->reader, PLACE(spec, at), "this never happens: the run ends at %g s",
                    builder->last_step / builder->scene->rate);
}

// A kinematic body that becomes dynamic at any time may be pushed.
static void note_new_roles(Director *director) {
    Builder *builder = director->builder;
    Targets selection;
    if (director->spec->become != BECOME_DYNAMIC ||
        !select_targets(director, able_to_become(director->spec), &selection))
        return;
    for (uint32_t i = 0; i < selection.bodies.count; i++)
        names_add_role(builder, builder->scene->bodies.items[selection.bodies.items[i]].name, ROLE_DYNAMIC);
}

// A drive is an action for each joint, and a pin for each cloth. They are counted before any is made.
static bool count_actions(Director *director) {
    const ActionSpec *spec = director->spec;
    uint64_t pins = (uint64_t)spec->release.count + spec->pin.count, count = 0;
    Targets selection;
    if (spec->drive && select_targets(director, ANY_JOINT, &selection)) count += selection.joints.count;
    if (pins && select_targets(director, ANY_CLOTH, &selection)) count += pins * selection.cloths.count;
    director->action_count += count ? count : 1;
    director->builder->reader->stopped |= director->action_count > LIMIT_OBJECTS;
    return director->action_count <= LIMIT_OBJECTS ||
           reader_error(
               director->builder->reader, spec->node,
               "with one for each joint and pin that it names, the timeline passes the limit of %d actions",
               LIMIT_OBJECTS);
}

static int compare_times(const void *first, const void *second) {
    const Timed *a = first, *b = second;
    return a->step != b->step ? (a->step > b->step) - (a->step < b->step)
                              : (a->index > b->index) - (a->index < b->index);
}

void build_timeline(Builder *builder) {
    const ActionSpec *specs = builder->top->timeline.items;
    Timed *order = reader_allocate(builder->reader, builder->top->timeline.count, sizeof *order);
    if (!order) return;
    Director director = {.builder = builder, .wind = builder->scene->wind};
    size_t count = 0;
    for (uint32_t i = 0; i < builder->top->timeline.count; i++) {
        director.spec = &specs[i];
        if (GIVEN(&specs[i], target)) note_new_roles(&director);
        if (specs[i].node->damaged) continue;
        if (!count_actions(&director)) return;
        order[count++] = (Timed){build_step(builder, specs[i].at), i};
    }
    qsort(order, count, sizeof *order, compare_times);
    for (size_t i = 0; i < count && !reader_gave_up(builder->reader); i++) {
        director.spec = &specs[order[i].index];
        director.blank =
            (Action){.step = order[i].step, .until = order[i].step + 1, .pose.orientation = QUAT_IDENTITY};
        add_entry(&director);
    }
}
