#include "formats/scenario/robot/robot.h"

#include <string.h>

#include "formats/asset/bytes.h"
#include "formats/file.h"
#include "formats/scenario/inputs.h"
#include "formats/scenario/lookup.h"
#include "formats/scenario/parse.h"
#include "formats/scenario/robot/maker.h"
#include "sim/math/functions.h"

bool robot_is_path(const char *path) {
    return file_has_ending(path, ".urdf") || file_has_ending(path, ".xacro") || file_has_ending(path, ".xml");
}

// Names in a scenario cannot hold what parts instances or makes globs.
static const char *name_for(Reader *reader, const char *name, const char *kind) {
    if (strcmp(name, "world") == 0) return reader_format(reader, "world_%s", kind);
    char *own = (char *)reader_format(reader, "%s", name);
    for (char *next = own; (next = strpbrk(next, "/*?"));) *next = '_';
    return own;
}

static bool is_world(const UrdfLink *link) { return strcmp(link->name, "world") == 0; }

static void set_mass(Reader *reader, Node *body, MassProperties mass) {
    Mat3 m = mat3_scale(mass.inertia, 1 / mass.mass);
    const Vec3 rows[] = {m.x, {m.x.y, m.y.y, m.y.z}, {m.x.z, m.y.z, m.z.z}};
    Node inertia = node_at(body, NODE_LIST);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        robot_append(reader, &inertia, robot_vector(reader, body, dvec3_from(rows[i])));
    robot_set_number(reader, body, "mass", (double)mass.mass);
    robot_set(reader, body, "center_of_mass", robot_vector(reader, body, dvec3_from(mass.center)));
    robot_set(reader, body, "unit_inertia", inertia);
}

static void add_bodies(const RobotMaker *maker, Node *fragment) {
    static const char *const names[] = {
        [BODY_STATIC] = "static", [BODY_KINEMATIC] = "kinematic", [BODY_DYNAMIC] = "dynamic"};
    Reader *reader = maker->reader;
    Node none = node_at(fragment, NODE_LIST), sets[] = {none, none, none};
    for (uint32_t i = 0; i < maker->urdf.link_count; i++) {
        const UrdfLink *link = &maker->urdf.links[i];
        const LinkPlan *plan = &maker->plans[i];
        if (is_world(link) && plan->parts.count + plan->looks.count == 0) continue;
        BodyKind kind = plan->is_static ? BODY_STATIC : plan->carrier == i ? BODY_DYNAMIC : BODY_KINEMATIC;
        Node place = robot_place(maker, link->element), body = robot_entry(reader, &place, plan->name);
        robot_set_pose(reader, &body, link->pose);
        if (kind == BODY_KINEMATIC)
            robot_set_text(reader, &body, "frame_of", maker->plans[plan->carrier].name);
        else
            robot_set(reader, &body, "parts", plan->parts);
        if (kind == BODY_DYNAMIC && plan->mass.mass > 0) set_mass(reader, &body, plan->mass);
        if (plan->looks.count) robot_set(reader, &body, "look", plan->looks);
        robot_append(reader, &sets[kind], body);
    }
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (sets[i].count) robot_set(reader, fragment, names[i], sets[i]);
}

// Degrees or metres.
static double in_units(const UrdfJoint *joint, double value) {
    return joint->kind == URDF_REVOLUTE ? value / MATH_RADIANS_PER_DEGREE : value;
}

static void set_dynamics(Reader *reader, Node *axis, const UrdfJoint *joint) {
    if (joint->friction > 0) robot_set_number(reader, axis, "friction", joint->friction);
    if (joint->damping > 0) robot_set_number(reader, axis, "damping", joint->damping);
}

// ROS pays no heed to the limits of a joint that mimics, and so some files have ones that leave it no room.
static bool leaves_room(const UrdfJoint *joint, const UrdfJoint *leader) {
    double one = joint->multiplier * leader->lower + joint->offset,
           other = joint->multiplier * leader->upper + joint->offset;
    return fmax(fmin(one, other), joint->lower) < fmin(fmax(one, other), joint->upper);
}

