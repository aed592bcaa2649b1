// Makes the rules of the scenario's own check.
#include "formats/scenario/build/builder.h"

static void check_measures_alone(const Builder *builder, const CheckSpec *spec) {
    static const char *const of_states[] = {"tolerance", "until", "ignore"};
    if (!builder->top->measure.count)
        reader_error(builder->reader, PLACE(spec, compare), "there is no 'measure' to compare");
    for (size_t i = 0; i < COUNT_OF(of_states); i++)
        if (node_find(spec->node, of_states[i]))
            reader_warn(builder->reader, node_place(spec->node, of_states[i]),
                        "'%s' does nothing here, as no states are compared; a measure has keys of its own",
                        of_states[i]);
}

static bool is_all_that_moves(const Scene *scene, const Targets *ignored) {
    size_t count = ignored->cloths.count;
    for (uint32_t i = 0; i < ignored->bodies.count; i++)
        count += ignored->bodies.items[i] >= scene->static_count;
    return count > 0 && count == scene->bodies.count - scene->static_count + scene->cloths.count;
}

void build_check(Builder *builder) {
    const CheckSpec *spec = builder->top->check;
    CheckRules *rules = &builder->reader->scenario->check;
    if (!spec) return;
    rules->tolerance = (Tolerance){GIVEN(spec, tolerance) ? spec->tolerance : -1,
                                   GIVEN(spec, angle_tolerance) ? spec->angle_tolerance : -1,
                                   GIVEN(spec, load_tolerance) ? spec->load_tolerance : -1};
    rules->scope.only_measures = spec->compare == COMPARE_MEASURES;
    rules->scope.last_step = build_step(builder, spec->until);
    rules->scope.ends_early = GIVEN(spec, until) && rules->scope.last_step <= builder->scene->steps;
    if (rules->scope.only_measures)
        check_measures_alone(builder, spec);
    else if (GIVEN(spec, until) && rules->scope.last_step == 0)
        reader_warn(builder->reader, PLACE(spec, until),
                    "this is before the first step, so no motion is compared");
    if (!spec->ignore.count) return;
    // The globs are kept, as they also pick from the golden, which may have other bodies.
    const char **globs = build_allocate(builder, spec->ignore.count, sizeof *globs);
    Targets found;
    if (!globs ||
        !names_select(builder, &builder->world, PLACE(spec, ignore),
                      (Wanted){ROLE_BODY | ROLE_JOINT | ROLE_CLOTH, 0, "a body, a cloth or a joint"}, &found))
        return;
    if (!rules->scope.only_measures && is_all_that_moves(builder->scene, &found))
        reader_warn(
            builder->reader, PLACE(spec, ignore),
            "this ignores all that moves, so no motion is compared; 'compare: measures' says that outright");
    for (uint32_t i = 0; i < spec->ignore.count; i++) globs[i] = build_join(builder, "", spec->ignore.items[i]);
    rules->scope.ignored = globs;
    rules->scope.ignored_count = spec->ignore.count;
}
