#include "formats/trajectory/findings.h"

#include <string.h>

#include "sim/math/functions.h"

// The tables of a golden keep eight significant bits.
#define SHORT_ROUNDING 0x1p-8
// In m/s^2. A load that gives the lighter body of a joint less than this is noise.
#define FAINT_ACCELERATION 0.1
// A torque is noise below this share of the force times the reach of the bodies.
#define FAINT_LEVER 0.01
// In metres, of a body with no parts.
#define BARE_REACH 0.1

// A body enters or leaves a trigger, or a joint breaks.
typedef struct Occurrence {
    EventKind kind;
    const char *names[2];
    uint32_t step, bodies[2];
    double speed; // between the two bodies, at the next frame
} Occurrence;

static const Scene *scene_of(const Findings *findings, int side) { return &findings->headers[side]->scene; }

static bool both_are_goldens(const Findings *findings) {
    return findings->headers[0]->watched && findings->headers[1]->watched;
}

// The line to write, which starts with the name; NULL if that kind has one.
static Text *begin_finding(Findings *findings, FindingKind kind, uint32_t step, const char *noun,
                           const char *name) {
    Text *line = &findings->lines[kind];
    if (line->count) return NULL;
    if (step < findings->first_step) findings->first_step = step;
    text_add(line, noun);
    text_add_printable(line, name);
    return line;
}

bool findings_start(Findings *findings) {
    const Scene *scene = scene_of(findings, 0), *other = scene_of(findings, 1);
    const uint32_t *first_point = findings->headers[1]->first_point;
    findings->first_step = NO_INDEX;
    findings->gaps = memory_allocate(scene->bodies.count + scene->cloths.count, sizeof *findings->gaps);
    uint32_t *patches = findings->first_patches = memory_allocate(other->cloths.count + 1, sizeof *patches);
    if (patches) patches[0] = (uint32_t)other->bodies.count - other->static_count;
    for (size_t i = 0; patches && i < other->cloths.count; i++)
        patches[i + 1] = patches[i] + watch_count_patches(first_point[i + 1] - first_point[i]);
    return findings->gaps && patches;
}

void findings_free(Findings *findings) {
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++) text_free(&findings->lines[kind]);
    for (int side = 0; side < 2; side++) {
        ARRAY_FREE(findings->occurrences[side]);
        load_meter_free(&findings->meters[side]);
    }
    free(findings->gaps);
    free(findings->first_patches);
}

void findings_note_gap(Findings *findings, size_t index, double distance, double angle) {
    FrameGap *gap = &findings->gaps[index];
    *gap = (FrameGap){{distance, gap->distances[0]}, {angle, gap->angles[0]}};
}

static bool has_occurrences(const TrajectoryHeader *header) {
    return header->watched || header->scene.record.events;
}

static void gather_occurrences(Findings *findings, int side, const TrajectoryStep *step) {
    const Scene *scene = scene_of(findings, side);
    for (size_t i = 0; i < step->events.count; i++) {
        Event event = step->events.items[i];
        if (!trajectory_is_watched_event(event.kind)) continue;
        bool breaks = event.kind == EVENT_JOINT_BREAK;
        Occurrence occurrence = {
            event.kind,
            {breaks ? scene->joints.items[event.a].name : scene->bodies.items[event.a].name,
             event.b == NO_INDEX ? "" : scene->bodies.items[event.b].name},
            step->step,
            {event.a, breaks ? NO_INDEX : event.b},
            HUGE_VAL};
        findings->failed |= !ARRAY_PUSH(findings->occurrences[side], occurrence);
    }
    for (; side == 0 && step->frame && findings->timed < findings->occurrences[0].count; findings->timed++) {
        Occurrence *occurrence = &findings->occurrences[0].items[findings->timed];
        const BodyState *bodies = step->frame->bodies;
        if (occurrence->bodies[1] != NO_INDEX)
            occurrence->speed = (double)vec3_length(
                vec3_sub(bodies[occurrence->bodies[0]].velocity, bodies[occurrence->bodies[1]].velocity));
    }
}

static int compare_subjects(const Occurrence *a, const Occurrence *b) {
    int order = a->kind != b->kind ? (a->kind > b->kind ? 1 : -1) : strcmp(a->names[0], b->names[0]);
    return order ? order : strcmp(a->names[1], b->names[1]);
}

