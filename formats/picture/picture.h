// Draws one step of a trajectory, or a sheet of several, with no display.
#pragma once

#include "formats/drawing/camera.h"
#include "formats/picture/canvas.h"

enum { PICTURE_SMALLEST_SIDE = 16, PICTURE_LARGEST_SIDE = 16384 };

typedef struct PictureOptions {
    const char *source;
    // With `count`, that many steps spread evenly over the range, or its last step for 1. With 0, all of it.
    StepRange steps;
    uint32_t count;
    uint32_t columns;         // 0: as many as suit the shape
    uint32_t width, height;   // of the whole; a height of 0 suits the sheet
    const char *const *globs; // of what is drawn; none for everything
    size_t glob_count;
    const char *const *focus; // globs of what is framed; none for all that is drawn
    size_t focus_count;
    CameraWish camera;
    bool follow; // each step is framed by itself
    bool bare;   // no captions
    uint32_t threads;
} PictureOptions;

// The last step, at the default size.
PictureOptions picture_options_default(void);

// The canvas's pixels are for free(), whatever it returns. `count` gets the number of steps drawn.
bool picture_draw(PictureOptions options, Canvas *canvas, uint32_t *count, Error *error);
