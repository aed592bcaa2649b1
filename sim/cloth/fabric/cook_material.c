// Turns a fabric's material into the numbers of its triangles, and bounds the stiffness at each vertex.
#include "sim/cloth/fabric/cook.h"

#include "sim/base/hash.h"
#include "sim/math/functions.h"

// A vertex keeps this share of the mean mass, and a painted triangle of its stiffness.
#define LEAST_SHARE 1e-3F
// The warp follows a direction that rises this steeply from a face's normal.
#define LEAST_SLOPE 0.1F
// No cloth is quite flat, or it could stand on its edge: each hinge is off by up to this many radians.
#define UNEVENNESS 2e-5

// A triangle at rest.
typedef struct RestTriangle {
    Vec3 corners[3], threads[2];
    float flat[3][2];   // the corners along the warp and the weft
    float slopes[2][3]; // of each corner's weight, along them
} RestTriangle;

static float map_mean(const FabricCook *cook, const CookedTriangle *triangle, const float *map) {
    float sum = 0;
    for (int k = 0; map && k < 3; k++) sum += map[cook->surface->corners[triangle->sources[k]]];
    return map ? sum / 3 : 1;
}

// Along the texture's v, or else by the first of gravity, local Y and local Z that has a slope on the face.
static Vec3 find_warp(const FabricCook *cook, const CookedTriangle *triangle, Vec3 first, Vec3 second,
                      Vec3 normal) {
    const float *uvs = cook->surface->corner_uvs;
    if (uvs) {
        const float *a = uvs + 2 * (size_t)triangle->sources[0], *b = uvs + 2 * (size_t)triangle->sources[1],
                    *c = uvs + 2 * (size_t)triangle->sources[2];
        Vec3 way = vec3_add_scaled(vec3_scale(second, b[0] - a[0]), first, a[0] - c[0]);
        if ((b[0] - a[0]) * (c[1] - a[1]) != (c[0] - a[0]) * (b[1] - a[1]) && vec3_length(way) > 1e-15F)
            return vec3_normalize_or(way, way);
    }
    const ClothSheet *sheet = cook->cloth->sheet;
    Vec3 down = quat_unrotate(sheet->source->pose.orientation,
                              vec3_normalize_or(sheet->around->scene->gravity, (Vec3){0}));
    const Vec3 ways[] = {down, {0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        Vec3 way = vec3_add_scaled(ways[i], normal, -vec3_dot(ways[i], normal));
        if (vec3_length(way) > LEAST_SLOPE) return vec3_normalize_or(way, way);
    }
    return vec3_perpendicular(normal);
}

static RestTriangle rest_triangle(const FabricCook *cook, size_t index) {
    RestTriangle rest = {0};
    for (size_t k = 0; k < 3; k++) rest.corners[k] = cook->rest[cook->corners[3 * index + k]];
    Vec3 first = vec3_sub(rest.corners[1], rest.corners[0]),
         second = vec3_sub(rest.corners[2], rest.corners[0]);
    Vec3 normal = vec3_normalize_or(vec3_cross(first, second), (Vec3){0, 0, 1});
    rest.threads[0] = find_warp(cook, &cook->triangles[index], first, second, normal);
    rest.threads[1] = vec3_cross(normal, rest.threads[0]);
    for (int k = 0; k < 2; k++) {
        rest.flat[1][k] = vec3_dot(first, rest.threads[k]);
        rest.flat[2][k] = vec3_dot(second, rest.threads[k]);
    }
    for (int k = 0; cook->triangles[index].softness > 0 && k < 3; k++) {
        const float *from = rest.flat[(k + 1) % 3], *to = rest.flat[(k + 2) % 3];
        rest.slopes[0][k] = (from[1] - to[1]) / (2 * cook->triangles[index].area);
        rest.slopes[1][k] = (to[0] - from[0]) / (2 * cook->triangles[index].area);
    }
    return rest;
}

// Each corner gets the part that is nearest to it; or in an obtuse triangle a half or a quarter.
static void share_area(const FabricCook *cook, size_t index, const RestTriangle *rest) {
    float area = cook->triangles[index].area, dots[3], squares[3];
    for (int k = 0; k < 3; k++) {
        Vec3 from = rest->corners[(k + 1) % 3], to = rest->corners[(k + 2) % 3];
        dots[k] = vec3_dot(vec3_sub(from, rest->corners[k]), vec3_sub(to, rest->corners[k]));
        squares[k] = vec3_length_squared(vec3_sub(to, from));
    }
    bool obtuse = float_min(dots[0], float_min(dots[1], dots[2])) < 0;
    for (size_t k = 0; area > 0 && k < 3; k++) {
        size_t from = (k + 1) % 3, to = (k + 2) % 3;
        uint32_t vertex = cook->corners[3 * index + k];
        cook->cloth->vertices[vertex / LANES].exposure[vertex % LANES] += area / 3;
        cook->masses[vertex] +=
            obtuse ? area / (dots[k] < 0 ? 2.0F : 4.0F)
                   : (squares[from] * (dots[from] / area) + squares[to] * (dots[to] / area)) / 16;
    }
}

// By Cauchy and Schwarz, (sum a_i y_i)^2 is at most (sum |a_i|) (sum |a_i| y_i^2): so each corner takes a part
// of each law's stiffness, along its thread. `tensors` add those up.
static void cook_membrane(const FabricCook *cook, size_t index, const RestTriangle *rest, Mat3 *tensors) {
    const CookedTriangle *triangle = &cook->triangles[index];
    const FabricMaterial *fabric = &cook->cloth->layer.source->fabric;
    MembraneLanes *lanes = &cook->cloth->membranes[triangle->rank / LANES];
    uint32_t lane = triangle->rank % LANES;
    float painted = float_max(map_mean(cook, triangle, fabric->stretch_map), LEAST_SHARE);
    float weight = triangle->area * triangle->softness * painted, sizes[3], sum = 0;
    float scale = 1 / float_max(1 + (fabric->shrink - 1) * map_mean(cook, triangle, fabric->shrink_map), 0.1F);
    float bound = weight * float_max(scale, 1) * (1 + fabric->damping);
    lanes->growth[lane] = scale - 1;
    lanes->shear[lane] = weight * fabric->shear;
    for (int thread = 0; thread < 2; thread++) {
        const float *slopes = rest->slopes[thread];
        float all = fabsf(slopes[0]) + fabsf(slopes[1]) + fabsf(slopes[2]);
        lanes->slopes[thread][0][lane] = slopes[1];
        lanes->slopes[thread][1][lane] = slopes[2];
        lanes->stretch[thread][lane] = weight * fabric->stretch[thread];
        // Euler's load, for a length of 2 / all.
        float load = (float)(MATH_PI * MATH_PI / 4) * all * all * fabric->bending[thread] *
                     map_mean(cook, triangle, fabric->bending_map);
        lanes->buckling[thread][lane] = float_min(load / (painted * fabric->stretch[thread]), 1);
        Vec3 way = rest->threads[thread];
        Mat3 along = {vec3_scale(way, way.x), vec3_scale(way, way.y), vec3_scale(way, way.z)};
        for (size_t k = 0; k < 3; k++) {
            Mat3 *tensor = &tensors[cook->corners[3 * index + k]];
            *tensor =
                mat3_add(*tensor, mat3_scale(along, bound * fabric->stretch[thread] * all * fabsf(slopes[k])));
        }
    }
    for (int k = 0; k < 3; k++)
        sum += sizes[k] = vec3_length((Vec3){rest->slopes[0][k], rest->slopes[1][k], 0});
    for (size_t k = 0; k < 3; k++)
        cook->membrane_bounds[cook->corners[3 * index + k]] += bound * fabric->shear * sum * sizes[k];
}

// The energy is A (B_u S_uu^2 + B_v S_vv^2 + 2 sqrt(B_u B_v) S_uv^2) / 2 for the curvature S. At a rim the
// moment is zero, so that angle is eliminated.
static void cook_curvature(const FabricCook *cook, size_t index, const RestTriangle *rest) {
    CookedTriangle *triangle = &cook->triangles[index];
    const FabricMaterial *fabric = &cook->cloth->layer.source->fabric;
    double laws[3] = {(double)fabric->bending[0], (double)fabric->bending[1]}, parts[3][3],
           matrix[3][3] = {{0}};
    laws[2] = 2 * sqrt(laws[0] * laws[1]);
    if (triangle->softness < 1) return;
    for (int k = 0; k < 3; k++) {
        double u = (double)rest->slopes[0][k], v = (double)rest->slopes[1][k], scale = 2 / sqrt(u * u + v * v);
        parts[k][0] = u * u * scale;
        parts[k][1] = v * v * scale;
        parts[k][2] = u * v * scale;
    }
    double weight = (double)(triangle->area * map_mean(cook, triangle, fabric->bending_map));
    for (int i = 0; i < 27; i++)
        matrix[i / 9][i / 3 % 3] += weight * laws[i % 3] * parts[i / 9][i % 3] * parts[i / 3 % 3][i % 3];
    double negligible = 1e-9 * (matrix[0][0] + matrix[1][1] + matrix[2][2]);
    for (int k = 0; k < 3; k++) {
        if (triangle->partners[k] != NO_INDEX) continue;
        const double column[] = {matrix[0][k], matrix[1][k], matrix[2][k]};
        for (int i = 0; i < 9; i++)
            matrix[i / 3][i % 3] = i / 3 == k || i % 3 == k ? 0
                                   : column[k] > negligible
                                       ? matrix[i / 3][i % 3] - column[i / 3] * column[i % 3] / column[k]
                                       : matrix[i / 3][i % 3];
    }
    for (int i = 0; i < 9; i++)
        triangle->stiffness[i / 3][i % 3] =
            matrix[i / 3][i / 3] > negligible && matrix[i % 3][i % 3] > negligible ? (float)matrix[i / 3][i % 3]
                                                                                   : 0;
}

// Sets one edge's lanes. Gives the size of its share of the angle's gradient at its four vertices.
static void cook_hinge(const FabricCook *cook, size_t index, size_t k, uint32_t vertices[4], float sizes[4]) {
    const CookedTriangle *triangle = &cook->triangles[index];
    BendingLanes *lanes = &cook->cloth->bendings[triangle->rank / LANES];
    uint32_t lane = triangle->rank % LANES, partner = triangle->partners[k];
    for (size_t i = 0; i < 3; i++) vertices[i] = cook->corners[3 * index + (k + i) % 3];
    vertices[3] = partner == NO_INDEX ? vertices[0] : cook->corners[partner];
    lanes->stiffness[k][lane] = triangle->stiffness[k][k];
    lanes->stiffness[3 + k][lane] = triangle->stiffness[(k + 1) % 3][(k + 2) % 3];
    if (partner == NO_INDEX) return;
    const CookedTriangle *other = &cook->triangles[partner / 3];
    float theirs = other->stiffness[partner % 3][partner % 3];
    const uint32_t *others = cook->corners + (partner - partner % 3);
    bool alike =
        vec3_dot(vec3_sub(cook->rest[others[(partner + 2) % 3]], cook->rest[others[(partner + 1) % 3]]),
                 vec3_sub(cook->rest[vertices[2]], cook->rest[vertices[1]])) < 0;
    lanes->others[k][lane] = alike ? theirs : -theirs;
    lanes->partners[k].at[lane] = cook_corner_rank(cook, partner);
    lanes->least_area[lane] = float_clamp(lanes->least_area[lane], -other->area, other->area);
    Vec3 from = cook->rest[vertices[1]], edge = vec3_sub(cook->rest[vertices[2]], from);
    Vec3 own = vec3_sub(cook->rest[vertices[0]], from), far = vec3_sub(cook->rest[vertices[3]], from);
    Vec3 normal = vec3_cross(edge, own);
    float length = vec3_length(edge), both = theirs + triangle->stiffness[k][k],
          share = both > 0 ? theirs / both : 0;
    if (cook->holdable[vertices[1]] && cook->holdable[vertices[2]] && cook->holdable[vertices[3]]) share = 1;
    if (!cook->cloth->layer.source->fabric.flat)
        lanes->rest[k][lane] =
            (float)math_atan2((double)length * (double)vec3_dot(normal, far),
                              dvec3_dot(dvec3_from(normal), dvec3_from(vec3_cross(far, edge))));
    uint64_t random =
        hash_mix((uint64_t)count_min(vertices[0], vertices[3]) << 32 | count_max(vertices[0], vertices[3]));
    if (alike) lanes->rest[k][lane] += (float)random_between(&random, -UNEVENNESS, UNEVENNESS);
    float own_foot = vec3_dot(own, edge) / (length * length),
          far_foot = vec3_dot(far, edge) / (length * length);
    sizes[0] = share * length / (2 * triangle->area);
    sizes[3] = share * length / (2 * other->area);
    sizes[1] = fabsf(1 - own_foot) * sizes[0] + fabsf(1 - far_foot) * sizes[3];
    sizes[2] = fabsf(own_foot) * sizes[0] + fabsf(far_foot) * sizes[3];
}

// The bound is Gershgorin's.
static void cook_bending(const FabricCook *cook, size_t index) {
    const CookedTriangle *triangle = &cook->triangles[index];
    uint32_t vertices[3][4];
    float sizes[3][4] = {{0}}, scale = 1 + FABRIC_MOMENT_DAMPING * cook->cloth->layer.source->fabric.damping;
    cook->cloth->bendings[triangle->rank / LANES].least_area[triangle->rank % LANES] =
        triangle->backwards ? -triangle->area : triangle->area;
    for (size_t k = 0; k < 3; k++) cook_hinge(cook, index, k, vertices[k], sizes[k]);
    for (int k = 0; k < 3; k++) {
        float moment = 0;
        for (int i = 0; i < 3; i++)
            moment +=
                fabsf(triangle->stiffness[k][i]) * (sizes[i][0] + sizes[i][1] + sizes[i][2] + sizes[i][3]);
        for (int i = 0; i < 4; i++) cook->bending_bounds[vertices[k][i]] += scale * moment * sizes[k][i];
    }
}

// The larger root, if the tensor were flat; which it nearly is.
static float largest_value(Mat3 tensor) {
    double trace = (double)(tensor.x.x + tensor.y.y + tensor.z.z), squares = 0;
    const Vec3 columns[] = {tensor.x, tensor.y, tensor.z};
    for (int i = 0; i < 3; i++) squares += dvec3_dot(dvec3_from(columns[i]), dvec3_from(columns[i]));
    return (float)((trace + sqrt(2 * squares > trace * trace ? 2 * squares - trace * trace : 0)) / 2);
}

// The longest time h, up to `most`, for which the masses must grow by no more than `allowed` to be h^2 bound /
// stable.
static float longest_time(const FabricCook *cook, const float *bounds, float stable, double allowed,
                          float most) {
    float low = FABRIC_SHORTEST_SUBSTEP, high = most;
    for (int round = 0; round < 20; round++) {
        float time = round ? sqrtf(low * high) : most;
        double added = 0;
        for (uint32_t i = 0; i < cook->cloth->layer.count; i++)
            added += (double)float_max(time * time * bounds[i] / stable - cook->masses[i], 0);
        if (added <= allowed && round == 0) return most;
        *(added <= allowed ? &low : &high) = time;
    }
    return low;
}

static float painted_density(const FabricCloth *cloth, uint32_t vertex) {
    const float *map = cloth->layer.source->density_map;
    return map ? map[cloth->sheet->mesh->vertex_of[cloth->particles[vertex]]] : 1;
}

static void weigh_vertices(const FabricCook *cook) {
    FabricCloth *cloth = cook->cloth;
    ClothSheet *sheet = cloth->sheet;
    const SceneCloth *source = sheet->source;
    uint32_t count = cloth->layer.count;
    double mass = 0, edge = (double)cloth->layer.mean_edge, area = 1e-9 * edge * edge;
    for (uint32_t i = 0; i < count; i++) area += (double)cook->masses[i];
    for (uint32_t i = 0; i < count; i++) {
        Wide *exposure = &cloth->vertices[i / LANES].exposure;
        if ((*exposure)[i % LANES] > 0) (*exposure)[i % LANES] = cook->masses[i] / (*exposure)[i % LANES];
        cook->masses[i] = source->density * float_max(cook->masses[i] * painted_density(cloth, i),
                                                      LEAST_SHARE * (float)(area / count));
        mass += (double)cook->masses[i];
    }
    double allowed = mass * (double)(FABRIC_LASTING_SHARE * sheet->around->scene->solver.tolerance) / 2;
    cloth->longest_period =
        longest_time(cook, cook->bending_bounds, FABRIC_BENDING_STABLE, allowed, FABRIC_LONGEST_PERIOD);
    float substep = cloth->longest_substep =
        longest_time(cook, cook->membrane_bounds, FABRIC_STABLE / FABRIC_HEADROOM, allowed,
                     float_min(FABRIC_LONGEST_SUBSTEP, cloth->longest_period));
    sheet->mass = 0;
    cloth->law.lightest = source->density;
    for (uint32_t i = 0; i < count; i++) {
        float needed = float_max(substep * substep * cook->membrane_bounds[i] / FABRIC_STABLE,
                                 cloth->longest_period * cloth->longest_period * cook->bending_bounds[i] /
                                     FABRIC_BENDING_STABLE);
        cloth->law.lightest = float_min(cloth->law.lightest, source->density * painted_density(cloth, i) *
                                                                 float_max(needed / cook->masses[i], 1));
        sheet->masses[cloth->particles[i]] = cook->masses[i] = float_max(cook->masses[i], needed);
        sheet->mass += (double)cook->masses[i];
        cloth->vertices[i / LANES].mass[i % LANES] = cook->masses[i];
        cloth->vertices[i / LANES].stiffness[i % LANES] = cook->membrane_bounds[i];
    }
    cloth->mass = (float)sheet->mass;
}

static void mark_holdable(const FabricCook *cook) {
    const FabricCloth *cloth = cook->cloth;
    const ClothSheet *sheet = cloth->sheet;
    for (uint32_t i = 0; sheet->max_distances && i < cloth->layer.count; i++)
        cook->holdable[i] = sheet->max_distances[cloth->particles[i]] == 0;
    for (const ClothPin *pin = sheet->source->pins; pin < sheet->source->pins + sheet->source->pin_count; pin++)
        for (uint32_t i = 0; i < pin->vertices.count; i++) {
            uint32_t particle = sheet->mesh->particle_of[pin->vertices.items[i]];
            if (particle != NO_INDEX) cook->holdable[cloth->vertex_of[particle]] = true;
        }
}

bool cook_material(FabricCook *cook) {
    uint32_t count = cook->cloth->layer.count;
    Mat3 *tensors = arena_allocate(&cook->scratch, count, sizeof *tensors);
    cook->masses = arena_allocate(&cook->scratch, count, sizeof(float));
    cook->membrane_bounds = arena_allocate(&cook->scratch, count, sizeof(float));
    cook->bending_bounds = arena_allocate(&cook->scratch, count, sizeof(float));
    cook->holdable = arena_allocate(&cook->scratch, count, sizeof(bool));
    if (!tensors || !cook->masses || !cook->membrane_bounds || !cook->bending_bounds || !cook->holdable)
        return false;
    mark_holdable(cook);
    for (size_t i = 0; i < cook->triangle_count; i++) {
        RestTriangle rest = rest_triangle(cook, i);
        share_area(cook, i, &rest);
        cook_membrane(cook, i, &rest, tensors);
        cook_curvature(cook, i, &rest);
    }
    for (uint32_t i = 0; i < cook->cloth->layer.elements[ELEMENT_TRIANGLES].leaf_count * 3 * LANES; i++)
        cook->cloth->bendings[i / LANES / 3].partners[i / LANES % 3].at[i % LANES] = i;
    for (size_t i = 0; i < cook->triangle_count; i++) cook_bending(cook, i);
    for (uint32_t i = 0; i < count; i++) cook->membrane_bounds[i] += largest_value(tensors[i]);
    weigh_vertices(cook);
    return true;
}
