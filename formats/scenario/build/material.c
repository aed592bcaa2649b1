// What decides how two bodies meet: materials, layers and contact rules.
#include "formats/scenario/build/builder.h"

#include <string.h>

#define DEFAULT_NAME "default"
#define DEFAULT_DENSITY 1000.0F
#define DEFAULT_FRICTION 0.5F

// One friction that is given alone sets both, and the static one is never the lower.
static void pair_frictions(Reader *reader, const Node *node, float *static_friction, float *dynamic_friction) {
    bool has_static = node_find(node, "static_friction");
    if (!node_find(node, "dynamic_friction"))
        *dynamic_friction = has_static ? *static_friction : DEFAULT_FRICTION;
    if (has_static && *static_friction < *dynamic_friction)
        reader_warn(reader, node_place(node, "static_friction"),
                    "'static_friction' is below 'dynamic_friction', and is raised to %g",
                    (double)*dynamic_friction);
    *static_friction = float_max(*static_friction, *dynamic_friction);
}

static bool add_material(Builder *builder, MaterialScope *scope, const char *name, const MaterialSpec *spec) {
    Material material = {
        .name = build_join(builder, "", name),
        .density = spec->density,
        .static_friction = spec->static_friction,
        .dynamic_friction = spec->dynamic_friction,
        .restitution = spec->restitution,
        .rolling_friction = spec->rolling_friction,
        .spinning_friction = spec->spinning_friction,
        .friction_combine = (Combine)spec->friction_combine,
        .restitution_combine = (Combine)spec->restitution_combine,
    };
    pair_frictions(builder->reader, spec->node, &material.static_friction, &material.dynamic_friction);
    return (lookup_set(&scope->indices, name, strlen(name), (uint32_t)builder->scene->materials.count) &&
            ARRAY_PUSH(builder->scene->materials, material)) ||
           reader_no_memory(builder->reader);
}

// The scenario's default material comes first.
bool build_materials(Builder *builder, const TopSpec *holder, MaterialScope *scope) {
    const Entry *entries = ENTRIES(builder, holder->materials, "materials", true);
    if (!entries) return false;
    const MaterialSpec built_in = {.density = DEFAULT_DENSITY}, *first = scope->outer ? NULL : &built_in;
    for (uint32_t i = 0; first && i < holder->materials.count; i++)
        if (strcmp(entries[i].name, DEFAULT_NAME) == 0) first = entries[i].spec;
    if (first && !add_material(builder, scope, DEFAULT_NAME, first)) return false;
    for (uint32_t i = 0; i < holder->materials.count; i++)
        if (entries[i].spec != first && !add_material(builder, scope, entries[i].name, entries[i].spec))
            return false;
    return true;
}

