#include "formats/picture/caption.h"

#include "formats/picture/lettering.h"
#include "formats/text.h"

#define PEN_RADIUS 0.6F
#define HALO_RADIUS 2.2F
#define HALO_OPACITY 0.55F
#define FOOT_HEIGHT 21.0F
#define BASELINE 7.0F
#define MARGIN 8.0F

static const uint8_t INK[CANVAS_CHANNELS] = {30, 36, 46};

// The foot of the canvas, in the lettering's units from its bottom left corner.
typedef struct Foot {
    uint32_t columns, rows;
    float scale;      // pixels to the unit
    float *distances; // from each pixel to the nearest stroke, the bottom row first
} Foot;

static void draw_line(const Foot *foot, Vec3 from, Vec3 to) {
    Bounds box = bounds_grow(bounds_include((Bounds){from, from}, to), HALO_RADIUS);
    Vec3 size = {(float)foot->columns, (float)foot->rows, 0}, way = vec3_sub(to, from);
    Vec3 low = vec3_max(vec3_scale(box.low, foot->scale), (Vec3){0});
    Vec3 high = vec3_min(vec3_scale(box.high, foot->scale), size);
    for (uint32_t y = (uint32_t)low.y; (float)y < high.y; y++)
        for (uint32_t x = (uint32_t)low.x; (float)x < high.x; x++) {
            Vec3 offset =
                vec3_sub(vec3_scale((Vec3){(float)x + 0.5F, (float)y + 0.5F, 0}, 1 / foot->scale), from);
            float share = float_clamp(vec3_dot(offset, way) / vec3_length_squared(way), 0, 1);
            float *distance = &foot->distances[(size_t)y * foot->columns + x];
            *distance = float_min(*distance, vec3_distance(offset, vec3_scale(way, share)));
        }
}

typedef struct FootPen {
    const Foot *foot;
    Vec3 origin;
} FootPen;

static void draw_piece(void *context, Vec3 from, Vec3 to) {
    const FootPen *pen = context;
    draw_line(pen->foot, vec3_add(pen->origin, from), vec3_add(pen->origin, to));
}

static void draw_text(const Foot *foot, const char *text, float x) {
    lettering_trace(text, draw_piece, &(FootPen){foot, {x, BASELINE, 0}});
}

static void draw_bar(const Foot *foot, Caption caption, const char *label, float leftmost) {
    float right = (float)foot->columns / foot->scale - MARGIN, left = right - caption.bar_pixels / foot->scale;
    float start = left - lettering_width(label) - MARGIN / 2, middle = BASELINE + 4, tick = 2.5F;
    if (!(start >= leftmost)) return;
    draw_text(foot, label, start);
    draw_line(foot, (Vec3){left, middle, 0}, (Vec3){right, middle, 0});
    draw_line(foot, (Vec3){left, middle - tick, 0}, (Vec3){left, middle + tick, 0});
    draw_line(foot, (Vec3){right, middle - tick, 0}, (Vec3){right, middle + tick, 0});
}

// A pale halo keeps the ink readable on a dark body.
static void print_foot(const Foot *foot, const Canvas *canvas) {
    for (uint32_t y = 0; y < foot->rows; y++)
        for (uint32_t x = 0; x < foot->columns; x++) {
            float distance = foot->distances[(size_t)y * foot->columns + x];
            float ink = float_clamp((PEN_RADIUS - distance) * foot->scale + 0.5F, 0, 1);
            float halo = HALO_OPACITY * float_clamp(HALO_RADIUS - distance, 0, 1);
            uint8_t *pixel = canvas_pixel(canvas, x, canvas->height - 1 - y);
            for (int c = 0; c < CANVAS_CHANNELS; c++) {
                float paper = (float)pixel[c] + halo * (float)(UINT8_MAX - pixel[c]);
                pixel[c] = (uint8_t)(paper + ink * ((float)INK[c] - paper));
            }
        }
}

static void add_length(Text *text, double metres) {
    double unit = metres > 500 ? 1000 : metres > 0.5 ? 1 : metres > 0.005 ? 0.01 : 0.001;
    text_add_number(text, metres / unit, 6);
    text_add(text, unit > 1 ? " km" : unit > 0.1 ? " m" : unit > 0.005 ? " cm" : " mm");
}

bool caption_write(const Canvas *canvas, Caption caption) {
    Foot foot = {.columns = canvas->width, .scale = float_max(1.05F, (float)canvas->height / 520)};
    foot.rows = (uint32_t)float_min(FOOT_HEIGHT * foot.scale, (float)canvas->height);
    size_t count = (size_t)foot.columns * foot.rows;
    foot.distances = memory_allocate(count, sizeof *foot.distances);
    Text when = {0}, length = {0};
    text_format(&when, "step %u    ", caption.step);
    text_add_number(&when, caption.seconds, 3);
    text_add(&when, " s");
    add_length(&length, caption.bar_metres);
    const char *when_text = text_string(&when), *length_text = text_string(&length);
    bool ready = foot.distances && !when.failed && !length.failed;
    if (ready && (2 * MARGIN + lettering_width(when_text)) * foot.scale <= (float)canvas->width) {
        for (size_t i = 0; i < count; i++) foot.distances[i] = HALO_RADIUS;
        draw_text(&foot, when_text, MARGIN);
        draw_bar(&foot, caption, length_text, 2 * MARGIN + lettering_width(when_text));
        print_foot(&foot, canvas);
    }
    text_free(&when);
    text_free(&length);
    free(foot.distances);
    return ready;
}
