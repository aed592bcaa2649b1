#include "formats/asset/urdf.h"

#include <stdarg.h>
#include <string.h>

#include "formats/nearest.h"
#include "formats/text.h"
#include "sim/math/functions.h"

// Exporters write 1e16 and the like for a limit or an effort that is none.
#define NO_BOUND 1e6
// What their arithmetic leaves of an inertia of 0, in kg m^2 or for each kg.
#define ROUNDED_ZERO 1e-15

typedef struct NamedElement {
    const char *name;
    const XmlElement *element;
    uint32_t index;
} NamedElement;

// Sorted by name, and then as they are written.
typedef struct NameIndex {
    NamedElement *items;
    uint32_t count;
} NameIndex;

typedef struct UrdfReader {
    Urdf *urdf;
    Arena *arena;
    Error *error;
    NameIndex links, joints, materials;
} UrdfReader;

__attribute__((format(printf, 3, 4))) static bool refuse(const UrdfReader *reader, const XmlElement *element,
                                                         const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_format_into(reader->arena, format, arguments);
    va_end(arguments);
    reader->urdf->blamed = element;
    return text ? error_set(reader->error, ERROR_INPUT, "%s", text) : error_no_memory(reader->error);
}

static void *allocate(const UrdfReader *reader, size_t count, size_t size) {
    void *block = arena_allocate(reader->arena, count, size);
    if (!block) error_no_memory(reader->error);
    return block;
}

// Some files leave in $(optenv NAME DEFAULT). The default is taken, so that no run depends on the environment.
static Span without_optenv(const char *text) {
    Span whole = scan_trim((Span){text, strlen(text)}), rest = whole, word;
    if (!scan_word(&rest, &word) || !scan_equals(word, "$(optenv") || !scan_word(&rest, &word) ||
        !rest.length || strchr(rest.text, ')') != rest.text + rest.length - 1)
        return whole;
    return (Span){rest.text, rest.length - 1};
}

static bool is_unexpanded(const XmlElement *element, const char *text) {
    if (strcmp(element->name, "origin") == 0) text = without_optenv(text).text;
    return strstr(text, "${") || strstr(text, "$(");
}

// Tags for other programs may hold $(find ...) even in a file that has been expanded.
static const XmlElement *find_xacro(const XmlElement *robot) {
    bool is_read = false;
    for (const XmlElement *element = robot; element; element = element->following) {
        if (strncmp(element->name, "xacro:", strlen("xacro:")) == 0) return element;
        if (element->parent == robot)
            is_read = strcmp(element->name, "link") == 0 || strcmp(element->name, "joint") == 0;
        for (const char **pair = element->attributes; is_read && *pair; pair += 2)
            if (is_unexpanded(element, pair[1])) return element;
    }
    return NULL;
}

// Leaves the values as they are if the attribute or the element is not there. A `bound` may be infinite.
static bool read_numbers(const UrdfReader *reader, const XmlElement *element, const char *name, double *values,
                         int count, bool bound) {
    if (!element) return true;
    const char *text = xml_attribute(element, name);
    Span rest = without_optenv(text ? text : ""), word;
    bool fine = true;
    for (int i = 0; text && fine && i < count; i++) {
        if (scan_word(&rest, &word) && i + 1 < count && word.text[word.length - 1] == ',') word.length--;
        if (bound && scan_is_listed(word, "inf -inf +inf infinity -infinity"))
            values[i] = *word.text == '-' ? -HUGE_VAL : HUGE_VAL;
        else
            fine = word.length && scan_is_number(word, &values[i]) &&
                   (bound || fabs(values[i]) <= ASSET_LIMIT_NUMBER);
    }
    return !text || (fine && !scan_word(&rest, &word)) ||
           refuse(reader, element, "'%s' of <%s> takes %s below %g, not '%.60s'", name, element->name,
                  count == 1   ? "a number"
                  : count == 3 ? "3 numbers, with spaces between and each"
                               : "4 numbers, each",
                  ASSET_LIMIT_NUMBER, text);
}

static bool read_number(const UrdfReader *reader, const XmlElement *element, const char *name, double *value) {
    return read_numbers(reader, element, name, value, 1, false);
}

static bool read_vector(const UrdfReader *reader, const XmlElement *element, const char *name, DVec3 *vector) {
    double values[3] = {vector->x, vector->y, vector->z};
    bool fine = read_numbers(reader, element, name, values, 3, false);
    *vector = (DVec3){values[0], values[1], values[2]};
    return fine;
}