static int compare_occurrences(const void *left, const void *right) {
    const Occurrence *a = left, *b = right;
    int order = compare_subjects(a, b);
    return order ? order : (a->step > b->step) - (a->step < b->step);
}

// A step, and the time that two bodies take to close the gap which the tolerance allows between them.
static double steps_of_slack(const Findings *findings, const Occurrence *occurrence) {
    double rate = scene_of(findings, 0)->rate, way = 2 * findings->options->tolerance * rate;
    if (!findings->options->tolerant) return 0;
    return 1 + (way > 0 ? fmin(way / occurrence->speed, watch_load_steps(rate)) : 0);
}

static uint32_t earlier_step(const Occurrence *const pair[2]) {
    return count_min(pair[0] ? pair[0]->step : NO_INDEX, pair[1] ? pair[1]->step : NO_INDEX);
}

// Either of the pair may be NULL.
static void describe_occurrence(Findings *findings, const Occurrence *const pair[2]) {
    const Occurrence *some = pair[0] ? pair[0] : pair[1];
    const char *const *labels = findings->options->labels;
    bool breaks = some->kind == EVENT_JOINT_BREAK;
    Text *line = begin_finding(findings, FINDING_EVENT, earlier_step(pair), breaks ? "joint " : "",
                               some->names[!breaks]);
    text_add(line, breaks ? " breaks" : some->kind == EVENT_TRIGGER_ENTER ? " enters " : " leaves ");
    if (!breaks) text_add_printable(line, some->names[0]);
    text_format(line, " at step %u in %s, ", some->step, labels[!pair[0]]);
    if (pair[0] && pair[1])
        text_format(line, "and at step %u in %s\n", pair[1]->step, labels[1]);
    else
        text_format(line, "but not in %s\n", labels[!pair[1]]);
}

// Pairs them in turn for each subject, and describes the earliest that has no match.
static void match_occurrences(Findings *findings) {
    const Occurrence *earliest[2] = {NULL, NULL};
    size_t next[2] = {0, 0};
    for (int side = 0; side < 2; side++)
        if (findings->occurrences[side].count)
            qsort(findings->occurrences[side].items, findings->occurrences[side].count, sizeof(Occurrence),
                  compare_occurrences);
    for (;;) {
        const Occurrence *pair[2];
        for (int side = 0; side < 2; side++)
            pair[side] = next[side] < findings->occurrences[side].count
                             ? &findings->occurrences[side].items[next[side]]
                             : NULL;
        if (!pair[0] && !pair[1]) break;
        int order = pair[0] && pair[1] ? compare_subjects(pair[0], pair[1]) : 0;
        if (order) pair[order < 0] = NULL;
        for (int side = 0; side < 2; side++) next[side] += pair[side] != NULL;
        bool matched = pair[0] && pair[1] &&
                       fabs((double)pair[0]->step - pair[1]->step) <= steps_of_slack(findings, pair[0]);
        if (!matched && compare_scope_has_step(&findings->options->scope, earlier_step(pair)) &&
            earlier_step(pair) < earlier_step(earliest))
            memcpy(earliest, pair, sizeof pair);
    }
    if (earliest[0] || earliest[1]) describe_occurrence(findings, earliest);
}

static void describe_switch(Findings *findings, uint32_t step, const char *noun, const char *name,
                            const char *state, int side) {
    Text *line = begin_finding(findings, FINDING_SWITCH, step, noun, name);
    if (line) text_format(line, " is %s at step %u only in %s\n", state, step, findings->options->labels[side]);
}

// Breaks are left to the events where both files have those.
static void compare_switches(Findings *findings, uint32_t step, const TrajectoryFrame *a,
                             const TrajectoryFrame *b) {
    const Scene *scene = scene_of(findings, 0);
    for (uint32_t i = 0; i < scene->bodies.count; i++) {
        uint32_t partner = pairing_partner(findings->pairing, NAMED_BODIES, i);
        if (partner != NO_INDEX && a->bodies[i].disabled != b->bodies[partner].disabled)
            describe_switch(findings, step, "", scene->bodies.items[i].name, "disabled",
                            !a->bodies[i].disabled);
    }
    bool by_events = has_occurrences(findings->headers[0]) && has_occurrences(findings->headers[1]);
    for (uint32_t i = 0; !by_events && a->joints && b->joints && i < scene->joints.count; i++) {
        uint32_t partner = pairing_partner(findings->pairing, NAMED_JOINTS, i);
        if (partner != NO_INDEX && a->joints[i].broken != b->joints[partner].broken)
            describe_switch(findings, step, "joint ", scene->joints.items[i].name, "broken",
                            !a->joints[i].broken);
    }
}

