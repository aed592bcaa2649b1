#include "sim/collision/narrow/scratch.h"

#include "sim/geometry/hull.h"

NarrowScratch *narrow_scratch_create(void) {
    NarrowScratch *scratch = memory_allocate(1, sizeof *scratch);
    for (size_t i = 0; scratch && i < COUNT_OF(scratch->boxes); i++) {
        if (hull_cube(&scratch->boxes[i].hull, &scratch->arena)) continue;
        narrow_scratch_destroy(scratch);
        return NULL;
    }
    return scratch;
}

void narrow_scratch_destroy(NarrowScratch *scratch) {
    if (!scratch) return;
    arena_free(&scratch->arena);
    ARRAY_FREE(scratch->order);
    ARRAY_FREE(scratch->triangles);
    ARRAY_FREE(scratch->rows);
    ARRAY_FREE(scratch->points);
    ARRAY_FREE(scratch->contacts);
    ARRAY_FREE(scratch->outlines);
    free(scratch);
}
