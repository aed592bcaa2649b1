// The portable functions against libm, and rotations against their definitions.
#include <criterion/criterion.h>

#include "sim/math/functions.h"
#include "tests/sim/collision/random_shapes.h"

enum { SAMPLES = 20000 };

static float quat_gap(Quat a, Quat b) { return vec3_length(quat_vector(quat_mul(a, quat_inverse(b)))); }

static float mat3_gap(Mat3 a, Mat3 b) {
    return vec3_distance(a.x, b.x) + vec3_distance(a.y, b.y) + vec3_distance(a.z, b.z);
}

Test(math_functions, trigonometry_agrees_with_libm) {
    uint64_t seed = 1;
    double worst = 0;
    for (int i = 0; i < SAMPLES; i++) {
        double angle = random_between(&seed, -1, 1) * (i % 2 ? 7 : 1e4), x = random_between(&seed, -1, 1);
        SineCosine both = math_sine_cosine(angle);
        worst = fmax(worst, fmax(fabs(both.sine - sin(angle)), fabs(both.cosine - cos(angle))));
        worst = fmax(worst, fabs(math_atan2(both.sine, x) - atan2(both.sine, x)));
        worst = fmax(worst, fabs(math_sine_cosine_degrees(180 * x).sine - sin(MATH_PI * x)));
    }
    cr_expect_lt(worst, 1e-15);
    cr_expect_eq(math_atan2(0, 0), 0);
    cr_expect_eq(math_atan2(0, -1), MATH_PI);
}

Test(math_functions, quarter_turns_in_degrees_are_exact) {
    for (int quarter = -9; quarter <= 9; quarter++) {
        SineCosine both = math_sine_cosine_degrees(90 * quarter);
        cr_expect(both.sine == round(sin(quarter * MATH_PI / 2)) &&
                  both.cosine == round(cos(quarter * MATH_PI / 2)));
    }
}

Test(math_functions, exponentials_agree_with_libm) {
    uint64_t seed = 2;
    double worst = 0, worst_power = 0;
    for (int i = 0; i < SAMPLES; i++) {
        double x = random_between(&seed, -1, 1) * (i % 2 ? 2 : 690), base = random_between(&seed, 0.01, 1);
        worst = fmax(worst, fmax(fabs(math_exp(x) / exp(x) - 1), fabs(math_log(exp(x)) / log(exp(x)) - 1)));
        worst_power = fmax(worst_power, fabs(math_power(base, 10 * base) / pow(base, 10 * base) - 1));
    }
    cr_expect_lt(worst, 1e-15);
    cr_expect_lt(worst_power, 4e-15);
    cr_expect(math_exp(-1e9) == 0 && math_exp(1e9) == INFINITY && isnan(math_exp(NAN)) &&
              math_log(0) == -INFINITY);
    cr_expect(math_power(0, 0.1) == 0 && math_power(0, 0) == 1 && math_power(1, 9) == 1);
}

Test(math_rotations, degrees_turn_about_x_then_y_then_z) {
    Quat x = quat_from_rotation_vector((Vec3){0.3F, 0, 0}), y = quat_from_rotation_vector((Vec3){0, -2, 0}),
         z = quat_from_rotation_vector((Vec3){0, 0, 1});
    Quat all = quat_from_degrees(dvec3_scale((DVec3){0.3, -2, 1}, 1 / MATH_RADIANS_PER_DEGREE));
    cr_expect_lt(quat_gap(all, quat_mul(z, quat_mul(y, x))), 1e-6F);
    cr_expect_lt(vec3_distance(quat_rotate(z, (Vec3){1, 0, 0}), (Vec3){cosf(1), sinf(1), 0}), 1e-6F);
}

Test(math_rotations, vectors_matrices_and_quaternions_convert_both_ways) {
    uint64_t seed = 3;
    float worst = 0;
    for (int i = 0; i < SAMPLES / 10; i++) {
        Quat q = some_rotation(&seed), other = some_rotation(&seed);
        Vec3 v = some_direction(&seed), vector = quat_to_rotation_vector(q);
        worst = fmaxf(worst,
                      fmaxf(quat_gap(quat_from_rotation_vector(vector), q), vec3_length(vector) - 3.141593F));
        worst = fmaxf(worst, quat_gap(quat_from_mat3(mat3_from_quat(q)), q));
        worst = fmaxf(worst, vec3_distance(mat3_apply(mat3_from_quat(q), v), quat_rotate(q, v)));
        worst = fmaxf(worst, vec3_distance(vec3_from(quat_rotate_far(q, dvec3_from(v))), quat_rotate(q, v)));
        worst = fmaxf(worst, fabsf(vec3_dot(vec3_perpendicular(v), v)));
        Quat third = quat_mul(quat_slerp(q, other, 1.0F / 3), quat_inverse(q));
        worst = fmaxf(worst, quat_gap(quat_mul(third, quat_mul(third, quat_mul(third, q))), other));
    }
    cr_expect_lt(worst, 2e-6F);
}

Test(math_rotations, a_tensor_is_rebuilt_from_its_principal_values) {
    uint64_t seed = 4;
    float worst = 0;
    for (int i = 0; i < SAMPLES / 10; i++) {
        Vec3 values = some_vector(&seed, 0.001F, 1);
        if (i % 3 == 0) values.y = values.x;
        Mat3 tensor = mat3_rotate_tensor(mat3_from_quat(some_rotation(&seed)), mat3_diagonal(values));
        Quat axes;
        Vec3 found = mat3_diagonalize(tensor, &axes);
        worst = fmaxf(worst, mat3_gap(mat3_rotate_tensor(mat3_from_quat(axes), mat3_diagonal(found)), tensor));
    }
    cr_expect_lt(worst, 5e-6F);
}

Test(math_bounds, a_far_box_is_never_rounded_inwards) {
    uint64_t seed = 5;
    int wrong = 0;
    for (int i = 0; i < SAMPLES; i++) {
        double x = random_between(&seed, -1e6, 1e6);
        Bounds box = bounds_at((DVec3){x, 0, 0}, (Bounds){{-0.001F, 0, 0}, {0.001F, 0, 0}});
        wrong += box.low.x > x - 0.001 || box.high.x < x + 0.001;
    }
    cr_expect_eq(wrong, 0);
}
