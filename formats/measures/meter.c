#include "formats/measures/meter.h"

#include "formats/measures/crossings.h"
#include "sim/math/functions.h"

// Some numbers on their way to being one. Starts zeroed.
typedef struct Aggregate {
    uint64_t count;
    double value;
} Aggregate;

struct Meter {
    const MeasurePlanArray *plans;
    LiveView *view;
    const World *world;
    Isa isa;
    Aggregate *over;         // for each plan
    const MeasurePlan *plan; // the one in hand,
    Aggregate across;        // and what it has of this step
    bool has_rows;           // if only blank ones
    Selection selection;     // empty between plans
    RowWriter *rows[ROW_TABLE_COUNT];
    Crossings *crossings;
};

// A blank is passed over.
static void aggregate_add(Aggregate *aggregate, Reduction reduction, double number) {
    if (isnan(number)) return;
    double *value = &aggregate->value;
    bool first = aggregate->count++ == 0;
    if (reduction == REDUCE_PEAK) number = fabs(number);
    if (reduction == REDUCE_MEAN || reduction == REDUCE_SUM)
        *value += number;
    else if (reduction == REDUCE_RMS)
        *value += number * number;
    else if (first || reduction == REDUCE_LAST || (reduction == REDUCE_MIN ? number < *value : number > *value))
        *value = number;
}

static double aggregate_value(Aggregate aggregate, Reduction reduction) {
    if (!aggregate.count) return (double)NAN;
    double mean = aggregate.value / (double)aggregate.count;
    return reduction == REDUCE_MEAN ? mean : reduction == REDUCE_RMS ? sqrt(mean) : aggregate.value;
}

void meter_ask_for_tables(const MeasurePlanArray *plans, RecordSettings *record) {
    for (size_t i = 0; i < plans->count; i++) {
        record->joints |= plans->items[i].table == ROWS_JOINTS;
        record->contacts |= plans->items[i].table == ROWS_CONTACTS;
    }
}

Meter *meter_create(const MeasurePlanArray *plans, LiveView *view, Isa isa) {
    Meter *meter = memory_allocate(1, sizeof *meter);
    if (!meter) return NULL;
    *meter = (Meter){.plans = plans, .view = view, .isa = isa};
    meter->over = memory_allocate(plans->count, sizeof *meter->over);
    Error error = {0};
    if (meter->over && selection_make(&meter->selection, &view->header.scene, SELECT_ROWS, NULL, 0, &error)) {
        for (RowTable table = 0; table < ROW_TABLE_COUNT; table++) {
            SelectionFlags flags = selection_flags(&meter->selection, &view->header.scene, table);
            for (size_t i = 0; i < flags.count; i++) flags.items[i] = false;
        }
        return meter;
    }
    error_clear(&error);
    meter_destroy(meter);
    return NULL;
}

void meter_destroy(Meter *meter) {
    if (!meter) return;
    for (RowTable table = 0; table < ROW_TABLE_COUNT; table++)
        if (meter->rows[table]) rows_finish(meter->rows[table]);
    crossings_destroy(meter->crossings);
    selection_free(&meter->selection);
    free(meter->over);
    free(meter);
}

// A query may be asked for the last time at any step.
static bool is_due(const Meter *meter, const MeasurePlan *plan, uint32_t step) {
    uint32_t last = count_min(plan->until, meter->view->header.scene.steps);
    bool only_last = plan->over == REDUCE_LAST && plan->table != ROWS_QUERIES;
    return step >= plan->from && (only_last ? step == last : step <= last);
}

bool meter_is_due(const Meter *meter, uint32_t step) {
    for (size_t i = 0; i < meter->plans->count; i++)
        if (is_due(meter, &meter->plans->items[i], step)) return true;
    return false;
}

static void take(Meter *meter, double number) { aggregate_add(&meter->across, meter->plan->across, number); }

static bool is_inside(const MeasurePlan *plan, DVec3 point) {
    DVec3 low = plan->box_low, high = plan->box_high;
    return point.x >= low.x && point.x <= high.x && point.y >= low.y && point.y <= high.y && point.z >= low.z &&
           point.z <= high.z;
}

// For a count, the column is the first of a place.
static void take_row(void *context, const RowCell *cells) {
    Meter *meter = context;
    const RowCell *cell = &cells[meter->plan->column];
    meter->has_rows = true;
    take(meter, meter->plan->source == SOURCE_INSIDE
                    ? is_inside(meter->plan, (DVec3){cell[0].number, cell[1].number, cell[2].number})
                    : cell->number);
}

static bool is_disabled(const Meter *meter, uint32_t target) {
    return meter->plan->table == ROWS_BODIES
               ? meter->view->frame.bodies[target].disabled
               : meter->plan->table == ROWS_CLOTH && world_cloth_is_disabled(meter->world, target);
}

