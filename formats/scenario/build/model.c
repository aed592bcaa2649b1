// A cloth's model, and what follows from it: presets, defaults, seams, and the keys that it refuses.
#include "formats/scenario/build/sheet.h"

#include "formats/scenario/advice.h"
#include "sim/cloth/crossed.h"
#include "sim/cloth/fabric/pace.h"

#define DEFAULT_LAYER_DISTANCE 0.003F
#define LEAST_LAYER_DISTANCE 2e-4F // a far smaller gap would be lost in rounding
// In seconds: substeps that call for a warning, and the shortest that are accepted.
#define SLOW_SUBSTEP 8e-6F
#define LEAST_SUBSTEP 2e-7F
#define LINKS_DENSITY 0.2F
#define LINKS_DAMPING 0.05F
#define LINKS_FRICTION 0.5F
#define LINKS_SOLVER_FREQUENCY 300.0F
#define STIFFNESS_FREQUENCY 10.0F
#define IDLE_STIFFNESS "'stiffness' does nothing for a fabric, whose layers never give way to each other"

typedef struct Preset {
    float density, stretch[2], shear, bending[2], damping, strain_limit;
    float link_shearing, link_bending;
} Preset;

// In the order of the choices of `preset`. docs/cloth.md has the sources.
static const Preset PRESETS[] = {
    {0.06F, {500, 500}, 2, {1.2e-6F, 1.2e-6F}, 0.15F, 0.08F, 0.3F, 0.1F},    // silk
    {0.2F, {2000, 2000}, 30, {1.8e-5F, 1.8e-5F}, 0.2F, 0.08F, 0.6F, 0.4F},   // cotton
    {0.6F, {13000, 13000}, 200, {3e-5F, 3e-5F}, 0.3F, 0.15F, 0.9F, 0.8F},    // leather
    {5, {20000, 20000}, 5, {1e-6F, 1e-6F}, 0.4F, 0.03F, 1, 0.95F},           // chainmail
    {0.324F, {10000, 10000}, 55, {7e-5F, 5e-5F}, 0.25F, 0.06F, 0.8F, 0.7F},  // denim
    {0.235F, {3000, 3000}, 25, {1.2e-5F, 1.2e-5F}, 0.25F, 0.1F, 0.6F, 0.4F}, // wool
    {0.187F, {260, 46}, 20, {2.5e-6F, 2.5e-6F}, 0.25F, 0.5F, 0.3F, 0.1F},    // jersey
    {0.07F, {1500, 1500}, 5, {8e-7F, 8e-7F}, 0.1F, 0.08F, 0.4F, 0.2F},       // nylon
    {0.4F, {10000, 10000}, 200, {2e-4F, 2e-4F}, 0.25F, 0.05F, 0.9F, 0.8F},   // canvas
};

static const char *const LINKS_KEYS[] = {"phases", "solver_frequency", "stiffness_frequency", "tethers"};
static const char *const FABRIC_KEYS_OF_CLOTH[] = {"fabric", "seams", "pressure", "material"};

// The keys of links that a cloth gives, as "a, b"; or "".
static const char *list_links_keys(Reader *reader, const ClothSpec *spec) {
    const char *list = "";
    for (size_t i = 0; i < COUNT_OF(LINKS_KEYS); i++)
        if (node_find(spec->node, LINKS_KEYS[i])) list = advice_list(reader, list, LINKS_KEYS[i]);
    return list;
}

static void refuse_in_links(Reader *reader, const ClothSpec *spec, const char *key, const char *links_keys) {
    const char *model = GIVEN(spec, model) ? advice_list(reader, links_keys, "model") : links_keys;
    reader_error(reader, node_place(spec->node, key),
                 "'%s' needs the model 'fabric', and this cloth is of links; to make it a fabric, remove: %s",
                 key, model);
}

static void set_links(Reader *reader, const ClothSpec *spec, const char *links_keys, SceneCloth *cloth) {
    for (size_t i = 0; i < COUNT_OF(FABRIC_KEYS_OF_CLOTH); i++)
        if (node_find(spec->node, FABRIC_KEYS_OF_CLOTH[i]))
            refuse_in_links(reader, spec, FABRIC_KEYS_OF_CLOTH[i], links_keys);
    if (spec->two_way) refuse_in_links(reader, spec, "two_way", links_keys);
    const Preset *preset = &PRESETS[spec->preset];
    const float stiffnesses[PHASE_COUNT] = {1, 1, preset->link_shearing, preset->link_bending};
    const PhasesSpec *given = spec->phases ? spec->phases : &(PhasesSpec){0};
    const PhaseSpec *specs[PHASE_COUNT] = {given->vertical, given->horizontal, given->shearing, given->bending};
    for (int i = 0; i < PHASE_COUNT; i++) {
        const PhaseSpec *own = specs[i];
        cloth->phases[i] =
            own ? (ClothPhase){own->stiffness, own->multiplier, own->compression_limit, own->stretch_limit}
                : (ClothPhase){1, 1, 1, 1};
        if (!own || !GIVEN(own, stiffness)) cloth->phases[i].stiffness = stiffnesses[i];
    }
    const TetherSpec *tethers = spec->tethers ? spec->tethers : &(TetherSpec){.scale = 1, .stiffness = 1};
    cloth->tethers.kind = (TetherKind)tethers->type;
    cloth->tethers.scale = tethers->scale;
    cloth->tethers.stiffness = tethers->stiffness;
    if (!GIVEN(spec, density)) cloth->density = LINKS_DENSITY;
    if (!GIVEN(spec, damping)) cloth->damping = vec3_splat(LINKS_DAMPING);
    if (!GIVEN(spec, friction)) cloth->friction = LINKS_FRICTION;
    if (spec->self_collision) cloth->self_distance = spec->self_collision->distance;
}

