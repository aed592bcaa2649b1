// Takes the fabrics that are due through one span, and hands the result to the bodies and the sheets.
#include "sim/cloth/fabric/groups.h"

#include "sim/cloth/motion.h"

// Groups share out evenly when each thread gets this many. A group of fewer chunks is not worth sharing.
enum { GROUPS_PER_THREAD = 2, LEAST_SHARED_CHUNKS = 2 };
// A cloth that left its reach gets this many times the room, and in the end all that it takes.
#define CAUTION_GROWTH 4.0F
#define MOST_CAUTION 1e5F

static void step_group(Fabrics *fabrics, FabricGroup *group, bool remote) {
    if (remote) group_send(group, &fabrics->remote);
    group_take_span(group);
    if (remote) group_fetch(group);
    for (size_t i = 0; i < group->space.layers.count; i++)
        group_cloth(group, i)->places_sent = group_cloth(group, i)->memories_sent = remote;
}

static void step_lone_group(void *context, uint32_t task, uint32_t worker) {
    Fabrics *fabrics = context;
    FabricGroup *group = &fabrics->groups[fabrics->lone.items[task]];
    group->space.tasks = NULL;
    group->space.worker = worker;
    if (rest_watch(group) && !group->asleep) step_group(fabrics, group, false);
}

static void visit_yielding(Fabrics *fabrics, const FabricGroup *group, void (*visit)(Mover *, Feedback *)) {
    for (size_t i = 0; !group->asleep && i < group->space.movers.count; i++)
        if (group->space.movers.items[i].yields) visit(&group->space.movers.items[i], &fabrics->feedback);
}

// A body that pins pull on moves with their vertices' mass, even if another body is the first to push it.
static bool begin_pile(Fabrics *fabrics, const ContactSpace *space) {
    Pile *pile = &fabrics->feedback.stops.shared;
    pile_clear(pile);
    for (const Mover *mover = space->movers.items; mover < ARRAY_END(space->movers); mover++)
        if (mover->yields && mover->carries && !mover_is_jointed(mover) &&
            pile_join(pile, fabrics->around->rigid, mover->body, &mover->mobility) == NO_INDEX)
            return false;
    return true;
}

// Groups that push bodies go one after another, since those may push others.
static bool step_groups(Fabrics *fabrics) {
    size_t chunks = 0, threads = tasks_thread_count(fabrics->tasks);
    bool pushes = false, remote = fabrics->remote.device && !device_fault(fabrics->remote.device);
    for (const FabricGroup *group = fabrics->groups; group < fabrics->groups + fabrics->group_count; group++) {
        chunks += group->asleep ? 0 : group->space.chunks.count;
        pushes |= !group->asleep && group->space.has_yielding;
    }
    fabrics->feedback.stops.all.count = fabrics->feedback.stops.met.count = 0;
    if (pushes && !rigid_find_stops(fabrics->around->rigid, &fabrics->feedback.stops.all)) return false;
    fabrics->lone.count = 0;
    for (uint32_t i = 0; i < fabrics->group_count; i++) {
        FabricGroup *group = &fabrics->groups[i];
        size_t own = group->space.chunks.count;
        if (group->asleep) continue;
        if (!remote && !group->space.has_yielding &&
            (own < LEAST_SHARED_CHUNKS || own * threads * GROUPS_PER_THREAD <= chunks)) {
            if (!ARRAY_PUSH(fabrics->lone, i)) return false;
            continue;
        }
        group->space.tasks = fabrics->tasks;
        group->space.worker = 0;
        if (!rest_watch(group)) return false;
        if (group->asleep) continue;
        visit_yielding(fabrics, group, mover_lean_on_stops);
        if (!begin_pile(fabrics, &group->space)) return false;
        fabrics->feedback.cloth = fabrics->ranks[group->space.layers.items[0]->index];
        step_group(fabrics, group, remote);
        if (group->space.failed) return false;
    }
    tasks_run(fabrics->tasks, (uint32_t)fabrics->lone.count, step_lone_group, fabrics);
    for (uint32_t i = 0; i < fabrics->group_count; i++)
        if (fabrics->groups[i].space.failed) return false;
    return true;
}

// Returns whether any group had left its reach.
static bool give_room(Fabrics *fabrics) {
    bool escaped = false;
    for (FabricCloth *cloth = fabrics->cloths; cloth < fabrics->cloths + fabrics->count; cloth++) {
        if (!fabric_is_due(fabrics, cloth) || !fabrics->groups[cloth->group].escaped) continue;
        cloth->caution = cloth->caution < MOST_CAUTION ? cloth->caution * CAUTION_GROWTH : INFINITY;
        escaped = true;
    }
    return escaped;
}

static bool take_span_back(Fabrics *fabrics) {
    feedback_clear(&fabrics->feedback);
    for (FabricCloth *cloth = fabrics->cloths; cloth < fabrics->cloths + fabrics->count; cloth++)
        if (!fabric_restore(fabrics, cloth)) return false;
    return true;
}

// The group that a cloth is in, if it has taken this span.
static FabricGroup *group_of(const Fabrics *fabrics, uint32_t cloth) {
    return fabric_is_due(fabrics, &fabrics->cloths[cloth]) ? &fabrics->groups[fabrics->cloths[cloth].group]
                                                           : NULL;
}

static float kinetic_energy(const ContactSpace *space) {
    float doubled = 0;
    for (size_t i = 0; i < space->layers.count; i++) {
        const ContactLayer *layer = space->layers.items[i];
        for (uint32_t node = layer->first; node < layer->first + layer->count; node++)
            doubled += space->nodes.traits[node][TRAIT_MASS] *
                       vec3_length_squared(row_vector(space->nodes.velocity[node]));
    }
    return doubled / 2;
}

