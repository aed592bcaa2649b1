#include "formats/picture/chart.h"

#include <string.h>

#include "formats/file.h"
#include "formats/picture/axis.h"
#include "formats/picture/picture.h"
#include "formats/picture/sketch.h"

// In the page's units.
#define PAGE_WIDTH 900.0F
#define EDGE 14.0F
#define LINE_HEIGHT 18.0F
#define HEAD 44.0F
#define FOOT 56.0F
#define PANEL_GAP 22.0F
#define SWATCH 22.0F
#define LEAST_PANEL 40.0F
#define CURVE_WIDTH 1.7F
#define DOT_WIDTH 6.5F

enum { GRID_COLOR = 0xe2e5ea, FRAME_COLOR = 0x6b7380, UNNAMED_COLOR = 0xcfd3d9 };
static const uint32_t COLORS[] = {0x1f66b8, 0xe0701a, 0x229655, 0xcc3344, 0x8055b8, 0x14a0b0, 0x8a5a3c,
                                  0xd860b0, 0x9a9a14, 0x555d68, 0x7db4f0, 0xf5b070, 0x7fd49a, 0xf29090,
                                  0xbfa0e8, 0x0b2f66, 0xe6c619, 0x0d5230, 0x7a1028, 0x000000};

typedef struct Panel {
    const ChartCurve *first;
    double low, high;
    ChartAxis axis;
    float top;
} Panel;

typedef struct Layout {
    const Chart *chart;
    Sketch sketch;
    ARRAY(Panel) panels;
    ARRAY(const char *) names; // in the order of their colours
    double x_low, x_high;
    ChartAxis x_axis;
    float left, right, panel_height;
    ARRAY(Vec3) line;
    Text label;
} Layout;

void chart_free(Chart *chart) {
    for (size_t i = 0; i < chart->curves.count; i++) ARRAY_FREE(chart->curves.items[i].points);
    ARRAY_FREE(chart->curves);
    ARRAY_FREE(chart->categories);
    arena_free(&chart->arena);
}

static bool is_drawn(ChartPoint point) {
    return fabs(point.x) <= CHART_LIMIT_NUMBER && fabs(point.y) <= CHART_LIMIT_NUMBER;
}

static bool is_in_panel(const ChartCurve *curve, const Panel *panel) {
    return strcmp(curve->quantity, panel->first->quantity) == 0 && strcmp(curve->unit, panel->first->unit) == 0;
}

static bool has_points(const ChartCurve *curve) {
    for (size_t i = 0; i < curve->points.count; i++)
        if (is_drawn(curve->points.items[i])) return true;
    return false;
}

static size_t find_name(const Layout *layout, const char *name) {
    size_t index = 0;
    while (index < layout->names.count && strcmp(layout->names.items[index], name) != 0) index++;
    return index;
}

static bool add_curve(Layout *layout, const ChartCurve *curve) {
    size_t index = 0;
    while (index < layout->panels.count && !is_in_panel(curve, &layout->panels.items[index])) index++;
    if ((index == layout->panels.count &&
         !ARRAY_PUSH(layout->panels, (Panel){.first = curve, .low = HUGE_VAL, .high = -HUGE_VAL})) ||
        (find_name(layout, curve->name) == layout->names.count && !ARRAY_PUSH(layout->names, curve->name)))
        return false;
    Panel *panel = &layout->panels.items[index];
    for (size_t i = 0; i < curve->points.count; i++) {
        ChartPoint point = curve->points.items[i];
        if (!is_drawn(point)) continue;
        panel->low = fmin(panel->low, point.y);
        panel->high = fmax(panel->high, point.y);
        layout->x_low = fmin(layout->x_low, point.x);
        layout->x_high = fmax(layout->x_high, point.x);
    }
    return true;
}

// Shrinks a text that would be wider than its room.
static void write_fitted(Layout *layout, Vec3 place, const char *text, LabelStyle style, float room) {
    style.size = float_min(style.size, room / sketch_label_width(text));
    sketch_label(&layout->sketch, place, text, style);
}

static const char *axis_title(Layout *layout, const char *quantity, const char *unit) {
    layout->label.count = 0;
    text_add(&layout->label, quantity);
    if (*unit) text_format(&layout->label, " (%s)", unit);
    return text_string(&layout->label);
}

static float legend_width(const Layout *layout) {
    float widest = sketch_label_width("and 10 more");
    for (size_t i = 0; i < layout->names.count; i++)
        widest = float_max(widest, sketch_label_width(layout->names.items[i]));
    return layout->names.count > 1 ? float_min(widest + SWATCH + 2 * EDGE, layout->sketch.width / 3) : EDGE;
}

