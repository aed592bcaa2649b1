#include "formats/picture/canvas.h"

#include <png.h>
#include <string.h>

#include "formats/file.h"

bool canvas_create(Canvas *canvas, uint32_t width, uint32_t height) {
    size_t stride = (size_t)width * CANVAS_CHANNELS;
    *canvas = (Canvas){memory_allocate(height, stride), width, height, stride};
    if (canvas->pixels) memset(canvas->pixels, UINT8_MAX, height * stride);
    return canvas->pixels != NULL;
}

bool canvas_save(const Canvas *canvas, const char *path, Error *error) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = canvas->width,
                       .height = canvas->height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *bytes = malloc(size);
    if (!bytes) return error_no_memory(error);
    bool saved = png_image_write_to_memory(&image, bytes, &size, 0, canvas->pixels, (int)canvas->stride, NULL)
                     ? file_save(path, bytes, size, error)
                     : error_set(error, ERROR_RUN, "%s: %s", path, image.message);
    free(bytes);
    return saved;
}
