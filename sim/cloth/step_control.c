#include "sim/cloth/step_control.h"

// Beyond this, what gravity adds to a move is lost in the rounding of a position.
enum { MOST_REFINEMENT = 16 };
// The most that an iteration should ask of a particle, in mean edges: a push by a moving collider, a push by
// the wind when face on, and the push of a body's whole weight if one particle bore it.
#define MOST_BLOW 0.25F
#define MOST_WIND 0.05F
#define MOST_WEIGHT 1.0F
// A body is weighed at this acceleration, whatever the gravity is: it also has to be stopped.
#define WEIGHING_ACCELERATION 10.0F
// A body needs no refinement while its load is under this share of what an undivided iteration bears.
#define LIGHT_LOAD 0.25F
// A sagging sheet springs up when it is refined, and would throw a bouncing body higher each time. So it stays
// refined for this many seconds after a load has left it.
#define LOAD_MEMORY 4.0

// Needs are judged for an iteration of this length, so that the step rate does not change them.
static float nominal_duration(const ClothSheet *sheet) { return 1 / sheet->source->solver_frequency; }

static uint32_t refinement_for(float factor) {
    uint32_t refinement = 1;
    while (refinement < MOST_REFINEMENT && (float)refinement < factor) refinement *= 2;
    return refinement;
}

static void ask(ClothSheet *sheet, float factor) {
    sheet->needed_refinement = count_max(sheet->needed_refinement, refinement_for(factor));
    sheet->state.wanted.refinement = count_max(sheet->state.wanted.refinement, sheet->needed_refinement);
}

Rates step_control_rates(const ClothSheet *sheet) {
    Subdivision subdivision = sheet->state.subdivision;
    return rates_for(sheet->source, sheet->around->scene->rate, subdivision.iterations, subdivision.refinement);
}

// A stretched sheet has wider holes for a collider to slip through.
static void measure_holes(ClothSheet *sheet) {
    const Fabric *fabric = sheet->fabric;
    sheet->widest_hole = fabric->longest_edge;
    if (sheet->state.subdivision.refinement == 1) return;
    float squared = 0;
    for (const FabricEdge *edge = fabric->edges.items; edge < fabric->edges.items + fabric->edges.count;
         edge++) {
        Vec3 way = vec3_sub(points_get(sheet->position, edge->a), points_get(sheet->position, edge->b));
        squared = float_max(vec3_length_squared(way), squared);
    }
    sheet->widest_hole = float_max(sheet->widest_hole, sqrtf(squared));
    for (size_t i = 0; i < fabric->tiles.count; i++) sheet->tiles[i].obstacles.covered = BOUNDS_EMPTY;
}

// Keeps the velocities.
static void subdivide(ClothSheet *sheet, Subdivision subdivision) {
    SheetState *state = &sheet->state;
    if (subdivision.iterations == state->subdivision.iterations &&
        subdivision.refinement == state->subdivision.refinement)
        return;
    float scale = (float)sheet->rates.iterations / (float)(subdivision.iterations * subdivision.refinement);
    for (uint32_t i = 0; i < sheet->fabric->block_count * LANES; i++)
        points_set(sheet->previous, i,
                   vec3_lerp(points_get(sheet->position, i), points_get(sheet->previous, i), scale));
    state->earlier_frame = pose_between(state->frame, state->earlier_frame, scale);
    state->subdivision = subdivision;
    sheet->rates = step_control_rates(sheet);
}

static void ask_for_wind(ClothSheet *sheet) {
    const SceneCloth *source = sheet->source;
    Wind wind = sheet->around->wind;
    float travel = vec3_length(wind.velocity) * (1 + wind.gust_strength) * nominal_duration(sheet);
    float push = wind.density / 2 * float_max(source->drag, source->lift) * travel * travel / source->density;
    if (sheet->holds.count) ask(sheet, sqrtf(push / (MOST_WIND * sheet->fabric->mean_edge)));
}

void step_control_begin_step(ClothSheet *sheet) {
    SheetState *state = &sheet->state;
    sheet->needed_refinement = 1;
    if (sheet->source->in_air) ask_for_wind(sheet);
    bool loaded = state->loaded_step != NO_INDEX &&
                  sheet->around->step - state->loaded_step < LOAD_MEMORY * sheet->around->scene->rate;
    if (loaded) ask(sheet, (float)state->subdivision.refinement);
    subdivide(sheet, state->wanted);
    // It eases off by halves, as the cloth is still taking up a blow after the blow has ended.
    state->wanted = (Subdivision){rates_least_iterations(sheet->source, sheet->around->scene->rate),
                                  count_max(state->subdivision.refinement / 2, 1)};
    measure_holes(sheet);
}

void step_control_end_iteration(ClothSheet *sheet) {
    SheetState *state = &sheet->state;
    float blow = 0;
    for (TileWork *work = sheet->tiles; work < sheet->tiles + sheet->fabric->tiles.count; work++) {
        blow = float_max(work->blow, blow);
        work->blow = 0;
    }
    float factor =
        blow / sheet->rates.duration * nominal_duration(sheet) / (MOST_BLOW * sheet->fabric->mean_edge);
    ask(sheet, factor);
    if (factor > 1 && sheet->source->two_way) state->loaded_step = sheet->around->step;
    sheet->iteration++;
    if (state->wanted.refinement <= state->subdivision.refinement) return;
    sheet->iteration *= state->wanted.refinement / state->subdivision.refinement;
    subdivide(sheet, (Subdivision){state->subdivision.iterations, state->wanted.refinement});
    measure_holes(sheet);
}

void step_control_note_load(ClothSheet *sheet, float mass, Vec3 force) {
    float duration = nominal_duration(sheet), own_mass = (float)sheet->mass;
    float bearable = MOST_WEIGHT * sheet->fabric->mean_edge * own_mass /
                     ((float)sheet->fabric->particle_count * duration * duration);
    // The cloth's own weight, lying on the body, is no load.
    Vec3 weight = vec3_scale(sheet->around->gravity, own_mass);
    float along = vec3_dot(force, weight), whole = vec3_length_squared(weight);
    if (along > 0) force = vec3_add_scaled(force, weight, along < whole ? -along / whole : -1);
    if (vec3_length(force) <= LIGHT_LOAD * bearable) return;
    ask(sheet, sqrtf(mass * WEIGHING_ACCELERATION / bearable));
    sheet->state.loaded_step = sheet->around->step;
}

void step_control_match(ClothSheet *a, ClothSheet *b) {
    Subdivision subdivision = {count_max(a->state.subdivision.iterations, b->state.subdivision.iterations),
                               count_max(a->needed_refinement, b->needed_refinement)};
    Subdivision *wanted[] = {&a->state.wanted, &b->state.wanted};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        *wanted[i] = (Subdivision){count_max(wanted[i]->iterations, subdivision.iterations),
                                   count_max(wanted[i]->refinement, subdivision.refinement)};
}
