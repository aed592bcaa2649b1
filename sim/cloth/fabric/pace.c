#include "sim/cloth/fabric/pace.h"

#include "sim/cloth/fabric/tuning.h"
#include "sim/cloth/mesh.h"

// With h the height of its triangles, a grid's substep is these times h sqrt(density / stretch), and times
// h^2 sqrt(density / bending).
#define STRETCH_FACTOR 1.05F
#define BENDING_FACTOR 0.22F

FabricPace fabric_pace(const SceneCloth *cloth, const ClothSurface *surface) {
    const FabricMaterial *fabric = &cloth->fabric;
    float cell = cloth_usual_height(surface), bending = float_max(fabric->bending[0], fabric->bending[1]);
    float stretch = float_max(float_max(fabric->stretch[0], fabric->stretch[1]), fabric->shear);
    float by_stretch =
        STRETCH_FACTOR * cell * sqrtf(cloth->density / ((stretch + fabric->shear) * (1 + fabric->damping)));
    float by_bending = BENDING_FACTOR * cell * cell *
                       sqrtf(cloth->density / (bending * (1 + FABRIC_MOMENT_DAMPING * fabric->damping)));
    bool bends = by_bending < by_stretch;
    return (FabricPace){float_min(bends ? by_bending : by_stretch, FABRIC_LONGEST_SUBSTEP), cell,
                        bends ? bending : stretch, bends};
}
