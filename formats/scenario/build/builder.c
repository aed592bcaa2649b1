#include "formats/scenario/build/builder.h"

#include "sim/base/names.h"

#include <string.h>

// ODE's default, for a cfm that comes alone.
#define DEFAULT_ERP 0.2
// Below this, a spring is stiffer than a float can tell from rigid.
#define RIGID_CFM 1e-15

void *build_allocate(Builder *builder, size_t count, size_t size) {
    void *block = arena_allocate(&builder->scene->arena, count, size);
    if (!block) reader_no_memory(builder->reader);
    return block;
}

const char *build_join(Builder *builder, const char *first, const char *second) {
    char *text = build_allocate(builder, strlen(first) + strlen(second) + 1, 1);
    if (!text) return "";
    stpcpy(stpcpy(text, first), second);
    return text;
}

const char *build_place_text(Builder *builder, const Node *node) {
    Reader *reader = builder->reader;
    return build_join(builder, reader->sources.items[node->source].name,
                      reader_format(reader, ":%u:%u", node->line, node->column));
}

bool build_count_items(Builder *builder, const Node *place, size_t count) {
    builder->copied_items += count;
    builder->reader->stopped |= builder->copied_items > LIMIT_COPIED_ITEMS;
    return builder->copied_items <= LIMIT_COPIED_ITEMS ||
           reader_error(builder->reader, place,
                        "the path keys, rows of drive tables, custom rows, pins and colliders of all copies "
                        "pass the limit of %d",
                        LIMIT_COPIED_ITEMS);
}

void *build_copy_items(Builder *builder, const void *items, size_t count, size_t size) {
    void *copy = build_allocate(builder, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

bool build_refuse_twin(Builder *builder, const char *name, const Node *one, const Node *other) {
    const Node *first = node_precedes(one, other) ? one : other, *second = first == one ? other : one;
    return reader_error(builder->reader, second, "the name '%s' is taken already, at %s:%u", name,
                        builder->reader->sources.items[first->source].name, first->line);
}

static int compare_entries(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    int order = names_compare(a->name, b->name);
    return order ? order : (int)node_precedes(b->node, a->node) - (int)node_precedes(a->node, b->node);
}

const Entry *build_entries(Builder *builder, AnyList list, size_t size, const char *set, bool unique) {
    Entry *entries = reader_allocate(builder->reader, list.count, sizeof *entries);
    if (!entries) return NULL;
    for (uint32_t i = 0; i < list.count; i++) {
        Entry *entry = &entries[i];
        entry->spec = (const char *)list.items + i * size;
        memcpy(&entry->node, entry->spec, sizeof(const Node *)); // every spec starts with its node
        const Node *name = node_find(entry->node, "name");
        entry->name = name ? name->text : reader_format(builder->reader, "%s_%u", set, i);
    }
    qsort(entries, list.count, sizeof *entries, compare_entries);
    for (uint32_t i = 1; unique && i < list.count; i++)
        if (strcmp(entries[i - 1].name, entries[i].name) == 0)
            build_refuse_twin(builder, entries[i].name, node_place(entries[i - 1].node, "name"),
                              node_place(entries[i].node, "name"));
    return builder->reader->out_of_memory ? NULL : entries;
}

Quat build_turn(const Node *node, DVec3 rotation, Quat orientation) {
    if (node_find(node, "orientation")) return quat_normalize(orientation);
    return node_find(node, "rotation") ? quat_from_degrees(rotation) : QUAT_IDENTITY;
}

static Quat turn_further(Quat outer, Quat inner) {
    return vec3_is_zero(quat_vector(outer)) ? inner : quat_normalize(quat_mul(outer, inner));
}

WorldPose build_compose(WorldPose outer, WorldPose inner) {
    return (WorldPose){dvec3_add(outer.position, quat_rotate_far(outer.orientation, inner.position)),
                       turn_further(outer.orientation, inner.orientation)};
}

WorldPose build_place(const Copy *copy, WorldPose pose) {
    return build_compose(copy->instance->pose, (WorldPose){dvec3_add(pose.position, copy->shift),
                                                           turn_further(copy->turn, pose.orientation)});
}

Vec3 build_unit(Vec3 direction) {
    DVec3 exact = dvec3_from(direction);
    double length = dvec3_length(exact);
    return vec3_from((DVec3){exact.x / length, exact.y / length, exact.z / length});
}

Vec3 build_radians(Vec3 degrees) {
    return vec3_from(dvec3_scale(dvec3_from(degrees), MATH_RADIANS_PER_DEGREE));
}

uint32_t build_step(const Builder *builder, double seconds) {
    double step = round(seconds * builder->scene->rate);
    return step > LIMIT_STEPS ? LIMIT_STEPS + 1 : (uint32_t)step;
}

// ERP = h k / (h k + c) and CFM = 1 / (h k + c), solved for the stiffness k and the damping c.
Spring build_spring(Builder *builder, SpringKeys keys, Spring before) {
    const Node *stiffness = node_find(keys.node, "stiffness"), *damping = node_find(keys.node, "damping"),
               *cfm = node_find(keys.node, "cfm");
    if (!cfm)
        return (Spring){stiffness ? keys.stiffness : before.stiffness, damping ? keys.damping : before.damping};
    if (stiffness || damping)
        reader_error(builder->reader, cfm, "give 'stiffness' and 'damping', or 'erp' and 'cfm', but not both");
    if (keys.cfm < RIGID_CFM) return RIGID;
    double erp = node_find(keys.node, "erp") ? keys.erp : DEFAULT_ERP;
    return (Spring){(float)(erp * builder->scene->rate / keys.cfm), (float)((1 - erp) / keys.cfm)};
}