static bool follows(const UrdfJoint *joint) { return joint->mimicked != NO_INDEX && joint->multiplier != 0; }

static bool keeps_limit(const RobotMaker *maker, const UrdfJoint *joint, const Node *place) {
    if (joint->lower == joint->upper && joint->mimicked == NO_INDEX)
        reader_warn(maker->reader, place, "the limit of '%s' has both ends at one place, and so locks it",
                    joint->name);
    if (!follows(joint) || leaves_room(joint, &maker->urdf.joints[joint->mimicked])) return true;
    reader_warn(maker->reader, place, "the limit of '%s' is left out, as it would keep it from mimicking '%s'",
                joint->name, maker->urdf.joints[joint->mimicked].name);
    return false;
}

typedef struct Range {
    double lower, upper;
} Range;

// Where each joint can be, by its own limit and those of the joints that mimic it. One that mimics none of
// another's motion stands at its offset.
static Range *find_ranges(const RobotMaker *maker) {
    const UrdfJoint *joints = maker->urdf.joints;
    Range *ranges = reader_allocate(maker->reader, maker->urdf.joint_count, sizeof *ranges);
    for (uint32_t i = 0; ranges && i < maker->urdf.joint_count; i++)
        ranges[i] = joints[i].mimicked == NO_INDEX || follows(&joints[i])
                        ? (Range){joints[i].lower, joints[i].upper}
                        : (Range){joints[i].offset, joints[i].offset};
    for (const UrdfJoint *joint = joints; ranges && joint < joints + maker->urdf.joint_count; joint++) {
        if (!follows(joint) || !leaves_room(joint, &joints[joint->mimicked])) continue;
        double one = (joint->lower - joint->offset) / joint->multiplier,
               other = (joint->upper - joint->offset) / joint->multiplier;
        Range *range = &ranges[joint->mimicked];
        *range = (Range){fmax(range->lower, fmin(one, other)), fmin(range->upper, fmax(one, other))};
    }
    return ranges;
}

static Node make_one_axis(const RobotMaker *maker, UrdfJoint joint, const Node *entry) {
    Reader *reader = maker->reader;
    const XmlElement *element = xml_child(joint.element, "limit");
    Node place = robot_place(maker, element ? element : joint.element), limit = node_at(&place, NODE_MAPPING),
         axis = node_at(entry, NODE_MAPPING);
    if (joint.mimicked != NO_INDEX && !follows(&joint)) joint.lower = joint.upper = joint.offset;
    robot_set(
        reader, &axis, "axis",
        robot_vector(reader, entry,
                     dvec3_from(quat_rotate(maker->urdf.links[joint.child].pose.orientation, joint.axis))));
    if (isfinite(joint.lower)) robot_set_number(reader, &limit, "lower", in_units(&joint, joint.lower));
    if (isfinite(joint.upper)) robot_set_number(reader, &limit, "upper", in_units(&joint, joint.upper));
    if (limit.count && keeps_limit(maker, &joint, &place)) robot_set(reader, &axis, "limit", limit);
    if (joint.effort > 0) robot_set_number(reader, &axis, "max_effort", joint.effort);
    if (joint.velocity > 0) robot_set_number(reader, &axis, "rated_velocity", in_units(&joint, joint.velocity));
    set_dynamics(reader, &axis, &joint);
    return axis;
}

