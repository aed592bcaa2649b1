#include "cli/batch/explain.h"

enum { OVERLAPS_NAMED = 3, JOINTS_NAMED = 3, DECIMALS = 6 };

// A bound reads "expected NAME `wish` BOUND `unit`, but `finding` VALUE `unit`".
static const struct Wording {
    const char *wish, *unit, *of_body, *of_cloth;
} WORDINGS[] = {
    [EXPECT_POSITION] = {"to be within", " m", "it was at", "its centre was at"},
    [EXPECT_VELOCITY] = {"to have a velocity within", " m/s", "it had", "its centre had"},
    [EXPECT_ABOVE] = {"to be above", " m", "its height was", "its lowest point was at"},
    [EXPECT_BELOW] = {"to be below", " m", "its height was", "its highest point was at"},
    [EXPECT_MAX_SPEED] = {"to be no faster than", " m/s", "it moved at", "a particle moved at"},
    [EXPECT_MAX_STRAIN] = {"to have a strain of at most", "", "it had", "an edge had"},
};

static void add_vector(Text *text, DVec3 vector) {
    const double parts[] = {vector.x, vector.y, vector.z};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_add(text, i ? ", " : "[");
        text_add_number(text, parts[i], DECIMALS);
    }
    text_add_char(text, ']');
}

static void add_reading(Text *text, const Expectation *expectation, const Verdict *verdict) {
    const struct Wording *wording = &WORDINGS[expectation->kind];
    const char *finding = verdict->target_kind == TARGET_CLOTH ? wording->of_cloth : wording->of_body;
    text_format(text, "%s %.9g%s", wording->wish, expectation->value, wording->unit);
    if (expectation->kind != EXPECT_POSITION && expectation->kind != EXPECT_VELOCITY) {
        text_format(text, ", but %s %.7g%s", finding, verdict->reading.value, wording->unit);
        return;
    }
    text_add(text, " of ");
    add_vector(text, expectation->vector);
    text_format(text, ", but %s ", finding);
    add_vector(text, verdict->reading.vector);
    text_format(text, ", %.4g%s off,", verdict->reading.value, wording->unit);
}

static void add_touch(Text *text, const Scene *scene, IndexSet others) {
    text_add(text, "to have touched");
    if (others.count) text_format(text, " '%s'", scene->bodies.items[others.items[0]].name);
    if (others.count > 1) text_format(text, " or one of %u more", others.count - 1);
    text_add(text, ", but it had not");
}

static const char *target_name(const Scene *scene, const Verdict *verdict) {
    if (verdict->target_kind == TARGET_CLOTH) return scene->cloths.items[verdict->target].name;
    if (verdict->target_kind == TARGET_JOINT) return scene->joints.items[verdict->target].name;
    return scene->bodies.items[verdict->target].name;
}

const char *explain_first_failure(const Expectations *expectations, uint32_t *step) {
    const Verdict *first = NULL;
    for (size_t i = 0; i < expectations->scene->expectations.count; i++) {
        const Verdict *verdict = &expectations->verdicts[i];
        if (verdict->failed_targets && (!first || verdict->step < first->step)) first = verdict;
    }
    if (first) *step = first->step;
    return first ? target_name(expectations->scene, first) : NULL;
}

static void add_failure(Text *text, const Scene *scene, const Expectation *expectation,
                        const Verdict *verdict) {
    text_format(text, "%s: error: expected '%s' %s", expectation->place, target_name(scene, verdict),
                expectation->always ? "always " : "");
    if (expectation->kind == EXPECT_ASLEEP)
        text_add(text,
                 expectation->truth ? "to be asleep, but it was awake" : "to be awake, but it was asleep");
    else if (expectation->kind == EXPECT_BROKEN)
        text_add(text,
                 expectation->truth ? "to be broken, but it was whole" : "to be whole, but it was broken");
    else if (expectation->kind == EXPECT_TOUCHED)
        add_touch(text, scene, expectation->others);
    else
        add_reading(text, expectation, verdict);
    text_format(text, " at step %u (%.6g s)", verdict->step, verdict->step / scene->rate);
    if (verdict->failed_targets > 1) text_format(text, "; %u of its targets failed", verdict->failed_targets);
    text_add_char(text, '\n');
}

void explain_expectations(Text *messages, const Expectations *expectations, bool whole) {
    const Scene *scene = expectations->scene;
    for (size_t i = 0; i < scene->expectations.count; i++) {
        const Expectation *expectation = &scene->expectations.items[i];
        const Verdict *verdict = &expectations->verdicts[i];
        if (verdict->failed_targets) {
            add_failure(messages, scene, expectation, verdict);
        } else if (whole && !verdict->judged) {
            text_format(messages, "%s: warning: this expectation was not tested, as the run ends at step %u\n",
                        expectation->place, scene->steps);
        }
    }
}

void explain_measure(Text *messages, const MeasurePlan *plan, double value, bool failed) {
    if (failed) {
        text_format(messages,
                    "%s: error: expected the measure '%s' to be between %.9g and %.9g%s%s, but it %s ",
                    plan->place, plan->name, plan->low, plan->high, *plan->unit ? " " : "", plan->unit,
                    isnan(value) ? "has" : "is");
        text_add_printable(messages, measure_reading(value, plan->unit).text);
        text_add_char(messages, '\n');
    } else if (isnan(value)) {
        text_format(messages, "%s: warning: the measure '%s' has no value, as no target had one %s its time\n",
                    plan->place, plan->name, plan->over == REDUCE_LAST ? "at the end of" : "in");
    }
}

// Deeper ones first, and equal ones as they are listed.
static bool comes_before(const Overlap *a, const Overlap *b) {
    return a->depth > b->depth || (a->depth == b->depth && a < b);
}