static bool require(const UrdfReader *reader, const XmlElement *element, const char *name) {
    const char *text = xml_attribute(element, name);
    return (text && *text) || refuse(reader, element, "<%s> needs '%s'", element->name, name);
}

static bool read_amount(const UrdfReader *reader, const XmlElement *element, const char *name, double *value) {
    return read_number(reader, element, name, value) &&
           (!element || *value >= 0 ||
            refuse(reader, element, "'%s' of <%s> must not be negative", name, element->name));
}

static bool read_origin(const UrdfReader *reader, const XmlElement *holder, WorldPose *pose) {
    const XmlElement *origin = xml_child(holder, "origin");
    DVec3 angles = {0};
    *pose = (WorldPose){.orientation = QUAT_IDENTITY};
    if (!read_vector(reader, origin, "xyz", &pose->position) || !read_vector(reader, origin, "rpy", &angles))
        return false;
    pose->orientation = quat_from_degrees(dvec3_scale(angles, 1 / MATH_RADIANS_PER_DEGREE));
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const NamedElement *)a)->name, ((const NamedElement *)b)->name);
}

static int compare_named(const void *first, const void *second) {
    const NamedElement *a = first, *b = second;
    return compare_names(a, b) ? compare_names(a, b) : (a->index > b->index) - (a->index < b->index);
}

// Links and joints are the robot's children. A material with a colour may be defined in any visual too.
static bool index_names(const UrdfReader *reader, const XmlElement *robot, const char *tag, NameIndex *index) {
    bool unique = index != &reader->materials;
    for (int pass = 0; pass < 2; pass++) {
        if (pass && !(index->items = allocate(reader, index->count, sizeof *index->items))) return false;
        index->count = 0;
        for (const XmlElement *element = robot; element; element = element->following) {
            const char *name = xml_attribute(element, "name");
            if (strcmp(element->name, tag) != 0 ||
                (unique ? element->parent != robot : !name || !xml_child(element, "color")))
                continue;
            if (unique && !require(reader, element, "name")) return false;
            if (pass) index->items[index->count] = (NamedElement){name, element, index->count};
            index->count++;
        }
    }
    qsort(index->items, index->count, sizeof *index->items, compare_named);
    for (uint32_t i = 1; unique && i < index->count; i++)
        if (compare_names(&index->items[i - 1], &index->items[i]) == 0)
            return refuse(reader, index->items[i].element, "there is a %s named '%s' already, on line %u", tag,
                          index->items[i].name, index->items[i - 1].element->line);
    return true;
}

static const NamedElement *find_name(NameIndex index, const char *name) {
    const NamedElement *found = name ? bsearch(&(NamedElement){.name = name}, index.items, index.count,
                                               sizeof *index.items, compare_names)
                                     : NULL;
    while (found && found > index.items && compare_names(found - 1, found) == 0) found--;
    return found;
}

// What an attribute names: a link or a joint.
static bool read_reference(const UrdfReader *reader, const XmlElement *element, const char *what,
                           NameIndex index, uint32_t *found) {
    if (!require(reader, element, what)) return false;
    Nearest nearest = {.word = xml_attribute(element, what)};
    const NamedElement *named = find_name(index, nearest.word);
    if (named) *found = named->index;
    for (uint32_t i = 0; !named && i < index.count; i++) nearest_offer(&nearest, index.items[i].name);
    return named || refuse(reader, element, "there is no %s named '%s'%s%s%s", what, nearest.word,
                           nearest.best ? "; did you mean '" : "", nearest.best ? nearest.best : "",
                           nearest.best ? "'?" : "");
}

static bool read_color(const UrdfReader *reader, const XmlElement *material, uint32_t *color, bool *hidden) {
    const NamedElement *named = find_name(reader->materials, xml_attribute(material, "name"));
    const XmlElement *element =
        xml_child(named && !xml_child(material, "color") ? named->element : material, "color");
    double parts[4] = {0, 0, 0, 1};
    if (!read_numbers(reader, element, "rgba", parts, 4, false)) return false;
    *hidden = parts[3] == 0;
    *color = xml_attribute(element, "rgba") ? 0 : NO_INDEX;
    for (int i = 0; *color != NO_INDEX && i < 3; i++)
        *color = *color << 8 | (uint32_t)round(255 * fmin(fmax(parts[i], 0), 1));
    return true;
}

