// Makes rigid bodies: their parts and mass once for each entry, and their poses for each copy.
#include "formats/scenario/build/sources.h"

#include "formats/scenario/color.h"

#include <string.h>

// Between these, a mass or a principal inertia and its inverse leave room in a float for the solver's products.
#define LEAST_MASS 1e-15F
#define MOST_MASS 1e18F
#define LEAST_INERTIA 1e-24F
#define MOST_INERTIA 1e26F

// In the frame that encloses the entry.
typedef struct BodyPlan {
    SceneBody body;
    ScenePart *parts;
    bool sound; // or else it is there only for its name
} BodyPlan;

typedef struct Planner {
    Builder *builder;
    const char *name;
    const BodySpec *spec;
    const MaterialScope *materials;
    BodyPlan *plan;
} Planner;

static bool find_cell_materials(const Planner *planner, const HeightfieldSpec *spec, ScenePart *part) {
    uint32_t *materials = build_allocate(planner->builder, spec->materials.count, sizeof *materials);
    bool fine = materials != NULL;
    for (uint32_t i = 0; materials && i < spec->materials.count; i++) {
        materials[i] =
            build_find_material(planner->builder, planner->materials, &PLACE(spec, materials)->items[i]);
        fine &= materials[i] != NO_INDEX;
    }
    part->cell_materials = materials;
    return fine;
}

// The geometries of planes and heightfields face +Y. A plane may turn about its normal too, so it takes the
// turn from Y to Z that floats hold exactly.
static void face_up(UpAxis up, Shape shape, ScenePart *part) {
    if (up == UP_Y || !(shape.plane || shape.heightfield)) return;
    Quat turn = shape.plane ? (Quat){0.5F, 0.5F, 0.5F, 0.5F} : up_turn(UP_Y, up);
    part->pose.orientation = quat_mul(part->pose.orientation, turn);
}

static bool make_part(const Planner *planner, Shape shape, ScenePart *part) {
    Builder *builder = planner->builder;
    bool dynamic = planner->plan->body.kind == BODY_DYNAMIC;
    if (dynamic && (shape.plane || shape.heightfield))
        return reader_error(builder->reader, shape.plane ? shape.plane->node : shape.heightfield->node,
                            "'%s' cannot be dynamic: a %s has no mass; make it static or kinematic",
                            planner->name, shape.plane ? "plane" : "heightfield");
    face_up(builder->up, shape, part);
    part->geometry = build_shape(builder, shape);
    if (part->geometry == NO_INDEX) return false;
    if (dynamic && shape.mesh && !builder->scene->geometries.items[part->geometry].mesh->closed)
        return reader_error(
            builder->reader, shape.mesh->node,
            "'%s' cannot be dynamic: its mesh is open, not closed around a volume; close it, or use 'convex'",
            planner->name);
    if (shape.heightfield && shape.heightfield->material_map &&
        !find_cell_materials(planner, shape.heightfield, part))
        return false;
    return part->material != NO_INDEX;
}

static bool has_inertia(const BodySpec *spec) { return GIVEN(spec, inertia) || GIVEN(spec, unit_inertia); }

static bool make_parts(const Planner *planner) {
    const BodySpec *spec = planner->spec;
    BodyPlan *plan = planner->plan;
    ScenePart whole = {
        .material =
            build_find_material(planner->builder, planner->materials, node_find(spec->node, "material")),
        .color =
            GIVEN(spec, color) ? spec->color : color_for_name(planner->name, plan->body.kind == BODY_STATIC),
        .pose.orientation = QUAT_IDENTITY,
    };
    if (spec->node->damaged) return false;
    plan->body.part_count = GIVEN(spec, parts) ? spec->parts.count : !spec->frame_of;
    if (plan->body.part_count == 0 && plan->body.kind == BODY_DYNAMIC &&
        !(GIVEN(spec, mass) && has_inertia(spec)))
        return reader_error(planner->builder->reader, PLACE(spec, parts),
                            "'%s' has no parts, and so needs 'mass' and 'inertia'", planner->name);
    plan->parts = reader_allocate(planner->builder->reader, plan->body.part_count + 1, sizeof *plan->parts);
    if (!plan->parts) return false;
    plan->parts[0] = whole;
    build_looks(planner->builder, planner->name, spec, whole.color, &plan->body);
    if (spec->parts.count < plan->body.part_count)
        return make_part(planner, SHAPE_OF(planner->name, spec), &plan->parts[0]);
    bool fine = whole.material != NO_INDEX;
    for (uint32_t i = 0; i < spec->parts.count && !reader_gave_up(planner->builder->reader); i++) {
        const PartSpec *own = &spec->parts.items[i];
        ScenePart *part = &plan->parts[i];
        *part = whole;
        part->pose = (Pose){vec3_from(own->position), TURN_OF(own)};
        if (own->material)
            part->material = build_find_material(planner->builder, planner->materials, PLACE(own, material));
        if (GIVEN(own, color)) part->color = own->color;
        fine &= make_part(planner, SHAPE_OF(planner->name, own), part);
    }
    return fine && !reader_gave_up(planner->builder->reader);
}

