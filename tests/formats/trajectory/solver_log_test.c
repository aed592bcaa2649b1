#include "formats/trajectory/solver_log.h"

#include <criterion/criterion.h>

enum { GROUND, BALL, CRATE };

static void add(SolverLog *log, uint32_t step, SolverReport report) {
    SceneBody bodies[] = {{.kind = BODY_STATIC}, {.kind = BODY_DYNAMIC}, {.kind = BODY_DYNAMIC}};
    Scene scene = {.bodies = {.items = bodies, .count = COUNT_OF(bodies)}};
    solver_log_add(log, &scene, step, &report);
}

Test(solver_log, keeps_the_first_of_the_worst_and_when_it_began) {
    SolverLog log = {0};
    add(&log, 1, (SolverReport){0});
    add(&log, 2, (SolverReport){.unmet = {0.25F, BALL, CRATE}});
    add(&log, 3, (SolverReport){.unmet = {0.5F, GROUND, CRATE}, .overlap = {1, NO_INDEX, BALL}});
    add(&log, 4, (SolverReport){.unmet = {0.5F, BALL, CRATE}});
    SolverReport worst = solver_log_report(&log);
    cr_expect(log.peaks[FIGURE_UNMET].step == 3 && log.peaks[FIGURE_UNMET].first_step == 2);
    cr_expect(worst.unmet.value == 0.5F && worst.unmet.a == CRATE && worst.unmet.b == GROUND);
    cr_expect(worst.overlap.a == BALL && worst.overlap.b == NO_INDEX);
    cr_expect(worst.residual.value == 0 && worst.residual.a == NO_INDEX);
}

Test(solver_log, sums_the_removed_energy_and_names_the_body_of_the_most) {
    SolverLog log = {0};
    add(&log, 1, (SolverReport){.energy_removed = {2, BALL, NO_INDEX}});
    add(&log, 2, (SolverReport){.energy_removed = {2, BALL, NO_INDEX}});
    add(&log, 3, (SolverReport){.energy_removed = {3, CRATE, NO_INDEX}});
    Worst removed = solver_log_worst(&log, FIGURE_ENERGY_REMOVED);
    cr_expect(removed.value == 7 && removed.a == CRATE && log.peaks[FIGURE_ENERGY_REMOVED].step == 3);
}
