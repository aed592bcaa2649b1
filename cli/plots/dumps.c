// Charts columns of a table: a curve for each name in each dump.
#include <string.h>

#include "cli/plots/plots.h"
#include "formats/export/rows.h"
#include "formats/file.h"
#include "formats/path.h"

// The columns that every row starts with.
#define TIME_COLUMN (NO_INDEX - 1)
#define STEP_COLUMN (NO_INDEX - 2)

enum { KEY_CELLS = 3, USUAL_COLUMNS = 3 };

// The rows of a dump that have the same names. It has a curve for each column, the first at `first_curve`.
typedef struct Track {
    const char *key[KEY_CELLS];
    size_t first_curve;
    uint32_t visit; // in which it last had rows,
    uint32_t rows;  // and how many
} Track;

typedef struct Gatherer {
    Chart *chart;
    const PlotWish *wish;
    RowTable table;
    uint32_t x;
    IndexArray y;
    const char *path; // of the dump in hand
    const Scene *scene;
    ARRAY(Track) tracks;
    uint32_t step, visit; // the second counts the steps that could have had rows
    bool crowded, failed;
} Gatherer;

static const struct {
    const char *usual[USUAL_COLUMNS]; // those that a dump lacks are left out
    uint32_t key_cells;
} TABLES[ROW_TABLE_COUNT] = {
    [ROWS_BODIES] = {{"px", "py", "pz"}, 1},
    [ROWS_CLOTH] = {{"px", "py", "pz"}, 1},
    [ROWS_JOINTS] = {{"position", "velocity", "effort"}, 1},
    [ROWS_CONTACTS] = {{"impulse"}, 2},
    [ROWS_EVENTS] = {{"impulse"}, 3},
    [ROWS_QUERIES] = {{"distance"}, 1},
    [ROWS_TOTALS] = {{"kinetic", "potential", "elastic"}, 0},
    [ROWS_SOLVER] = {{"substeps", "residual", "overlap"}, 0},
    [ROWS_SKIN] = {{"px", "py", "pz"}, 1},
};

static RowColumn column_at(RowTable table, uint32_t index) {
    return index == TIME_COLUMN   ? (RowColumn){"time", "s", NULL}
           : index == STEP_COLUMN ? (RowColumn){"step", "", NULL}
                                  : row_columns(table).items[index];
}

// NO_INDEX unless it holds numbers.
static uint32_t find_column(RowTable table, const char *name) {
    if (strcmp(name, "time") == 0) return TIME_COLUMN;
    if (strcmp(name, "step") == 0) return STEP_COLUMN;
    uint32_t index = row_columns_find(table, name);
    return index != NO_INDEX && column_at(table, index).unit ? index : NO_INDEX;
}

static bool need_column(RowTable table, const char *name, uint32_t *index, Error *error) {
    *index = find_column(table, name);
    if (*index != NO_INDEX) return true;
    Text known = {0};
    RowColumns columns = row_columns(table);
    for (uint32_t i = 0; i < columns.count; i++)
        if (columns.items[i].unit) text_format(&known, ", %s", columns.items[i].name);
    error_set(error, ERROR_INPUT,
              "the table %s has no numbers named '%s', but step, time%s; --table picks another",
              ROW_TABLE_NAMES[table], name, text_string(&known));
    text_free(&known);
    return false;
}

static bool has_rows(RowTable table, const Scene *scene, const Selection *selection) {
    SelectionFlags flags = selection_flags(selection, scene, table);
    for (size_t i = table == ROWS_BODIES ? scene->static_count : 0;
         TABLES[table].key_cells == 1 && i < flags.count; i++)
        if (flags.items[i]) return true;
    return false;
}

// The first that has the first column and something that is picked; or else the first that has the column.
static RowTable guess_table(const PlotWish *wish, const Scene *scene, const Selection *selection) {
    for (int round = 0; round < 2; round++)
        for (RowTable table = 0; table < ROW_TABLE_COUNT; table++)
            if ((!wish->y.count || find_column(table, wish->y.items[0]) != NO_INDEX) &&
                (round || has_rows(table, scene, selection)))
                return table;
    return ROWS_BODIES;
}

static bool choose_columns(Gatherer *gatherer, Error *error) {
    const PlotWish *wish = gatherer->wish;
    RowTable table = gatherer->table;
    if (!need_column(table, wish->x ? wish->x : "time", &gatherer->x, error)) return false;
    uint32_t index;
    for (size_t i = 0; i < wish->y.count; i++)
        if (!need_column(table, wish->y.items[i], &index, error) ||
            !(ARRAY_PUSH(gatherer->y, index) || error_no_memory(error)))
            return false;
    for (size_t i = 0; !wish->y.count && i < USUAL_COLUMNS && TABLES[table].usual[i]; i++) {
        index = find_column(table, TABLES[table].usual[i]);
        if (index != NO_INDEX && !ARRAY_PUSH(gatherer->y, index)) return error_no_memory(error);
    }
    gatherer->chart->x_quantity = column_at(table, gatherer->x).name;
    return gatherer->y.count || error_set(error, ERROR_INPUT, "name the columns to draw with -y");
}

