// All the cloths of the model `fabric`.
#pragma once

#include "sim/cloth/sheet.h"
#include "sim/compute/device.h"

typedef struct Fabrics Fabrics;

// For those of the sheets that are fabrics. NULL when memory runs out.
Fabrics *fabrics_create(const Surroundings *around, Tasks *tasks, ClothSheet *sheets, uint32_t count);
// NULL is allowed.
void fabrics_destroy(Fabrics *fabrics);
// The source of the kernels, for a device.
const char *fabrics_program(void);
// As world_use_device.
void fabrics_use_device(Fabrics *fabrics, Device *device);
void fabrics_set_pressure(Fabrics *fabrics, IndexSet cloths, float pressure);

// Fabrics follow the bodies span by span: see exchange.c. Those that can fail do so when memory runs out.
// Whether a step may have to be taken again, from a snapshot of the world.
bool fabrics_may_repeat_step(const Fabrics *fabrics);
void fabrics_begin_step(Fabrics *fabrics);
// Before and after each round of the bodies. The second pushes them.
bool fabrics_begin_spans(Fabrics *fabrics);
bool fabrics_end_spans(Fabrics *fabrics);
// The result is then in the sheets.
bool fabrics_end_step(Fabrics *fabrics);
// After either of the last two: whether the step is to be given up, and taken again.
bool fabrics_repeat_step(const Fabrics *fabrics);

// The elastic energy of one of the scene's cloths, in joules.
double fabrics_energy(const Fabrics *fabrics, uint32_t cloth);
void fabrics_report(const Fabrics *fabrics, SolverReport *report);
bool fabrics_snapshot(Fabrics *fabrics, Snapshot *snapshot);