// A planar joint has its Z along the axis, by the shortest turn, and is free in x, y and swing_z.
static Node make_d6(const RobotMaker *maker, const UrdfJoint *joint, const Node *entry) {
    static const char *const names[AXIS_COUNT] = {"x", "y", "z", "twist", "swing_y", "swing_z"};
    Reader *reader = maker->reader;
    Quat frame = maker->urdf.links[joint->child].pose.orientation;
    if (joint->kind == URDF_PLANAR)
        frame =
            quat_mul(frame, joint->axis.z > -0.999999F
                                ? quat_normalize((Quat){-joint->axis.y, joint->axis.x, 0, 1 + joint->axis.z})
                                : (Quat){1, 0, 0, 0});
    Node d6 = node_at(entry, NODE_MAPPING), axis = d6;
    robot_set(reader, &d6, "axis", robot_vector(reader, entry, dvec3_from(mat3_from_quat(frame).x)));
    robot_set(reader, &d6, "normal", robot_vector(reader, entry, dvec3_from(mat3_from_quat(frame).y)));
    robot_set_text(reader, &axis, "free", "true");
    set_dynamics(reader, &axis, joint);
    for (int i = 0; i < AXIS_COUNT; i++)
        if (joint->kind == URDF_PLANAR ? i < AXIS_Z || i == AXIS_SWING_Z
                                       : joint->kind == URDF_FLOATING || i >= AXIS_TWIST)
            robot_set(reader, &d6, names[i], axis);
    return d6;
}

static Node pair_of(Reader *reader, const Node *place, const char *first, const char *second) {
    Node list = node_at(place, NODE_LIST);
    robot_append(reader, &list, node_text_at(place, first));
    robot_append(reader, &list, node_text_at(place, second));
    return list;
}

static Node make_joint(const RobotMaker *maker, const UrdfJoint *joint) {
    Reader *reader = maker->reader;
    Node place = robot_place(maker, joint->element),
         entry = robot_entry(reader, &place, name_for(reader, joint->name, "joint"));
    const char *parent =
        is_world(&maker->urdf.links[joint->parent]) ? "world" : maker->plans[joint->parent].name;
    robot_set(reader, &entry, "bodies", pair_of(reader, &place, parent, maker->plans[joint->child].name));
    robot_set(reader, &entry, "anchor",
              robot_vector(reader, &place, maker->urdf.links[joint->child].pose.position));
    robot_set_text(reader, &entry, "collide", joint->kind == URDF_FLOATING ? "true" : "false");
    if (joint->kind == URDF_FIXED)
        robot_set(reader, &entry, "fixed", node_at(&place, NODE_MAPPING));
    else if (joint->kind != URDF_REVOLUTE && joint->kind != URDF_PRISMATIC)
        robot_set(reader, &entry, "d6", make_d6(maker, joint, &entry));
    else
        robot_set(reader, &entry, joint->kind == URDF_REVOLUTE ? "revolute" : "prismatic",
                  make_one_axis(maker, *joint, &entry));
    return entry;
}

static Node make_gear(const RobotMaker *maker, const UrdfJoint *joint) {
    Reader *reader = maker->reader;
    const char *name = name_for(reader, joint->name, "joint");
    Node place = robot_place(maker, xml_child(joint->element, "mimic")), gear = node_at(&place, NODE_MAPPING),
         entry = robot_entry(reader, &place, reader_format(reader, "%s_mimic", name));
    robot_set(
        reader, &gear, "joints",
        pair_of(reader, &place, name_for(reader, maker->urdf.joints[joint->mimicked].name, "joint"), name));
    robot_set_number(reader, &gear, "ratio", joint->multiplier);
    if (joint->offset != 0) robot_set_number(reader, &gear, "offset", in_units(joint, joint->offset));
    robot_set(reader, &entry, "gear", gear);
    return entry;
}

