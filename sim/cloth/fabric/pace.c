#include "sim/cloth/fabric/pace.h"

#include "sim/cloth/fabric/tuning.h"

// With h the height of its triangles, a grid's substep is these times h sqrt(density / stretch), and times
// h^2 sqrt(density / bending).
#define STRETCH_FACTOR 1.05F
#define BENDING_FACTOR 0.22F

// The mean by area.
static float usual_height(const ClothSurface *surface) {
    double heights = 0, areas = 0;
    for (uint32_t face = 0; face < surface->face_count; face++)
        for (uint32_t first = surface->face_starts[face], i = first + 2; i < surface->face_starts[face + 1];
             i++) {
            Vec3 a = surface->vertices[surface->corners[first]], b = surface->vertices[surface->corners[i - 1]],
                 c = surface->vertices[surface->corners[i]];
            double area = (double)vec3_length(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
            float longest = float_max(vec3_distance(a, b), float_max(vec3_distance(b, c), vec3_distance(c, a)));
            heights += area > 0 ? area * area / (double)longest : 0;
            areas += area;
        }
    return areas > 0 ? (float)(heights / areas) : INFINITY;
}

FabricPace fabric_pace(const SceneCloth *cloth, const ClothSurface *surface) {
    const FabricMaterial *fabric = &cloth->fabric;
    float cell = usual_height(surface), bending = float_max(fabric->bending[0], fabric->bending[1]);
    float stretch = float_max(float_max(fabric->stretch[0], fabric->stretch[1]), fabric->shear);
    float by_stretch =
        STRETCH_FACTOR * cell * sqrtf(cloth->density / ((stretch + fabric->shear) * (1 + fabric->damping)));
    float by_bending = BENDING_FACTOR * cell * cell *
                       sqrtf(cloth->density / (bending * (1 + FABRIC_MOMENT_DAMPING * fabric->damping)));
    bool bends = by_bending < by_stretch;
    return (FabricPace){float_min(bends ? by_bending : by_stretch, FABRIC_LONGEST_SUBSTEP), cell,
                        bends ? bending : stretch, bends};
}
