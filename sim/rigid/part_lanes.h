// Eight parts, each where its body has it. For *_wide.c files.
#pragma once

#include "sim/math/wide_vector.h"
#include "sim/rigid/proxies.h"

#define PART_ROW(field) (offsetof(Part, field) / sizeof(float))

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "BODY_FLAG finds a byte by its offset");
// Where one of the flags that end a body's row of `stride_travel` is set.
#define BODY_FLAG(row, flag)                                                                                   \
    (0 -                                                                                                       \
     ((WideInt)(row).w >> (int)(8 * (offsetof(Body, flag) - offsetof(Body, stride_travel) - sizeof(Vec3))) &   \
      1))

typedef struct PartLanes {
    Wide4 orientation;
    Wide3 arm; // from the body's centre of mass to the part's origin
    Wide margin, size, reach, radius;
} PartLanes;

WIDE_INLINE PartLanes part_lanes_load(float *const parts[LANES], float *const bodies[LANES]) {
    Wide4 turn = wide_load_rows(bodies, BODY_ROW(orientation)), sizes = wide_load_rows(parts, PART_ROW(margin));
    return (PartLanes){wide_quat_mul(turn, wide_load_rows(parts, PART_ROW(pose.orientation))),
                       wide_quat_rotate(turn, wide3_from4(wide_load_rows(parts, PART_ROW(pose.position)))),
                       sizes.x,
                       sizes.y,
                       sizes.z,
                       sizes.w};
}
