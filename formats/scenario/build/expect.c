// Makes an expectation of each condition in an entry of `expect`.
#include "formats/scenario/build/builder.h"

#define MOVER                                                                                                  \
    { ROLE_MOVING | ROLE_FRAME | ROLE_CLOTH, 0, "a kinematic or dynamic body or a cloth" }

static const struct {
    const char *key;
    Wanted target;
} conditions[] = {
    [EXPECT_POSITION] = {"position", MOVER},
    [EXPECT_VELOCITY] = {"velocity", MOVER},
    [EXPECT_ABOVE] = {"above", MOVER},
    [EXPECT_BELOW] = {"below", MOVER},
    [EXPECT_MAX_SPEED] = {"max_speed", MOVER},
    [EXPECT_ASLEEP] = {"asleep", {ROLE_DYNAMIC, ROLE_KINEMATIC, "a kinematic or dynamic body"}},
    [EXPECT_TOUCHED] = {"touched", {ROLE_MOVING, ROLE_STATIC, "a body"}},
    [EXPECT_BROKEN] = {"broken", {ROLE_JOINT, 0, "a joint"}},
    [EXPECT_MAX_STRAIN] = {"max_strain", {ROLE_CLOTH, 0, "a cloth"}},
};

static double bound_of(const ExpectationSpec *spec, ExpectationKind kind) {
    switch (kind) {
    case EXPECT_ABOVE:
        return spec->above;
    case EXPECT_BELOW:
        return spec->below;
    case EXPECT_MAX_SPEED:
        return spec->max_speed;
    case EXPECT_MAX_STRAIN:
        return spec->max_strain;
    default:
        return spec->within;
    }
}

static void add_condition(Builder *builder, const ExpectationSpec *spec, ExpectationKind kind) {
    Reader *reader = builder->reader;
    Targets targets, others = {0};
    names_select(builder, &builder->world, PLACE(spec, target), conditions[kind].target, &targets);
    if (kind == EXPECT_TOUCHED)
        names_select(builder, &builder->world, PLACE(spec, touched), SOLID_BODY, &others);
    Expectation expectation = {
        .kind = kind,
        .place = build_place_text(builder, spec->node),
        .bodies = targets.bodies,
        .cloths = targets.cloths,
        .joints = targets.joints,
        .always = spec->always,
        .at_end = !spec->always && !GIVEN(spec, at),
        .step = build_step(builder, spec->at),
        .vector = kind == EXPECT_VELOCITY ? spec->velocity : spec->position,
        .value = bound_of(spec, kind),
        .truth = kind == EXPECT_BROKEN ? spec->broken : spec->asleep,
        .others = others.bodies,
    };
    if (!ARRAY_PUSH(builder->scene->expectations, expectation)) reader_no_memory(reader);
}

static void add_entry(Builder *builder, const ExpectationSpec *spec) {
    Reader *reader = builder->reader;
    const Scene *scene = builder->scene;
    if (spec->always && GIVEN(spec, at))
        reader_error(reader, PLACE(spec, at), "'at' and 'always' exclude each other");
    if (build_step(builder, spec->at) > builder->last_step)
        reader_error(reader, PLACE(spec, at), "this could never be checked: the run ends at %g s",
                     builder->last_step / scene->rate);
    if (GIVEN(spec, within) && !GIVEN(spec, position) && !GIVEN(spec, velocity))
        reader_error(reader, PLACE(spec, within), "'within' goes with 'position' or 'velocity'");
    bool any = false;
    for (size_t kind = 0; kind < COUNT_OF(conditions); kind++) {
        if (!node_find(spec->node, conditions[kind].key)) continue;
        add_condition(builder, spec, (ExpectationKind)kind);
        any = true;
    }
    if (!any)
        reader_error(reader, spec->node,
                     "nothing is expected here; give position, velocity, above, below, max_speed, asleep, "
                     "touched, broken or max_strain");
}

void build_expectations(Builder *builder) {
    for (uint32_t i = 0; i < builder->top->expect.count && !reader_gave_up(builder->reader); i++)
        if (!builder->top->expect.items[i].node->damaged) add_entry(builder, &builder->top->expect.items[i]);
}
