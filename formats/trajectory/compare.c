#include "formats/trajectory/compare.h"

#include <float.h>
#include <string.h>

#include "formats/trajectory/compare_measures.h"
#include "formats/trajectory/findings.h"
#include "formats/trajectory/scope.h"
#include "sim/math/functions.h"

// What the report calls each thing that may be the first to differ.
#define STATE "the state"
#define RECORDED_STATE "the recorded state"

typedef struct Comparer {
    CompareOptions options;
    Comparison *result;
    TrajectoryReader *readers[2];
    const TrajectoryHeader *headers[2];
    Pairing pairing;
    Findings findings;
    ScopedStep scoped[2];
    double visible_distance, visible_angle; // anything more is a visible difference
    bool equal_precision, states_differ;
    const char *first_cause;
    Text report;
} Comparer;

static bool same_vec3(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
static bool same_number(double a, double b) { return a == b || (isnan(a) && isnan(b)); }
static bool same_float(float a, float b) { return same_number((double)a, (double)b); }

static void note_difference(Comparer *comparer, uint32_t step, const char *cause) {
    if (comparer->first_cause) return;
    comparer->first_cause = cause;
    comparer->result->first_step = step;
}

// A value that is not a number is as far away as can be.
static double distance_between(DVec3 a, DVec3 b) {
    double distance = dvec3_length(dvec3_sub(a, b));
    return isnan(distance) ? HUGE_VAL : distance;
}

// Of those that first differ in one step, the one that is furthest over its limit is the likeliest cause.
static double excess(const Comparer *comparer, Deviation deviation) {
    return fmax(deviation.distance / (comparer->visible_distance + DBL_EPSILON),
                deviation.angle / (comparer->visible_angle + DBL_EPSILON));
}

static void note_deviation(Comparer *comparer, Deviation deviation) {
    Comparison *result = comparer->result;
    Deviation *first = &result->first_visible;
    if (comparer->options.observe) comparer->options.observe(comparer->options.observer, deviation);
    if (deviation.distance > result->largest_distance.distance) result->largest_distance = deviation;
    if (deviation.angle > result->largest_angle.angle) result->largest_angle = deviation;
    if (deviation.distance <= comparer->visible_distance && deviation.angle <= comparer->visible_angle) return;
    note_difference(comparer, deviation.step, RECORDED_STATE);
    if (!first->name ||
        (first->step == deviation.step && excess(comparer, deviation) > excess(comparer, *first)))
        *first = deviation;
}

static bool same_motion(const BodyState *a, const BodyState *b) {
    return same_vec3(a->velocity, b->velocity) && same_vec3(a->angular_velocity, b->angular_velocity);
}

static void compare_bodies(Comparer *comparer, uint32_t step, const TrajectoryFrame *first,
                           const TrajectoryFrame *second) {
    const Scene *scene = &comparer->headers[0]->scene;
    for (uint32_t i = scene->static_count; i < scene->bodies.count; i++) {
        uint32_t partner = pairing_partner(&comparer->pairing, NAMED_BODIES, i);
        if (partner == NO_INDEX) continue;
        const BodyState *a = &first->bodies[i], *b = &second->bodies[partner];
        if (a->asleep != b->asleep || a->disabled != b->disabled ||
            (comparer->equal_precision && !same_motion(a, b)))
            note_difference(comparer, step, RECORDED_STATE);
        Deviation deviation = {scene->bodies.items[i].name, step, NO_INDEX, 0,
                               watch_angle_between(a->pose.orientation, b->pose.orientation)};
        if (!dvec3_equal(a->pose.position, b->pose.position))
            deviation.distance = distance_between(a->pose.position, b->pose.position);
        findings_note_gap(&comparer->findings, i, deviation.distance, deviation.angle);
        if (deviation.distance > 0 || deviation.angle > 0) note_deviation(comparer, deviation);
    }
}

static void compare_cloths(Comparer *comparer, uint32_t step, const TrajectoryFrame *first,
                           const TrajectoryFrame *second) {
    const TrajectoryHeader *header = comparer->headers[0];
    for (uint32_t i = 0; i < header->scene.cloths.count; i++) {
        uint32_t partner = pairing_partner(&comparer->pairing, NAMED_CLOTHS, i);
        if (partner == NO_INDEX) continue;
        const DVec3 *a = first->points + header->first_point[i],
                    *b = second->points + comparer->headers[1]->first_point[partner];
        Deviation furthest = {.name = header->scene.cloths.items[i].name, .step = step};
        for (uint32_t vertex = 0; vertex < header->first_point[i + 1] - header->first_point[i]; vertex++) {
            double distance = dvec3_equal(a[vertex], b[vertex]) ? 0 : distance_between(a[vertex], b[vertex]);
            if (distance <= furthest.distance) continue;
            furthest.distance = distance;
            furthest.vertex = vertex;
        }
        findings_note_gap(&comparer->findings, header->scene.bodies.count + i, furthest.distance, 0);
        note_deviation(comparer, furthest);
    }
}

static bool are_partners(const Comparer *comparer, NamedKind kind, uint32_t a, uint32_t b) {
    return pairing_partner(&comparer->pairing, kind, a) == b;
}

// What an older dump lacks.
static bool same_joint_motion(const JointState *a, const JointState *b) {
    bool same = same_float(a->velocity, b->velocity) && same_float(a->effort, b->effort) &&
                same_vec3(a->reaction_force, b->reaction_force) &&
                same_vec3(a->reaction_torque, b->reaction_torque);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        same = same && same_float(a->axes[axis].position, b->axes[axis].position) &&
               same_float(a->axes[axis].velocity, b->axes[axis].velocity) &&
               same_float(a->axes[axis].effort, b->axes[axis].effort);
    return same;
}

static bool same_joints(const Comparer *comparer, const JointState *first, const JointState *second) {
    for (uint32_t i = 0; i < comparer->headers[0]->scene.joints.count; i++) {
        uint32_t partner = pairing_partner(&comparer->pairing, NAMED_JOINTS, i);
        if (partner == NO_INDEX) continue;
        JointState a = first[i], b = second[partner];
        if (!same_float(a.position, b.position) || !same_float(a.force, b.force) ||
            !same_float(a.torque, b.torque) || a.broken != b.broken)
            return false;
        if (!comparer->headers[0]->old_joints && !comparer->headers[1]->old_joints &&
            !same_joint_motion(&a, &b))
            return false;
    }
    return true;
}

static bool same_contacts(const Comparer *comparer, ContactStateArray first, ContactStateArray second) {
    for (size_t i = 0; first.count == second.count && i < first.count; i++) {
        ContactState a = first.items[i], b = second.items[i];
        if (!are_partners(comparer, NAMED_BODIES, a.a, b.a) ||
            !are_partners(comparer, NAMED_BODIES, a.b, b.b) || !dvec3_equal(a.position, b.position) ||
            !same_vec3(a.normal, b.normal) || !same_float(a.separation, b.separation) ||
            !same_float(a.impulse, b.impulse))
            return false;
    }
    return first.count == second.count;
}

static bool same_events(const Comparer *comparer, EventArray first, EventArray second) {
    for (size_t i = 0; first.count == second.count && i < first.count; i++) {
        Event a = first.items[i], b = second.items[i];
        if (a.kind != b.kind ||
            !are_partners(comparer, a.kind == EVENT_JOINT_BREAK ? NAMED_JOINTS : NAMED_BODIES, a.a, b.a) ||
            !are_partners(comparer, NAMED_BODIES, a.b, b.b) || !same_float(a.impulse, b.impulse))
            return false;
    }
    return first.count == second.count;
}

static bool same_hits(const Comparer *comparer, QueryHitArray first, QueryHitArray second) {
    for (size_t i = 0; first.count == second.count && i < first.count; i++) {
        QueryHit a = first.items[i], b = second.items[i];
        if (!are_partners(comparer, NAMED_QUERIES, a.query, b.query) ||
            !are_partners(comparer, NAMED_BODIES, a.body, b.body) || !same_float(a.distance, b.distance) ||
            !dvec3_equal(a.position, b.position) || !same_vec3(a.normal, b.normal))
            return false;
    }
    return first.count == second.count;
}

static bool same_totals(Totals a, Totals b) {
    return same_number(a.kinetic, b.kinetic) && same_number(a.potential, b.potential) && a.awake == b.awake &&
           a.contacts == b.contacts;
}

static void compare_steps(Comparer *comparer, const TrajectoryStep *first, const TrajectoryStep *second) {
    RecordSettings one = comparer->headers[0]->scene.record, other = comparer->headers[1]->scene.record;
    const TrajectoryFrame *a = first->frame, *b = second->frame;
    uint32_t step = first->step;
    comparer->states_differ |= first->hash != second->hash;
    // The hash and the totals are of everything.
    bool whole = comparer->options.scope.ignored_count == 0;
    if (whole && comparer->states_differ) note_difference(comparer, step, STATE);
    if (one.events && other.events && !same_events(comparer, first->events, second->events))
        note_difference(comparer, step, "the events table");
    if (comparer->pairing.whole[NAMED_QUERIES] && !same_hits(comparer, first->hits, second->hits))
        note_difference(comparer, step, "the queries table");
    if (!a || !b) return;
    compare_bodies(comparer, step, a, b);
    compare_cloths(comparer, step, a, b);
    if (a->joints && b->joints && !same_joints(comparer, a->joints, b->joints))
        note_difference(comparer, step, "the joints table");
    if (one.contacts && other.contacts && !same_contacts(comparer, a->contacts, b->contacts))
        note_difference(comparer, step, "the contacts table");
    if (whole && !same_totals(a->totals, b->totals)) note_difference(comparer, step, "the totals table");
}

// The longer file is read to its end too, so that damage anywhere is found.
static bool compare_all_steps(Comparer *comparer, Error *error) {
    for (;;) {
        const TrajectoryStep *steps[2];
        int read = 0;
        for (int side = 0; side < 2; side++) {
            ReadResult result = trajectory_reader_next(comparer->readers[side], &steps[side], error);
            if (result == READ_FAILED) return false;
            read += result == READ_STEP;
        }
        if (read == 0) return true;
        if (read == 1) continue;
        if (comparer->options.scope.ignored_count) {
            if (!scope_steps(comparer->scoped, &comparer->pairing, steps)) return error_no_memory(error);
            for (int side = 0; side < 2; side++) steps[side] = &comparer->scoped[side].step;
        }
        if (compare_scope_has_step(&comparer->options.scope, steps[0]->step))
            compare_steps(comparer, steps[0], steps[1]);
        findings_compare_steps(&comparer->findings, steps[0], steps[1]);
    }
}

static void set_limits(Comparer *comparer) {
    double first = comparer->headers[0]->scene.record.precision,
           second = comparer->headers[1]->scene.record.precision;
    comparer->equal_precision = first == second;
    // Unequal rounding moves each of three coordinates, or of four components, by up to half of both steps.
    double rounding = comparer->equal_precision ? 0 : first + second;
    comparer->visible_distance = comparer->options.tolerant ? comparer->options.tolerance : rounding;
    comparer->visible_angle = comparer->options.tolerant ? comparer->options.angle_tolerance
                              : rounding > 0             ? 2 * rounding + 4 * (double)FLT_EPSILON
                                                         : 0;
}

static bool compare_scenes(Comparer *comparer) {
    Comparison *result = comparer->result;
    const char *const *labels = comparer->options.labels;
    const Scene *scenes[2] = {&comparer->headers[0]->scene, &comparer->headers[1]->scene};
    TrajectorySummary ends[2] = {result->files[0].summary, result->files[1].summary};
    Text *report = &comparer->report;
    comparer->findings =
        (Findings){.options = &comparer->options, .headers = comparer->headers, .pairing = &comparer->pairing};
    if (!pairing_make(&comparer->pairing, comparer->headers, labels, &comparer->options.scope, report) ||
        !findings_start(&comparer->findings))
        return false;
    if (scenes[0]->rate != scenes[1]->rate)
        text_format(report, "the rate is %.10g in %s and %.10g in %s\n", scenes[0]->rate, labels[0],
                    scenes[1]->rate, labels[1]);
    if (ends[0].last_step != ends[1].last_step &&
        compare_scope_has_step(&comparer->options.scope, count_min(ends[0].last_step, ends[1].last_step) + 1))
        text_format(report, "the last step is %u in %s and %u in %s\n", ends[0].last_step, labels[0],
                    ends[1].last_step, labels[1]);
    result->mismatched = report->count > 0;

    for (int side = 0; side < 2; side++)
        if (ends[side].partial) text_format(report, "%s is partial: its run was stopped early\n", labels[side]);
    if (scenes[0]->record.every != scenes[1]->record.every)
        text_format(report,
                    "record.every is %u in %s and %u in %s; positions are compared where both have them\n",
                    scenes[0]->record.every, labels[0], scenes[1]->record.every, labels[1]);
    if (!comparer->equal_precision)
        text_format(report, "record.precision is %g in %s and %g in %s\n", scenes[0]->record.precision,
                    labels[0], scenes[1]->record.precision, labels[1]);
    return true;
}

static void report_deviation(Text *report, const char *title, Deviation deviation) {
    if (!deviation.name) return;
    text_format(report, "%s: ", title);
    text_add_printable(report, deviation.name);
    if (deviation.vertex != NO_INDEX) text_format(report, " (vertex %u)", deviation.vertex);
    text_format(report, " at step %u, by %.3g m", deviation.step, deviation.distance);
    if (deviation.angle > 0)
        text_format(report, " and %.3g degrees", deviation.angle / MATH_RADIANS_PER_DEGREE);
    text_add_char(report, '\n');
}

// The readers' names go when they are closed.
static bool keep_name(Deviation *deviation, Arena *arena) {
    return !deviation->name || (deviation->name = arena_copy_text(arena, deviation->name)) != NULL;
}

// Where the states differ, a pass must rest on what the files hold. Adds the line that says why it cannot.
static bool is_unproven(Comparer *comparer) {
    const CompareOptions *options = &comparer->options;
    RecordSettings one = comparer->headers[0]->scene.record, other = comparer->headers[1]->scene.record;
    double precision = fmax(one.precision, other.precision);
    if (compare_is_by_hash(options) || !comparer->states_differ || comparer->result->first_visible.name)
        return false;
    if (options->tolerant && (options->tolerance < precision || options->angle_tolerance < 2 * precision)) {
        text_format(&comparer->report,
                    "the states differ, and %s is too coarse for the tolerance: its record.precision is %g m, "
                    "and %.3g degrees\n",
                    options->labels[one.precision < other.precision], precision,
                    2 * precision / MATH_RADIANS_PER_DEGREE);
        return true;
    }
    bool askew = comparer->findings.lone_step && comparer->headers[0]->watched && comparer->headers[1]->watched;
    if (askew)
        text_format(&comparer->report, "the states differ, and with another %s not all steps can be compared\n",
                    one.every != other.every ? "record.every" : "last step or check.until");
    return askew;
}

// Returns where the line starts that has the largest error, or the largest turn if only that fails; or else the
// first line.
static size_t report_motion(Comparer *comparer) {
    const Comparison *result = comparer->result;
    Text *report = &comparer->report;
    bool tolerant = comparer->options.tolerant;
    size_t start = report->count;
    text_format(report, "%s first differs at step %u\n", comparer->first_cause, result->first_step);
    report_deviation(report, tolerant ? "first beyond the tolerance" : "first visible difference",
                     result->first_visible);
    if (!result->first_visible.name)
        text_format(report, "no position or orientation in a frame differs by more than %s\n",
                    tolerant ? "the tolerance" : "the recording's precision");
    Deviation furthest = result->largest_distance, turned = result->largest_angle;
    if (furthest.name || turned.name) start = report->count;
    report_deviation(report, "largest error", furthest);
    if (turned.name == furthest.name && turned.step == furthest.step) return start;
    if (turned.name && excess(comparer, furthest) <= 1 && excess(comparer, turned) > 1) start = report->count;
    report_deviation(report, "largest turn", turned);
    return start;
}

// Returns where the line that says most starts.
static size_t judge_states(Comparer *comparer) {
    Comparison *result = comparer->result;
    Text *report = &comparer->report;
    size_t gist = report->count;
    bool found = findings_report(&comparer->findings, report) || is_unproven(comparer);
    result->same = !result->mismatched && !found &&
                   (comparer->options.tolerant ? !result->first_visible.name : !comparer->first_cause);
    size_t motion = comparer->first_cause ? report_motion(comparer) : gist;
    if (!found || result->first_visible.name) gist = motion;
    if (comparer->findings.first_step < result->first_step) result->first_step = comparer->findings.first_step;
    return result->mismatched ? 0 : gist;
}

static bool conclude(Comparer *comparer) {
    Comparison *result = comparer->result;
    Text *report = &comparer->report;
    result->same = true;
    size_t gist = comparer->options.scope.only_measures ? 0 : judge_states(comparer), measures = report->count;
    const MeasureResults *kept = trajectory_reader_measures(comparer->readers[0]);
    if (comparer->options.measures && !measure_results_add_all(&result->kept_measures, kept)) return false;
    const MeasureResults *own = comparer->options.measures ? comparer->options.measures
                                                           : trajectory_reader_measures(comparer->readers[1]);
    if (compare_measures(kept, own, &comparer->options, report)) {
        if (result->same) gist = measures;
        result->same = false;
    }
    const char *text = arena_copy_text(&result->arena, text_string(report));
    char *line = text && !report->failed ? arena_copy_text(&result->arena, text + gist) : NULL;
    if (!line) return false;
    line[strcspn(line, "\n")] = '\0';
    result->report = text;
    result->gist = line;
    return keep_name(&result->first_visible, &result->arena) &&
           keep_name(&result->largest_distance, &result->arena) &&
           keep_name(&result->largest_angle, &result->arena);
}

static bool open_side(Comparer *comparer, int side, const char *path, Error *error) {
    TrajectoryReader *reader = comparer->readers[side] =
        trajectory_reader_open(path, TRAJECTORY_EVERYTHING, error);
    const TrajectorySummary *summary = reader ? trajectory_reader_summary(reader, error) : NULL;
    if (!summary) return false;
    const TrajectoryHeader *header = comparer->headers[side] = trajectory_reader_header(reader);
    comparer->result->files[side].physics_revision = header->physics_revision;
    comparer->result->files[side].input_hash = header->input_hash;
    comparer->result->files[side].watched = header->watched;
    comparer->result->files[side].summary = *summary;
    if (!comparer->options.labels[side]) comparer->options.labels[side] = path;
    return true;
}

bool trajectory_compare(const char *first, const char *second, CompareOptions options, Comparison *comparison,
                        Error *error) {
    *comparison = (Comparison){.first_step = NO_INDEX, .report = "", .gist = ""};
    Comparer comparer = {.options = options, .result = comparison};
    bool compared = open_side(&comparer, 0, first, error) && open_side(&comparer, 1, second, error);
    if (compared) {
        set_limits(&comparer);
        compared = options.scope.only_measures ? trajectory_reader_verify(comparer.readers[0], error)
                                               : (compare_scenes(&comparer) || error_no_memory(error)) &&
                                                     compare_all_steps(&comparer, error);
        compared = compared && (conclude(&comparer) || error_no_memory(error));
    }
    if (!compared)
        comparison->first_visible = comparison->largest_distance = comparison->largest_angle = (Deviation){0};
    comparison->same &= compared;
    pairing_free(&comparer.pairing);
    findings_free(&comparer.findings);
    text_free(&comparer.report);
    for (int side = 0; side < 2; side++) {
        scope_free(&comparer.scoped[side]);
        trajectory_reader_close(comparer.readers[side]);
    }
    return compared;
}

void comparison_free(Comparison *comparison) {
    measure_results_free(&comparison->kept_measures);
    arena_free(&comparison->arena);
    *comparison = (Comparison){0};
}
