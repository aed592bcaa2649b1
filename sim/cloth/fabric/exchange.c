// How often fabrics and bodies exchange what they do to each other.
//
// The bodies take a span first, knowing of no cloth. The fabrics then follow them through it, and hand back a
// nudge. What that gets wrong is measured (see handover.c) and falls with the span, so each fabric has spans as
// short as its own error asks for. If that is over the tolerance, the world's step is taken again.
#include "sim/cloth/fabric/groups.h"

#include <string.h>

#include "sim/cloth/motion.h"

// In seconds. A fabric's substeps are seldom shorter.
#define SHORTEST_SPAN 5e-5
// The share of the tolerance that spans are planned for. An error falls by this factor with each cut.
#define PLANNED_ERROR 0.6F
#define FALL_WITH_CUT 4.0F

static bool is_enabled(const FabricCloth *cloth) { return !cloth->sheet->state.disabled; }

static uint32_t most_cuts(const Fabrics *fabrics) {
    uint32_t cuts = 0;
    while (cuts < SPAN_MOST_CUTS && spans_last(fabrics->around->rigid, cuts + 1).rate * SHORTEST_SPAN <= 1)
        cuts++;
    return cuts;
}

// An error may also come and go at once, as a body reaches the floor or not. So the cuts change little at a
// time.
static uint32_t cuts_for(float error, uint32_t cuts, uint32_t most) {
    if (error > PLANNED_ERROR) return count_min(cuts + 1 + (error > PLANNED_ERROR * FALL_WITH_CUT), most);
    return cuts - (cuts > 0 && error * FALL_WITH_CUT < PLANNED_ERROR);
}

static void follow_teleport(Nodes *nodes, FabricCloth *cloth) {
    ClothSheet *sheet = cloth->sheet;
    if (sheet->teleport.body == NO_INDEX || sheet->teleport.felt) return;
    Quat turn = motion_carry_along(sheet);
    for (uint32_t node = cloth->layer.first; node < cloth->layer.first + cloth->layer.count; node++) {
        nodes->place[node] = row_of(quat_rotate(turn, row_vector(nodes->place[node])), 0);
        nodes->velocity[node] = row_of(quat_rotate(turn, row_vector(nodes->velocity[node])), 0);
    }
    cloth->places_sent = false;
    cloth->state.origin = sheet->state.origin;
    cloth->state.frame_velocity = quat_rotate(turn, cloth->state.frame_velocity);
    cloth->state.frame_spin = quat_rotate(turn, cloth->state.frame_spin);
}

void fabrics_begin_step(Fabrics *fabrics) {
    uint32_t finest = 0;
    fabrics->report = (SolverReport){0};
    fabrics->used_cuts = 0;
    memset(fabrics->attended, 0, fabrics->around->scene->bodies.count * sizeof *fabrics->attended);
    for (FabricCloth *cloth = fabrics->cloths; cloth < fabrics->cloths + fabrics->count; cloth++) {
        cloth->cuts = fabrics->repeats ? cloth->cuts : cloth->state.cuts;
        cloth->error = 0;
        cloth->substeps = 0;
        cloth->roamed = BOUNDS_EMPTY;
        cloth->state.unproved |= !is_enabled(cloth) || cloth->sheet->teleport.body != NO_INDEX;
        if (!is_enabled(cloth)) continue;
        follow_teleport(&fabrics->nodes, cloth);
        motion_sample_step(cloth->sheet);
        fabrics->used_cuts |= 1U << cloth->cuts;
        finest = count_max(finest, cloth->cuts);
    }
    fabrics->repeats = false;
    spans_stop_at(fabrics->around->rigid, finest);
}

static bool is_between_spans(const Fabrics *fabrics, uint32_t cuts) {
    return (fabrics->used_cuts >> cuts & 1) && spans_are_between(fabrics->around->rigid, cuts);
}

// Puts on the bodies, or takes off them again, what their limits bore in the last span of these fabrics.
static bool bear_loads(Fabrics *fabrics, uint32_t cuts, float sign) {
    const LimitLoads *loads = &fabrics->feedback.limit_loads;
    for (const LimitLoad *load = loads->items; load < ARRAY_END(*loads); load++)
        if (is_enabled(&fabrics->cloths[load->cloth]) && fabrics->cloths[load->cloth].cuts == cuts &&
            !rigid_add_force(fabrics->around->rigid, load->push.body, vec3_scale(load->push.linear, sign),
                             vec3_scale(load->push.angular, sign)))
            return false;
    return true;
}

