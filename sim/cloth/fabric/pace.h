// About how long a fabric's substeps will be, without cooking it.
#pragma once

#include "sim/scene.h"

typedef struct FabricPace {
    float substep;   // seconds
    float cell;      // the least height of a usual triangle
    float stiffness; // that sets the substep,
    bool by_bending; // or else by stretch
} FabricPace;

FabricPace fabric_pace(const SceneCloth *cloth, const ClothSurface *surface);
