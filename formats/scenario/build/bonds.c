// Finds where the faces of pieces touch, and makes a bond of all that each two pieces share.
#include <string.h>

#include "formats/scenario/build/pieces.h"
#include "sim/base/names.h"

// Faces touch if the cosine between their normals is below this.
#define OPPOSED (-0.95)
// The default gap, as a share of the middling piece's size.
#define GAP_SHARE 0.02F
// Of the smaller piece's surface. Pieces that only share an edge overlap by no more than rounding.
#define LEAST_AREA_SHARE 1e-4
// A bond that was softer still, and held a piece alone, would be seen to give.
#define LEAST_STIFFNESS 1e-3F
#define COMPRESSION_OVER_TENSION 10
// A section's corners are its furthest points in so many directions.
enum { DIRECTIONS = 16 };
// Each of three cuts may at worst double the corners.
enum { MOST_CORNERS = 24 };

// A triangle of what two pieces share. The normal points out of the first.
typedef struct Shared {
    uint32_t pieces[2], order;
    DVec3 corners[3], normal;
    double area;
} Shared;

typedef ARRAY(Shared) SharedArray;

static DVec3 normal_of(const PieceFace *face) {
    DVec3 across = dvec3_cross(dvec3_from(vec3_sub(face->corners[1], face->corners[0])),
                               dvec3_from(vec3_sub(face->corners[2], face->corners[0])));
    double length = dvec3_length(across);
    return length > 0 ? dvec3_scale(across, 1 / length) : across;
}

typedef struct Outline {
    DVec3 corners[MOST_CORNERS];
    int count;
} Outline;

// Sutherland and Hodgman (1974).
static Outline keep_inside(const Outline *outline, DVec3 origin, DVec3 inward) {
    Outline kept = {.count = 0};
    for (int i = 0; i < outline->count; i++) {
        DVec3 from = outline->corners[i], to = outline->corners[(i + 1) % outline->count];
        double depth = dvec3_dot(dvec3_sub(from, origin), inward),
               next = dvec3_dot(dvec3_sub(to, origin), inward);
        if (depth >= 0) kept.corners[kept.count++] = from;
        if ((depth >= 0) != (next >= 0))
            kept.corners[kept.count++] =
                dvec3_add(from, dvec3_scale(dvec3_sub(to, from), depth / (depth - next)));
    }
    return kept;
}

// What is shared lies halfway between the two faces.
static bool add_shared(SharedArray *shared, const PieceFace *a, const PieceFace *b, double gap) {
    DVec3 normal = normal_of(a), origin = dvec3_from(a->corners[0]);
    if (!(dvec3_dot(normal, normal_of(b)) < OPPOSED)) return true;
    Outline outline = {{dvec3_from(b->corners[0]), dvec3_from(b->corners[1]), dvec3_from(b->corners[2])}, 3};
    for (int k = 0; k < 3; k++)
        outline =
            keep_inside(&outline, dvec3_from(a->corners[k]),
                        dvec3_cross(normal, dvec3_from(vec3_sub(a->corners[(k + 1) % 3], a->corners[k]))));
    for (int i = 0; i < outline.count; i++) {
        double height = dvec3_dot(dvec3_sub(outline.corners[i], origin), normal);
        if (fabs(height) > gap) return true;
        outline.corners[i] = dvec3_sub(outline.corners[i], dvec3_scale(normal, height / 2));
    }
    for (int i = 2; i < outline.count; i++) {
        const DVec3 *c = outline.corners;
        double area = dvec3_length(dvec3_cross(dvec3_sub(c[i - 1], c[0]), dvec3_sub(c[i], c[0]))) / 2;
        if (area > 0 &&
            !ARRAY_PUSH(
                *shared,
                (Shared){{a->piece, b->piece}, (uint32_t)shared->count, {c[0], c[i - 1], c[i]}, normal, area}))
            return false;
    }
    return true;
}

