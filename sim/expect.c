#include "sim/expect.h"

bool expectations_start(Expectations *expectations, const Scene *scene) {
    *expectations = (Expectations){.scene = scene};
    Arena *arena = &expectations->arena;
    size_t count = scene->expectations.count;
    expectations->verdicts = arena_allocate(arena, count, sizeof *expectations->verdicts);
    expectations->touched = arena_allocate(arena, count, sizeof *expectations->touched);
    if (!expectations->verdicts || !expectations->touched) return false;
    for (size_t i = 0; i < count; i++) {
        const Expectation *expectation = &scene->expectations.items[i];
        if (expectation->kind != EXPECT_TOUCHED) continue;
        expectations->touched[i] = arena_allocate(arena, expectation->bodies.count, sizeof(bool));
        if (!expectations->touched[i]) return false;
    }
    return true;
}

void expectations_free(Expectations *expectations) {
    arena_free(&expectations->arena);
    *expectations = (Expectations){0};
}

static void note_touch(const Expectation *expectation, bool *touched, uint32_t body, uint32_t other) {
    uint32_t target = index_set_find(expectation->bodies, body);
    if (target != NO_INDEX && index_set_has(expectation->others, other)) touched[target] = true;
}

// Entering a trigger counts as touching it.
static void note_touches(const Expectation *expectation, bool *touched, const EventArray *events) {
    for (size_t i = 0; i < events->count; i++) {
        Event event = events->items[i];
        if (event.kind != EVENT_TOUCH_FOUND && event.kind != EVENT_TRIGGER_ENTER) continue;
        note_touch(expectation, touched, event.a, event.b);
        note_touch(expectation, touched, event.b, event.a);
    }
}

static Reading read_vector(const Expectation *expectation, DVec3 vector) {
    double distance = dvec3_length(dvec3_sub(vector, expectation->vector));
    return (Reading){vector, distance, distance <= expectation->value};
}

static Reading read_at_most(const Expectation *expectation, double value) {
    return (Reading){.value = value, .holds = value <= expectation->value};
}

static Reading read_motion(const Expectation *expectation, ClothSummary motion) {
    switch (expectation->kind) {
    case EXPECT_POSITION:
        return read_vector(expectation, motion.center);
    case EXPECT_VELOCITY:
        return read_vector(expectation, dvec3_from(motion.velocity));
    case EXPECT_ABOVE:
        return (Reading){.value = motion.lowest, .holds = motion.lowest >= expectation->value};
    case EXPECT_BELOW:
        return read_at_most(expectation, motion.highest);
    case EXPECT_MAX_SPEED:
        return read_at_most(expectation, (double)motion.max_speed);
    case EXPECT_MAX_STRAIN:
        return read_at_most(expectation, (double)motion.max_strain);
    default:
        return (Reading){.holds = false};
    }
}

// A body is read as a cloth of one particle.
static Reading read_body(const Expectation *expectation, UpAxis up, BodyState body) {
    if (expectation->kind == EXPECT_ASLEEP) return (Reading){.holds = body.asleep == expectation->truth};
    DVec3 position = body.pose.position;
    double height = up_height(up, position);
    return read_motion(expectation,
                       (ClothSummary){position, body.velocity, height, height, vec3_length(body.velocity), 0});
}

static void weigh(Verdict *verdict, TargetKind kind, uint32_t target, Reading reading) {
    if (reading.holds || verdict->failed_targets++) return;
    verdict->target_kind = kind;
    verdict->target = target;
    verdict->reading = reading;
}

static void judge(const Expectation *expectation, const bool *touched, const World *world, UpAxis up,
                  Verdict *verdict) {
    for (uint32_t i = 0; i < expectation->bodies.count; i++) {
        uint32_t body = expectation->bodies.items[i];
        weigh(verdict, TARGET_BODY, body,
              touched ? (Reading){.holds = touched[i]} : read_body(expectation, up, world_body(world, body)));
    }
    for (uint32_t i = 0; i < expectation->cloths.count; i++) {
        uint32_t cloth = expectation->cloths.items[i];
        weigh(verdict, TARGET_CLOTH, cloth, read_motion(expectation, world_cloth(world, cloth)));
    }
    for (uint32_t i = 0; i < expectation->joints.count; i++) {
        uint32_t joint = expectation->joints.items[i];
        weigh(verdict, TARGET_JOINT, joint,
              (Reading){.holds = world_joint(world, joint).broken == expectation->truth});
    }
}

static bool is_due(const Expectation *expectation, uint32_t step, uint32_t last_step) {
    // Contacts are first found on the way to step 1.
    if (expectation->always) return step > 0 || expectation->kind != EXPECT_TOUCHED;
    return step == (expectation->at_end ? last_step : expectation->step);
}

void expectations_observe(Expectations *expectations, const World *world) {
    const Scene *scene = expectations->scene;
    const StepReport *report = world_report(world);
    for (size_t i = 0; i < scene->expectations.count; i++) {
        const Expectation *expectation = &scene->expectations.items[i];
        Verdict *verdict = &expectations->verdicts[i];
        bool *touched = expectations->touched[i];
        if (verdict->failed_targets || (verdict->judged && !expectation->always)) continue;
        if (touched) note_touches(expectation, touched, &report->events);
        if (!is_due(expectation, report->step, scene->steps)) continue;
        verdict->judged = true;
        verdict->step = report->step;
        judge(expectation, touched, world, scene->up, verdict);
    }
}

bool expectations_snapshot(Expectations *expectations, Snapshot *snapshot) {
    const Scene *scene = expectations->scene;
    for (size_t i = 0; i < scene->expectations.count; i++) {
        bool *touched = expectations->touched[i];
        size_t size = touched ? scene->expectations.items[i].bodies.count * sizeof *touched : 0;
        if (!SNAPSHOT_VALUE(snapshot, expectations->verdicts[i]) || !snapshot_bytes(snapshot, touched, size))
            return false;
    }
    return true;
}
