#include "sim/rigid/surface.h"

// 1 if the rule's first side is a and its second b, -1 if the other way round, 0 if it does not concern them.
static float rule_sense(const ContactRule *rule, uint32_t a, uint32_t b) {
    if (index_set_has(rule->first, a) && index_set_has(rule->second, b)) return 1;
    return index_set_has(rule->first, b) && index_set_has(rule->second, a) ? -1.0F : 0.0F;
}

bool surface_is_ignored(const Scene *scene, uint32_t body_a, uint32_t body_b) {
    const SceneBody *a = &scene->bodies.items[body_a], *b = &scene->bodies.items[body_b];
    for (size_t i = scene->contact_rules.count; i-- > 0;) {
        const ContactRule *rule = &scene->contact_rules.items[i];
        if ((rule->given & RULE_IGNORE) && rule_sense(rule, body_a, body_b) != 0) return rule->ignore;
    }
    return index_set_has(a->ignore, b->layer) || index_set_has(b->ignore, a->layer);
}

float surface_combine(Combine mode_a, Combine mode_b, float a, float b) {
    switch (mode_a > mode_b ? mode_a : mode_b) {
    case COMBINE_MIN:
        return float_min(a, b);
    case COMBINE_MULTIPLY:
        return a * b;
    case COMBINE_MAX:
        return float_max(a, b);
    default:
        return 0.5F * (a + b);
    }
}

static const Material *part_material(const Scene *scene, const ScenePart *part, uint32_t cell_material) {
    return &scene->materials.items[part->cell_materials ? part->cell_materials[cell_material] : part->material];
}

// The radius of what rolls: the smaller round shape, or failing that the thinner solid.
static float rolling_radius(const Geometry *a, const Geometry *b) {
    bool round = a->radius > 0 || b->radius > 0;
    float first = round ? a->radius : a->thickness, second = round ? b->radius : b->thickness;
    return first > 0 && second > 0 ? float_min(first, second) : first + second;
}

void surface_apply_rule(Surface *surface, const ContactRule *rule, float sense) {
    if (rule->given & RULE_STATIC_FRICTION) surface->static_friction = rule->static_friction;
    if (rule->given & RULE_DYNAMIC_FRICTION) surface->dynamic_friction = rule->dynamic_friction;
    if (rule->given & RULE_RESTITUTION) surface->restitution = rule->restitution;
    if (rule->given & RULE_MAX_FORCE) surface->max_force = rule->max_force;
    if (rule->given & RULE_SPRING) surface->spring = rule->spring;
    if (rule->given & RULE_SURFACE_VELOCITY) surface->velocity = vec3_scale(rule->surface_velocity, sense);
    if (rule->given & RULE_ONE_WAY) surface->one_way = vec3_scale(rule->one_way, sense);
    if (surface->static_friction >= surface->dynamic_friction) return;
    if (rule->given & RULE_DYNAMIC_FRICTION)
        surface->static_friction = surface->dynamic_friction;
    else
        surface->dynamic_friction = surface->static_friction;
}

Surface surface_between(const Scene *scene, uint32_t part_a, uint32_t part_b, uint32_t cell_material) {
    const ScenePart *first = &scene->parts.items[part_a], *second = &scene->parts.items[part_b];
    const Material *a = part_material(scene, first, cell_material),
                   *b = part_material(scene, second, cell_material);
    Surface surface = {
        .static_friction =
            surface_combine(a->friction_combine, b->friction_combine, a->static_friction, b->static_friction),
        .dynamic_friction =
            surface_combine(a->friction_combine, b->friction_combine, a->dynamic_friction, b->dynamic_friction),
        .restitution =
            surface_combine(a->restitution_combine, b->restitution_combine, a->restitution, b->restitution),
        .max_force = INFINITY,
    };
    if (a->rolling_friction + b->rolling_friction + a->spinning_friction + b->spinning_friction > 0) {
        float radius = rolling_radius(&scene->geometries.items[first->geometry],
                                      &scene->geometries.items[second->geometry]);
        surface.rolling = radius * surface_combine(a->friction_combine, b->friction_combine,
                                                   a->rolling_friction, b->rolling_friction);
        surface.spinning = radius * surface_combine(a->friction_combine, b->friction_combine,
                                                    a->spinning_friction, b->spinning_friction);
    }
    for (size_t i = 0; i < scene->contact_rules.count; i++) {
        float sense = rule_sense(&scene->contact_rules.items[i], first->body, second->body);
        if (sense != 0) surface_apply_rule(&surface, &scene->contact_rules.items[i], sense);
    }
    return surface;
}
