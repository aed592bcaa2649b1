#include "formats/picture/sketch.h"

#include "formats/file.h"
#include "formats/picture/lettering.h"

enum { INK = 0x1e242e, PIECE_PIXELS = 8 };
#define PEN_WIDTH 1.15F
#define FONT_SIZE 13.0
// A viewer's font may be this much wider than the lettering.
#define FONT_SLACK 1.15F

bool sketch_start(Sketch *sketch, bool as_svg, uint32_t width, uint32_t height, float scale) {
    *sketch = (Sketch){(float)width / scale, (float)height / scale, scale, .covered = BOUNDS_EMPTY};
    if (!as_svg) {
        sketch->coverage = memory_allocate(width, height);
        return sketch->coverage && canvas_create(&sketch->canvas, width, height);
    }
    text_format(&sketch->svg,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" viewBox=\"0 0 %g %g\" "
                "font-family=\"Helvetica, Arial, sans-serif\" fill=\"#%06x\" stroke-linecap=\"round\" "
                "stroke-linejoin=\"round\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
                width, height, (double)sketch->width, (double)sketch->height, INK);
    return !sketch->svg.failed;
}

void sketch_free(Sketch *sketch) {
    text_free(&sketch->svg);
    free(sketch->canvas.pixels);
    free(sketch->coverage);
}

// All is in pixels.
static void cover_piece(Sketch *sketch, Vec3 from, Vec3 to, float radius) {
    Bounds box = bounds_grow(bounds_include((Bounds){from, from}, to), radius + 1);
    box.low = vec3_max(box.low, (Vec3){0});
    box.high = vec3_min(box.high, (Vec3){(float)sketch->canvas.width, (float)sketch->canvas.height, 0});
    if (!(box.low.x < box.high.x && box.low.y < box.high.y)) return;
    sketch->covered = bounds_join(sketch->covered, box);
    Vec3 way = vec3_sub(to, from);
    float square = vec3_length_squared(way);
    for (uint32_t y = (uint32_t)box.low.y; (float)y < box.high.y; y++)
        for (uint32_t x = (uint32_t)box.low.x; (float)x < box.high.x; x++) {
            Vec3 offset = vec3_sub((Vec3){(float)x + 0.5F, (float)y + 0.5F, 0}, from);
            float share = square > 0 ? float_clamp(vec3_dot(offset, way) / square, 0, 1) : 0;
            float part =
                UINT8_MAX * float_clamp(radius + 0.5F - vec3_distance(offset, vec3_scale(way, share)), 0, 1);
            uint8_t *coverage = &sketch->coverage[(size_t)y * sketch->canvas.width + x];
            if (part > (float)*coverage) *coverage = (uint8_t)part;
        }
}

// In pieces, as the box around a long slanting line is nearly empty.
static void cover_line(Sketch *sketch, Vec3 from, Vec3 to, float width) {
    Vec3 start = vec3_scale(from, sketch->scale), way = vec3_scale(vec3_sub(to, from), sketch->scale);
    uint32_t pieces = 1 + (uint32_t)(vec3_length(way) / PIECE_PIXELS);
    for (uint32_t i = 0; i < pieces; i++)
        cover_piece(sketch, vec3_add(start, vec3_scale(way, (float)i / (float)pieces)),
                    vec3_add(start, vec3_scale(way, (float)(i + 1) / (float)pieces)),
                    width * sketch->scale / 2);
}

static void paint_covered(Sketch *sketch, uint32_t color) {
    Bounds box = sketch->covered;
    sketch->covered = BOUNDS_EMPTY;
    if (box.low.x > box.high.x) return;
    for (uint32_t y = (uint32_t)box.low.y; (float)y < box.high.y; y++)
        for (uint32_t x = (uint32_t)box.low.x; (float)x < box.high.x; x++) {
            uint8_t *coverage = &sketch->coverage[(size_t)y * sketch->canvas.width + x];
            uint8_t *pixel = canvas_pixel(&sketch->canvas, x, y);
            for (int c = 0; *coverage && c < CANVAS_CHANNELS; c++)
                pixel[c] = (uint8_t)(pixel[c] +
                                     ((int)(color >> (16 - 8 * c) & 0xff) - pixel[c]) * *coverage / UINT8_MAX);
            *coverage = 0;
        }
}

void sketch_line(Sketch *sketch, const Vec3 *points, size_t count, uint32_t color, float width) {
    if (!count) return;
    if (sketch->coverage) {
        for (size_t i = 0; i < count; i++) cover_line(sketch, points[i ? i - 1 : 0], points[i], width);
        paint_covered(sketch, color);
        return;
    }
    if (count == 1) {
        text_format(&sketch->svg, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%g\" fill=\"#%06x\"/>\n",
                    (double)points->x, (double)points->y, (double)width / 2, color);
        return;
    }
    text_format(&sketch->svg, "<polyline fill=\"none\" stroke=\"#%06x\" stroke-width=\"%g\" points=\"", color,
                (double)width);
    for (size_t i = 0; i < count; i++)
        text_format(&sketch->svg, "%s%.1f,%.1f", i ? " " : "", (double)points[i].x, (double)points[i].y);
    text_add(&sketch->svg, "\"/>\n");
}

// Takes the lettering's axes to the page's.
typedef struct Scribe {
    Sketch *sketch;
    Vec3 origin, along, up;
    float size;
} Scribe;

static Vec3 scribe_place(const Scribe *scribe, Vec3 point) {
    return vec3_add(scribe->origin,
                    vec3_add(vec3_scale(scribe->along, point.x), vec3_scale(scribe->up, point.y)));
}

static void scribe_line(void *context, Vec3 from, Vec3 to) {
    const Scribe *scribe = context;
    cover_line(scribe->sketch, scribe_place(scribe, from), scribe_place(scribe, to), PEN_WIDTH * scribe->size);
}

void sketch_label(Sketch *sketch, Vec3 place, const char *text, LabelStyle style) {
    static const char *const anchors[] = {"start", "middle", "end"};
    if (sketch->coverage) {
        float size = style.size;
        Scribe scribe = {sketch, place, style.upright ? (Vec3){0, -size, 0} : (Vec3){size, 0, 0},
                         style.upright ? (Vec3){-size, 0, 0} : (Vec3){0, -size, 0}, size};
        scribe.origin = scribe_place(&scribe, (Vec3){-lettering_width(text) * (float)style.anchor / 2, 0, 0});
        lettering_trace(text, scribe_line, &scribe);
        paint_covered(sketch, INK);
        return;
    }
    text_format(&sketch->svg,
                "<text transform=\"translate(%.1f %.1f)%s\" font-size=\"%.3g\" text-anchor=\"%s\">",
                (double)place.x, (double)place.y, style.upright ? " rotate(-90)" : "",
                FONT_SIZE * (double)style.size, anchors[style.anchor]);
    text_add_xml(&sketch->svg, text);
    text_add(&sketch->svg, "</text>\n");
}

float sketch_label_width(const char *text) { return FONT_SLACK * lettering_width(text); }

bool sketch_save(Sketch *sketch, const char *path, Error *error) {
    if (sketch->coverage) return canvas_save(&sketch->canvas, path, error);
    text_add(&sketch->svg, "</svg>\n");
    return file_save_text(path, &sketch->svg, error);
}