uint32_t build_find_material(Builder *builder, const MaterialScope *scope, const Node *name) {
    const char *text = name ? name->text : DEFAULT_NAME;
    for (const MaterialScope *next = scope; next; next = next->outer) {
        uint32_t index = lookup_find(&next->indices, text, strlen(text));
        if (index != NO_INDEX) return index;
    }
    if (!name || builder->reader->names_lost) return NO_INDEX;
    Nearest nearest = {.word = text};
    for (size_t i = 0; i < builder->scene->materials.count; i++) {
        const char *known = builder->scene->materials.items[i].name;
        if (strcmp(known, text) != 0) nearest_offer(&nearest, known);
    }
    reader_error(builder->reader, name, "no material is named '%s'%s", text,
                 nearest_hint(builder->reader, &nearest));
    return NO_INDEX;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool gather_layers(Builder *builder, const TopSpec *holder) {
    const AnyList sets[] = {{holder->statics.items, holder->statics.count},
                            {holder->kinematic.items, holder->kinematic.count},
                            {holder->dynamic.items, holder->dynamic.count}};
    for (size_t set = 0; set < COUNT_OF(sets); set++) {
        for (uint32_t i = 0; i < sets[set].count; i++) {
            const char *layer = ((const BodySpec *)sets[set].items)[i].layer;
            if (layer && strcmp(layer, DEFAULT_NAME) != 0 && !ARRAY_PUSH(builder->layers, layer)) return false;
        }
    }
    for (uint32_t i = 0; i < holder->kits.count; i++)
        if (!gather_layers(builder, &holder->kits.items[i])) return false;
    return true;
}

bool build_number_layers(Builder *builder) {
    TextArray *layers = &builder->layers;
    if (!gather_layers(builder, builder->top)) return reader_no_memory(builder->reader);
    if (layers->count == 0) return true;
    qsort(layers->items, layers->count, sizeof *layers->items, compare_texts);
    size_t kept = 1;
    for (size_t i = 1; i < layers->count; i++)
        if (strcmp(layers->items[i], layers->items[kept - 1]) != 0) layers->items[kept++] = layers->items[i];
    layers->count = kept;
    return true;
}

uint32_t build_find_layer(const Builder *builder, const char *name) {
    const TextArray *layers = &builder->layers;
    if (!name || strcmp(name, DEFAULT_NAME) == 0) return 0;
    const char **found =
        layers->count ? bsearch(&name, layers->items, layers->count, sizeof name, compare_texts) : NULL;
    return found ? (uint32_t)(found - layers->items) + 1 : NO_INDEX;
}

static bool refuse_layer(Builder *builder, const Node *name, bool in_kit) {
    static const char format[] = "no body is on the layer '%s'%s";
    Reader *reader = builder->reader;
    if (reader->names_lost || reader_gave_up(reader) || (in_kit && reader->warning_count > LIMIT_DIAGNOSTICS))
        return in_kit;
    Nearest nearest = {.word = name->text};
    for (size_t i = 0; i < builder->layers.count; i++) nearest_offer(&nearest, builder->layers.items[i]);
    if (!in_kit) return reader_error(reader, name, format, name->text, nearest_hint(reader, &nearest));
    reader_warn(reader, name, format, name->text, nearest_hint(reader, &nearest));
    return true;
}

bool build_ignored_layers(Builder *builder, const Node *names, bool in_kit, IndexSet *layers) {
    IndexArray indices = {0};
    bool fine = true;
    for (uint32_t i = 0; names && i < names->count; i++) {
        uint32_t layer = build_find_layer(builder, names->items[i].text);
        fine &= layer == NO_INDEX ? refuse_layer(builder, &names->items[i], in_kit)
                                  : ARRAY_PUSH(indices, layer) || reader_no_memory(builder->reader);
    }
    fine &= names_keep_set(builder, &indices, layers);
    ARRAY_FREE(indices);
    return fine;
}

static uint32_t rule_bits(const Node *node) {
    static const struct {
        const char *key;
        uint32_t bits;
    } keys[] = {
        {"ignore", RULE_IGNORE},
        {"static_friction", RULE_STATIC_FRICTION | RULE_DYNAMIC_FRICTION},
        {"dynamic_friction", RULE_STATIC_FRICTION | RULE_DYNAMIC_FRICTION},
        {"restitution", RULE_RESTITUTION},
        {"max_force", RULE_MAX_FORCE},
        {"surface_velocity", RULE_SURFACE_VELOCITY},
        {"one_way", RULE_ONE_WAY},
        {"stiffness", RULE_SPRING},
        {"damping", RULE_SPRING},
        {"cfm", RULE_SPRING},
    };
    uint32_t bits = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (node_find(node, keys[i].key)) bits |= keys[i].bits;
    return bits;
}

// For a rule that has only cloths on one side.
static void check_cloth_rule(Builder *builder, const RuleSpec *spec, const ContactRule *rule) {
    const IndexSet sides[] = {rule->first_cloths, rule->second_cloths};
    bool links = false;
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        for (uint32_t i = 0; i < sides[side].count; i++)
            links |= builder->scene->cloths.items[sides[side].items[i]].model == MODEL_LINKS;
    if (links) reader_error(builder->reader, spec->node, "contact rules do not apply to a cloth of links");
    if (sides[0].count && sides[1].count && !rule->first.count && !rule->second.count &&
        GIVEN(spec, surface_velocity))
        reader_error(builder->reader, spec->node,
                     "'surface_velocity' needs a body on one side, and both are cloths");
    if ((sides[0].count || sides[1].count) &&
        (rule->given & (RULE_RESTITUTION | RULE_MAX_FORCE | RULE_ONE_WAY | RULE_SPRING)))
        reader_error(builder->reader, spec->node,
                     "a rule for a cloth takes only 'ignore', the two frictions and 'surface_velocity'");
}

static void add_rule(Builder *builder, const RuleSpec *spec) {
    Targets sides[2];
    for (int i = 0; i < 2; i++)
        names_select(builder, &builder->world, &PLACE(spec, between)->items[i], or_cloth(SOLID_BODY),
                     &sides[i]);
    ContactRule rule = {
        .first = sides[0].bodies,
        .second = sides[1].bodies,
        .first_cloths = sides[0].cloths,
        .second_cloths = sides[1].cloths,
        .given = rule_bits(spec->node),
        .ignore = spec->ignore,
        .static_friction = spec->static_friction,
        .dynamic_friction = spec->dynamic_friction,
        .restitution = spec->restitution,
        .max_force = spec->max_force,
        .surface_velocity = spec->surface_velocity,
        .spring = SPRING_OF(builder, spec, RIGID),
    };
    if (rule.given & RULE_ONE_WAY) rule.one_way = build_unit(spec->one_way);
    pair_frictions(builder->reader, spec->node, &rule.static_friction, &rule.dynamic_friction);
    if (!rule.first.count || !rule.second.count) check_cloth_rule(builder, spec, &rule);
    if (!rule.given) reader_error(builder->reader, spec->node, "the rule changes nothing");
    if (!ARRAY_PUSH(builder->scene->contact_rules, rule)) reader_no_memory(builder->reader);
}

void build_contact_rules(Builder *builder) {
    for (uint32_t i = 0; i < builder->top->contact_rules.count && !reader_gave_up(builder->reader); i++) {
        const RuleSpec *spec = &builder->top->contact_rules.items[i];
        if (!spec->node->damaged) add_rule(builder, spec);
    }
}
