// The energy that the springs of eight joint blocks hold.
#include "sim/joints/rows.h"

// A spring's impulse in a substep h is its stretch times rate / compliance, so its stiffness is that over h. A
// drive's energy grows only in proportion once its force has reached a bound.
WIDE_INLINE Wide energy_times_substep(const FreeRowBatch *free, Wide value) {
    Wide beyond = wide_max(wide_max(free->lower - value, value - free->upper), WIDE_ZERO);
    Wide limit = 0.5F * beyond * beyond * free->limit_rate * wide_inverse_or_zero(free->limit_compliance);
    Wide wanted =
        -wide_fma(free->drive_rate, value, free->drive_bias) * wide_inverse_or_zero(free->drive_compliance);
    Wide given = wide_clamp(wanted, free->min_impulse, free->max_impulse);
    Wide drive =
        given * (wanted - 0.5F * given) * free->drive_compliance * wide_inverse_or_zero(free->drive_rate);
    return wide_keep(~free->powered, limit + drive);
}

void WIDE(joint_book_springs)(const Solver *solver, uint32_t index, float sign) {
    JointBatch *batch = solver_batch_data(solver, index);
    const JointShape *shape = batch_shape(solver, index);
    JointPose pose = joint_pose(solver, batch);
    Row rows[BLOCK_ROWS];
    WIDE(joint_measure)(batch, shape, &pose, shape->solved, rows);
    for (int i = shape->locked; i < shape->solved; i++)
        batch->work +=
            energy_times_substep(&batch->rows[i - shape->locked], row_coordinate(&rows[i], shape->rows[i])) *
            (sign / solver->substep_time);
}