// It ends the loads of the groups that are due, and of cloths that have been disabled.
static void audit_loads(Fabrics *fabrics) {
    Feedback *feedback = &fabrics->feedback;
    LimitLoads *loads = &feedback->limit_loads;
    size_t kept = 0;
    for (const LimitLoad *load = loads->items; load < ARRAY_END(*loads); load++)
        if (group_of(fabrics, load->cloth))
            handover_audit_load(feedback, load, &group_of(fabrics, load->cloth)->audit);
        else if (!fabrics->cloths[load->cloth].sheet->state.disabled)
            loads->items[kept++] = *load;
    loads->count = kept;
    for (FabricGroup *group = fabrics->groups; group < fabrics->groups + fabrics->group_count; group++) {
        group->kinetic = group->space.has_yielding ? kinetic_energy(&group->space) : 0;
        group->error = handover_energy_error(feedback, &group->audit, group->kinetic);
    }
}

static bool measure_errors(Fabrics *fabrics) {
    Feedback *feedback = &fabrics->feedback;
    audit_loads(fabrics);
    for (uint32_t i = 0; i < fabrics->group_count; i++)
        visit_yielding(fabrics, &fabrics->groups[i], mover_join_linkage);
    handover_audit_nudges(feedback);
    reactions_clear(&feedback->reactions);
    for (size_t i = 0; i < feedback->loaded.count; i++) {
        uint32_t body = feedback->loaded.items[i];
        const BodyLoad *load = &feedback->loads[body];
        FabricGroup *group = group_of(fabrics, load->cloth);
        Worst errors[3] = {handover_energy_error(feedback, &load->audit, group->kinetic)};
        if (!handover_nudge_error(feedback, body, &errors[1]) ||
            (load->nudge.jointed && !handover_load_joints(feedback, body, &errors[2])))
            return false;
        for (size_t k = 0; k < COUNT_OF(errors); k++) worst_raise(&group->error, errors[k]);
    }
    return true;
}

static bool hand_over(const FabricGroup *group, Feedback *feedback) {
    for (size_t i = 0; !group->asleep && i < group->space.movers.count; i++) {
        Mover *mover = &group->space.movers.items[i];
        if (!mover->yields) continue;
        if (!mover_take_over_jolts(mover, feedback)) return false;
        mover_swing_nudge(mover, feedback);
    }
    return true;
}

bool span_take(Fabrics *fabrics) {
    for (FabricCloth *cloth = fabrics->cloths; cloth < fabrics->cloths + fabrics->count; cloth++) {
        cloth->backup.count = 0;
        cloth->caution = 1;
    }
    // A span in which the device fails is taken again without it. If bodies may have felt it, the whole step
    // is.
    for (const Device *device = fabrics->remote.device;;) {
        if (!groups_form(fabrics)) return false;
        bool sound = device && !device_fault(device), done = step_groups(fabrics);
        if (!done && !(sound && device_fault(device))) return false;
        if (!done && fabrics_may_repeat_step(fabrics)) {
            fabrics->group_count = 0;
            return fabrics->repeats = true;
        }
        if (done && !give_room(fabrics)) break;
        if (!take_span_back(fabrics)) return false;
    }
    for (uint32_t i = 0; i < fabrics->group_count; i++)
        if (!hand_over(&fabrics->groups[i], &fabrics->feedback)) return false;
    feedback_end_span(&fabrics->feedback);
    return measure_errors(fabrics);
}

static void write_sheet(const Nodes *nodes, const FabricCloth *cloth) {
    ClothSheet *sheet = cloth->sheet;
    sheet->state.origin = cloth->state.origin;
    sheet->state.frame = motion_frame(sheet);
    for (uint32_t i = 0, node = cloth->layer.first; i < cloth->layer.count; i++, node++) {
        points_set(sheet->position, cloth->particles[i], row_vector(nodes->place[node]));
        points_set(sheet->previous, cloth->particles[i],
                   row_vector(nodes->place[node] - nodes->velocity[node] * sheet->rates.duration));
    }
}

static bool keep_group(Fabrics *fabrics, FabricGroup *group) {
    Span span = fabrics->feedback.span;
    SolverReport *report = &fabrics->report;
    if (!rest_review(fabrics, group)) return false;
    for (size_t i = 0; i < group->space.layers.count; i++) {
        FabricCloth *cloth = group_cloth(group, i);
        cloth->state.age += (float)(1 / span.rate);
        cloth->state.stride = group->stride;
        cloth->state.horizon = group->horizon;
        cloth->state.ease = group->ease;
        cloth->state.burden = group->space.burden;
        cloth->state.unproved = group->space.unproved;
        cloth->substeps += group->substeps;
        worst_raise(&report->substeps, (Worst){(float)cloth->substeps, NO_INDEX, NO_INDEX});
        if (span.to == 1) write_sheet(&fabrics->nodes, cloth);
    }
    worst_raise(&report->residual, (Worst){group->residual, NO_INDEX, NO_INDEX});
    worst_raise(&report->overlap, (Worst){group->overlap, NO_INDEX, NO_INDEX});
    if (group->unmet) worst_raise(&report->unmet, (Worst){1, NO_INDEX, NO_INDEX});
    return true;
}

static void keep_crowding(Mover *mover, Feedback *feedback) {
    feedback->crowdings[mover->body] = mover->crowding;
}

bool span_keep(Fabrics *fabrics) {
    if (!feedback_finish(&fabrics->feedback)) return false;
    for (FabricGroup *group = fabrics->groups; group < fabrics->groups + fabrics->group_count; group++) {
        visit_yielding(fabrics, group, keep_crowding);
        if (!group->asleep && !keep_group(fabrics, group)) return false;
        if (fabrics->feedback.span.to == 1) rest_attend(fabrics, group);
    }
    return true;
}
