// Lines and text on a white page, which is saved as SVG or as PNG. Y runs downwards, and z is not used.
#pragma once

#include "formats/picture/canvas.h"
#include "formats/text.h"
#include "sim/math/vector.h"

typedef struct Sketch {
    float width, height; // in the page's own units, in which a capital is 10 high
    float scale;         // pixels to the unit
    Text svg;
    Canvas canvas;     // has no pixels for SVG
    uint8_t *coverage; // of each pixel by the stroke in hand
    Bounds covered;
} Sketch;

typedef enum Anchor { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END } Anchor;

typedef struct LabelStyle {
    Anchor anchor;
    bool upright; // it reads from the bottom to the top
    float size;   // 1 for the usual
} LabelStyle;

// The size is in pixels. False when memory runs out; call sketch_free either way.
bool sketch_start(Sketch *sketch, bool as_svg, uint32_t width, uint32_t height, float scale);
void sketch_free(Sketch *sketch);

// With round ends, so that one point is a dot. The colour is 0xrrggbb.
void sketch_line(Sketch *sketch, const Vec3 *points, size_t count, uint32_t color, float width);
// `place` is on its baseline.
void sketch_label(Sketch *sketch, Vec3 place, const char *text, LabelStyle style);
// The room that a text of the usual size may need, in either format.
float sketch_label_width(const char *text);
bool sketch_save(Sketch *sketch, const char *path, Error *error);
