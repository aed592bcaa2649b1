// All that a device runs. The build resolves the includes, and puts the text into the program.
#include "sim/compute/kernels.cl"

#include "sim/cloth/contact/memory_wide.c"
#include "sim/cloth/contact/nodes_wide.c"
#include "sim/cloth/contact/pinches_wide.c"
#include "sim/cloth/contact/respond_wide.c"
#include "sim/cloth/contact/seek_wide.c"
#include "sim/cloth/contact/select_wide.c"
#include "sim/cloth/contact/verify_wide.c"
#include "sim/cloth/fabric/bending_wide.c"
#include "sim/cloth/fabric/membrane_wide.c"
#include "sim/cloth/fabric/stride_wide.c"
#include "sim/cloth/fabric/vertices_wide.c"

KERNEL(tell_layout, uint64_t, if (TEAM_ITEM == 0) * (GLOBAL uint64_t *)*given = fabric_layout())