// Contact between layers is on unless it is turned off.
static float layer_distance(const SpacingSpec *spacing) {
    if (!spacing) return DEFAULT_LAYER_DISTANCE;
    return spacing->distance > 0 ? float_max(spacing->distance, LEAST_LAYER_DISTANCE) : 0;
}

static FabricMaterial fabric_material(const FabricSpec *spec, const Preset *preset) {
    FabricMaterial fabric = {.stretch = {preset->stretch[0], preset->stretch[1]},
                             .shear = preset->shear,
                             .bending = {preset->bending[0], preset->bending[1]},
                             .damping = preset->damping,
                             .strain_limit = preset->strain_limit,
                             .shrink = 1};
    if (!spec) return fabric;
    if (GIVEN(spec, stretch)) fabric.stretch[0] = spec->stretch.first, fabric.stretch[1] = spec->stretch.second;
    if (GIVEN(spec, bending)) fabric.bending[0] = spec->bending.first, fabric.bending[1] = spec->bending.second;
    if (GIVEN(spec, shear)) fabric.shear = spec->shear;
    if (GIVEN(spec, damping)) fabric.damping = spec->damping;
    if (GIVEN(spec, strain_limit)) fabric.strain_limit = spec->strain_limit;
    fabric.shrink = spec->shrink;
    fabric.flat = spec->flat;
    return fabric;
}

static void set_fabric(const Sheet *sheet, const MaterialScope *materials, SceneCloth *cloth) {
    const ClothSpec *spec = sheet->spec;
    const TopSpec *top = sheet->builder->top;
    Reader *reader = sheet->builder->reader;
    for (size_t i = 0; i < COUNT_OF(LINKS_KEYS); i++)
        if (node_find(spec->node, LINKS_KEYS[i]))
            reader_error(reader, node_place(spec->node, LINKS_KEYS[i]),
                         "'%s' is a key of the model 'links', and this cloth is a fabric", LINKS_KEYS[i]);
    cloth->fabric = fabric_material(spec->fabric, &PRESETS[spec->preset]);
    cloth->tethers.kind = TETHERS_NONE;
    cloth->pressure = spec->pressure;
    cloth->two_way = spec->two_way || !GIVEN(spec, two_way);
    if (!GIVEN(spec, density)) cloth->density = PRESETS[spec->preset].density;
    if (!GIVEN(spec, friction))
        cloth->material = build_find_material(sheet->builder, materials, node_find(spec->node, "material"));
    else if (GIVEN(spec, material))
        reader_error(reader, PLACE(spec, material), "'material' and 'friction' exclude each other");
    cloth->self_distance = layer_distance(spec->self_collision);
    cloth->layer_distance = layer_distance(top->cloth_collision);
    if (cloth->self_stiffness != 1) reader_warn(reader, PLACE(spec->self_collision, stiffness), IDLE_STIFFNESS);
}

void sheet_set_model(const Sheet *sheet, const MaterialScope *materials, SceneCloth *cloth) {
    const ClothSpec *spec = sheet->spec;
    const char *links_keys = list_links_keys(sheet->builder->reader, spec);
    cloth->model = GIVEN(spec, model) ? (ClothModel)spec->model : *links_keys ? MODEL_LINKS : MODEL_FABRIC;
    cloth->density = spec->density;
    cloth->damping = spec->damping;
    cloth->friction = spec->friction;
    cloth->material = NO_INDEX;
    cloth->solver_frequency = GIVEN(spec, solver_frequency) ? spec->solver_frequency : LINKS_SOLVER_FREQUENCY;
    cloth->stiffness_frequency =
        GIVEN(spec, stiffness_frequency) ? spec->stiffness_frequency : STIFFNESS_FREQUENCY;
    cloth->self_stiffness = spec->self_collision ? spec->self_collision->stiffness : 1;
    if (cloth->model == MODEL_LINKS)
        set_links(sheet->builder->reader, spec, links_keys, cloth);
    else
        set_fabric(sheet, materials, cloth);
}