static bool read_sizes(const UrdfReader *reader, UrdfShape *shape) {
    const XmlElement *element = shape->element;
    switch (shape->kind) {
    case URDF_MESH:
        shape->size = (DVec3){1, 1, 1};
        shape->file = xml_attribute(element, "filename");
        return require(reader, element, "filename") && read_vector(reader, element, "scale", &shape->size);
    case URDF_BOX:
        return require(reader, element, "size") && read_vector(reader, element, "size", &shape->size) &&
               (vec3_smallest(vec3_from(shape->size)) >= 0 ||
                refuse(reader, element, "'size' of <box> must not be negative"));
    default:
        return require(reader, element, "radius") && read_amount(reader, element, "radius", &shape->size.x) &&
               (shape->kind == URDF_SPHERE ||
                (require(reader, element, "length") && read_amount(reader, element, "length", &shape->size.y)));
    }
}

// A shape of no size is how some files write none, and so is an empty <geometry> or a plain visual with an
// alpha of 0.
static bool read_shapes(const UrdfReader *reader, const XmlElement *link, const char *tag, UrdfShapes *shapes) {
    static const char *const kinds[] = {"box", "sphere", "cylinder", "capsule", "mesh"};
    size_t most = 0;
    XML_EACH(holder, link, tag) most++;
    if (!(shapes->items = allocate(reader, most, sizeof *shapes->items))) return false;
    XML_EACH(holder, link, tag) {
        const XmlElement *geometry = xml_child(holder, "geometry");
        UrdfShape shape = {.element = geometry ? geometry->first_child : NULL};
        if (!shape.element) continue;
        while (shape.kind < COUNT_OF(kinds) && strcmp(shape.element->name, kinds[shape.kind]) != 0)
            shape.kind++;
        if (shape.kind == COUNT_OF(kinds))
            return refuse(reader, shape.element,
                          "a geometry is a box, sphere, cylinder, capsule or mesh, not <%s>",
                          shape.element->name);
        bool hidden = false;
        if (!read_origin(reader, holder, &shape.pose) || !read_sizes(reader, &shape) ||
            !read_color(reader, xml_child(holder, "material"), &shape.color, &hidden))
            return false;
        if (hidden && shape.kind != URDF_MESH && strcmp(tag, "visual") == 0) continue;
        if (shape.size.x != 0 || (shape.kind == URDF_BOX && dvec3_length(shape.size) > 0))
            shapes->items[shapes->count++] = shape;
    }
    return true;
}

static bool read_inertial(const UrdfReader *reader, UrdfLink *link) {
    static const char *const names[] = {"ixx", "iyy", "izz", "ixy", "ixz", "iyz"};
    const XmlElement *mass = xml_child(link->inertial, "mass"), *inertia = xml_child(link->inertial, "inertia");
    WorldPose frame;
    double amount = 0;
    float parts[COUNT_OF(names)];
    if (!read_origin(reader, link->inertial, &frame) || (mass && !require(reader, mass, "value")) ||
        !read_amount(reader, mass, "value", &amount))
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        double value = 0;
        if (!read_number(reader, inertia, names[i], &value)) return false;
        if (i < 3 && value < -ROUNDED_ZERO)
            return refuse(reader, inertia, "'%s' of <inertia> must not be negative", names[i]);
        parts[i] = fabs(value) < ROUNDED_ZERO * amount ? 0 : (float)(i < 3 ? fmax(value, 0) : value);
    }
    Mat3 own = {{parts[0], parts[3], parts[4]}, {parts[3], parts[1], parts[5]}, {parts[4], parts[5], parts[2]}};
    if (amount > 0)
        link->mass = (MassProperties){(float)amount, vec3_from(frame.position),
                                      mat3_rotate_tensor(mat3_from_quat(frame.orientation), own)};
    return true;
}

static bool read_link(const UrdfReader *reader, const XmlElement *element, UrdfLink *link) {
    *link = (UrdfLink){.element = element,
                       .inertial = xml_child(element, "inertial"),
                       .name = xml_attribute(element, "name"),
                       .joint = NO_INDEX,
                       .pose.orientation = QUAT_IDENTITY};
    return read_inertial(reader, link) && read_shapes(reader, element, "collision", &link->collisions) &&
           read_shapes(reader, element, "visual", &link->visuals);
}