static void mark_targets(const Meter *meter, bool chosen) {
    const MeasurePlan *plan = meter->plan;
    bool *flags = selection_flags(&meter->selection, &meter->view->header.scene, plan->table).items;
    for (uint32_t i = 0; i < plan->targets.count; i++) {
        uint32_t target = plan->targets.items[i];
        flags[target] = chosen && !is_disabled(meter, target);
    }
}

static bool take_rows(Meter *meter) {
    RowTable table = meter->plan->table;
    if (!meter->rows[table])
        meter->rows[table] =
            rows_create_visitor(table, &meter->view->header, &meter->selection, take_row, meter);
    if (!meter->rows[table]) return false;
    mark_targets(meter, true);
    rows_add_step(meter->rows[table], &meter->view->step);
    mark_targets(meter, false);
    // What touches nothing gets no impulse.
    if (table == ROWS_CONTACTS && meter->plan->across == REDUCE_SUM) take(meter, 0);
    // A skin has rows, unless there was no memory to pose it.
    return table != ROWS_SKIN || meter->has_rows;
}

// Between the body's own up axis and the world's.
static double tilt_of(const Scene *scene, Quat orientation) {
    DVec3 up = dvec3_from(up_direction(scene->up)), own = quat_rotate_far(orientation, up);
    return math_atan2(dvec3_length(dvec3_cross(up, own)), dvec3_dot(up, own)) / MATH_RADIANS_PER_DEGREE;
}

static void take_body(Meter *meter, const BodyState *body) {
    if (meter->plan->source == SOURCE_INSIDE)
        take(meter, !body->disabled && is_inside(meter->plan, body->pose.position));
    else if (!body->disabled)
        take(meter, meter->plan->source == SOURCE_SPEED
                        ? dvec3_length(dvec3_from(body->velocity))
                        : tilt_of(&meter->view->header.scene, body->pose.orientation));
}

static void take_cloth(Meter *meter, uint32_t cloth) {
    const uint32_t *first = meter->view->header.first_point;
    bool disabled = is_disabled(meter, cloth);
    if (meter->plan->source == SOURCE_INSIDE) {
        for (uint32_t i = first[cloth]; i < first[cloth + 1]; i++)
            take(meter, !disabled && is_inside(meter->plan, meter->view->frame.points[i]));
        return;
    }
    if (disabled) return;
    ClothSummary summary = world_cloth(meter->world, cloth);
    take(meter, (double)(meter->plan->source == SOURCE_SPEED ? summary.max_speed : summary.max_strain));
}

// A sum counts a crossing of two targets once. Otherwise each has a count of its own.
static bool take_crossings(Meter *meter) {
    IndexSet cloths = meter->plan->targets;
    uint32_t together = meter->plan->across == REDUCE_SUM ? cloths.count : 1;
    if (!meter->crossings) meter->crossings = crossings_create(&meter->view->header, meter->isa);
    for (uint32_t i = 0; i < cloths.count; i += together) {
        size_t count;
        if (!meter->crossings || !crossings_count(meter->crossings, meter->view->frame.points,
                                                  (IndexSet){cloths.items + i, together}, &count))
            return false;
        take(meter, (double)count);
    }
    return true;
}

static bool take_targets(Meter *meter) {
    const MeasurePlan *plan = meter->plan;
    if (plan->table == ROWS_CLOTH && !live_view_gather_points(meter->view)) return false;
    if (plan->source == SOURCE_COLUMN || plan->table == ROWS_SKIN) return take_rows(meter);
    if (plan->source == SOURCE_CROSSINGS) return take_crossings(meter);
    for (uint32_t i = 0; i < plan->targets.count; i++) {
        if (plan->table == ROWS_CLOTH)
            take_cloth(meter, plan->targets.items[i]);
        else
            take_body(meter, &meter->view->frame.bodies[plan->targets.items[i]]);
    }
    return true;
}

bool meter_observe(Meter *meter, const World *world) {
    meter->world = world;
    for (size_t i = 0; i < meter->plans->count; i++) {
        const MeasurePlan *plan = meter->plan = &meter->plans->items[i];
        if (!is_due(meter, plan, meter->view->step.step)) continue;
        meter->across = (Aggregate){0};
        meter->has_rows = false;
        if (!take_targets(meter)) return false;
        // What a query found earlier does not stand in for a miss.
        if (plan->over == REDUCE_LAST && meter->has_rows) meter->over[i] = (Aggregate){0};
        aggregate_add(&meter->over[i], plan->over, aggregate_value(meter->across, plan->across));
    }
    return true;
}

double meter_value(const Meter *meter, size_t measure) {
    return aggregate_value(meter->over[measure], meter->plans->items[measure].over);
}

bool meter_snapshot(Meter *meter, Snapshot *snapshot) {
    return snapshot_bytes(snapshot, meter->over, meter->plans->count * sizeof *meter->over);
}
