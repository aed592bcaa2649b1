// Makes cloths: all that depends on the vertices once for each entry, and poses and bodies for each copy.
#include "formats/scenario/build/sheet.h"

#include "formats/scenario/build/characters.h"
#include "formats/scenario/color.h"

#include <string.h>

#define DEFAULT_DRAG 1.0F
#define DEFAULT_LIFT 0.3F

// In the frame that encloses the entry, and without its bodies.
typedef struct ClothPlan {
    SceneCloth cloth;
    const Entry *pins; // in the order of the cloth's
} ClothPlan;

Wind build_wind(const WindSpec *spec, Wind before) {
    if (GIVEN(spec, velocity)) before.velocity = spec->velocity;
    if (GIVEN(spec, density)) before.density = spec->density;
    if (spec->gust && GIVEN(spec->gust, strength)) before.gust_strength = spec->gust->strength;
    if (spec->gust && GIVEN(spec->gust, period)) before.gust_period = spec->gust->period;
    if (GIVEN(spec, turbulence)) before.turbulence = spec->turbulence;
    return before;
}

static bool has_air(const TopSpec *top) {
    for (uint32_t i = 0; !top->wind && i < top->timeline.count; i++)
        if (top->timeline.items[i].wind) return true;
    return top->wind != NULL;
}

static SceneCloth plain_values(const char *name, const ClothSpec *spec) {
    SceneCloth cloth = {
        .color = GIVEN(spec, color) ? spec->color : color_for_name(name, false),
        .pose = POSE_OF(spec),
        .velocity = spec->velocity,

        .attach = {NO_INDEX, 1, 1, 1},
        .in_air = GIVEN(spec, drag) || GIVEN(spec, lift),
        .drag = GIVEN(spec, drag) ? spec->drag : DEFAULT_DRAG,
        .lift = GIVEN(spec, lift) ? spec->lift : DEFAULT_LIFT,

        .thickness = spec->thickness,
        .collides_with_all = spec->collide.count == 1 && strcmp(spec->collide.items[0], "all") == 0,

    };

    return cloth;
}

static void set_inertia(Reader *reader, const ClothSpec *spec, SceneCloth *cloth) {
    const InertiaSpec *inner = spec->attach ? spec->attach->inertia : NULL,
                      *inertia = inner ? inner : spec->inertia;
    if (inner && spec->inertia) reader_error(reader, spec->inertia->node, "'attach' has its 'inertia' already");
    if (!inertia) return;
    cloth->attach.linear = inertia->linear;
    cloth->attach.angular = inertia->angular;
    cloth->attach.centrifugal = inertia->centrifugal;
}

static void set_places(const Sheet *sheet, SceneCloth *cloth) {
    const ClothSpec *spec = sheet->spec;
    if (spec->max_distance) {
        cloth->max_distance.enabled = true;
        cloth->max_distance.value = spec->max_distance->value;
        cloth->max_distance.bias = spec->max_distance->bias;
        cloth->max_distance.stiffness = spec->max_distance->stiffness;
        sheet_read_map(sheet, node_find(spec->max_distance->node, "map"), MAP_MAX_DISTANCE,
                       &cloth->max_distance.map);
    }
    if (spec->backstop) {
        cloth->backstop.enabled = true;
        cloth->backstop.distance = spec->backstop->distance;
        cloth->backstop.radius = spec->backstop->radius;
        sheet_read_map(sheet, node_find(spec->backstop->node, "map"), MAP_BACKSTOP, &cloth->backstop.map);
    }
    if (spec->guide)
        build_read_cache(sheet->builder, (FileUse){PLACE(spec->guide, file), sheet->name},
                         (CacheTiming){spec->guide->fps, spec->guide->first_frame},
                         spec->mesh ? spec->mesh->scale : vec3_splat(1), sheet->surface.vertex_count,
                         &cloth->guide);
}

// A cloth whose surface is refused still gets its pins' names, which the timeline may use.
static bool set_pins(const Sheet *sheet, bool has_surface, ClothPlan *plan) {
    Builder *builder = sheet->builder;
    uint32_t count = sheet->spec->pins.count;
    ClothPin *pins = build_allocate(builder, count, sizeof *pins);
    plan->pins = ENTRIES(builder, sheet->spec->pins, "pins", true);
    if (!pins || !plan->pins) return false;
    for (uint32_t i = 0; i < count; i++) {
        const PinSpec *spec = plan->pins[i].spec;
        pins[i] = (ClothPin){
            .name = build_join(builder, "", plan->pins[i].name), .body = NO_INDEX, .active = spec->active};
        if (has_surface && !reader_gave_up(builder->reader))
            sheet_select_pinned(sheet, spec, &pins[i].vertices);
    }
    plan->cloth.pins = pins;
    plan->cloth.pin_count = count;
    return true;
}

static bool set_colliders(const Sheet *sheet, SceneCloth *cloth) {
    uint32_t count = sheet->spec->colliders.count;
    ClothCollider *colliders = build_allocate(sheet->builder, count, sizeof *colliders);
    if (!colliders) return false;
    for (uint32_t i = 0; i < count && !reader_gave_up(sheet->builder->reader); i++)
        sheet_make_collider(sheet, &sheet->spec->colliders.items[i], &colliders[i]);
    cloth->colliders = colliders;
    cloth->collider_count = count;
    return true;
}