// A limit that gives only one end has the other at 0. One that gives neither is there for its effort.
static bool read_limit(const UrdfReader *reader, UrdfJoint *joint, bool has_ends) {
    const XmlElement *limit = xml_child(joint->element, "limit");
    double lower = 0, upper = 0;
    if (!read_numbers(reader, limit, "effort", &joint->effort, 1, true) ||
        !read_numbers(reader, limit, "velocity", &joint->velocity, 1, true))
        return false;
    if (!(joint->velocity > 1e-9 && joint->velocity < NO_BOUND)) joint->velocity = 0;
    if (!(joint->effort > 0 && joint->effort < 1e15)) joint->effort = 0;
    if (joint->kind == URDF_SPHERICAL && (xml_attribute(limit, "lower") || xml_attribute(limit, "upper")))
        return refuse(reader, limit, "the spherical joint '%s' can take limits only in the kit, as a d6 joint",
                      joint->name);
    if (!has_ends || (!xml_attribute(limit, "lower") && !xml_attribute(limit, "upper"))) return true;
    if (!read_numbers(reader, limit, "lower", &lower, 1, true) ||
        !read_numbers(reader, limit, "upper", &upper, 1, true))
        return false;
    if (lower > upper)
        return refuse(
            reader, limit,
            "the limit of '%s' is upside down: 'lower' is %g and 'upper' is %g; for no limit, leave both out",
            joint->name, lower, upper);
    if (lower > -NO_BOUND) joint->lower = lower;
    if (upper < NO_BOUND) joint->upper = upper;
    return true;
}

static bool read_motion(const UrdfReader *reader, UrdfJoint *joint, bool has_ends) {
    const XmlElement *axis = xml_child(joint->element, "axis"),
                     *dynamics = xml_child(joint->element, "dynamics"),
                     *mimic = xml_child(joint->element, "mimic");
    DVec3 along = {1, 0, 0};
    if (joint->kind != URDF_FLOATING && joint->kind != URDF_SPHERICAL &&
        !read_vector(reader, axis, "xyz", &along))
        return false;
    if (dvec3_length(along) < 1e-9)
        return refuse(reader, axis, "the axis of '%s' is zero, and so has no direction", joint->name);
    joint->axis = vec3_from(dvec3_scale(along, 1 / dvec3_length(along)));
    return read_amount(reader, dynamics, "damping", &joint->damping) &&
           read_amount(reader, dynamics, "friction", &joint->friction) && read_limit(reader, joint, has_ends) &&
           (!mimic || (read_reference(reader, mimic, "joint", reader->joints, &joint->mimicked) &&
                       read_number(reader, mimic, "multiplier", &joint->multiplier) &&
                       read_number(reader, mimic, "offset", &joint->offset)));
}

static bool read_joint(const UrdfReader *reader, const XmlElement *element, uint32_t index) {
    static const struct {
        const char *name;
        UrdfJointKind kind;
        bool has_ends;
    } types[] = {{"fixed", URDF_FIXED, false},         {"revolute", URDF_REVOLUTE, true},
                 {"continuous", URDF_REVOLUTE, false}, {"prismatic", URDF_PRISMATIC, true},
                 {"planar", URDF_PLANAR, false},       {"floating", URDF_FLOATING, false},
                 {"spherical", URDF_SPHERICAL, false}};
    UrdfJoint *joint = &reader->urdf->joints[index];
    *joint = (UrdfJoint){.element = element,
                         .name = xml_attribute(element, "name"),
                         .lower = -HUGE_VAL,
                         .upper = HUGE_VAL,
                         .mimicked = NO_INDEX,
                         .multiplier = 1};
    if (!require(reader, element, "type")) return false;
    size_t type = 0;
    while (type < COUNT_OF(types) && strcmp(xml_attribute(element, "type"), types[type].name) != 0) type++;
    if (type == COUNT_OF(types))
        return refuse(reader, element,
                      "a joint's type is revolute, continuous, prismatic, fixed, planar, floating or "
                      "spherical, not '%.60s'",
                      xml_attribute(element, "type"));
    joint->kind = types[type].kind;
    const XmlElement *parent = xml_child(element, "parent"), *child = xml_child(element, "child");
    if (!parent || !child)
        return refuse(reader, element, "the joint '%s' needs a <parent> and a <child>", joint->name);
    if (!read_reference(reader, parent, "link", reader->links, &joint->parent) ||
        !read_reference(reader, child, "link", reader->links, &joint->child))
        return false;
    UrdfLink *link = &reader->urdf->links[joint->child];
    if (link->joint != NO_INDEX)
        return refuse(reader, child,
                      "'%s' is the child of '%s' already; URDF holds only a tree, so close a loop with a joint "
                      "in the kit",
                      link->name, reader->urdf->joints[link->joint].name);
    if (strcmp(link->name, "world") == 0) return refuse(reader, child, "the world cannot be a joint's child");
    link->joint = index;
    return read_origin(reader, element, &joint->origin) &&
           (joint->kind == URDF_FIXED || read_motion(reader, joint, types[type].has_ends));
}

