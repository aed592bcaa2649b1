// Makes the plans of the measures.
#include "formats/scenario/build/builder.h"

#include <string.h>

#include "formats/asset/columns.h"
#include "sim/base/names.h"

#define TABLE_BIT(table) (1U << (table))

enum {
    OF_MOVERS = TABLE_BIT(ROWS_BODIES) | TABLE_BIT(ROWS_CLOTH),
    OF_SCENE = TABLE_BIT(ROWS_TOTALS) | TABLE_BIT(ROWS_SOLVER),
    OF_PLACES = OF_MOVERS | TABLE_BIT(ROWS_SKIN),
    OF_ANYTHING =
        OF_PLACES | OF_SCENE | TABLE_BIT(ROWS_JOINTS) | TABLE_BIT(ROWS_CONTACTS) | TABLE_BIT(ROWS_QUERIES),
};

static const struct {
    const char *name, *unit;
    uint32_t tables; // of the things that have it
} DERIVED[] = {
    [SOURCE_SPEED] = {"speed", "m/s", OF_MOVERS},
    [SOURCE_TILT] = {"tilt", "deg", TABLE_BIT(ROWS_BODIES)},
    [SOURCE_STRAIN] = {"strain", "", TABLE_BIT(ROWS_CLOTH)},
    [SOURCE_CROSSINGS] = {"crossings", "", TABLE_BIT(ROWS_CLOTH)},
    [SOURCE_INSIDE] = {"count", "", OF_PLACES},
};

// The tables that have a number of that name, as bits.
static uint32_t find_source(Reader *reader, const MeasureSpec *spec, MeasurePlan *plan) {
    Nearest nearest = {.word = spec->of};
    for (size_t source = SOURCE_COLUMN + 1; source < COUNT_OF(DERIVED); source++) {
        nearest_offer(&nearest, DERIVED[source].name);
        if (strcmp(DERIVED[source].name, spec->of) != 0) continue;
        plan->source = (MeasureSource)source;
        plan->unit = DERIVED[source].unit;
        return DERIVED[source].tables;
    }
    uint32_t tables = 0;
    for (RowTable table = 0; table < ROW_TABLE_COUNT; table++) {
        RowColumns columns = row_columns(table);
        for (uint32_t i = 0; (OF_ANYTHING & TABLE_BIT(table)) && i < columns.count; i++) {
            if (!columns.items[i].unit) continue;
            nearest_offer(&nearest, columns.items[i].name);
            if (strcmp(columns.items[i].name, spec->of) == 0) tables |= TABLE_BIT(table);
        }
    }
    if (!tables)
        reader_error(
            reader, PLACE(spec, of),
            "'of' takes a column of numbers that `topple dump` prints, or speed, tilt, strain, crossings "
            "or count, not '%s'%s",
            spec->of, nearest_hint(reader, &nearest));
    // A body's own place comes before that of its contacts.
    return tables & TABLE_BIT(ROWS_BODIES) ? tables & ~TABLE_BIT(ROWS_CONTACTS) : tables;
}

static bool is_target(const MeasureSpec *spec, const char *name) {
    return names_match_any((const char *const *)spec->target.items, spec->target.count, name);
}

// Queries have a scope of their own, which is looked in when the target names nothing else.
static bool aims_at_queries(const Builder *builder, const MeasureSpec *spec, uint32_t tables) {
    if (tables == TABLE_BIT(ROWS_QUERIES)) return true;
    bool found = false;
    for (size_t i = 0; (tables & TABLE_BIT(ROWS_QUERIES)) && i < builder->scene->queries.count; i++)
        found |= is_target(spec, builder->scene->queries.items[i].name);
    for (size_t i = 0; found && i < builder->named.count; i++)
        found = !is_target(spec, builder->named.items[i].name);
    return found;
}

static bool select_queries(Builder *builder, const MeasureSpec *spec, MeasurePlan *plan) {
    const Scene *scene = builder->scene;
    IndexArray found = {0};
    bool fine = true;
    for (uint32_t word = 0; fine && word < spec->target.count; word++) {
        size_t before = found.count;
        for (uint32_t i = 0; fine && i < scene->queries.count; i++)
            if (names_match(spec->target.items[word], scene->queries.items[i].name))
                fine = ARRAY_PUSH(found, i) || reader_no_memory(builder->reader);
        if (fine && found.count == before)
            fine = reader_error(builder->reader, &PLACE(spec, target)->items[word],
                                "a query is needed here, and '%s' matches none", spec->target.items[word]);
    }
    plan->table = ROWS_QUERIES;
    fine = fine && names_keep_set(builder, &found, &plan->targets);
    ARRAY_FREE(found);
    return fine;
}