static void describe_lone_hit(Findings *findings, uint32_t step, int side, QueryHit hit) {
    const Scene *scene = scene_of(findings, side);
    Text *line = begin_finding(findings, FINDING_HIT, step, "query ", scene->queries.items[hit.query].name);
    if (!line) return;
    text_add(line, " finds ");
    text_add_printable(line, hit.body == NO_INDEX ? "nothing" : scene->bodies.items[hit.body].name);
    text_format(line, " at step %u only in %s\n", step, findings->options->labels[side]);
}

static bool is_same_target(const Findings *findings, QueryHit a, QueryHit b) {
    return pairing_partner(findings->pairing, NAMED_QUERIES, a.query) == b.query &&
           pairing_partner(findings->pairing, NAMED_BODIES, a.body) == b.body &&
           (a.body == NO_INDEX) == (b.body == NO_INDEX);
}

static void compare_hit(Findings *findings, uint32_t step, QueryHit a, QueryHit b) {
    const Query *query = &scene_of(findings, 0)->queries.items[a.query];
    const CompareOptions *options = findings->options;
    if (a.body == NO_INDEX || query->kind == QUERY_OVERLAP) return;
    DVec3 u = dvec3_from(a.normal), v = dvec3_from(b.normal), across = dvec3_cross(u, v);
    double distance = fmax(dvec3_length(dvec3_sub(a.position, b.position)),
                           fabs((double)a.distance - (double)b.distance)),
           angle = dvec3_equal(u, v) ? 0 : math_atan2(dvec3_length(across), dvec3_dot(u, v));
    if (distance <= options->tolerance && angle <= options->angle_tolerance) return;
    Text *line = begin_finding(findings, FINDING_HIT, step, "the hit of query ", query->name);
    if (line)
        text_format(line, " differs at step %u by %.3g m and %.3g degrees\n", step, distance,
                    angle / MATH_RADIANS_PER_DEGREE);
}

// Hits that are nearly as far may have changed places, so each is sought from where it should be.
static void compare_hits(Findings *findings, uint32_t step, QueryHitArray first, QueryHitArray second) {
    for (int side = 0; side < 2; side++) {
        QueryHitArray own = side ? second : first, others = side ? first : second;
        for (size_t i = 0; i < own.count && !findings->lines[FINDING_HIT].count; i++) {
            const QueryHit *match = NULL;
            for (size_t k = 0; !match && k < others.count; k++) {
                const QueryHit *other = &others.items[(i + k) % others.count];
                if (side ? is_same_target(findings, *other, own.items[i])
                         : is_same_target(findings, own.items[i], *other))
                    match = other;
            }
            if (!match) describe_lone_hit(findings, step, side, own.items[i]);
            if (match && side == 0) compare_hit(findings, step, own.items[i], *match);
        }
    }
}

// The least force and torque that mean anything at a joint. One that couples joints has no bodies to go by.
static JointLoad faint_load(const Scene *scene, const SceneJoint *joint, double force) {
    double mass = HUGE_VAL, reach = 0;
    for (int end = 0; end < 2; end++) {
        const SceneBody *body =
            joint->bodies[end] == NO_INDEX ? NULL : &scene->bodies.items[joint->bodies[end]];
        if (!body || body->kind == BODY_STATIC || !(body->mass.mass > 0)) continue;
        mass = fmin(mass, (double)body->mass.mass);
        if (!body->part_count) reach = fmax(reach, BARE_REACH);
        for (uint32_t part = body->first_part; part < body->first_part + body->part_count; part++)
            reach = fmax(reach, (double)scene->geometries.items[scene->parts.items[part].geometry].reach);
    }
    double faint = reach > 0 ? mass * FAINT_ACCELERATION : 0;
    return (JointLoad){.force = (float)faint, .torque = (float)((faint + FAINT_LEVER * force) * reach)};
}