static const char *name_track(const Gatherer *gatherer, const Track *track) {
    Text name = {0};
    if (gatherer->wish->files.count > 1) text_add(&name, gatherer->path);
    for (size_t i = 0; i < KEY_CELLS && track->key[i]; i++)
        text_format(&name, "%s%s", !name.count ? "" : i ? ", " : ": ", track->key[i]);
    if (gatherer->table == ROWS_CLOTH || gatherer->table == ROWS_SKIN) text_add(&name, " (mean)");
    const char *text = text_string(&name),
               *kept = name.failed ? NULL : arena_copy_text(&gatherer->chart->arena, text);
    text_free(&name);
    return kept;
}

static bool add_track(Gatherer *gatherer, Track track) {
    Chart *chart = gatherer->chart;
    const SceneJoint *joint = NULL;
    for (size_t i = 0; gatherer->table == ROWS_JOINTS && i < gatherer->scene->joints.count; i++)
        if (gatherer->scene->joints.items[i].name == track.key[0]) joint = &gatherer->scene->joints.items[i];
    RowColumn column = column_at(gatherer->table, gatherer->x);
    const char *name = name_track(gatherer, &track), *unit = row_column_unit(&column, joint);
    chart->x_unit = !chart->x_unit || strcmp(chart->x_unit, unit) == 0 ? unit : "mixed units";
    track.first_curve = chart->curves.count;
    for (size_t i = 0; name && i < gatherer->y.count; i++) {
        column = column_at(gatherer->table, gatherer->y.items[i]);
        if (!ARRAY_PUSH(chart->curves, (ChartCurve){column.name, row_column_unit(&column, joint), name, {0}}))
            return false;
    }
    return name && ARRAY_PUSH(gatherer->tracks, track);
}

static double read_cell(const Gatherer *gatherer, const RowCell *cells, uint32_t column) {
    if (column == TIME_COLUMN) return gatherer->step / gatherer->scene->rate;
    if (column == STEP_COLUMN) return gatherer->step;
    return gatherer->step == 0 && row_column_needs_step(gatherer->table, column) ? (double)NAN
                                                                                 : cells[column].number;
}

static bool has_number(const Gatherer *gatherer, const RowCell *cells) {
    for (size_t i = 0; i < gatherer->y.count; i++)
        if (!isnan(read_cell(gatherer, cells, gatherer->y.items[i]))) return true;
    return false;
}

// A dump's names each have one address. NULL if it is left out.
static Track *find_track(Gatherer *gatherer, const RowCell *cells) {
    Track wanted = {0};
    for (uint32_t i = 0; i < TABLES[gatherer->table].key_cells; i++) wanted.key[i] = cells[i].text;
    for (size_t i = 0; i < gatherer->tracks.count; i++)
        if (memcmp(gatherer->tracks.items[i].key, wanted.key, sizeof wanted.key) == 0)
            return &gatherer->tracks.items[i];
    if (!has_number(gatherer, cells)) return NULL;
    if (gatherer->tracks.count == PLOT_MOST_NAMES) {
        gatherer->crowded = true;
        return NULL;
    }
    gatherer->failed |= !add_track(gatherer, wanted);
    return gatherer->failed ? NULL : &gatherer->tracks.items[gatherer->tracks.count - 1];
}

// Of a track's rows in one step, impulses add up, a query keeps its nearest hit, and the rest gives its mean.
static double merge(const Gatherer *gatherer, uint32_t column, double before, double number, uint32_t rows) {
    if (gatherer->table == ROWS_QUERIES) return before;
    return strcmp(column_at(gatherer->table, column).name, "impulse") == 0 ? before + number
                                                                           : before + (number - before) / rows;
}

static void take_row(void *context, const RowCell *cells) {
    Gatherer *gatherer = context;
    Track *track = gatherer->failed ? NULL : find_track(gatherer, cells);
    if (!track) return;
    bool after_gap = track->rows && track->visit + 1 < gatherer->visit && gatherer->table != ROWS_QUERIES;
    track->rows = track->visit == gatherer->visit ? track->rows + 1 : 1;
    track->visit = gatherer->visit;
    for (size_t i = 0; i < gatherer->y.count; i++) {
        ChartCurve *curve = &gatherer->chart->curves.items[track->first_curve + i];
        ChartPoint point = {read_cell(gatherer, cells, gatherer->x),
                            read_cell(gatherer, cells, gatherer->y.items[i])};
        if (track->rows == 1) {
            gatherer->failed |=
                (after_gap && !ARRAY_PUSH(curve->points, (ChartPoint){(double)NAN, (double)NAN})) ||
                !ARRAY_PUSH(curve->points, point);
            continue;
        }
        ChartPoint *last = &curve->points.items[curve->points.count - 1];
        *last = (ChartPoint){merge(gatherer, gatherer->x, last->x, point.x, track->rows),
                             merge(gatherer, gatherer->y.items[i], last->y, point.y, track->rows)};
    }
}

