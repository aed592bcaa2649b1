// The kernels that every program for a device has.
#include "sim/compute/exact.h"
#include "sim/compute/team_wide.h"

#define NOTE_SLAB(i) desk->slabs[i] = (uint64_t)slab##i;

KERNEL_HEAD(locate) {
    GLOBAL DeviceDesk *desk = (GLOBAL DeviceDesk *)slab0;
    if (TEAM_ITEM > 0) return;
    desk->launches++;
    EACH_SLAB(NOTE_SLAB)
}

static void copy_piece(DeviceCopy copy) {
    uint64_t bits = copy.to | copy.from | copy.size;
    if (bits % sizeof(uint4) == 0)
        EACH_ITEM (i, 0, copy.size / sizeof(uint4))
            ((GLOBAL uint4 *)copy.to)[i] = ((GLOBAL const uint4 *)copy.from)[i];
    else if (bits % sizeof(uint) == 0)
        EACH_ITEM (i, 0, copy.size / sizeof(uint))
            ((GLOBAL uint *)copy.to)[i] = ((GLOBAL const uint *)copy.from)[i];
    else
        EACH_ITEM (i, 0, copy.size) ((GLOBAL uchar *)copy.to)[i] = ((GLOBAL const uchar *)copy.from)[i];
}

KERNEL(transfer, uint64_t, copy_piece(((GLOBAL const DeviceCopy *)*given)[team.worker]))

KERNEL(test_arithmetic, ExactTest, EACH_ITEM (i, 0, given->count) exact_work_out(&given->cases[i]))
