// Trigonometry, logarithms and rotations from + - * / and square roots alone: libm's differ between machines.
// Angles are in radians. Results are within a few units in the last place of a double.
#pragma once

#include "sim/math/vector.h"

#define MATH_PI 3.14159265358979323846
#define MATH_RADIANS_PER_DEGREE (MATH_PI / 180)

typedef struct SineCosine {
    double sine, cosine;
} SineCosine;

SineCosine math_sine_cosine(double angle);
// Exact at every quarter turn.
SineCosine math_sine_cosine_degrees(double degrees);
double math_atan2(double y, double x);
double math_exp(double x);
// Minus infinity at 0.
double math_log(double x);
// For a base of 0 or more. 0 to a positive power is exactly 0.
double math_power(double base, double exponent);

// Turns about the fixed X axis, then Y, then Z.
Quat quat_from_degrees(DVec3 degrees);
// Turns about the vector by its length, and back; the vector of a rotation is at most half a turn long.
Quat quat_from_rotation_vector(Vec3 rotation);
// An orientation after a turn about the world's axes.
static inline Quat quat_turned(Quat orientation, Vec3 turn) {
    return quat_normalize(quat_mul(quat_from_rotation_vector(turn), orientation));
}
Vec3 quat_to_rotation_vector(Quat q);
// From a at 0 to b at 1, the short way round at an even rate.
Quat quat_slerp(Quat a, Quat b, float t);
// The columns must be a right-handed set of unit axes.
Quat quat_from_mat3(Mat3 m);
// The principal values of a symmetric tensor, and the rotation R that gives it as R diag(values) R'.
Vec3 mat3_diagonalize(Mat3 tensor, Quat *axes);
