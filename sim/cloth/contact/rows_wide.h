// Rows into lanes and back.
#pragma once

#include "sim/cloth/contact/nodes.h"
#include "sim/cloth/points_wide.h"

#define EACH_OF_FEW _Pragma("GCC unroll 12")

WIDE_INLINE Wide4 rows_gather(const Row *rows, const uint32_t *indices) {
    float *lanes[LANES];
    records_find(lanes, (float *)rows, indices);
    return wide_load_rows(lanes, 0);
}

WIDE_INLINE Wide3 rows_gather3(const Row *rows, const uint32_t *indices) {
    return wide3_from4(rows_gather(rows, indices));
}

WIDE_INLINE Wide4 rows_load(const Row *rows) {
    float *lanes[LANES];
    records_find_block(lanes, (float *)rows, 0);
    return wide_load_rows(lanes, 0);
}

WIDE_INLINE void rows_store(Row *rows, Wide3 vector, Wide w) {
    float *lanes[LANES];
    records_find_block(lanes, (float *)rows, 0);
    wide_store_rows(lanes, 0, wide4_from3(vector, w));
}

WIDE_INLINE WideInt lanes_load(const LaneNodes *nodes) { return (WideInt)wide_load((const float *)nodes->at); }
WIDE_INLINE Wide wide_unit_clamp(Wide a) { return wide_clamp(a, WIDE_ZERO, wide_splat(1)); }
