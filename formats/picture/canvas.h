// A picture in memory, and a PNG file of it.
#pragma once

#include "sim/base/error.h"
#include "sim/base/memory.h"

enum { CANVAS_CHANNELS = 3 };

// Rows of sRGB bytes from the top down. It may be a window on a larger canvas.
typedef struct Canvas {
    uint8_t *pixels;
    uint32_t width, height;
    size_t stride; // bytes from one row to the next
} Canvas;

// A white canvas, whose pixels are for free(). False when memory runs out.
bool canvas_create(Canvas *canvas, uint32_t width, uint32_t height);
bool canvas_save(const Canvas *canvas, const char *path, Error *error);

static inline uint8_t *canvas_pixel(const Canvas *canvas, uint32_t x, uint32_t y) {
    return canvas->pixels + y * canvas->stride + (size_t)x * CANVAS_CHANNELS;
}

static inline Canvas canvas_window(const Canvas *canvas, uint32_t x, uint32_t y, uint32_t width,
                                   uint32_t height) {
    return (Canvas){canvas_pixel(canvas, x, y), width, height, canvas->stride};
}
