// Takes each of the round's islands through its stride, on all threads, and books what came of it.
#pragma once

#include "sim/rigid/view.h"

// False when memory runs out.
bool strides_take(Rigid *rigid);
