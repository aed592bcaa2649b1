// Writes a picture's step, time and scale along its foot.
#pragma once

#include "formats/picture/canvas.h"

typedef struct Caption {
    uint32_t step;
    double seconds;
    double bar_metres; // a power of ten
    float bar_pixels;
} Caption;

// What does not fit is left out. False when memory runs out.
bool caption_write(const Canvas *canvas, Caption caption);