static bool aims_at_characters(const Builder *builder, const MeasureSpec *spec) {
    uint32_t roles = 0;
    for (size_t i = 0; builder->scene->characters.count && i < builder->named.count; i++)
        if (is_target(spec, builder->named.items[i].name)) roles |= builder->named.items[i].roles;
    return (roles & ROLE_CHARACTER) && !(roles & (ROLE_MOVING | ROLE_FRAME | ROLE_CLOTH));
}

// A glob takes the first kind of thing that it finds.
static Wanted wanted_for(const Builder *builder, const MeasureSpec *spec, uint32_t tables) {
    if ((tables & TABLE_BIT(ROWS_SKIN)) && aims_at_characters(builder, spec))
        return (Wanted){ROLE_CHARACTER, 0, "a character"};
    Reader *reader = builder->reader;
    static const struct {
        RowTable table;
        uint32_t roles;
        const char *what;
    } kinds[] = {{ROWS_BODIES, ROLE_MOVING | ROLE_FRAME, "a kinematic or dynamic body"},
                 {ROWS_JOINTS, ROLE_JOINT, "a joint"},
                 {ROWS_CONTACTS, ROLE_STATIC | ROLE_MOVING, "a body"},
                 {ROWS_CLOTH, ROLE_CLOTH, "a cloth"}};
    const char *hint =
        columns_name_is(spec->of, "x y z position velocity") ? " (a body has px, py, pz, vx, vy and vz)" : "";
    Wanted wanted = {0, 0, reader_format(reader, "for '%s'%s,", spec->of, hint)};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!(tables & TABLE_BIT(kinds[i].table))) continue;
        wanted.what = reader_format(reader, "%s %s%s", wanted.what, wanted.roles ? "or " : "", kinds[i].what);
        *(wanted.roles ? &wanted.or_else : &wanted.roles) |= kinds[i].roles;
    }
    return wanted;
}

static bool select_targets(Builder *builder, const MeasureSpec *spec, uint32_t tables, MeasurePlan *plan) {
    Reader *reader = builder->reader;
    if (!spec->target.count) {
        plan->table = tables & TABLE_BIT(ROWS_TOTALS) ? ROWS_TOTALS : ROWS_SOLVER;
        return (tables & OF_SCENE) || reader_error(reader, PLACE(spec, of), "'%s' needs a 'target'", spec->of);
    }
    tables &= ~(uint32_t)OF_SCENE;
    if (!tables)
        return reader_error(reader, PLACE(spec, target), "'%s' is of the whole scene, and takes no target",
                            spec->of);
    if (aims_at_queries(builder, spec, tables)) return select_queries(builder, spec, plan);
    Targets found;
    if (!names_select(builder, &builder->world, PLACE(spec, target), wanted_for(builder, spec, tables), &found))
        return false;
    if ((found.bodies.count > 0) + (found.joints.count > 0) + (found.cloths.count > 0) > 1)
        return reader_error(reader, PLACE(spec, target),
                            "the targets of one measure are all bodies, all joints or all cloths");
    plan->targets = found.bodies.count   ? found.bodies
                    : found.joints.count ? found.joints
                    : found.cloths.count ? found.cloths
                                         : found.characters;
    plan->table = found.joints.count                ? ROWS_JOINTS
                  : found.cloths.count              ? ROWS_CLOTH
                  : found.characters.count          ? ROWS_SKIN
                  : tables & TABLE_BIT(ROWS_BODIES) ? ROWS_BODIES
                                                    : ROWS_CONTACTS;
    return true;
}

// A robot's welds and gears have no effort, and must not keep a glob from taking that of its hinges.
static bool drop_unsuited_joints(Builder *builder, const MeasureSpec *spec, MeasurePlan *plan) {
    const SceneJoint *joints = builder->scene->joints.items;
    uint32_t *kept = build_allocate(builder, plan->targets.count, sizeof *kept), count = 0;
    if (!kept) return false;
    for (uint32_t i = 0; i < plan->targets.count; i++)
        if (row_column_suits(plan->column, &joints[plan->targets.items[i]]))
            kept[count++] = plan->targets.items[i];
    if (!count)
        return reader_error(builder->reader, PLACE(spec, target), "the joint '%s' has no '%s'%s",
                            joints[plan->targets.items[0]].name, spec->of,
                            plan->targets.count > 1 ? ", nor has any other target" : "");
    plan->targets = (IndexSet){kept, count};
    return true;
}

