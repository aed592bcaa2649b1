#include "sim/collision/narrow/scratch.h"

#include <string.h>

#include "sim/geometry/hull.h"

static bool start_box(BoxHull *box, Arena *arena) {
    if (!hull_cube(&box->hull, arena)) return false;
    memcpy(box->faces, box->hull.faces, sizeof box->faces);
    box->hull.faces = box->faces;
    box->hull.vertices = box->vertices;
    return true;
}

NarrowScratch *narrow_scratch_create(void) {
    NarrowScratch *scratch = memory_allocate(1, sizeof *scratch);
    if (scratch && hull_cube(&scratch->cube, &scratch->arena) &&
        start_box(&scratch->boxes[0], &scratch->arena) && start_box(&scratch->boxes[1], &scratch->arena))
        return scratch;
    narrow_scratch_destroy(scratch);
    return NULL;
}

void narrow_scratch_destroy(NarrowScratch *scratch) {
    if (!scratch) return;
    arena_free(&scratch->arena);
    ARRAY_FREE(scratch->adapted);
    ARRAY_FREE(scratch->routed);
    ARRAY_FREE(scratch->order);
    ARRAY_FREE(scratch->lost);
    ARRAY_FREE(scratch->triangles);
    ARRAY_FREE(scratch->rows);
    ARRAY_FREE(scratch->points);
    ARRAY_FREE(scratch->contacts);
    ARRAY_FREE(scratch->outlines);
    ARRAY_FREE(scratch->heights);
    free(scratch);
}
