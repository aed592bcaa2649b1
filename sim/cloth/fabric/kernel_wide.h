// What the kernels of a fabric's material start from.
#pragma once

#include "sim/cloth/contact/rows_wide.h"
#include "sim/cloth/fabric/cloth.h"

#ifndef DEVICE
#include "sim/cloth/fabric/state.h"
#endif
