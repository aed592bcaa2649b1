// The integrals over a solid that its faces give, as a sum of tetrahedra that share an apex.
#pragma once

#include "sim/geometry/geometry.h"

// Moments are about the apex, which should be near the solid. The rest starts zeroed.
typedef struct VolumeSums {
    Vec3 apex;
    double volume; // negative for a solid that is inside out
    DVec3 first;
    DVec3 squares, products; // xx yy zz, and xy yz zx
} VolumeSums;

VolumeSums volume_of_hull(const Hull *hull);
VolumeSums volume_of_mesh(const Mesh *mesh);
MassProperties volume_mass(VolumeSums sums, double density);

// Of a solid whose centre and principal axes are its frame's.
static inline MassProperties mass_centred(double mass, DVec3 moments) {
    return (MassProperties){.mass = (float)mass, .inertia = mat3_diagonal(vec3_from(moments))};
}