static int compare_shared(const void *left, const void *right) {
    const Shared *a = left, *b = right;
    for (int i = 0; i < 2; i++)
        if (a->pieces[i] != b->pieces[i]) return a->pieces[i] < b->pieces[i] ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

// The first of two pieces is the first by name, so that the order of the file does not matter.
static bool may_bond(const Pieces *pieces, uint32_t first, uint32_t second) {
    const Piece *a = &pieces->items[first], *b = &pieces->items[second];
    return a != b && (a->kind != BODY_STATIC || b->kind != BODY_STATIC) &&
           names_compare(a->entry.name, b->entry.name) < 0;
}

static bool find_shared(Builder *builder, const Node *place, const Pieces *pieces, const PieceFace *faces,
                        uint32_t count, float gap, SharedArray *shared) {
    Arena scratch = {0};
    IndexArray near = {0};
    BoxTree tree;
    Bounds *boxes = arena_allocate(&scratch, count, sizeof *boxes);
    for (uint32_t i = 0; boxes && i < count; i++)
        boxes[i] = bounds_include(
            bounds_include((Bounds){faces[i].corners[0], faces[i].corners[0]}, faces[i].corners[1]),
            faces[i].corners[2]);
    bool fine = boxes && box_tree_build(&tree, boxes, count, &scratch);
    Isa isa = isa_fastest();
    uint64_t tries = 0;
    for (uint32_t i = 0; fine && tries <= LIMIT_FACE_PAIRS && i < count; i++) {
        near.count = 0;
        fine = WIDE_PICK(isa, box_tree_query_box)(&tree, bounds_grow(boxes[i], gap), &near);
        tries += near.count;
        for (size_t k = 0; fine && k < near.count; k++)
            fine = !may_bond(pieces, faces[i].piece, faces[near.items[k]].piece) ||
                   add_shared(shared, &faces[i], &faces[near.items[k]], (double)gap);
    }
    if (shared->count) qsort(shared->items, shared->count, sizeof *shared->items, compare_shared);
    ARRAY_FREE(near);
    arena_free(&scratch);
    if (!fine) return reader_no_memory(builder->reader);
    return tries <= LIMIT_FACE_PAIRS ||
           reader_error(builder->reader, place,
                        "the pairs of faces within 'gap' of each other pass the limit of %d", LIMIT_FACE_PAIRS);
}

// A bond's faces, seen along their mean normal from their centroid.
typedef struct CrossSection {
    const Shared *first, *end;
    double area, yy, yz, zz; // the integrals of 1, y y, y z and z z
    DVec3 center;
    Mat3 axes;
} CrossSection;

static DVec3 in_section(const CrossSection *section, DVec3 point) {
    DVec3 arm = dvec3_sub(point, section->center);
    return (DVec3){0, dvec3_dot(arm, dvec3_from(section->axes.y)), dvec3_dot(arm, dvec3_from(section->axes.z))};
}

// Over a triangle, the integral of f g is A / 12 (sum f_i g_i + sum f_i sum g_i).
static void integrate(CrossSection *section, Vec3 x, Vec3 y) {
    section->axes = (Mat3){x, y, vec3_cross(x, y)};
    section->yy = section->yz = section->zz = 0;
    for (const Shared *t = section->first; t < section->end; t++) {
        DVec3 sum = {0};
        for (int k = 0; k < 4; k++) {
            DVec3 r = k < 3 ? in_section(section, t->corners[k]) : sum;
            section->yy += t->area / 12 * r.y * r.y;
            section->yz += t->area / 12 * r.y * r.z;
            section->zz += t->area / 12 * r.z * r.z;
            sum = dvec3_add(sum, r);
        }
    }
}

static CrossSection measure(const Shared *first, const Shared *end) {
    CrossSection section = {.first = first, .end = end};
    DVec3 normal = {0};
    for (const Shared *t = first; t < end; t++) {
        section.area += t->area;
        normal = dvec3_add(normal, dvec3_scale(t->normal, t->area));
        for (int k = 0; k < 3; k++)
            section.center = dvec3_add(section.center, dvec3_scale(t->corners[k], t->area / 3));
    }
    section.center = dvec3_scale(section.center, 1 / section.area);
    Vec3 x = vec3_normalize_or(vec3_from(dvec3_scale(normal, 1 / section.area)), vec3_from(first->normal));
    integrate(&section, x, vec3_perpendicular(x));
    SineCosine turn = math_sine_cosine(math_atan2(2 * section.yz, section.yy - section.zz) / 2);
    integrate(&section, x, mat3_apply(section.axes, (Vec3){0, (float)turn.cosine, (float)turn.sine}));
    return section;
}

// The section is first stretched to be as wide as it is long, so that a thin one keeps all its corners.
static uint32_t find_corners(const CrossSection *section, GlueCorner corners[DIRECTIONS]) {
    uint32_t count = 0;
    for (int i = 0; i < DIRECTIONS; i++) {
        SineCosine angle = math_sine_cosine(i * 2 * MATH_PI / DIRECTIONS);
        DVec3 way = {0, angle.cosine / sqrt(section->yy), angle.sine / sqrt(section->zz)}, best = {0};
        for (const Shared *t = section->first; t < section->end; t++)
            for (int k = 0; k < 3; k++) {
                DVec3 r = in_section(section, t->corners[k]);
                if (dvec3_dot(r, way) > dvec3_dot(best, way)) best = r;
            }
        GlueCorner corner = {(float)best.y, (float)best.z};
        if (!count || corner.y != corners[count - 1].y || corner.z != corners[count - 1].z)
            corners[count++] = corner;
    }
    return count;
}

// Its stiffness is left as A / L.
static Bond make_bond(Builder *builder, const GlueSpec *spec, const Pieces *pieces,
                      const CrossSection *section) {
    static const JointSpec unwritten;
    const Piece *a = &pieces->items[section->first->pieces[0]], *b = &pieces->items[section->first->pieces[1]];
    Vec3 center = vec3_from(section->center);
    // An anchored piece does not give, however large it is.
    float length = (a->kind == BODY_STATIC ? 0 : vec3_distance(a->center, center)) +
                   (b->kind == BODY_STATIC ? 0 : vec3_distance(b->center, center));
    GlueCorner corners[DIRECTIONS];
    uint32_t count = find_corners(section, corners);
    Glue glue = {.tension = spec->tension,
                 .shear = GIVEN(spec, shear) ? spec->shear : spec->tension,
                 .compression =
                     GIVEN(spec, compression) ? spec->compression : COMPRESSION_OVER_TENSION * spec->tension,
                 .area = (float)section->area,
                 .yy = (float)section->yy,
                 .zz = (float)section->zz,
                 .stiffness = (float)section->area / float_max(length, GAP_SHARE * float_min(a->size, b->size)),
                 .corner_count = count,
                 .corners = build_copy_items(builder, corners, count, sizeof *corners)};
    return (Bond){
        {reader_format(builder->reader, "%s+%s", a->entry.name, b->entry.name), &unwritten, a->entry.node},
        {a->entry.name, b->entry.name},
        {section->center, quat_normalize(quat_from_mat3(section->axes))},
        build_copy_items(builder, &glue, 1, sizeof glue),
        spec->duration};
}

static void scale_stiffnesses(const Bond *bonds, size_t count) {
    float largest = 0;
    for (size_t i = 0; i < count; i++) largest = float_max(largest, bonds[i].glue->stiffness);
    for (size_t i = 0; i < count; i++) {
        Glue *glue = bonds[i].glue;
        glue->stiffness = float_max(glue->stiffness / largest, LEAST_STIFFNESS);
        glue->turning_stiffness =
            vec3_scale((Vec3){glue->yy + glue->zz, glue->zz, glue->yy}, glue->stiffness / glue->area);
    }
}

static int compare_sizes(const void *left, const void *right) {
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static float default_gap(Reader *reader, const Pieces *pieces) {
    float *sizes = reader_allocate(reader, pieces->count, sizeof *sizes);
    if (!sizes) return 0;
    for (uint32_t i = 0; i < pieces->count; i++) sizes[i] = pieces->items[i].size;
    qsort(sizes, pieces->count, sizeof *sizes, compare_sizes);
    return GAP_SHARE * sizes[(pieces->count - 1) / 2];
}

static void warn_of_loose_pieces(Reader *reader, const GlueSpec *spec, const Pieces *pieces, const bool *glued,
                                 float gap) {
    const char *first = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < pieces->count; i++)
        if (!glued[i] && pieces->items[i].kind != BODY_STATIC && !count++) first = pieces->items[i].entry.name;
    if (count)
        reader_warn(reader, spec->node,
                    "%u of the pieces, such as '%s', get no glue, as no face of another is within %.3g m; "
                    "'gap' sets that",
                    count, first, (double)gap);
}

bool build_bonds(Builder *builder, const GlueSpec *spec, const PieceFace *faces, uint32_t face_count,
                 Pieces *pieces) {
    Reader *reader = builder->reader;
    float gap = GIVEN(spec, gap) ? spec->gap : default_gap(reader, pieces);
    SharedArray shared = {0};
    ARRAY(Bond) bonds = {0};
    bool *glued = reader_allocate(reader, pieces->count, sizeof *glued);
    bool fine = glued && find_shared(builder, spec->node, pieces, faces, face_count, gap, &shared);
    for (size_t first = 0, end = 0; fine && first < shared.count; first = end) {
        const uint32_t *pair = shared.items[first].pieces;
        while (end < shared.count && memcmp(shared.items[end].pieces, pair, 2 * sizeof *pair) == 0) end++;
        CrossSection section = measure(shared.items + first, shared.items + end);
        if (section.area < LEAST_AREA_SHARE *
                               (double)float_min(pieces->items[pair[0]].area, pieces->items[pair[1]].area) ||
            !isnormal((float)fmin(section.yy, section.zz)))
            continue;
        glued[pair[0]] = glued[pair[1]] = true;
        fine = ARRAY_PUSH(bonds, make_bond(builder, spec, pieces, &section)) || reader_no_memory(reader);
    }
    fine = fine && !reader->out_of_memory;
    if (fine) scale_stiffnesses(bonds.items, bonds.count);
    if (fine) warn_of_loose_pieces(reader, spec, pieces, glued, gap);
    pieces->bonds = arena_copy(&reader->arena, bonds.items, bonds.count, sizeof(Bond));
    pieces->bond_count = (uint32_t)bonds.count;
    ARRAY_FREE(shared);
    ARRAY_FREE(bonds);
    return fine && (pieces->bonds || reader_no_memory(reader)) && !reader->out_of_memory;
}

// It gives way by its stress long before the force reaches this bound, which only marks it as one that may.
void build_bond_joint(Builder *builder, const Copy *copy, SceneJoint *joint) {
    const Bond *bond = copy->plan;
    const Glue *glue = bond->glue;
    *joint = (SceneJoint){.name = copy->name,
                          .kind = JOINT_FIXED,
                          .frame = build_compose(copy->instance->pose, bond->frame),
                          .break_force = glue->area * (glue->tension + glue->shear + glue->compression),
                          .break_torque = INFINITY,
                          .break_duration = bond->duration,
                          .glue = glue};
    for (int i = 0; i < 2; i++) {
        Node name = node_text_at(bond->entry.node, bond->pieces[i]);
        joint->bodies[i] = names_find(builder, copy->instance, &name, ANY_BODY);
    }
}