// For loads of about one size. The mean vectors may be as far apart as the sizes may, beyond their rounding and
// the turn that the bodies are allowed. An older file has no directions, and so no difference.
static void compare_direction(Findings *findings, uint32_t step, const SceneJoint *joint, int kind,
                              const JointLoad *const loads[2], float faint) {
    const CompareOptions *options = findings->options;
    Vec3 means[2];
    float largest = 0;
    for (int side = 0; side < 2; side++) {
        float size = kind ? loads[side]->torque : loads[side]->force;
        means[side] = vec3_scale(loads[side]->directions[kind], size);
        largest = float_max(largest, size);
    }
    double share = options->tolerant ? options->load_tolerance + options->angle_tolerance +
                                           2 * (SHORT_ROUNDING + (double)DIRECTION_QUANTUM)
                                     : 0;
    if (!((double)vec3_distance(means[0], means[1]) > fmax(share * (double)largest, (double)faint))) return;
    Text *line = begin_finding(findings, FINDING_LOAD, step, "joint ", joint->name);
    for (int side = 0; line && side < 2; side++)
        text_format(line, " %s (%.3g, %.3g, %.3g) %s in %s", side ? "and" : "bears", (double)means[side].x,
                    (double)means[side].y, (double)means[side].z, kind ? "N m" : "N", options->labels[side]);
    if (line) text_format(line, ", on average up to step %u\n", step);
}

static void compare_load(Findings *findings, uint32_t step, const SceneJoint *joint, JointLoad a, JointLoad b) {
    const CompareOptions *options = findings->options;
    JointLoad faint = options->tolerant
                          ? faint_load(scene_of(findings, 0), joint, (double)float_max(a.force, b.force))
                          : (JointLoad){0};
    const float loads[2][3] = {{a.force, b.force, faint.force}, {a.torque, b.torque, faint.torque}};
    for (int kind = 0; kind < 2; kind++) {
        double first = (double)loads[kind][0], second = (double)loads[kind][1];
        double share = options->tolerant ? options->load_tolerance + 2 * SHORT_ROUNDING : 0;
        if (!(fabs(first - second) > fmax(share * fmax(first, second), (double)loads[kind][2]))) {
            compare_direction(findings, step, joint, kind, (const JointLoad *const[]){&a, &b}, loads[kind][2]);
            continue;
        }
        Text *line = begin_finding(findings, FINDING_LOAD, step, "joint ", joint->name);
        const char *unit = kind ? "N m" : "N";
        if (line)
            text_format(line, " bears %.3g %s in %s and %.3g %s in %s, on average up to step %u\n", first, unit,
                        options->labels[0], second, unit, options->labels[1], step);
    }
}

static void compare_loads(Findings *findings, uint32_t step, JointLoadArray first, JointLoadArray second) {
    for (uint32_t i = 0; second.count && i < first.count; i++) {
        uint32_t partner = pairing_partner(findings->pairing, NAMED_JOINTS, i);
        const JointLoad *a = &first.items[i], *b = partner == NO_INDEX ? a : &second.items[partner];
        if (a->force != b->force || a->torque != b->torque ||
            vec3_distance(a->directions[0], b->directions[0]) +
                    vec3_distance(a->directions[1], b->directions[1]) >
                0)
            compare_load(findings, step, &scene_of(findings, 0)->joints.items[i], *a, *b);
    }
}

// For dumps that are no goldens, the means are those of their frames.
static void meter_loads(Findings *findings, const TrajectoryStep *const steps[2]) {
    LoadMeter *meters = findings->meters;
    uint32_t step = steps[0]->step;
    const Scene *scene = scene_of(findings, 0);
    for (int side = 0; side < 2 && steps[0]->frame && steps[1]->frame; side++)
        findings->failed |=
            !load_meter_add(&meters[side], steps[side]->frame->joints, scene_of(findings, side)->joints.count);
    if (step % watch_load_steps(scene->rate) == 0 || step == scene->steps)
        compare_loads(findings, step, load_meter_read(&meters[0]), load_meter_read(&meters[1]));
}

// By how much two numbers of an excursion surely differ, given their rounding and the gaps at its ends.
static double sure_difference(const Findings *findings, float a, float b, double gap) {
    double rounding = SHORT_ROUNDING * (double)(fabsf(a) + fabsf(b)) +
                      (scene_of(findings, 0)->record.precision + scene_of(findings, 1)->record.precision) / 2;
    return fabs((double)a - (double)b) - rounding - gap;
}