static bool take_steps(Gatherer *gatherer, TrajectoryReader *reader, const Selection *selection, Error *error) {
    StepRange range;
    const TrajectorySummary *summary = trajectory_reader_summary(reader, error);
    if (!summary || !step_range_parse(&range, gatherer->wish->steps, error)) return false;
    step_range_settle(&range,
                      rows_need_frames(gatherer->table) ? summary->last_frame_step : summary->last_step);
    if (summary->partial)
        print_warning("%s is partial: its run was stopped at step %u", gatherer->path, summary->last_step);
    RowWriter *rows =
        rows_create_visitor(gatherer->table, trajectory_reader_header(reader), selection, take_row, gatherer);
    if (!rows) return error_no_memory(error);
    const TrajectoryStep *step;
    ReadResult result;
    while ((result = trajectory_reader_next(reader, &step, error)) == READ_STEP) {
        if (!step_range_has(range, step->step) || (!step->frame && rows_need_frames(gatherer->table))) continue;
        gatherer->step = step->step;
        gatherer->visit++;
        rows_add_step(rows, step);
    }
    bool whole = rows_finish(rows) && !gatherer->failed;
    return result == READ_END && (whole || error_no_memory(error));
}

static bool settle_table(Gatherer *gatherer, const Selection *selection, Error *error) {
    const PlotWish *wish = gatherer->wish;
    if (gatherer->table == ROW_TABLE_COUNT) gatherer->table = guess_table(wish, gatherer->scene, selection);
    const char *name = ROW_TABLE_NAMES[gatherer->table];
    if (!gatherer->y.count && !choose_columns(gatherer, error)) return false;
    if (wish->only.count && !TABLES[gatherer->table].key_cells)
        return error_set(error, ERROR_INPUT,
                         "--only does not apply to the table %s, which is of the whole scene", name);
    return rows_are_recorded(gatherer->table, gatherer->scene) ||
           error_set(error, ERROR_INPUT, "%s has no %s: to record them, run with --set record.%s=true",
                     gatherer->path, name, name);
}

static bool take_dump(Gatherer *gatherer, Error *error) {
    const PlotWish *wish = gatherer->wish;
    TrajectoryReader *reader = trajectory_reader_open(
        gatherer->path,
        gatherer->table == ROW_TABLE_COUNT ? TRAJECTORY_EVERYTHING : rows_parts(gatherer->table), error);
    if (!reader) return false;
    gatherer->scene = &trajectory_reader_header(reader)->scene;
    gatherer->tracks.count = 0;
    Selection selection;
    bool taken =
        selection_make(&selection, gatherer->scene, SELECT_ROWS, wish->only.items, wish->only.count, error) &&
        settle_table(gatherer, &selection, error) && take_steps(gatherer, reader, &selection, error);
    selection_free(&selection);
    trajectory_reader_close(reader);
    return taken;
}

// With one name there is no need for a legend of names, so columns of one unit can share a panel.
static bool share_panels(Chart *chart) {
    ChartCurve *curves = chart->curves.items;
    size_t count = chart->curves.count;
    if (*curves->name) chart->title = path_format(&chart->arena, "%s: %s", chart->title, curves->name);
    bool shared = count > 1 && *curves->unit;
    for (size_t i = 1; i < count; i++) shared &= strcmp(curves[i].unit, curves->unit) == 0;
    const char *all = curves->quantity;
    for (size_t i = 1; shared && all && i < count; i++)
        all = path_format(&chart->arena, "%s, %s", all, curves[i].quantity);
    for (size_t i = 0; shared && i < count; i++) {
        curves[i].name = curves[i].quantity;
        curves[i].quantity = all;
    }
    return chart->title && all;
}

bool plot_dumps(Chart *chart, const PlotWish *wish, Error *error) {
    Gatherer gatherer = {.chart = chart, .wish = wish, .table = wish->table};
    bool taken = true;
    for (size_t i = 0; taken && i < wish->files.count; i++) {
        gatherer.path = wish->files.items[i];
        taken = trajectory_spare(gatherer.path, wish->output, error) && take_dump(&gatherer, error);
    }
    if (taken) {
        chart->title = wish->files.count > 1 ? ROW_TABLE_NAMES[gatherer.table] : file_base_name(gatherer.path);
        if (gatherer.crowded)
            print_warning("only the first %d names are drawn; --only picks others", PLOT_MOST_NAMES);
        if (wish->files.count == 1 && gatherer.tracks.count == 1)
            taken = share_panels(chart) || error_no_memory(error);
    }
    ARRAY_FREE(gatherer.y);
    ARRAY_FREE(gatherer.tracks);
    return taken;
}
