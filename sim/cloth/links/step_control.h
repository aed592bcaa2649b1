// How many iterations a sheet takes. A link is no stiffer than its particles' mass over the square of an
// iteration, so while a fast collider or a storm acts on a sheet, its iterations are divided.
#pragma once

#include "sim/cloth/sheet.h"

Rates step_control_rates(const ClothSheet *sheet);
// Takes up what the last step asked for.
void step_control_begin_step(ClothSheet *sheet);
// Divides the rest of the step further, if this iteration has asked for it.
void step_control_end_iteration(ClothSheet *sheet);

// Sheets meet only when their iterations end together, so those that touch take equally many.
void step_control_match(ClothSheet *a, ClothSheet *b);
