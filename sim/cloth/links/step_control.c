#include "sim/cloth/links/step_control.h"

#include <assert.h>

// Beyond this, what gravity adds to a move is lost in the rounding of a position.
enum { MOST_REFINEMENT = 16 };
// The most that an iteration should ask of a particle, in mean edges: a push by a moving collider, and a push
// by the wind when face on.
#define MOST_BLOW 0.25F
#define MOST_WIND 0.05F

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
    const ClothMesh *mesh = sheet->mesh;
    sheet->widest_hole = mesh->longest_edge;
    if (sheet->state.subdivision.refinement == 1) return;
    float squared = 0;
    for (const ClothEdge *edge = mesh->edges.items; edge < ARRAY_END(mesh->edges); edge++) {
        Vec3 way = vec3_sub(points_get(sheet->position, edge->a), points_get(sheet->position, edge->b));
        squared = float_max(vec3_length_squared(way), squared);
    }
    sheet->widest_hole = float_max(sheet->widest_hole, sqrtf(squared));
    for (size_t i = 0; i < mesh->tiles.count; i++) sheet->tiles[i].obstacles.covered = BOUNDS_EMPTY;
}

// Keeps the velocities.
static void subdivide(ClothSheet *sheet, Subdivision subdivision) {
    SheetState *state = &sheet->state;
    if (subdivision.iterations == state->subdivision.iterations &&
        subdivision.refinement == state->subdivision.refinement)
        return;
    float scale = (float)sheet->rates.iterations / (float)(subdivision.iterations * subdivision.refinement);
    for (uint32_t i = 0; i < sheet->mesh->block_count * LANES; i++)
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
    if (sheet->holds.count) ask(sheet, sqrtf(push / (MOST_WIND * sheet->mesh->mean_edge)));
}

void step_control_begin_step(ClothSheet *sheet) {
    SheetState *state = &sheet->state;
    sheet->needed_refinement = 1;
    if (sheet->source->in_air) ask_for_wind(sheet);

    subdivide(sheet, state->wanted);
    // It eases off by halves, as the cloth is still taking up a blow after the blow has ended.
    state->wanted = (Subdivision){rates_least_iterations(sheet->source, sheet->around->scene->rate),
                                  count_max(state->subdivision.refinement / 2, 1)};
    measure_holes(sheet);
}

void step_control_end_iteration(ClothSheet *sheet) {
    SheetState *state = &sheet->state;
    float blow = 0;
    for (TileWork *work = sheet->tiles; work < sheet->tiles + sheet->mesh->tiles.count; work++) {
        blow = float_max(work->blow, blow);
        work->blow = 0;
    }
    float factor =
        blow / sheet->rates.duration * nominal_duration(sheet) / (MOST_BLOW * sheet->mesh->mean_edge);
    ask(sheet, factor);

    sheet->iteration++;
    if (state->wanted.refinement <= state->subdivision.refinement) return;
    assert(state->subdivision.refinement > 0);
    sheet->iteration *= state->wanted.refinement / state->subdivision.refinement;
    subdivide(sheet, (Subdivision){state->subdivision.iterations, state->wanted.refinement});
    measure_holes(sheet);
}

void step_control_match(ClothSheet *a, ClothSheet *b) {
    Subdivision subdivision = {count_max(a->state.subdivision.iterations, b->state.subdivision.iterations),
                               count_max(a->needed_refinement, b->needed_refinement)};
    Subdivision *wanted[] = {&a->state.wanted, &b->state.wanted};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        *wanted[i] = (Subdivision){count_max(wanted[i]->iterations, subdivision.iterations),
                                   count_max(wanted[i]->refinement, subdivision.refinement)};
}