static bool has_one_axis(const UrdfJoint *joint) {
    return joint->kind == URDF_REVOLUTE || joint->kind == URDF_PRISMATIC;
}

static bool check_mimic(const UrdfReader *reader, const UrdfJoint *joint) {
    const UrdfJoint *joints = reader->urdf->joints;
    if (joint->mimicked == NO_INDEX) return true;
    const XmlElement *mimic = xml_child(joint->element, "mimic");
    if (!has_one_axis(joint) || !has_one_axis(&joints[joint->mimicked]))
        return refuse(reader, mimic, "only revolute, continuous and prismatic joints can mimic each other");
    return &joints[joint->mimicked] != joint || refuse(reader, mimic, "'%s' cannot mimic itself", joint->name);
}

// Children go by the names of their joints, so that the order in the file changes nothing.
static bool grow_tree(const UrdfReader *reader) {
    Urdf *urdf = reader->urdf;
    uint32_t *first = allocate(reader, urdf->link_count, sizeof *first),
             *next = allocate(reader, urdf->joint_count, sizeof *next), count = 0;
    if (!first || !next || !(urdf->order = allocate(reader, urdf->link_count, sizeof *urdf->order)))
        return false;
    for (uint32_t i = 0; i < urdf->link_count; i++) {
        first[i] = NO_INDEX;
        if (urdf->links[i].joint != NO_INDEX) continue;
        if (count)
            return refuse(reader, urdf->links[i].element,
                          "neither '%s' nor '%s' is a joint's child, but a robot has one root",
                          urdf->links[*urdf->order].name, urdf->links[i].name);
        urdf->order[count++] = i;
    }
    for (uint32_t i = urdf->joint_count; i-- > 0;) {
        uint32_t joint = reader->joints.items[i].index;
        next[joint] = first[urdf->joints[joint].parent];
        first[urdf->joints[joint].parent] = joint;
    }
    for (uint32_t i = 0; i < count; i++) {
        WorldPose parent = urdf->links[urdf->order[i]].pose;
        for (uint32_t *joint = &first[urdf->order[i]]; *joint != NO_INDEX; *joint = next[*joint]) {
            const UrdfJoint *own = &urdf->joints[*joint];
            urdf->links[own->child].pose = (WorldPose){
                dvec3_add(parent.position, quat_rotate_far(parent.orientation, own->origin.position)),
                quat_normalize(quat_mul(parent.orientation, own->origin.orientation))};
            urdf->order[count++] = own->child;
        }
    }
    for (uint32_t i = 0; i < urdf->link_count; i++)
        if (first[i] != NO_INDEX)
            return refuse(reader, urdf->joints[first[i]].element,
                          "the joint '%s' is in a loop, or hangs from one, but URDF holds only a tree",
                          urdf->joints[first[i]].name);
    return true;
}

bool urdf_read(Urdf *urdf, const char *text, const char *name, Arena *arena, Error *error) {
    UrdfReader reader = {.urdf = urdf, .arena = arena, .error = error};
    XmlElement *robot = allocate(&reader, 1, sizeof *robot);
    *urdf = (Urdf){.blamed = robot};
    if (!robot || !xml_read(text, arena, robot, error)) return false;
    if (strcmp(robot->name, "robot") != 0)
        return refuse(&reader, robot, "this is no URDF file: it starts with <%s>, not <robot>", robot->name);
    if (find_xacro(robot))
        return refuse(&reader, find_xacro(robot),
                      "this is xacro, which must be expanded first: xacro %s > expanded.urdf", name);
    if (!index_names(&reader, robot, "link", &reader.links) ||
        !index_names(&reader, robot, "joint", &reader.joints) ||
        !index_names(&reader, robot, "material", &reader.materials))
        return false;
    if (reader.links.count == 0) return refuse(&reader, robot, "the robot has no links");
    urdf->links = allocate(&reader, reader.links.count, sizeof *urdf->links);
    urdf->joints = allocate(&reader, reader.joints.count, sizeof *urdf->joints);
    bool fine = urdf->links && urdf->joints;
    XML_EACH(link, robot, "link") fine = fine && read_link(&reader, link, &urdf->links[urdf->link_count++]);
    XML_EACH(joint, robot, "joint") fine = fine && read_joint(&reader, joint, urdf->joint_count++);
    for (uint32_t i = 0; fine && i < urdf->joint_count; i++) fine = check_mimic(&reader, &urdf->joints[i]);
    return fine && grow_tree(&reader);
}
