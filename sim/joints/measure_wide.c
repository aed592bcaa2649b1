// Measures the rows of joint blocks of any shape.
#include "sim/joints/measure.h"

void WIDE(joint_measure)(const JointBatch *batch, const JointShape *shape, const JointPose *pose, int count,
                         Row rows[BLOCK_ROWS]) {
    measure_rows(batch, shape, pose, count, rows);
}
