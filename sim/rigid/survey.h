// Measures what each island asks of the solver: how its weight is carried, its loads, and its speeds.
#pragma once

#include "sim/rigid/view.h"

// Gives each island its effort, and says whether it is supported and driven.
void survey_islands(Rigid *rigid);