bool fabrics_begin_spans(Fabrics *fabrics) {
    Rigid *rigid = fabrics->around->rigid;
    for (uint32_t cuts = 0; cuts <= SPAN_MOST_CUTS; cuts++)
        if (is_between_spans(fabrics, cuts) &&
            !(spans_begin(rigid, &fabrics->ways[cuts]) && bear_loads(fabrics, cuts, 1)))
            return false;
    for (FabricCloth *cloth = fabrics->cloths; cloth < fabrics->cloths + fabrics->count; cloth++)
        if (cloth->cuts > 0 && is_enabled(cloth) && is_between_spans(fabrics, cloth->cuts)) {
            cloth->caution = 1;
            float time = (float)(1 / spans_last(rigid, cloth->cuts).rate);
            spans_limit_strides(rigid, groups_find_reach(fabrics, cloth, time), cloth->cuts);
        }
    return true;
}

// Gives a group's error to its cloths, with the cuts to take the step again at if it is too large.
static void judge_group(Fabrics *fabrics, FabricGroup *group) {
    uint32_t most = most_cuts(fabrics);
    Worst error = group->error;
    bool repeats = error.value > 1 && fabrics->feedback.span.cuts < most;
    fabrics->repeats |= repeats;
    for (size_t i = 0; i < group->space.layers.count; i++) {
        FabricCloth *cloth = group_cloth(group, i);
        cloth->error = float_max(cloth->error, error.value);
        if (repeats) cloth->cuts = cuts_for(error.value, fabrics->feedback.span.cuts, most);
    }
    error.value *= fabrics->around->scene->solver.tolerance;
    if (error.value > fabrics->report.residual.value) fabrics->report.residual = error;
}

static bool end_span(Fabrics *fabrics, uint32_t cuts) {
    Feedback *feedback = &fabrics->feedback;
    feedback->span = spans_last(fabrics->around->rigid, cuts);
    feedback->ways = &fabrics->ways[cuts];
    if (!bear_loads(fabrics, cuts, -1) || !spans_end(fabrics->around->rigid, &fabrics->ways[cuts], cuts) ||
        !span_take(fabrics))
        return false;
    for (uint32_t i = 0; i < fabrics->group_count; i++) judge_group(fabrics, &fabrics->groups[i]);
    if (fabrics->repeats) {
        feedback_clear(feedback);
        return true;
    }
    return span_keep(fabrics);
}

// Those with the shorter spans go first, so that the others see what they have done to the bodies.
bool fabrics_end_spans(Fabrics *fabrics) {
    for (uint32_t cuts = SPAN_MOST_CUTS + 1; cuts-- > 0 && !fabrics->repeats;)
        if (is_between_spans(fabrics, cuts) && !end_span(fabrics, cuts)) return false;
    return true;
}

// Fabrics that may touch must have the same spans. Any that have had others take the step again.
bool fabrics_end_step(Fabrics *fabrics) {
    FabricCloth *cloths = fabrics->cloths;
    uint32_t most = most_cuts(fabrics), any = 0;
    for (uint32_t i = 0; i < fabrics->count; i++) {
        cloths[i].state.cuts = cuts_for(cloths[i].error, cloths[i].cuts, most);
        any |= cloths[i].state.cuts | cloths[i].cuts;
    }
    if (any && !groups_link_roamers(fabrics)) return false;
    // The first pass raises each leader to the most of its set, and the second the others to their leader.
    for (uint32_t i = 0; any && i < 2 * fabrics->count; i++) {
        FabricCloth *own = &cloths[i % fabrics->count],
                    *leader = &cloths[nodes_root(fabrics->leaders, i % fabrics->count)];
        fabrics->repeats |= own->cuts != leader->cuts;
        own->cuts = leader->cuts = count_max(own->cuts, leader->cuts);
        own->state.cuts = leader->state.cuts = count_max(own->state.cuts, leader->state.cuts);
    }
    return rest_wake_forsaken(fabrics);
}

bool fabrics_repeat_step(const Fabrics *fabrics) { return fabrics->repeats; }

bool fabrics_may_repeat_step(const Fabrics *fabrics) {
    const Scene *scene = fabrics->around->scene;
    bool two_way = false;
    for (uint32_t i = 0; i < fabrics->count; i++) two_way |= fabrics->cloths[i].layer.source->two_way;
    return two_way && scene->bodies.count > scene->static_count;
}