static void set_seams(const Sheet *sheet, const SeamsSpec *spec, ClothSeams *seams) {
    Reader *reader = sheet->builder->reader;
    const MeshFile *file = GIVEN(spec, pairs) ? NULL : sheet_file(sheet);
    const uint32_t *vertices = file ? file->lines.items : spec->pairs.items;
    size_t count = file ? file->lines.count : spec->pairs.count;
    if (!count) {
        reader_error(reader, spec->node, "the seams have no stitches: give 'pairs', or an OBJ file with lines");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (vertices[i] < sheet->surface.vertex_count) continue;
        reader_error(reader, PLACE(spec, pairs), "a stitch names vertex %u, and '%s' has %u, counted from 0",
                     vertices[i], sheet->name, sheet->surface.vertex_count);
        return;
    }
    *seams =
        (ClothSeams){build_copy_items(sheet->builder, vertices, count, sizeof *vertices), (uint32_t)(count / 2),
                     spec->duration, GIVEN(spec, strength) ? spec->strength : INFINITY};
}

#define PACE_FORMAT                                                                                            \
    "'%s' needs substeps of %.1g s, and so %s: its triangles are about %.2g m across, its 'density' is %g "    \
    "kg/m^2, and its '%s' is %g %s"

static void check_pace(const Sheet *sheet, const SceneCloth *cloth) {
    FabricPace pace = fabric_pace(cloth, &sheet->surface);
    const char *key = pace.by_bending ? "bending" : "stretch", *unit = pace.by_bending ? "N m" : "N/m";
    double substep = (double)pace.substep, cell = (double)pace.cell, stiffness = (double)pace.stiffness;
    if (pace.substep < LEAST_SUBSTEP)
        reader_error(sheet->builder->reader, sheet->spec->node, PACE_FORMAT, sheet->name, substep,
                     "would never finish", cell, (double)cloth->density, key, stiffness, unit);
    else if (pace.substep < SLOW_SUBSTEP)
        reader_warn(sheet->builder->reader, sheet->spec->node, PACE_FORMAT, sheet->name, substep,
                    "will be very slow", cell, (double)cloth->density, key, stiffness, unit);
}

void sheet_tailor(const Sheet *sheet, SceneCloth *cloth) {
    const ClothSpec *spec = sheet->spec;
    if (cloth->model != MODEL_FABRIC) return;
    if (spec->seams) set_seams(sheet, spec->seams, &cloth->seams);
    check_pace(sheet, cloth);
    if (cloth->pressure != 0 && sheet->surface.grid_columns && !spec->seams && !node_find(spec->node, "pins") &&
        !node_find(spec->node, "max_distance"))
        reader_error(sheet->builder->reader, PLACE(spec, pressure),
                     "a grid holds no 'pressure' unless it has 'pins' or 'seams'");
    if (!spec->fabric) return;
    const Node *node = spec->fabric->node;
    sheet_read_map(sheet, node_find(node, "stretch_map"), MAP_FABRIC, &cloth->fabric.stretch_map);
    sheet_read_map(sheet, node_find(node, "bending_map"), MAP_FABRIC, &cloth->fabric.bending_map);
    sheet_read_map(sheet, node_find(node, "shrink_map"), MAP_FABRIC, &cloth->fabric.shrink_map);
}

static void warn_of_models(Builder *builder) {
    const SceneCloth *cloths = builder->scene->cloths.items;
    for (size_t i = 1; i < builder->scene->cloths.count; i++) {
        if (cloths[i].model == cloths[0].model) continue;
        bool links = cloths[i].model == MODEL_LINKS;
        reader_warn(builder->reader, builder->cloths.items[i].entry->node,
                    "'%s' is a fabric and '%s' is of links: the two models pass through each other",
                    cloths[links ? 0 : i].name, cloths[links ? i : 0].name);
        return;
    }
}

static void warn_of_stiffness(Builder *builder) {
    const SpacingSpec *spacing = builder->top->cloth_collision;
    bool idle = spacing && spacing->stiffness != 1 && builder->scene->cloths.count;
    for (size_t i = 0; i < builder->scene->cloths.count; i++)
        idle &= builder->scene->cloths.items[i].model == MODEL_FABRIC;
    if (idle) reader_warn(builder->reader, PLACE(spacing, stiffness), IDLE_STIFFNESS);
}

void sheet_warn_of_meetings(Builder *builder) {
    warn_of_models(builder);
    warn_of_stiffness(builder);
    KeyArray pairs = {0};
    if (!cloths_find_crossed(builder->scene, &pairs)) reader_no_memory(builder->reader);
    for (size_t i = 0; i < pairs.count; i++) {
        uint32_t first = (uint32_t)(pairs.items[i] >> 32), second = (uint32_t)pairs.items[i];
        const SceneCloth *cloths = builder->scene->cloths.items;
        const Node *place = builder->cloths.items[second].entry->node;
        if (first == second)
            reader_warn(builder->reader, place, "'%s' starts crossed with itself, and will be untangled",
                        cloths[first].name);
        else
            reader_warn(builder->reader, place, "'%s' and '%s' start crossed, and will be untangled",
                        cloths[first].name, cloths[second].name);
    }
    ARRAY_FREE(pairs);
}
