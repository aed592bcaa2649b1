#include "sim/math/functions.h"

// Each series is summed from its smallest term, on a range where that term is below rounding.
enum { SINE_TERMS = 9, ARCTANGENT_TERMS = 12, EXP_TERMS = 14, LOG_TERMS = 11, JACOBI_SWEEPS = 12 };

// Constants in two parts, the first short enough that its whole multiples are exact.
static const double HALF_PI_HIGH = 1.57079632673412561417, HALF_PI_LOW = 6.07710050650619224932e-11;
static const double LOG_2_HIGH = 6.93147180369123816490e-01, LOG_2_LOW = 1.90821492927058770002e-10;

// `angle` is within an eighth of a turn, and `quarters` whole quarter turns are added to it.
static SineCosine sine_cosine_in_quadrant(double angle, double quarters) {
    double square = angle * angle, sine = 1, cosine = 1;
    for (int k = SINE_TERMS; k > 0; k--) {
        sine = 1 - sine * square / (2 * k * (2 * k + 1));
        cosine = 1 - cosine * square / (2 * k * (2 * k - 1));
    }
    sine *= angle;
    double quadrant = quarters - 4 * floor(quarters / 4);
    if (quadrant == 0) return (SineCosine){sine, cosine};
    if (quadrant == 1) return (SineCosine){cosine, 0 - sine};
    if (quadrant == 2) return (SineCosine){0 - sine, -cosine};
    return (SineCosine){-cosine, sine};
}

SineCosine math_sine_cosine(double angle) {
    double quarters = floor(angle / (MATH_PI / 2) + 0.5);
    return sine_cosine_in_quadrant(angle - quarters * HALF_PI_HIGH - quarters * HALF_PI_LOW, quarters);
}

SineCosine math_sine_cosine_degrees(double degrees) {
    double quarters = floor(degrees / 90 + 0.5);
    return sine_cosine_in_quadrant((degrees - 90 * quarters) * MATH_RADIANS_PER_DEGREE, quarters);
}

// For a tangent from 0 to 1. Halving the angle twice shortens the series.
static double arctangent(double tangent) {
    for (int i = 0; i < 2; i++) tangent /= 1 + sqrt(1 + tangent * tangent);
    double sum = 0;
    for (int k = ARCTANGENT_TERMS; k >= 0; k--) sum = 1.0 / (2 * k + 1) - sum * tangent * tangent;
    return 4 * tangent * sum;
}

double math_atan2(double y, double x) {
    double across = fabs(x), up = fabs(y);
    if (across == 0 && up == 0) return 0;
    double angle = up <= across ? arctangent(up / across) : MATH_PI / 2 - arctangent(across / up);
    if (x < 0) angle = MATH_PI - angle;
    return y < 0 ? -angle : angle;
}

double math_exp(double x) {
    if (!(x > -700)) return x < 0 ? 0 : x;
    if (x > 709) return (double)INFINITY;
    double doublings = floor(x / LOG_2_HIGH + 0.5), rest = x - doublings * LOG_2_HIGH - doublings * LOG_2_LOW;
    double sum = 1;
    for (int k = EXP_TERMS; k > 0; k--) sum = 1 + sum * rest / k;
    return ldexp(sum, (int)doublings);
}

double math_log(double x) {
    if (x == 0) return -(double)INFINITY;
    int doublings;
    double rest = frexp(x, &doublings);
    if (rest < 0.70710678) {
        rest *= 2;
        doublings--;
    }
    double ratio = (rest - 1) / (rest + 1), sum = 0;
    for (int k = LOG_TERMS; k >= 0; k--) sum = 1.0 / (2 * k + 1) + sum * ratio * ratio;
    return doublings * LOG_2_HIGH + (2 * ratio * sum + doublings * LOG_2_LOW);
}

double math_power(double base, double exponent) {
    return exponent == 0 ? 1 : math_exp(exponent * math_log(base));
}