static bool settle_column(Builder *builder, const MeasureSpec *spec, MeasurePlan *plan) {
    plan->column = row_columns_find(plan->table, spec->of);
    const RowColumn *column = &row_columns(plan->table).items[plan->column];
    plan->unit = column->unit;
    if (plan->table == ROWS_JOINTS && !drop_unsuited_joints(builder, spec, plan)) return false;
    for (uint32_t i = 0; plan->table == ROWS_JOINTS && i < plan->targets.count; i++) {
        const SceneJoint *joint = &builder->scene->joints.items[plan->targets.items[i]];
        const char *unit = row_column_unit(column, joint);
        if (i > 0 && strcmp(unit, plan->unit) != 0)
            return reader_error(builder->reader, PLACE(spec, target),
                                "the %s of '%s' is in %s, and that of '%s' in %s; measure them apart", spec->of,
                                builder->scene->joints.items[plan->targets.items[0]].name, plan->unit,
                                joint->name, unit);
        plan->unit = unit;
    }
    return true;
}

static void settle_box(Reader *reader, const MeasureSpec *spec, MeasurePlan *plan) {
    plan->box_low = spec->box ? spec->box->min : (DVec3){-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    plan->box_high = spec->box ? spec->box->max : (DVec3){HUGE_VAL, HUGE_VAL, HUGE_VAL};
    DVec3 size = dvec3_sub(plan->box_high, plan->box_low);
    if (spec->box && plan->source != SOURCE_INSIDE)
        reader_error(reader, PLACE(spec, box), "'box' goes with 'of: count'");
    else if (size.x < 0 || size.y < 0 || size.z < 0)
        reader_error(reader, PLACE(spec, box), "the box is empty: 'min' is above 'max'");
}

// Counts and impulses add up, a strain is the worst, and a query's distance is that of its nearest hit. An
// extreme over time is one of all the targets.
static Reduction usual_across(const MeasureSpec *spec, const MeasurePlan *plan) {
    if (plan->source == SOURCE_INSIDE || plan->source == SOURCE_CROSSINGS || strcmp(spec->of, "impulse") == 0)
        return REDUCE_SUM;
    if (plan->source == SOURCE_STRAIN) return REDUCE_MAX;
    if (strcmp(spec->of, "distance") == 0 && plan->targets.count == 1) return REDUCE_MIN;
    return plan->over == REDUCE_LAST ? REDUCE_MEAN : plan->over;
}

static void check_ranges(const Builder *builder, const MeasureSpec *spec, const MeasurePlan *plan) {
    Reader *reader = builder->reader;
    if (plan->from > builder->last_step)
        reader_error(reader, PLACE(spec, from), "this could never be taken: the run ends at %g s",
                     builder->last_step / builder->scene->rate);
    if (GIVEN(spec, until) && spec->until < spec->from)
        reader_error(reader, PLACE(spec, until), "'until' is before 'from'");
    if (plan->low > plan->high)
        reader_error(reader, PLACE(spec, between), "'between' takes the low bound first");
}

static void add_measure(Builder *builder, const MeasureSpec *spec) {
    Reader *reader = builder->reader;
    MeasurePlan plan = {
        .name = build_join(builder, "", spec->name),
        .place = build_place_text(builder, spec->node),
        .over = (Reduction)spec->over,
        .from = build_step(builder, spec->from),
        .until = GIVEN(spec, until) ? build_step(builder, spec->until) : UINT32_MAX,
        .bounded = GIVEN(spec, between),
        .low = spec->between.low,
        .high = spec->between.high,
        .tolerance = GIVEN(spec, tolerance) ? spec->tolerance : -1,
    };
    check_ranges(builder, spec, &plan);
    uint32_t tables = find_source(reader, spec, &plan);
    if (!tables || !select_targets(builder, spec, tables, &plan) ||
        (plan.source == SOURCE_COLUMN && !settle_column(builder, spec, &plan)))
        return;
    settle_box(reader, spec, &plan);
    if (plan.source == SOURCE_INSIDE) plan.column = row_columns_find(plan.table, "px");
    if (plan.source == SOURCE_COLUMN && row_column_needs_step(plan.table, plan.column))
        plan.from = count_max(plan.from, 1);
    plan.across = GIVEN(spec, across) ? (Reduction)spec->across : usual_across(spec, &plan);
    if (!ARRAY_PUSH(reader->scenario->measures, plan)) reader_no_memory(reader);
}

void build_measures(Builder *builder) {
    const TopSpec *top = builder->top;
    if (!ENTRIES(builder, top->measure, "measure", true)) return;
    for (uint32_t i = 0; i < top->measure.count && !reader_gave_up(builder->reader); i++)
        if (!top->measure.items[i].node->damaged) add_measure(builder, &top->measure.items[i]);
}
