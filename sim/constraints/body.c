#include "sim/constraints/body.h"

#include "sim/base/hash.h"
#include "sim/math/functions.h"

BodyFrame body_frame(const SceneBody *source) {
    if (source->kind == BODY_STATIC || source->mass.mass <= 0) return (Pose){{0, 0, 0}, QUAT_IDENTITY};
    Quat axes;
    mat3_diagonalize(source->mass.inertia, &axes);
    return (Pose){quat_unrotate(axes, vec3_negate(source->mass.center)), quat_inverse(axes)};
}

WorldPose body_pose_for(BodyFrame frame, WorldPose pose) {
    Quat orientation = quat_mul(pose.orientation, quat_inverse(frame.orientation));
    return (WorldPose){dvec3_offset(pose.position, vec3_negate(quat_rotate(orientation, frame.position))),
                       orientation};
}

// 1 on each axis whose bit is clear.
static Vec3 free_axes(uint32_t locks) {
    return (Vec3){locks & 1 ? 0.0F : 1.0F, locks & 2 ? 0.0F : 1.0F, locks & 4 ? 0.0F : 1.0F};
}

void body_set_kind(Body *body, const SceneBody *source, BodyKind kind) {
    body->kind = (uint8_t)kind;
    body->inverse_mass = body->inverse_inertia = body->acceleration = body->carry = (Vec3){0, 0, 0};
    body->gravity_scale = body->linear_damping = body->angular_damping = body->angular_locks = 0;
    if (kind != BODY_DYNAMIC) return;
    Quat axes;
    Vec3 inertia = mat3_diagonalize(source->mass.inertia, &axes);
    body->inverse_inertia = (Vec3){1 / inertia.x, 1 / inertia.y, 1 / inertia.z};
    body->inverse_mass = vec3_scale(free_axes(source->locks), 1 / source->mass.mass);
    body->angular_locks = (float)(source->locks >> 3);
    body->gravity_scale = source->gravity_scale;
    body->linear_damping = source->linear_damping;
    body->angular_damping = source->angular_damping;
    body_obey_locks(body);
}

void body_obey_locks(Body *body) {
    if (body->kind != BODY_DYNAMIC) return;
    Vec3 mass = body->inverse_mass;
    body->velocity =
        vec3_mul(body->velocity, (Vec3){(float)(mass.x > 0), (float)(mass.y > 0), (float)(mass.z > 0)});
    body->angular_velocity = vec3_mul(body->angular_velocity, free_axes((uint32_t)body->angular_locks));
}

// Holding an axis still takes its row and column out of the inertia, which is a rank-one change to the inverse.
Mat3 body_inverse_inertia(const Body *body) {
    Mat3 inverse = mat3_rotate_tensor(mat3_from_quat(body->orientation), mat3_diagonal(body->inverse_inertia));
    uint32_t locks = (uint32_t)body->angular_locks;
    if (!locks) return inverse;
    for (int axis = 0; axis < 3; axis++) {
        if (!(locks >> axis & 1)) continue;
        Vec3 column = axis == 0 ? inverse.x : axis == 1 ? inverse.y : inverse.z;
        Vec3 scaled = vec3_scale(column, -1 / vec3_component(column, axis));
        inverse = mat3_add(inverse, (Mat3){vec3_scale(scaled, column.x), vec3_scale(scaled, column.y),
                                           vec3_scale(scaled, column.z)});
    }
    return mat3_rotate_tensor(mat3_diagonal(free_axes(locks)), inverse);
}

void body_apply_impulse(Body *body, Vec3 impulse, Vec3 angular_impulse) {
    body->velocity = vec3_add(body->velocity, vec3_mul(body->inverse_mass, impulse));
    Vec3 spin =
        body->angular_locks == 0
            ? quat_rotate(body->orientation,
                          vec3_mul(body->inverse_inertia, quat_unrotate(body->orientation, angular_impulse)))
            : mat3_apply(body_inverse_inertia(body), angular_impulse);
    body->angular_velocity = vec3_add(body->angular_velocity, spin);
}

static inline uint64_t word_at(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

uint64_t body_hash(const Body *body, uint32_t number) {
    const float spare[2] = {body->velocity.z, body->angular_velocity.z};
    uint64_t place =
        (uint64_t)number << 2 | (uint64_t)body->disabled << 1 | (body->kind == BODY_DYNAMIC && !body->active);
    uint64_t motion =
        hash_add(hash_add(HASH_STRIDE, word_at(&body->orientation.x)), word_at(&body->orientation.z));
    motion = hash_add(hash_add(hash_add(motion, word_at(&body->velocity)), word_at(&body->angular_velocity)),
                      word_at(spare));
    place = hash_add(hash_add(0, place), word_at(&body->center.x));
    place = hash_add(hash_add(place, word_at(&body->center.y)), word_at(&body->center.z));
    return hash_mix(hash_add(place, motion));
}

bool body_is_finite(const Body *body) {
    Vec3 sizes = vec3_add(vec3_add(vec3_abs(body->velocity), vec3_abs(body->angular_velocity)),
                          vec3_abs(vec3_from(body->center)));
    return sizes.x + sizes.y + sizes.z + fabsf(body->orientation.w) < LARGEST_STATE;
}