// A fixed joint is left out where it holds nothing: within one body, and in a base that is fixed or let go. A
// joint whose range shuts out 0 starts at the nearer end.
static void add_joints(const RobotMaker *maker, Node *fragment) {
    Node joints = node_at(fragment, NODE_LIST), starts = node_at(fragment, NODE_MAPPING);
    const Range *ranges = find_ranges(maker);
    for (uint32_t i = 0; ranges && i < maker->urdf.joint_count; i++) {
        const UrdfJoint *joint = &maker->urdf.joints[i];
        const LinkPlan *parent = &maker->plans[joint->parent], *child = &maker->plans[joint->child];
        if (joint->kind == URDF_FIXED && !child->is_joint_amended &&
            (parent->is_static || parent->carrier == child->carrier))
            continue;
        robot_append(maker->reader, &joints, make_joint(maker, joint));
        if (follows(joint))
            robot_append(maker->reader, &joints, make_gear(maker, joint));
        else if (ranges[i].lower > 0 || ranges[i].upper < 0)
            robot_set_number(maker->reader, &starts, name_for(maker->reader, joint->name, "joint"),
                             in_units(joint, ranges[i].lower > 0 ? ranges[i].lower : ranges[i].upper));
    }
    robot_set(maker->reader, fragment, "joints", joints);
    if (starts.count) robot_set(maker->reader, fragment, "start", starts);
}

static bool read_options(RobotMaker *maker, Node *kit, Node *packages) {
    const Node *base = node_find(kit, "base"), *given = node_find(kit, "packages");
    maker->free_base = base && base->kind == NODE_SCALAR && strcmp(base->text, "free") == 0;
    if (base && !maker->free_base && (base->kind != NODE_SCALAR || strcmp(base->text, "fixed") != 0))
        return reader_error(maker->reader, base, "'base' takes one of fixed, free");
    bool sound = !given || given->kind == NODE_MAPPING;
    for (uint32_t i = 0; given && sound && i < given->count; i++)
        sound = node_value(given, i)->kind == NODE_SCALAR;
    if (!sound) return reader_error(maker->reader, given, "'packages' takes a mapping of names to folders");
    if (given) *packages = *given;
    maker->packages = given ? packages : NULL;
    node_remove(kit, "base");
    node_remove(kit, "packages");
    return true;
}

static bool read_file(RobotMaker *maker, const Node *name) {
    Reader *reader = maker->reader;
    const char *path = reader_path(reader, name), *text = NULL;
    Bytes bytes;
    Error error = {0};
    bool read = bytes_read_file(&bytes, path, LIMIT_SCENARIO_BYTES, false, &error) &&
                (inputs_note_file(reader, path, &bytes) || error_no_memory(&error));
    // Some were saved with the end of a C string.
    if (read && strlen(bytes.data) + 1 == bytes.size) bytes.size--;
    if (read && bytes_decode_text(&bytes, &error) &&
        !(text = arena_copy(&reader->arena, bytes.data, bytes.size + 1, 1)))
        error_no_memory(&error);
    bytes_free(&bytes);
    if (!text) return reader_pass_on(reader, name, reader_format(reader, "cannot read %s", path), &error);
    if (!parse_add_source(reader, (SourceText){path, path, text}, &maker->whole) ||
        !parse_count_repeats(reader, name, (uint32_t)(strlen(text) / sizeof(Node))))
        return false;
    if (urdf_read(&maker->urdf, text, path, &reader->arena, &error)) return true;
    if (error.kind == ERROR_RUN) {
        reader_no_memory(reader);
    } else {
        Node place = robot_place(maker, maker->urdf.blamed);
        reader_error(reader, &place, "%s", error_message(&error));
    }
    error_clear(&error);
    return false;
}

// By name, the entries of one of the kit's own sets.
static Lookup index_entries(Reader *reader, const Node *list) {
    Lookup entries = {0};
    for (uint32_t i = 0; list && list->kind == NODE_LIST && i < list->count; i++) {
        const Node *name = node_find(&list->items[i], "name");
        if (name && name->kind == NODE_SCALAR && !lookup_set(&entries, name->text, name->count, i))
            reader_no_memory(reader);
    }
    return entries;
}