// Weighing a mesh takes as long as it is large, so that is remembered.
static MassProperties weigh_part(Builder *builder, const ScenePart *part) {
    const Geometry *geometry = &builder->scene->geometries.items[part->geometry];
    float density = builder->scene->materials.items[part->material].density;
    if (geometry->kind != GEOMETRY_MESH && geometry->kind != GEOMETRY_CONVEX)
        return geometry_mass(geometry, density);
    Fingerprint print = FINGERPRINT_ADD(FINGERPRINT_ADD(fingerprint_of("mass"), part->geometry), density);
    uint32_t known = build_recall(builder, print);
    if (known != NO_INDEX) return builder->masses.items[known];
    MassProperties mass = geometry_mass(geometry, density);
    if (!ARRAY_PUSH(builder->masses, mass) || !build_remember(builder, print, builder->masses.count - 1))
        reader_no_memory(builder->reader);
    return mass;
}

// Zero unless every part bounds a volume.
static MassProperties weigh_parts(const Planner *planner) {
    MassProperties sum = {0};
    for (uint32_t i = 0; i < planner->plan->body.part_count; i++) {
        const ScenePart *part = &planner->plan->parts[i];
        const Geometry *geometry = &planner->builder->scene->geometries.items[part->geometry];
        if (geometry->kind == GEOMETRY_PLANE || geometry->kind == GEOMETRY_HEIGHTFIELD ||
            (geometry->kind == GEOMETRY_MESH && !geometry->mesh->closed))
            return (MassProperties){0};
        MassProperties mass = weigh_part(planner->builder, part);
        if (mass.mass != 0) sum = geometry_mass_add(sum, mass, part->pose);
    }
    return sum;
}

// By Sylvester's rule, in doubles.
static bool is_positive_definite(Mat3 m) {
    DVec3 x = dvec3_from(m.x), y = dvec3_from(m.y), z = dvec3_from(m.z);
    return x.x > 0 && x.x * y.y - x.y * y.x > 0 && dvec3_dot(x, dvec3_cross(y, z)) > 0;
}

// Whether no principal moment is more than the other two together. Half the trace, less the tensor, is the
// spread of the mass, which cannot be negative in any direction.
static bool is_possible(Mat3 inertia) {
    // A thin plate is on the border, and its values may have been rounded to three digits.
    const float slack = 1.005F;
    float half = slack * (inertia.x.x + inertia.y.y + inertia.z.z) / 2;
    Mat3 spread = mat3_scale(inertia, -1);
    spread.x.x += half;
    spread.y.y += half;
    spread.z.z += half;
    return is_positive_definite(spread);
}

static bool read_inertia(const Planner *planner, Mat3 *inertia) {
    const BodySpec *spec = planner->spec;
    const Node *place = GIVEN(spec, inertia) ? PLACE(spec, inertia) : PLACE(spec, unit_inertia);
    const float *values = GIVEN(spec, inertia) ? spec->inertia.items : spec->unit_inertia.items;
    if (place->items[0].kind == NODE_SCALAR) {
        *inertia = mat3_diagonal((Vec3){values[0], values[1], values[2]});
    } else {
        if (place->count != 3)
            return reader_error(planner->builder->reader, place,
                                "'inertia' takes three principal values, or three rows of three");
        memcpy(inertia, values, sizeof *inertia);
        if (inertia->x.y != inertia->y.x || inertia->x.z != inertia->z.x || inertia->y.z != inertia->z.y)
            return reader_error(planner->builder->reader, place, "the inertia of '%s' must be symmetric",
                                planner->name);
    }
    if (!is_positive_definite(*inertia))
        return reader_error(planner->builder->reader, place,
                            "every principal inertia of '%s' must be above 0; to stop a turn, use 'lock'",
                            planner->name);
    return is_possible(*inertia) ||
           reader_error(planner->builder->reader, place,
                        "no body can have the inertia of '%s': one principal value is more than the other two "
                        "together; to stop a turn, use 'lock'",
                        planner->name);
}

