// Warns of keys that are right in themselves, but can do nothing in this scenario.
#include <string.h>

#include "formats/scenario/build/sheet.h"

static bool has_action(const Scene *scene, ActionKind kind) {
    for (size_t i = 0; i < scene->timeline.count; i++)
        if (scene->timeline.items[i].kind == kind) return true;
    return false;
}

// `validate --print` writes the defaults out.
static bool is_changed(const Node *body, const char *name) {
    const Node *value = node_find(body, name);
    KeyText room;
    const char *usual =
        key_default(key_find(key_find(key_root()->section(), "kinematic")->section(), name), &room);
    return value && !(usual && value->kind == NODE_SCALAR && strcmp(value->text, usual) == 0);
}

static void look_at_movers(Builder *builder) {
    static const char *const dynamic_keys[] = {
        "mass", "inertia", "unit_inertia", "linear_damping",      "angular_damping",     "gravity_scale",
        "lock", "ccd",     "wake_counter", "position_iterations", "velocity_iterations", "sleep_threshold"};
    const Scene *scene = builder->scene;
    bool any_becomes_dynamic = has_action(scene, ACTION_BECOME_DYNAMIC);
    for (size_t i = 0; i < builder->movers.count; i++) {
        const SceneBody *body = &scene->bodies.items[scene->static_count + i];
        const Node *node = builder->movers.items[i].entry->node;
        if (body->asleep && !scene->solver.sleep)
            reader_warn(builder->reader, node_place(node, "asleep"),
                        "the body starts awake, as the solver's 'sleep' is false");
        if (body->kind != BODY_KINEMATIC || any_becomes_dynamic) continue;
        for (size_t k = 0; k < COUNT_OF(dynamic_keys); k++)
            if (is_changed(node, dynamic_keys[k]))
                reader_warn(builder->reader, node_place(node, dynamic_keys[k]),
                            "'%s' does nothing for a kinematic body that never becomes dynamic",
                            dynamic_keys[k]);
    }
}

static bool is_fixed(const Scene *scene, uint32_t body) {
    return body == NO_INDEX || body < scene->static_count;
}

void build_warn_of_idle_keys(Builder *builder) {
    const Scene *scene = builder->scene;
    const TopSpec *top = builder->top;
    look_at_movers(builder);
    for (size_t i = 0; i < scene->joints.count; i++) {
        const JointSpec *spec = builder->joints.items[i].entry->spec;
        const uint32_t *bodies = scene->joints.items[i].bodies;
        if (spec->bodies.count && is_fixed(scene, bodies[0]) && is_fixed(scene, bodies[1]))
            reader_warn(builder->reader, PLACE(spec, bodies), "the joint does nothing: neither side can move");
    }
    sheet_warn_of_meetings(builder);
    if (top->wind && scene->cloths.count == 0)
        reader_warn(builder->reader, top->wind->node, "wind moves only cloth, and there is none");
}