const void *build_cloth_plan(Builder *builder, const Entry *entry, const MaterialScope *materials) {
    const ClothSpec *spec = entry->spec;
    ClothPlan *plan = reader_allocate(builder->reader, 1, sizeof *plan);
    if (!plan) return NULL;
    plan->cloth = plain_values(entry->name, spec);
    Sheet sheet = {
        .builder = builder, .name = entry->name, .spec = build_fit_garment(builder, entry, &plan->cloth.pose)};
    sheet_set_model(&sheet, materials, &plan->cloth);
    set_inertia(builder->reader, spec, &plan->cloth);
    bool has_surface = sheet_make_surface(&sheet);
    if (has_surface) {
        plan->cloth.surface = sheet.index;
        sheet_read_map(&sheet, node_find(spec->node, "density_map"), MAP_DENSITY, &plan->cloth.density_map);
        set_places(&sheet, &plan->cloth);
        sheet_tailor(&sheet, &plan->cloth);
    }
    return set_pins(&sheet, has_surface, plan) && set_colliders(&sheet, &plan->cloth) ? plan : NULL;
}

static Wanted or_character(const Builder *builder, Wanted body) {
    return builder->characters.count ? (Wanted){body.roles | ROLE_CHARACTER, 0, "a body or a character"} : body;
}

static uint32_t find_body(Builder *builder, const Copy *copy, const Node *holder) {
    const Node *name = node_find(holder, "body");
    return name ? names_find(builder, copy->instance, name, ANY_BODY) : NO_INDEX;
}

// A character is followed in another way.
static uint32_t find_carrier(Builder *builder, const Copy *copy, const Node *holder) {
    const Node *name = node_find(holder, "body");
    if (!name || build_find_character(builder, copy->instance, holder) != NO_INDEX) return NO_INDEX;
    return names_find(builder, copy->instance, name, or_character(builder, ANY_BODY));
}

// Copies share the plan's pins unless one of them follows a body.
static bool place_pins(Builder *builder, const Copy *copy, SceneCloth *cloth) {
    const ClothPlan *plan = copy->plan;
    ClothPin *pins = NULL;
    for (uint32_t i = 0; i < cloth->pin_count; i++) {
        uint32_t body = find_carrier(builder, copy, plan->pins[i].node);
        if (body == NO_INDEX) continue;
        if (!pins)
            cloth->pins = pins =
                arena_copy(&builder->scene->arena, cloth->pins, cloth->pin_count, sizeof *pins);
        if (!pins) return reader_no_memory(builder->reader);
        pins[i].body = body;
    }
    return true;
}

static bool place_colliders(Builder *builder, const Copy *copy, SceneCloth *cloth) {
    const ClothSpec *spec = copy->entry->spec;
    if (cloth->collider_count == 0) return true;
    ClothCollider *colliders =
        build_copy_items(builder, cloth->colliders, cloth->collider_count, sizeof *colliders);
    for (uint32_t i = 0; colliders && i < cloth->collider_count; i++) {
        colliders[i].body = find_body(builder, copy, spec->colliders.items[i].node);
        if (colliders[i].body == NO_INDEX)
            colliders[i].pose = build_compose(copy->instance->pose, colliders[i].pose);
    }
    cloth->colliders = colliders;
    return colliders != NULL;
}

static void refuse_driving(Builder *builder, const ClothSpec *spec, const SceneCloth *cloth) {
    uint32_t ridden = scene_ridden_body(builder->scene, cloth);
    if (spec->two_way && ridden != NO_INDEX && builder->scene->bodies.items[ridden].kind == BODY_DYNAMIC)
        reader_error(builder->reader, PLACE(spec, two_way),
                     "'two_way' would make energy in a cloth that a dynamic body carries with an 'inertia' "
                     "under 1; remove one of them");
}

static bool add_cloth(Builder *builder, const Copy *copy, bool in_air) {
    const ClothSpec *spec = copy->entry->spec;
    SceneCloth cloth = ((const ClothPlan *)copy->plan)->cloth;
    cloth.name = copy->name;
    cloth.pose = build_place(copy, cloth.pose);
    cloth.velocity =
        vec3_add(copy->instance->velocity, quat_rotate(copy->instance->pose.orientation, cloth.velocity));
    cloth.in_air |= in_air;
    if (spec->attach) cloth.attach.body = find_carrier(builder, copy, spec->attach->node);
    refuse_driving(builder, spec, &cloth);
    bool meets_none =
        spec->collide.count == 0 || (spec->collide.count == 1 && strcmp(spec->collide.items[0], "none") == 0);
    Targets met = {0};
    if (!cloth.collides_with_all && !meets_none)
        names_select(builder, copy->instance, PLACE(spec, collide), or_character(builder, SOLID_BODY), &met);
    cloth.collide = met.bodies;
    cloth.garment.met = met.characters;
    if (!build_garment(builder, copy, ((const ClothPlan *)copy->plan)->pins, &cloth)) return false;
    return place_pins(builder, copy, &cloth) && place_colliders(builder, copy, &cloth) &&
           (ARRAY_PUSH(builder->scene->cloths, cloth) || reader_no_memory(builder->reader));
}

bool build_cloths(Builder *builder) {
    bool in_air = has_air(builder->top);
    for (size_t i = 0; i < builder->cloths.count; i++)
        if (!add_cloth(builder, &builder->cloths.items[i], in_air) || reader_gave_up(builder->reader))
            return false;
    return true;
}
