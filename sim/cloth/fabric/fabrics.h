// All the cloths of the model `fabric`.
#pragma once

#include "sim/cloth/sheet.h"

typedef struct Fabrics Fabrics;

// For those of the sheets that are fabrics. NULL when memory runs out.
Fabrics *fabrics_create(const Surroundings *around, Tasks *tasks, ClothSheet *sheets, uint32_t count);
// NULL is allowed.
void fabrics_destroy(Fabrics *fabrics);
void fabrics_set_pressure(Fabrics *fabrics, IndexSet cloths, float pressure);
// Leaves the result in the sheets, and pushes the rigid bodies. False when memory runs out.
bool fabrics_step(Fabrics *fabrics);
// The elastic energy of one of the scene's cloths, in joules.
double fabrics_energy(const Fabrics *fabrics, uint32_t cloth);
void fabrics_report(const Fabrics *fabrics, SolverReport *report);
bool fabrics_snapshot(Fabrics *fabrics, Snapshot *snapshot);
