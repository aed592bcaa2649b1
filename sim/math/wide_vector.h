// Vectors, rotations and symmetric matrices, eight at a time. A Wide4 serves as a quaternion.
#pragma once

#include "sim/math/lane.h"
#include "sim/math/wide.h"

#define WIDE3_ZERO ((Wide3){WIDE_ZERO, WIDE_ZERO, WIDE_ZERO})

WIDE_INLINE Wide3 wide3_splat(Vec3 a) { return (Wide3){wide_splat(a.x), wide_splat(a.y), wide_splat(a.z)}; }
WIDE_INLINE Wide3 wide3_from4(Wide4 a) { return (Wide3){a.x, a.y, a.z}; }
WIDE_INLINE Wide4 wide4_from3(Wide3 a, Wide w) { return (Wide4){a.x, a.y, a.z, w}; }
WIDE_INLINE Wide3 wide3_add(Wide3 a, Wide3 b) { return (Wide3){a.x + b.x, a.y + b.y, a.z + b.z}; }
WIDE_INLINE Wide3 wide3_sub(Wide3 a, Wide3 b) { return (Wide3){a.x - b.x, a.y - b.y, a.z - b.z}; }
WIDE_INLINE Wide3 wide3_mul(Wide3 a, Wide3 b) { return (Wide3){a.x * b.x, a.y * b.y, a.z * b.z}; }
WIDE_INLINE Wide3 wide3_scale(Wide3 a, Wide s) { return (Wide3){a.x * s, a.y * s, a.z * s}; }
WIDE_INLINE Wide3 wide3_negate(Wide3 a) { return (Wide3){-a.x, -a.y, -a.z}; }
WIDE_INLINE Wide3 wide3_abs(Wide3 a) { return (Wide3){wide_abs(a.x), wide_abs(a.y), wide_abs(a.z)}; }
WIDE_INLINE Wide wide3_dot(Wide3 a, Wide3 b) { return wide_fma(a.z, b.z, wide_fma(a.y, b.y, a.x * b.x)); }
WIDE_INLINE Wide wide3_length(Wide3 a) { return wide_sqrt(wide3_dot(a, a)); }
WIDE_INLINE Wide3 wide3_unit_or_zero(Wide3 a) { return wide3_scale(a, wide_inverse_or_zero(wide3_length(a))); }

WIDE_INLINE Wide3 wide3_add_scaled(Wide3 a, Wide3 b, Wide s) {
    return (Wide3){wide_fma(b.x, s, a.x), wide_fma(b.y, s, a.y), wide_fma(b.z, s, a.z)};
}

WIDE_INLINE Wide3 wide3_sub_scaled(Wide3 a, Wide3 b, Wide s) {
    return (Wide3){wide_fnma(b.x, s, a.x), wide_fnma(b.y, s, a.y), wide_fnma(b.z, s, a.z)};
}

WIDE_INLINE Wide3 wide3_cross(Wide3 a, Wide3 b) {
    return (Wide3){wide_fnma(a.z, b.y, a.y * b.z), wide_fnma(a.x, b.z, a.z * b.x),
                   wide_fnma(a.y, b.x, a.x * b.y)};
}

// sum + a x b
WIDE_INLINE Wide3 wide3_add_cross(Wide3 sum, Wide3 a, Wide3 b) {
    return (Wide3){wide_fnma(a.z, b.y, wide_fma(a.y, b.z, sum.x)),
                   wide_fnma(a.x, b.z, wide_fma(a.z, b.x, sum.y)),
                   wide_fnma(a.y, b.x, wide_fma(a.x, b.y, sum.z))};
}

WIDE_INLINE Wide3 wide3_select(WideMask mask, Wide3 yes, Wide3 no) {
    return (Wide3){wide_select(mask, yes.x, no.x), wide_select(mask, yes.y, no.y),
                   wide_select(mask, yes.z, no.z)};
}

WIDE_INLINE Wide3 wide3_keep(WideMask mask, Wide3 a) {
    return (Wide3){wide_keep(mask, a.x), wide_keep(mask, a.y), wide_keep(mask, a.z)};
}

WIDE_INLINE Wide3 wide3_min(Wide3 a, Wide3 b) {
    return (Wide3){wide_min(a.x, b.x), wide_min(a.y, b.y), wide_min(a.z, b.z)};
}

WIDE_INLINE Wide3 wide3_max(Wide3 a, Wide3 b) {
    return (Wide3){wide_max(a.x, b.x), wide_max(a.y, b.y), wide_max(a.z, b.z)};
}

