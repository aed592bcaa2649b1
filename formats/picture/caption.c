#include "formats/picture/caption.h"

#include "formats/text.h"
#include "sim/math/functions.h"

// A line from (a, b) to (c, d); or, when the angles differ, an arc about (a, b) with the radii c and d. A digit
// stands on y = 0, and is 5 wide and 10 high.
typedef struct Stroke {
    char letter;
    float a, b, c, d, from, to;
} Stroke;

// clang-format off
static const Stroke STROKES[] = {
    {'0', 2.5F, 5, 2.6F, 5, 0, 360},
    {'1', 3, 0, 3, 10, 0, 0}, {'1', 3, 10, 0.8F, 8.2F, 0, 0},
    {'2', 2.5F, 7.5F, 2.5F, 2.5F, 165, -35}, {'2', 4.55F, 6.07F, 0, 0, 0, 0}, {'2', 0, 0, 5, 0, 0, 0},
    {'3', 2.4F, 7.7F, 2.3F, 2.3F, 155, -90}, {'3', 2.4F, 2.7F, 2.6F, 2.7F, 90, -155},
    {'4', 4, 0, 4, 10, 0, 0}, {'4', 4, 10, -0.2F, 3, 0, 0}, {'4', -0.2F, 3, 5.4F, 3, 0, 0},
    {'5', 4.6F, 10, 0.9F, 10, 0, 0}, {'5', 0.9F, 10, 0.5F, 5.5F, 0, 0}, {'5', 2.3F, 3.1F, 2.7F, 3.1F, 130, -145},
    {'6', 2.5F, 3, 2.5F, 3, 0, 360}, {'6', 4, 3.4F, 4, 6.6F, 88, 180},
    {'7', 0, 10, 5, 10, 0, 0}, {'7', 5, 10, 1.6F, 0, 0, 0},
    {'8', 2.5F, 7.7F, 2.2F, 2.3F, 0, 360}, {'8', 2.5F, 2.7F, 2.6F, 2.7F, 0, 360},
    {'9', 2.5F, 7, 2.5F, 3, 0, 360}, {'9', 1, 6.6F, 4, 6.6F, -92, 0},
    {'.', 0.6F, 0.3F, 0.25F, 0.25F, 0, 360},
    {'c', 2.8F, 3.5F, 2.8F, 3.5F, 50, 310},
    {'e', 2.5F, 3.5F, 2.5F, 3.5F, 3, 315}, {'e', 0, 3.7F, 5, 3.7F, 0, 0},
    {'k', 0.3F, 0, 0.3F, 10, 0, 0}, {'k', 4.4F, 7, 0.3F, 2.8F, 0, 0}, {'k', 1.7F, 4.2F, 4.8F, 0, 0, 0},
    {'m', 0, 0, 0, 7, 0, 0}, {'m', 2, 4.8F, 2, 2.2F, 180, 0}, {'m', 4, 4.8F, 4, 0, 0, 0},
    {'m', 6, 4.8F, 2, 2.2F, 180, 0}, {'m', 8, 4.8F, 8, 0, 0, 0},
    {'p', 0, 7, 0, -3, 0, 0}, {'p', 2.5F, 3.5F, 2.5F, 3.5F, 0, 360},
    {'s', 2.3F, 5.3F, 2, 1.7F, 25, 270}, {'s', 2.3F, 1.8F, 2.2F, 1.8F, 90, -155},
    {'t', 1.3F, 9.2F, 1.3F, 1.6F, 0, 0}, {'t', 2.9F, 1.6F, 1.6F, 1.6F, 180, 290}, {'t', -0.2F, 7, 3.4F, 7, 0, 0},
};
// clang-format on

enum { ARC_PIECES = 20 };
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

static Vec3 arc_point(Stroke arc, float x, int piece) {
    SineCosine turn =
        math_sine_cosine_degrees((double)(arc.from + (arc.to - arc.from) * (float)piece / ARC_PIECES));
    return (Vec3){x + arc.a + arc.c * (float)turn.cosine, BASELINE + arc.b + arc.d * (float)turn.sine, 0};
}

static void draw_stroke(const Foot *foot, Stroke stroke, float x) {
    if (stroke.from == stroke.to)
        draw_line(foot, (Vec3){x + stroke.a, BASELINE + stroke.b, 0},
                  (Vec3){x + stroke.c, BASELINE + stroke.d, 0});
    else
        for (int i = 0; i < ARC_PIECES; i++)
            draw_line(foot, arc_point(stroke, x, i), arc_point(stroke, x, i + 1));
}

static float letter_width(char letter) {
    return letter == 'm' ? 10.6F : letter == 't' ? 5.4F : letter == '.' ? 3.4F : letter == ' ' ? 4 : 7.3F;
}

static float text_width(const char *text) {
    float width = 0;
    for (; *text; text++) width += letter_width(*text);
    return width;
}

static void draw_text(const Foot *foot, const char *text, float x) {
    for (; *text; x += letter_width(*text++))
        for (size_t i = 0; i < COUNT_OF(STROKES); i++)
            if (STROKES[i].letter == *text) draw_stroke(foot, STROKES[i], x);
}

static void draw_bar(const Foot *foot, Caption caption, const char *label, float leftmost) {
    float right = (float)foot->columns / foot->scale - MARGIN, left = right - caption.bar_pixels / foot->scale;
    float start = left - text_width(label) - MARGIN / 2, middle = BASELINE + 4, tick = 2.5F;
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
    if (ready && (2 * MARGIN + text_width(when_text)) * foot.scale <= (float)canvas->width) {
        for (size_t i = 0; i < count; i++) foot.distances[i] = HALO_RADIUS;
        draw_text(&foot, when_text, MARGIN);
        draw_bar(&foot, caption, length_text, 2 * MARGIN + text_width(when_text));
        print_foot(&foot, canvas);
    }
    text_free(&when);
    text_free(&length);
    free(foot.distances);
    return ready;
}
