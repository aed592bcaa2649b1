#include "sim/constraints/glue.h"

enum { REFINEMENTS = 4 };
// Of a load: what a bond passes on when it has nothing left to give.
#define LEAST_SHARE 1e-9F
// Stone, brick and concrete crush at about this strain, and at about so many times their tensile strength.
static const float CRUSHING_STRAIN = 0.002F, CRUSHING_OVER_TENSION = 10;

// The largest stress over its strength. Plane sections stay plane, so at a point r = (y, z) of the section
//   pressure = F_x / A + M_y z / (integral of z z) - M_z y / (integral of y y),  and
//   shear    = (F_y, F_z) / A + M_x (-z, y) / J,  with J the sum of those two integrals.
// Both are greatest at a corner.
static float utilisation(const Glue *glue, Wrench load) {
    Vec3 mean = vec3_scale(load.linear, 1 / glue->area), moment = load.angular;
    float twist = moment.x / (glue->yy + glue->zz), rise_y = -moment.z / glue->yy, rise_z = moment.y / glue->zz,
          tension = 0, compression = 0, shear_squared = 0;
    for (const GlueCorner *corner = glue->corners; corner < glue->corners + glue->corner_count; corner++) {
        float pressure = mean.x + rise_y * corner->y + rise_z * corner->z, along_y = mean.y - twist * corner->z,
              along_z = mean.z + twist * corner->y;
        tension = float_max(tension, -pressure);
        compression = float_max(compression, pressure);
        shear_squared = float_max(shear_squared, along_y * along_y + along_z * along_z);
    }
    return float_max(float_max(tension / glue->tension, compression / glue->compression),
                     sqrtf(shear_squared) / glue->shear);
}

static Wrench in_frame(Wrench impulse, Quat frame, float duration) {
    return (Wrench){vec3_scale(quat_unrotate(frame, impulse.linear), 1 / duration),
                    vec3_scale(quat_unrotate(frame, impulse.angular), 1 / duration)};
}

static float utilisation_at(const Glue *glue, Wrench before, Wrench added, float share) {
    return utilisation(glue, (Wrench){vec3_add_scaled(before.linear, added.linear, share),
                                      vec3_add_scaled(before.angular, added.angular, share)});
}

// The utilisation is convex in the share, so false position comes at the root from the safe side.
float glue_overload(const Glue *glue, Quat frame, Wrench before, Wrench added, float duration) {
    before = in_frame(before, frame, duration);
    added = in_frame(added, frame, duration);
    float whole = utilisation_at(glue, before, added, 1), share = 0;
    if (!(whole > 1)) return 0;
    for (int i = 0; i < REFINEMENTS; i++) {
        float used = utilisation_at(glue, before, added, share);
        if (!(used < 1)) break;
        share += (1 - share) * (1 - used) / (whole - used);
    }
    return 1 / float_max(share, LEAST_SHARE);
}

// A blow at a speed v sends out a wave with the strain v / c. Its speed c is sqrt(E / density), and the modulus
// E is the crushing stress over the crushing strain.
float glue_crushing_speed(const Scene *scene, const SceneJoint *bond) {
    const ScenePart *part = &scene->parts.items[scene->bodies.items[bond->bodies[0]].first_part];
    return sqrtf(CRUSHING_STRAIN * CRUSHING_OVER_TENSION * bond->glue->tension /
                 scene->materials.items[part->material].density);
}
