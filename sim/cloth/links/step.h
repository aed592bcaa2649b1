// Takes all sheets of links through a step. How the work is shared among threads never changes a result.
#pragma once

#include "sim/cloth/links/batch.h"

typedef ARRAY(ClothSheet *) SheetList;

typedef struct Stepper {
    Surroundings around;
    Tasks *tasks;
    ClothSheet *sheets;
    uint32_t sheet_count;

    // Coupled sheets go first, in time with each other. Of the rest, those that are a large part of the work
    // share the threads tile by tile, and each of the others is one task.
    SheetList coupled, large, small;
    SheetList fabrics; // which it only closes
    SheetList due;
    ARRAY(TileWork *) due_tiles;

    SheetPairs sheet_pairs;
} Stepper;

// Once the sheets exist. These return false when memory runs out.
bool stepper_prepare(Stepper *stepper, Arena *arena);
bool stepper_step(Stepper *stepper);
// Once the fabrics have taken their step.
void stepper_end_fabrics(Stepper *stepper);
// Finds the tiles' hashes and boxes, as the end of a step does.
void stepper_close(Stepper *stepper);
void stepper_free(Stepper *stepper);