// A unit vector at right angles to a unit vector.
WIDE_INLINE Wide3 wide3_perpendicular(Wide3 a) {
    Wide3 across = wide3_select(wide_greater(wide_abs(a.x), wide_splat(0.6F)), (Wide3){a.y, -a.x, WIDE_ZERO},
                                (Wide3){WIDE_ZERO, a.z, -a.y});
    return wide3_scale(across, wide_inverse_or_zero(wide3_length(across)));
}

WIDE_INLINE Wide wide4_dot(Wide4 a, Wide4 b) {
    return wide_fma(a.w, b.w, wide3_dot(wide3_from4(a), wide3_from4(b)));
}
WIDE_INLINE Wide4 wide4_scale(Wide4 a, Wide s) { return (Wide4){a.x * s, a.y * s, a.z * s, a.w * s}; }
WIDE_INLINE Wide4 wide_quat_inverse(Wide4 q) { return (Wide4){-q.x, -q.y, -q.z, q.w}; }

// Turns by b, then by a.
WIDE_INLINE Wide4 wide_quat_mul(Wide4 a, Wide4 b) {
    Wide3 u = wide3_from4(a), v = wide3_from4(b);
    Wide3 vector = wide3_add_cross(wide3_add_scaled(wide3_scale(v, a.w), u, b.w), u, v);
    return wide4_from3(vector, wide_fma(a.w, b.w, -wide3_dot(u, v)));
}

WIDE_INLINE Wide3 wide_quat_rotate(Wide4 q, Wide3 v) {
    Wide3 once = wide3_cross(wide3_from4(q), v), twice = wide3_add(once, once);
    return wide3_add_cross(wide3_add_scaled(v, twice, q.w), wide3_from4(q), twice);
}

WIDE_INLINE Wide3 wide_quat_unrotate(Wide4 q, Wide3 v) { return wide_quat_rotate(wide_quat_inverse(q), v); }

WIDE_INLINE WideMat3 wide_mat3_from_quat(Wide4 q) {
    Wide x = q.x + q.x, y = q.y + q.y, z = q.z + q.z, xy = q.x * y, xz = q.x * z, yz = q.y * z;
    Wide not_x = wide_fnma(q.x, x, wide_splat(1)), not_y = wide_fnma(q.y, y, wide_splat(1));
    return (WideMat3){{wide_fnma(q.z, z, not_y), wide_fma(q.w, z, xy), wide_fnma(q.w, y, xz)},
                      {wide_fnma(q.w, z, xy), wide_fnma(q.z, z, not_x), wide_fma(q.w, x, yz)},
                      {wide_fma(q.w, y, xz), wide_fnma(q.w, x, yz), wide_fnma(q.y, y, not_x)}};
}

WIDE_INLINE WideMat3 wide_mat3_splat(Mat3 m) {
    return (WideMat3){wide3_splat(m.x), wide3_splat(m.y), wide3_splat(m.z)};
}

WIDE_INLINE Wide3 wide_mat3_apply(WideMat3 m, Wide3 v) {
    return wide3_add_scaled(wide3_add_scaled(wide3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}

WIDE_INLINE Wide3 wide_mat3_apply_transposed(WideMat3 m, Wide3 v) {
    return (Wide3){wide3_dot(m.x, v), wide3_dot(m.y, v), wide3_dot(m.z, v)};
}

WIDE_INLINE Wide3 wide_symmetric_apply(WideSymmetric m, Wide3 v) {
    return wide_mat3_apply((WideMat3){{m.xx, m.xy, m.xz}, {m.xy, m.yy, m.yz}, {m.xz, m.yz, m.zz}}, v);
}

// R diag(values) R'
WIDE_INLINE WideSymmetric wide_symmetric_from_axes(WideMat3 r, Wide3 values) {
    Wide3 x = {r.x.x, r.y.x, r.z.x}, y = {r.x.y, r.y.y, r.z.y}, z = {r.x.z, r.y.z, r.z.z};
    Wide3 scaled_x = wide3_mul(x, values), scaled_y = wide3_mul(y, values);
    return (WideSymmetric){wide3_dot(scaled_x, x), wide3_dot(scaled_y, y), wide3_dot(wide3_mul(z, values), z),
                           wide3_dot(scaled_x, y), wide3_dot(scaled_x, z), wide3_dot(scaled_y, z)};
}
