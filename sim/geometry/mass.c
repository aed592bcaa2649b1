// Mass, centre and inertia from a solid's faces, and their sum over parts.
#include "sim/geometry/mass.h"

#include <assert.h>

static DVec3 shifted(DVec3 a) { return (DVec3){a.y, a.z, a.x}; }
static DVec3 times(DVec3 a, DVec3 b) { return (DVec3){a.x * b.x, a.y * b.y, a.z * b.z}; }

static void volume_add_triangle(VolumeSums *sums, Vec3 a, Vec3 b, Vec3 c) {
    DVec3 apex = dvec3_from(sums->apex);
    DVec3 points[4] = {dvec3_sub(dvec3_from(a), apex), dvec3_sub(dvec3_from(b), apex),
                       dvec3_sub(dvec3_from(c), apex)};
    points[3] = dvec3_add(dvec3_add(points[0], points[1]), points[2]);
    double volume = dvec3_dot(points[0], dvec3_cross(points[1], points[2])) / 6;
    sums->volume += volume;
    sums->first = dvec3_add(sums->first, dvec3_scale(points[3], volume / 4));
    // A tetrahedron's second moment is V / 20 times the squares of its corners and of their sum.
    for (int i = 0; i < 4; i++) {
        DVec3 weighted = dvec3_scale(points[i], volume / 20);
        sums->squares = dvec3_add(sums->squares, times(weighted, points[i]));
        sums->products = dvec3_add(sums->products, times(weighted, shifted(points[i])));
    }
}

VolumeSums volume_of_hull(const Hull *hull) {
    VolumeSums sums = {.apex = hull->vertices[0]};
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        assert(face->count >= 3 && face->first + face->count <= hull->corner_count);
        const uint32_t *corners = hull->corners + face->first;
        for (uint32_t i = 2; i < face->count; i++)
            volume_add_triangle(&sums, hull->vertices[corners[0]], hull->vertices[corners[i - 1]],
                                hull->vertices[corners[i]]);
    }
    return sums;
}

VolumeSums volume_of_mesh(const Mesh *mesh) {
    VolumeSums sums = {.apex = mesh->vertices[0]};
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        volume_add_triangle(&sums, mesh->vertices[corners[0]], mesh->vertices[corners[1]],
                            mesh->vertices[corners[2]]);
    }
    return sums;
}

MassProperties volume_mass(VolumeSums sums, double density) {
    DVec3 center = dvec3_scale(sums.first, 1 / sums.volume);
    DVec3 s = dvec3_scale(dvec3_sub(sums.squares, times(sums.first, center)), density);
    Vec3 p = vec3_from(dvec3_scale(dvec3_sub(sums.products, times(sums.first, shifted(center))), -density));
    Vec3 diagonal = vec3_from((DVec3){s.y + s.z, s.z + s.x, s.x + s.y});
    return (MassProperties){(float)(density * sums.volume),
                            vec3_from(dvec3_offset(center, sums.apex)),
                            {{diagonal.x, p.x, p.z}, {p.x, diagonal.y, p.y}, {p.z, p.y, diagonal.z}}};
}

Mat3 geometry_point_inertia(float mass, Vec3 d) {
    Mat3 unit = {{d.y * d.y + d.z * d.z, -d.x * d.y, -d.x * d.z},
                 {-d.x * d.y, d.x * d.x + d.z * d.z, -d.y * d.z},
                 {-d.x * d.z, -d.y * d.z, d.x * d.x + d.y * d.y}};
    return mat3_scale(unit, mass);
}

MassProperties geometry_mass_add(MassProperties sum, MassProperties part, Pose pose) {
    if (part.mass <= 0) return sum;
    part.center = pose_apply(pose, part.center);
    part.inertia = mat3_rotate_tensor(mat3_from_quat(pose.orientation), part.inertia);
    if (sum.mass <= 0) return part;
    float mass = sum.mass + part.mass, share = part.mass / mass;
    Mat3 apart = geometry_point_inertia(sum.mass * share, vec3_sub(part.center, sum.center));
    return (MassProperties){mass, vec3_lerp(sum.center, part.center, share),
                            mat3_add(mat3_add(sum.inertia, part.inertia), apart)};
}