static bool is_workable(MassProperties mass) {
    const float moments[] = {mass.inertia.x.x, mass.inertia.y.y, mass.inertia.z.z};
    bool fine = mass.mass >= LEAST_MASS && mass.mass <= MOST_MASS;
    for (size_t i = 0; i < COUNT_OF(moments); i++)
        fine &= moments[i] >= LEAST_INERTIA && moments[i] <= MOST_INERTIA;
    return fine;
}

static bool set_mass(const Planner *planner) {
    const BodySpec *spec = planner->spec;
    SceneBody *body = &planner->plan->body;
    MassProperties mass = weigh_parts(planner);
    bool optional = body->kind == BODY_KINEMATIC && !GIVEN(spec, mass) && !has_inertia(spec) &&
                    !GIVEN(spec, center_of_mass);
    if (body->part_count == 0 && GIVEN(spec, mass) && has_inertia(spec)) mass.mass = spec->mass;
    if (mass.mass == 0)
        return optional ||
               reader_error(planner->builder->reader, spec->node,
                            "'%s' has no mass to work from: it needs a volume and a density above 0",
                            planner->name);
    if (GIVEN(spec, mass)) {
        mass.inertia = mat3_scale(mass.inertia, spec->mass / mass.mass);
        mass.mass = spec->mass;
    }
    if (GIVEN(spec, center_of_mass)) mass.center = spec->center_of_mass;
    if (has_inertia(spec) && !read_inertia(planner, &mass.inertia)) return false;
    if (GIVEN(spec, unit_inertia)) mass.inertia = mat3_scale(mass.inertia, mass.mass);
    if (is_workable(mass)) body->mass = mass;
    return optional || is_workable(mass) ||
           reader_error(
               planner->builder->reader, spec->node,
               "'%s' is too %s to simulate: mass must be from %g to %g kg, and inertia from %g to %g kg m^2",
               planner->name, mass.mass < 1 ? "small or light" : "large or heavy", (double)LEAST_MASS,
               (double)MOST_MASS, (double)LEAST_INERTIA, (double)MOST_INERTIA);
}

static SceneBody plain_values(const BodySpec *spec, BodyKind kind) {
    SceneBody body = {
        .kind = kind,
        .pose = POSE_OF(spec),
        .velocity = spec->velocity,
        .angular_velocity = build_radians(spec->angular_velocity),
        .is_frame = spec->frame_of != NULL,
        .trigger = spec->trigger,
        .ccd = spec->ccd,
        .asleep = spec->asleep,
        .linear_damping = spec->linear_damping,
        .angular_damping = spec->angular_damping,
        .gravity_scale = spec->gravity_scale,
        .position_iterations = spec->position_iterations,
        .velocity_iterations = spec->velocity_iterations,
        .sleep_threshold = spec->sleep_threshold,
        .wake_counter = spec->wake_counter,
    };
    for (uint32_t i = 0; i < spec->lock.count; i++) body.locks |= (uint8_t)(1U << spec->lock.items[i]);
    return body;
}

const void *build_body_plan(Builder *builder, const Entry *entry, BodyKind kind,
                            const MaterialScope *materials) {
    const BodySpec *spec = entry->spec;
    BodyPlan *plan = reader_allocate(builder->reader, 1, sizeof *plan);
    if (!plan) return NULL;
    Planner planner = {builder, entry->name, spec, materials, plan};
    plan->body = plain_values(spec, kind);
    plan->body.layer = build_find_layer(builder, spec->layer);
    build_ignored_layers(builder, node_find(spec->node, "ignore"), materials->outer != NULL,
                         &plan->body.ignore);
    plan->sound = make_parts(&planner) && (kind == BODY_STATIC || set_mass(&planner));
    if (spec->path && build_path(builder, entry->name, spec, &plan->body.path))
        plan->body.pose = plan->body.path.keys[0].pose;
    return plan;
}

const void *build_piece_plan(Builder *builder, const Entry *entry, BodyKind kind, ScenePart part, Pose pose,
                             uint32_t look) {
    BodyPlan *plan = reader_allocate(builder->reader, 1, sizeof *plan);
    ScenePart *parts = reader_allocate(builder->reader, 1, sizeof *parts);
    if (!plan || !parts) return NULL;
    *parts = part;
    plan->parts = parts;
    plan->body = (SceneBody){.kind = kind,
                             .part_count = 1,
                             .first_look = look,
                             .look_count = 1,
                             .pose = {dvec3_from(pose.position), pose.orientation},
                             .ccd = true,
                             .gravity_scale = 1,
                             .sleep_threshold = DEFAULT_SLEEP_THRESHOLD,
                             .wake_counter = DEFAULT_WAKE_COUNTER};
    plan->sound = kind == BODY_STATIC || set_mass(&(Planner){builder, entry->name, entry->spec, NULL, plan});
    return plan;
}