Quat quat_from_degrees(DVec3 degrees) {
    SineCosine x = math_sine_cosine_degrees(degrees.x / 2), y = math_sine_cosine_degrees(degrees.y / 2),
               z = math_sine_cosine_degrees(degrees.z / 2);
    return (Quat){(float)(x.sine * y.cosine * z.cosine - x.cosine * y.sine * z.sine),
                  (float)(x.cosine * y.sine * z.cosine + x.sine * y.cosine * z.sine),
                  (float)(x.cosine * y.cosine * z.sine - x.sine * y.sine * z.cosine),
                  (float)(x.cosine * y.cosine * z.cosine + x.sine * y.sine * z.sine)};
}

Quat quat_from_rotation_vector(Vec3 rotation) {
    double angle = dvec3_length(dvec3_from(rotation));
    if (angle == 0) return QUAT_IDENTITY;
    SineCosine half = math_sine_cosine(angle / 2);
    Vec3 vector = vec3_scale(rotation, (float)(half.sine / angle));
    return (Quat){vector.x, vector.y, vector.z, (float)half.cosine};
}

Vec3 quat_to_rotation_vector(Quat q) {
    if (q.w < 0) q = quat_scale(q, -1);
    double sine = dvec3_length(dvec3_from(quat_vector(q)));
    if (sine == 0) return (Vec3){0, 0, 0};
    return vec3_scale(quat_vector(q), (float)(2 * math_atan2(sine, (double)q.w) / sine));
}

Quat quat_slerp(Quat a, Quat b, float t) {
    Vec3 turn = quat_to_rotation_vector(quat_mul(b, quat_inverse(a)));
    return quat_mul(quat_from_rotation_vector(vec3_scale(turn, t)), a);
}

// Each branch builds the quaternion times its own largest component, so nothing small is divided by.
Quat quat_from_mat3(Mat3 m) {
    float xx = m.x.x, yy = m.y.y, zz = m.z.z;
    if (xx + yy + zz > 0)
        return quat_normalize((Quat){m.y.z - m.z.y, m.z.x - m.x.z, m.x.y - m.y.x, 1 + xx + yy + zz});
    if (xx >= yy && xx >= zz)
        return quat_normalize((Quat){1 + xx - yy - zz, m.x.y + m.y.x, m.z.x + m.x.z, m.y.z - m.z.y});
    if (yy >= zz) return quat_normalize((Quat){m.x.y + m.y.x, 1 - xx + yy - zz, m.y.z + m.z.y, m.z.x - m.x.z});
    return quat_normalize((Quat){m.z.x + m.x.z, m.y.z + m.z.y, 1 - xx - yy + zz, m.x.y - m.y.x});
}

static void turn_pair(double *first, double *second, SineCosine turn) {
    double turned = turn.cosine * *first + turn.sine * *second;
    *second = turn.cosine * *second - turn.sine * *first;
    *first = turned;
}

// Jacobi's method: each turn about one axis clears the entry that couples the other two.
Vec3 mat3_diagonalize(Mat3 tensor, Quat *axes) {
    const Vec3 columns[3] = {tensor.x, tensor.y, tensor.z};
    double entry[3][3], axis[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 9; i++) entry[i / 3][i % 3] = (double)vec3_component(columns[i / 3], i % 3);
    for (int i = 0; i < 3 * JACOBI_SWEEPS; i++) {
        int p = i % 3, q = (i + 1) % 3;
        if (fabs(entry[p][q]) <= 1e-9 * (fabs(entry[p][p]) + fabs(entry[q][q]))) continue;
        double gap = entry[p][p] - entry[q][q], twice = 2 * entry[p][q];
        SineCosine turn = math_sine_cosine(math_atan2(gap < 0 ? -twice : twice, fabs(gap)) / 2);
        for (int k = 0; k < 3; k++) turn_pair(&entry[p][k], &entry[q][k], turn);
        for (int k = 0; k < 3; k++) turn_pair(&entry[k][p], &entry[k][q], turn);
        for (int k = 0; k < 3; k++) turn_pair(&axis[p][k], &axis[q][k], turn);
    }
    Vec3 found[3];
    for (int k = 0; k < 3; k++) found[k] = vec3_from((DVec3){axis[k][0], axis[k][1], axis[k][2]});
    *axes = quat_from_mat3((Mat3){found[0], found[1], found[2]});
    return vec3_from((DVec3){entry[0][0], entry[1][1], entry[2][2]});
}