static void compare_disabled_steps(Findings *findings, uint32_t step, const char *name, uint32_t a,
                                   uint32_t b) {
    if (a == b || a == NO_INDEX || b == NO_INDEX) return;
    const char *const *labels = findings->options->labels;
    Text *line = begin_finding(findings, FINDING_SWITCH, findings->frame_step + 1, "", name);
    if (line)
        text_format(line, " is disabled for %u of the steps between %u and %u in %s, and for %u in %s\n", a,
                    findings->frame_step, step, labels[0], b, labels[1]);
}

static void compare_excursion(Findings *findings, uint32_t step, const char *name, FrameGap gap,
                              const Excursion *a, const Excursion *b) {
    double distance = 0, angle = sure_difference(findings, a->turn, b->turn, gap.angles[0] + 2 * gap.angles[1]);
    for (size_t i = 0; i < COUNT_OF(a->lengths); i++)
        distance = fmax(distance, sure_difference(findings, a->lengths[i], b->lengths[i],
                                                  fmax(gap.distances[0], gap.distances[1])));
    for (size_t i = 0; i < COUNT_OF(a->swing); i++)
        angle = fmax(angle, sure_difference(findings, a->swing[i], b->swing[i],
                                            SWING_QUANTUM + gap.angles[0] + 2 * gap.angles[1]));
    compare_disabled_steps(findings, step, name, a->disabled_steps, b->disabled_steps);
    bool strays = distance > findings->options->tolerance;
    if (!strays && angle <= findings->options->angle_tolerance) return;
    Text *line = begin_finding(findings, FINDING_EXCURSION, findings->frame_step + 1, "", name);
    if (line)
        text_format(line, " differs between the frames at steps %u and %u, by at least %.3g %s\n",
                    findings->frame_step, step, strays ? distance : angle / MATH_RADIANS_PER_DEGREE,
                    strays ? "m" : "degrees");
}

static void compare_excursions(Findings *findings, uint32_t step, const Excursion *first,
                               const Excursion *second) {
    const Scene *scene = scene_of(findings, 0);
    const uint32_t *first_point = findings->headers[0]->first_point;
    for (uint32_t i = scene->static_count; i < scene->bodies.count; i++, first++) {
        uint32_t partner = pairing_partner(findings->pairing, NAMED_BODIES, i);
        if (partner != NO_INDEX)
            compare_excursion(findings, step, scene->bodies.items[i].name, findings->gaps[i], first,
                              &second[partner - scene_of(findings, 1)->static_count]);
    }
    for (uint32_t i = 0; i < scene->cloths.count; i++) {
        uint32_t partner = pairing_partner(findings->pairing, NAMED_CLOTHS, i);
        for (uint32_t patch = 0; patch < watch_count_patches(first_point[i + 1] - first_point[i]);
             patch++, first++)
            if (partner != NO_INDEX)
                compare_excursion(findings, step, scene->cloths.items[i].name,
                                  findings->gaps[scene->bodies.count + i], first,
                                  &second[findings->first_patches[partner] + patch]);
    }
}

void findings_compare_steps(Findings *findings, const TrajectoryStep *first, const TrajectoryStep *second) {
    const TrajectoryStep *const steps[2] = {first, second};
    const Scene *one = scene_of(findings, 0), *other = scene_of(findings, 1);
    uint32_t step = first->step;
    for (int side = 0;
         side < 2 && has_occurrences(findings->headers[0]) && has_occurrences(findings->headers[1]); side++)
        gather_occurrences(findings, side, steps[side]);
    // An occurrence past the scope may still be the match of one within it.
    if (!compare_scope_has_step(&findings->options->scope, step)) return;
    if (findings->pairing->whole[NAMED_QUERIES]) compare_hits(findings, step, first->hits, second->hits);
    if (both_are_goldens(findings))
        compare_loads(findings, step, first->loads, second->loads);
    else if (one->record.joints && other->record.joints)
        meter_loads(findings, steps);
    if (!first->frame != !second->frame) findings->lone_step = step;
    if (!first->frame || !second->frame) return;
    compare_switches(findings, step, first->frame, second->frame);
    if (first->excursions.count && second->excursions.count && findings->lone_step <= findings->frame_step)
        compare_excursions(findings, step, first->excursions.items, second->excursions.items);
    findings->frame_step = step;
}

bool findings_report(Findings *findings, Text *report) {
    match_occurrences(findings);
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        text_add_bytes(report, findings->lines[kind].items, findings->lines[kind].count);
        report->failed |= findings->failed || findings->lines[kind].failed;
    }
    return findings->first_step != NO_INDEX;
}