uint32_t build_path_length(const void *body_plan) { return ((const BodyPlan *)body_plan)->body.path.count; }

static bool place_path(Builder *builder, const Copy *copy, ScenePath *path) {
    if (!copy->instance->outer && !((const BodySpec *)copy->entry->spec)->repeat) return true;
    PathKey *keys = build_copy_items(builder, path->keys, path->count, sizeof *keys);
    for (uint32_t i = 0; keys && i < path->count; i++) {
        Quat own = keys[i].pose.orientation;
        keys[i].pose = build_place(copy, keys[i].pose);
        keys[i].turn = quat_rotate(keys[i].pose.orientation, quat_unrotate(own, keys[i].turn));
    }
    path->keys = keys;
    return keys != NULL;
}

static bool add_body(Builder *builder, const Copy *copy) {
    static const uint32_t roles[] = {
        [BODY_STATIC] = ROLE_STATIC, [BODY_KINEMATIC] = ROLE_KINEMATIC, [BODY_DYNAMIC] = ROLE_DYNAMIC};
    Scene *scene = builder->scene;
    const BodyPlan *plan = copy->plan;
    const Instance *instance = copy->instance;
    SceneBody body = plan->body;
    body.name = copy->name;
    body.pose = build_place(copy, body.pose);
    body.aggregate = instance->aggregate;
    body.articulation = instance->articulation;
    if (body.path.count && !place_path(builder, copy, &body.path)) return false;
    if (body.kind != BODY_STATIC && body.path.count == 0 && !body.is_frame) {
        body.velocity = vec3_add(instance->velocity, quat_rotate(instance->pose.orientation, body.velocity));
        body.angular_velocity = quat_rotate(instance->pose.orientation, body.angular_velocity);
    }
    body.first_part = (uint32_t)scene->parts.count;
    for (uint32_t i = 0; plan->sound && i < body.part_count; i++) {
        ScenePart part = plan->parts[i];
        part.body = (uint32_t)scene->bodies.count;
        if (!ARRAY_PUSH(scene->parts, part)) return reader_no_memory(builder->reader);
    }
    bool weighted = body.kind != BODY_STATIC && (body.mass.mass > 0 || !plan->sound);
    names_add(builder, body.name, node_place(copy->entry->node, "name"),
              body.is_frame ? ROLE_FRAME : roles[body.kind] | (weighted ? ROLE_WEIGHTED : 0),
              scene->bodies.count);
    scene->bodies.items[scene->bodies.count++] = body;
    return !reader_gave_up(builder->reader);
}

static void find_carrier(Builder *builder, const Copy *copy, SceneBody *frame) {
    const BodySpec *spec = copy->entry->spec;
    if (spec->path || GIVEN(spec, mass) || !vec3_is_zero(spec->velocity) ||
        !vec3_is_zero(spec->angular_velocity))
        reader_error(builder->reader, PLACE(spec, frame_of),
                     "'%s' is only a frame on '%s', and has no path, velocity or mass of its own",
                     copy->entry->name, spec->frame_of);
    frame->carrier = names_find(builder, copy->instance, PLACE(spec, frame_of),
                                (Wanted){ROLE_MOVING, 0, "a kinematic or dynamic body"});
    frame->is_frame = frame->carrier != NO_INDEX;
}

bool build_bodies(Builder *builder) {
    Scene *scene = builder->scene;
    if (!ARRAY_RESERVE(scene->bodies, builder->statics.count + builder->movers.count))
        return reader_no_memory(builder->reader);
    scene->static_count = (uint32_t)builder->statics.count;
    for (size_t i = 0; i < builder->statics.count; i++)
        if (!add_body(builder, &builder->statics.items[i])) return false;
    for (size_t i = 0; i < builder->movers.count; i++)
        if (!add_body(builder, &builder->movers.items[i])) return false;
    for (size_t i = 0; i < builder->movers.count; i++)
        if (scene->bodies.items[scene->static_count + i].is_frame)
            find_carrier(builder, &builder->movers.items[i], &scene->bodies.items[scene->static_count + i]);
    return true;
}
