// Measures the rows of joint blocks of any shape.
#include "sim/constraints/measure.h"

void WIDE(joint_measure)(const BlockFrames *block, const JointShape *shape, const JointPose *pose, int count,
                         Row rows[BLOCK_ROWS]) {
    measure_rows(block, shape, pose, count, rows);
}