void explain_overlaps(Text *messages, const char *path, const Scene *scene, const OverlapArray *overlaps) {
    const Overlap *named = NULL;
    for (int round = 0; round < OVERLAPS_NAMED; round++) {
        const Overlap *next = NULL;
        for (size_t i = 0; i < overlaps->count; i++) {
            const Overlap *overlap = &overlaps->items[i];
            if ((!named || comes_before(named, overlap)) && (!next || comes_before(overlap, next)))
                next = overlap;
        }
        if (!next) return;
        named = next;
        text_format(messages, "%s: warning: '%s' and '%s' overlap by %.3g m at the start\n", path,
                    scene->bodies.items[named->a].name, scene->bodies.items[named->b].name,
                    (double)named->depth);
    }
    if (overlaps->count > OVERLAPS_NAMED)
        text_format(messages, "%s: warning: %zu pairs of bodies overlap at the start in all\n", path,
                    overlaps->count);
}

static void add_body(Text *text, const Scene *scene, uint32_t body) {
    if (body == NO_INDEX)
        text_add(text, "the world");
    else
        text_format(text, "'%s'", scene->bodies.items[body].name);
}

static bool joins(const SceneJoint *joint, Worst pair) {
    return (joint->bodies[0] == pair.a && joint->bodies[1] == pair.b) ||
           (joint->bodies[0] == pair.b && joint->bodies[1] == pair.a);
}

static void add_joints_between(Text *text, const Scene *scene, Worst pair) {
    size_t count = 0;
    for (size_t i = 0; i < scene->joints.count; i++)
        if (joins(&scene->joints.items[i], pair) && count++ < JOINTS_NAMED)
            text_format(text, "%s'%s'", count == 1 ? " (joined by " : ", ", scene->joints.items[i].name);
    if (count > JOINTS_NAMED) text_format(text, " and %zu more", count - JOINTS_NAMED);
    if (count) text_add_char(text, ')');
}

static void add_unmet(Text *text, const Scene *scene, SolverPeak peak) {
    text_format(text,
                "solver.tolerance (%g%%) was not met, first at %.6g s: an overlap or a joint's gap between ",
                100 * (double)scene->solver.tolerance, peak.first_step / scene->rate);
    add_body(text, scene, peak.worst.a);
    text_add(text, " and ");
    add_body(text, scene, peak.worst.b);
    add_joints_between(text, scene, peak.worst);
    double percent = 100 * (double)peak.worst.value;
    text_format(text, percent < 100 ? " stayed at %.3g%%" : " stayed at %.0f%%", percent);
    text_format(text, " of their size at step %u (%.6g s)", peak.step, peak.step / scene->rate);
}

static void add_removed(Text *text, const Scene *scene, const SolverLog *log) {
    SolverPeak peak = log->peaks[FIGURE_ENERGY_REMOVED];
    text_format(text, "the solver removed %.3g J, by its own error or to undo it, the most around ",
                log->energy_removed);
    add_body(text, scene, peak.worst.a);
    text_format(text, " at step %u (%.6g s)", peak.step, peak.step / scene->rate);
}

// Only fabric names no body.
static bool is_of_fabric(SolverPeak peak) { return peak.worst.a == NO_INDEX && peak.worst.b == NO_INDEX; }

// Returns whether it has explained `unmet`.
static bool explain_fabric(Text *messages, const char *path, const Scene *scene, const SolverLog *log) {
    SolverPeak unmet = log->peaks[FIGURE_UNMET], residual = log->peaks[FIGURE_RESIDUAL];
    if (unmet.worst.value > 0 && is_of_fabric(unmet)) {
        text_format(
            messages,
            "%s: warning: fabric may have passed through fabric or a body, first at step %u (%.6g s). Likely "
            "causes: cloth with no room, or a blow that is too fast for it. `topple dump --table solver` has "
            "the frames, as `unmet`\n",
            path, unmet.step, unmet.step / scene->rate);
        return true;
    }
    if (residual.worst.value > scene->solver.tolerance && is_of_fabric(residual))
        text_format(
            messages,
            "%s: warning: solver.tolerance (%g%%) was not met: to stay stable, fabric moved as if it were "
            "%.3g times as heavy at step %u (%.6g s). Likely causes: pins or animated bodies that stretch "
            "or crush it. `topple dump --table solver` has the frames, as `residual`\n",
            path, 100 * (double)scene->solver.tolerance, 1 + (double)residual.worst.value, residual.step,
            residual.step / scene->rate);
    return false;
}

void explain_solver(Text *messages, const char *path, const Scene *scene, const SolverLog *log) {
    SolverPeak peak = log->peaks[FIGURE_UNMET];
    bool unmet = !explain_fabric(messages, path, scene, log) && peak.worst.value > 0,
         removed = log->energy_removed > 0;
    if (!unmet && !removed) return;
    text_format(messages, "%s: warning: ", path);
    if (unmet) add_unmet(messages, scene, peak);
    if (unmet && removed) text_add(messages, "; and ");
    if (removed) add_removed(messages, scene, log);
    text_add(messages, ". Likely causes: ");
    if (scene->solver.kind == SOLVER_PGS)
        text_add(messages, "solver.type pgs, which has no control of error; ");
    else if (scene->solver.position_iterations)
        text_add(messages, "solver.position_iterations, which turns off the control of error; ");
    text_add(messages,
             "joints or limits that contradict each other; a body with no room, as between a kinematic "
             "body and a wall");
    if (removed) text_add(messages, "; a body that is tiny beside its distance from its joints");
    if (unmet) text_add(messages, "; bodies that start inside each other");
    text_add(messages, ". `topple dump --table solver` has the figures of each frame\n");
}