static void arrange(Layout *layout) {
    const Chart *chart = layout->chart;
    float count = (float)layout->panels.count, widest = 0;
    layout->panel_height = (layout->sketch.height - HEAD - FOOT - PANEL_GAP * (count - 1)) / count;
    for (size_t i = 0; i < layout->panels.count; i++) {
        Panel *panel = &layout->panels.items[i];
        panel->top = HEAD + (float)i * (layout->panel_height + PANEL_GAP);
        panel->axis = axis_fit(panel->low, panel->high, (double)layout->panel_height / 45, false);
        Tick tick;
        for (uint32_t k = 0; axis_tick(&panel->axis, k, &tick); k++)
            widest = float_max(widest, sketch_label_width(tick.text));
    }
    layout->left = 2 * EDGE + LINE_HEIGHT + widest;
    layout->right = layout->sketch.width - EDGE - legend_width(layout);
    double ticks = (double)(layout->right - layout->left) / 100, categories = (double)chart->categories.count;
    layout->x_axis = categories > 0
                         ? (ChartAxis){-0.5, categories - 0.5, ceil(categories / (2 * fmax(ticks, 1))), false}
                         : axis_fit(layout->x_low, layout->x_high, ticks, chart->logarithmic);
}

static Vec3 place_of(const Layout *layout, const Panel *panel, double across, double up) {
    return (Vec3){layout->left + (float)across * (layout->right - layout->left),
                  panel->top + (float)(1 - up) * layout->panel_height, 0};
}

static void draw_axes(Layout *layout, const Panel *panel, bool lowest) {
    const Chart *chart = layout->chart;
    Sketch *sketch = &layout->sketch;
    Tick tick;
    for (uint32_t i = 0; axis_tick(&panel->axis, i, &tick); i++) {
        Vec3 ends[] = {place_of(layout, panel, 0, tick.share), place_of(layout, panel, 1, tick.share)};
        sketch_line(sketch, ends, 2, GRID_COLOR, 1);
        sketch_label(sketch, vec3_add(ends[0], (Vec3){-6, 4.5F, 0}), tick.text,
                     (LabelStyle){ANCHOR_END, false, 1});
    }
    const ChartAxis *x_axis = &layout->x_axis;
    float room = (float)(x_axis->step / (x_axis->high - x_axis->low)) * (layout->right - layout->left);
    for (uint32_t i = 0; axis_tick(x_axis, i, &tick); i++) {
        Vec3 ends[] = {place_of(layout, panel, tick.share, 0), place_of(layout, panel, tick.share, 1)};
        sketch_line(sketch, ends, 2, GRID_COLOR, 1);
        if (lowest)
            write_fitted(layout, vec3_add(ends[0], (Vec3){0, LINE_HEIGHT, 0}),
                         chart->categories.items ? chart->categories.items[(size_t)tick.value] : tick.text,
                         (LabelStyle){ANCHOR_MIDDLE, false, 1}, room);
    }
    Vec3 frame[] = {place_of(layout, panel, 0, 1), place_of(layout, panel, 0, 0),
                    place_of(layout, panel, 1, 0)};
    sketch_line(sketch, frame, COUNT_OF(frame), FRAME_COLOR, 1);
    write_fitted(layout, (Vec3){EDGE + 10, panel->top + layout->panel_height / 2, 0},
                 axis_title(layout, panel->first->quantity, panel->first->unit),
                 (LabelStyle){ANCHOR_MIDDLE, true, 1.1F}, layout->panel_height + PANEL_GAP);
}

// Of points that fall in one thin column, those between its extremes add nothing. So a long run makes a small
// file, and keeps its peaks.
static bool add_to_line(Layout *layout, Vec3 point) {
    const float columns = 2 * layout->sketch.scale;
    size_t count = layout->line.count;
    bool shared = count >= 3;
    for (size_t i = 1; shared && i <= 3; i++)
        shared = floorf(layout->line.items[count - i].x * columns) == floorf(point.x * columns);
    if (!shared) return ARRAY_PUSH(layout->line, point);
    Vec3 *last = &layout->line.items[count - 3];
    float low = float_min(last[0].y, float_min(last[1].y, last[2].y)),
          high = float_max(last[0].y, float_max(last[1].y, last[2].y));
    bool rising = last[0].y < last[1].y;
    last[0].y = rising ? low : high;
    last[1].y = rising ? high : low;
    last[2] = point;
    return true;
}

// A colour has one name, so those that the legend has no room for share a grey.
static size_t count_named(const Layout *layout) {
    uint32_t rows = (uint32_t)((layout->sketch.height - HEAD) / LINE_HEIGHT) - 1;
    return count_min((uint32_t)layout->names.count, count_min(COUNT_OF(COLORS), rows));
}

