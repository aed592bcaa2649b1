// Conservative advancement of a pair along a straight way.
//
// While a plane parts the corners of two sides, the sides cannot meet; and along a fixed normal, corners move
// linearly in time. So a proof advances from plane to plane. It holds for any normal, however it was rounded.
#pragma once

#include "sim/cloth/contact/nearest_wide.h"

enum { MOST_PLANES = 32 };

// The share of the rest of the way for which every corner of one side stays `least` beyond those of the other.
WIDE_INLINE Wide safe_share(const Wide3 now[4], const Wide3 end[4], Wide3 normal, Wide least, bool edges) {
    Wide share = wide_splat(1);
    EACH_OF_FEW
    for (int i = 0; i < 4; i++) {
        if (!edges && i == 3) break;
        int first = edges ? i / 2 : 0, second = edges ? 2 + i % 2 : i + 1;
        Wide from = wide3_dot(wide3_sub(now[first], now[second]), normal),
             to = wide3_dot(wide3_sub(end[first], end[second]), normal);
        share = wide_select(wide_less(to, least), wide_min(share, (from - least) / (from - to)), share);
    }
    return wide_unit_clamp(share);
}

// Which of the open lanes come within `least`, or cannot be shown not to. `normal` is the first plane's.
WIDE_INLINE WideMask advance(Wide3 now[4], const Wide3 end[4], Wide3 normal, Wide radius, Wide least,
                             WideMask open, PairKind kind) {
    bool edges = pair_is_of_edges(kind);
    WideMask failed = wide_int_splat(0);
    for (int plane = 0; plane < MOST_PLANES; plane++) {
        failed |= open & ~wide_greater(separation_along(now, normal, edges), radius + least);
        open &= ~failed & ~wide_greater(separation_along(end, normal, edges), radius + least);
        if (!wide_any(open)) break;
        Wide share =
            wide_keep(open, safe_share(now, end, normal, wide_fma(least, wide_splat(0.5F), radius), edges));
        EACH_OF_FEW
        for (int k = 0; k < 4; k++) now[k] = wide3_add_scaled(now[k], wide3_sub(end[k], now[k]), share);
        normal = nearest_of(now, kind).normal;
    }
    return failed | open;
}