// A mass in the kit counts from the start, as it decides which links are bodies.
static void weigh_anew(UrdfLink *link, const Node *mass) {
    double amount;
    if (!mass || mass->kind != NODE_SCALAR || !number_read(mass->text, mass->count, '.', &amount) ||
        !(amount > 1e-15 && amount < ASSET_LIMIT_NUMBER))
        return;
    if (link->mass.mass > 0)
        link->mass.inertia = mat3_scale(link->mass.inertia, (float)amount / link->mass.mass);
    link->mass.mass = (float)amount;
}

static void note_amendments(RobotMaker *maker, const Node *kit) {
    const Node *dynamic = node_find(kit, "dynamic");
    Lookup bodies = index_entries(maker->reader, dynamic),
           joints = index_entries(maker->reader, node_find(kit, "joints"));
    for (uint32_t i = 0; i < maker->urdf.link_count; i++) {
        UrdfLink *link = &maker->urdf.links[i];
        LinkPlan *plan = &maker->plans[i];
        uint32_t entry = lookup_find(&bodies, plan->name, strlen(plan->name));
        plan->is_amended = entry != NO_INDEX;
        if (plan->is_amended) weigh_anew(link, node_find(&dynamic->items[entry], "mass"));
        if (link->joint == NO_INDEX) continue;
        const char *joint = name_for(maker->reader, maker->urdf.joints[link->joint].name, "joint");
        plan->is_joint_amended = lookup_find(&joints, joint, strlen(joint)) != NO_INDEX;
    }
    lookup_free(&bodies);
    lookup_free(&joints);
}

static bool check_amendments(const RobotMaker *maker, const Node *kit) {
    for (uint32_t i = 0; i < maker->urdf.link_count; i++) {
        const LinkPlan *plan = &maker->plans[i];
        if (plan->is_amended && plan->is_static)
            return reader_error(maker->reader, node_place(kit, "dynamic"),
                                "the link '%s' is fixed to the world, so its entry belongs under 'static'",
                                plan->name);
        if (plan->is_amended && plan->carrier != i)
            return reader_error(maker->reader, node_place(kit, "dynamic"),
                                "the link '%s' is only a frame on '%s', unless its entry gives it a 'mass'",
                                plan->name, maker->plans[plan->carrier].name);
    }
    return true;
}

static bool holds_base(const RobotMaker *maker) {
    bool held = false, loose = !is_world(&maker->urdf.links[*maker->urdf.order]);
    for (const UrdfJoint *joint = maker->urdf.joints; joint < maker->urdf.joints + maker->urdf.joint_count;
         joint++) {
        if (joint->parent != *maker->urdf.order) continue;
        held = true;
        loose |= joint->kind == URDF_FIXED || joint->kind == URDF_FLOATING;
    }
    return held && !loose;
}

bool robot_read(Reader *reader, Node *kit, Node *fragment) {
    RobotMaker maker = {.reader = reader};
    Node packages;
    if (!read_options(&maker, kit, &packages) || !read_file(&maker, node_find(kit, "file")) ||
        !(maker.plans = reader_allocate(reader, maker.urdf.link_count, sizeof *maker.plans)))
        return false;
    for (uint32_t i = 0; i < maker.urdf.link_count; i++) {
        Node place = robot_place(&maker, maker.urdf.links[i].element), none = node_at(&place, NODE_LIST);
        maker.plans[i] = (LinkPlan){
            .name = name_for(reader, maker.urdf.links[i].name, "link"), .parts = none, .looks = none};
    }
    if (maker.free_base && holds_base(&maker))
        return reader_error(
            reader, node_place(kit, "file"),
            "a free base lets go of fixed joints to 'world', but this robot hangs from joints that move");
    note_amendments(&maker, kit);
    if (!robot_plan_masses(&maker) || !check_amendments(&maker, kit) || !robot_check_packages(&maker) ||
        !robot_plan_shapes(&maker))
        return false;
    *fragment = node_at(&maker.whole, NODE_MAPPING);
    robot_set_text(reader, fragment, "robot", "true");
    add_bodies(&maker, fragment);
    add_joints(&maker, fragment);
    return !reader->out_of_memory;
}