static bool draw_curve(Layout *layout, const Panel *panel, const ChartCurve *curve, uint32_t color) {
    for (size_t i = 0; i <= curve->points.count; i++) {
        if (i < curve->points.count && is_drawn(curve->points.items[i])) {
            ChartPoint point = curve->points.items[i];
            Vec3 place = place_of(layout, panel, axis_share(&layout->x_axis, point.x),
                                  axis_share(&panel->axis, point.y));
            if (layout->chart->marked) sketch_line(&layout->sketch, &place, 1, color, DOT_WIDTH);
            if (!add_to_line(layout, place)) return false;
            continue;
        }
        sketch_line(&layout->sketch, layout->line.items, layout->line.count, color,
                    layout->line.count == 1 ? 2 * CURVE_WIDTH : CURVE_WIDTH);
        layout->line.count = 0;
    }
    return true;
}

static bool draw_curves(Layout *layout, const Panel *panel, bool named) {
    for (size_t i = 0; i < layout->chart->curves.count; i++) {
        const ChartCurve *curve = &layout->chart->curves.items[i];
        size_t index = find_name(layout, curve->name);
        if (is_in_panel(curve, panel) && (index < count_named(layout)) == named &&
            !draw_curve(layout, panel, curve, named ? COLORS[index] : UNNAMED_COLOR))
            return false;
    }
    return true;
}

static void draw_legend(Layout *layout) {
    size_t count = layout->names.count, named = count_named(layout);
    layout->label.count = 0;
    text_format(&layout->label, "and %zu more", count - named);
    Vec3 place = {layout->right + EDGE, HEAD + 10, 0};
    for (size_t i = 0; i <= named && i < count; i++, place.y += LINE_HEIGHT) {
        Vec3 ends[] = {{place.x, place.y - 4, 0}, {place.x + SWATCH - 6, place.y - 4, 0}};
        sketch_line(&layout->sketch, ends, 2, i < named ? COLORS[i] : UNNAMED_COLOR, 3);
        write_fitted(layout, (Vec3){place.x + SWATCH, place.y, 0},
                     i < named ? layout->names.items[i] : text_string(&layout->label),
                     (LabelStyle){ANCHOR_START, false, 1}, layout->sketch.width - place.x - SWATCH - EDGE / 2);
    }
}

static bool draw(Layout *layout) {
    const Chart *chart = layout->chart;
    for (size_t i = 0; i < layout->panels.count; i++) {
        const Panel *panel = &layout->panels.items[i];
        draw_axes(layout, panel, i + 1 == layout->panels.count);
        if (!draw_curves(layout, panel, false) || !draw_curves(layout, panel, true)) return false;
    }
    float width = layout->right - layout->left;
    write_fitted(layout, (Vec3){layout->left + width / 2, layout->sketch.height - EDGE, 0},
                 axis_title(layout, chart->x_quantity, chart->x_unit), (LabelStyle){ANCHOR_MIDDLE, false, 1.1F},
                 width);
    write_fitted(layout, (Vec3){layout->left, HEAD - 16, 0}, chart->title,
                 (LabelStyle){ANCHOR_START, false, 1.25F}, layout->sketch.width - layout->left - EDGE);
    if (layout->names.count > 1) draw_legend(layout);
    return !layout->label.failed;
}

static bool lay_out_and_save(Layout *layout, const char *path, uint32_t width, uint32_t height, Error *error) {
    const Chart *chart = layout->chart;
    for (size_t i = 0; i < chart->curves.count; i++)
        if (has_points(&chart->curves.items[i]) && !add_curve(layout, &chart->curves.items[i]))
            return error_no_memory(error);
    if (!layout->panels.count)
        return error_set(error, ERROR_INPUT, "there is nothing to draw: no row has those numbers");
    float scale = float_max((float)width / PAGE_WIDTH, 0.8F), count = (float)layout->panels.count;
    if (height) scale = float_min(scale, float_max((float)height / (HEAD + FOOT + 120 * count), 0.8F));
    if (!height) height = (uint32_t)float_min(scale * (HEAD + FOOT + 300 + 140 * count), PICTURE_LARGEST_SIDE);
    if (!sketch_start(&layout->sketch, file_has_ending(path, ".svg"), width, height, scale))
        return error_no_memory(error);
    arrange(layout);
    if (layout->panel_height < LEAST_PANEL || layout->right - layout->left < LEAST_PANEL)
        return error_set(error, ERROR_INPUT,
                         "the plot does not fit in %ux%u pixels; give a larger --size, or fewer columns", width,
                         height);
    return (draw(layout) || error_no_memory(error)) && sketch_save(&layout->sketch, path, error);
}

bool chart_save(const Chart *chart, const char *path, uint32_t width, uint32_t height, Error *error) {
    Layout layout = {.chart = chart, .x_low = HUGE_VAL, .x_high = -HUGE_VAL};
    bool saved = lay_out_and_save(&layout, path, width, height, error);
    sketch_free(&layout.sketch);
    ARRAY_FREE(layout.panels);
    ARRAY_FREE(layout.names);
    ARRAY_FREE(layout.line);
    text_free(&layout.label);
    return saved;
}
