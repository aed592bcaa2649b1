// Makes the drives of joints, and reads the tables that they follow.
#include "formats/scenario/build/builder.h"

#include <string.h>

#include "formats/asset/drives.h"
#include "sim/constraints/drive_table.h"

// Radians or metres by which a table may start off its joint without a word.
#define NOTICED_LAG 1e-3

// A velocity may pass its rating by this factor, as tables and ratings are rounded.
#define NOTICED_HASTE 1.01

static bool keep_table(Builder *builder, const DriveSpec *spec, const DriveRows *rows) {
    bool has_slopes = rows->columns[DRIVE_POSITION].count && rows->columns[DRIVE_VELOCITY].count;
    DriveTable table = {
        .times = build_copy_items(builder, rows->times.items, rows->times.count, sizeof(double)),
        .count = (uint32_t)rows->times.count,
        .smooth = GIVEN(spec, interpolation) ? spec->interpolation == INTERPOLATION_SMOOTH : has_slopes,
        .loop = spec->loop};
    for (DriveColumn column = 0; column < DRIVE_COLUMN_COUNT; column++)
        if (rows->columns[column].count)
            table.columns[column] =
                build_copy_items(builder, rows->columns[column].items, table.count, sizeof(DriveKey));
    if (builder->reader->out_of_memory) return false;
    drive_table_prepare(&table);
    return build_count_items(builder, spec->node, table.count) &&
           (ARRAY_PUSH(builder->scene->drive_tables, table) || reader_no_memory(builder->reader));
}

// One more than its index, or 0 after an error. The copies of a kit's joint share one, unless it tells them
// apart.
static uint32_t load_table(Builder *builder, const DriveSpec *spec, DriveUse use) {
    FileUse file = {PLACE(spec, file), use.joint};
    const char *slash = strrchr(use.joint, '/'), *own = slash ? slash + 1 : use.joint;
    const uint32_t settings[] = {use.angular, GIVEN(spec, interpolation), spec->interpolation, spec->loop};
    Fingerprint print =
        fingerprint_add_file(builder, FINGERPRINT_ADD(fingerprint_of("drive table"), settings), file.name);
    print = fingerprint_add(print, own, strlen(own));
    uint32_t known = build_recall(builder, print);
    if (known != NO_INDEX) return known;
    Bytes bytes;
    DriveRows rows = {0};
    Error error = {0};
    if (reader_has_blamed(builder->reader, file.name) || !build_read_file(builder, file, &bytes)) return 0;
    bool fine =
        (bytes_decode_text(&bytes, &error) && drives_read(bytes.data, use.joint, use.angular, &rows, &error)) ||
        build_refuse_file(builder, file, &error);
    fine = fine && keep_table(builder, spec, &rows) &&
           (rows.names_instances || build_remember(builder, print, builder->scene->drive_tables.count));
    bytes_free(&bytes);
    drives_free(&rows);
    return fine ? (uint32_t)builder->scene->drive_tables.count : 0;
}

static void check_table(Builder *builder, const DriveSpec *spec, DriveUse use, const JointDrive *drive) {
    const DriveTable *table = &builder->scene->drive_tables.items[drive->table - 1];
    const DriveKey *positions = table->columns[DRIVE_POSITION];
    if ((positions && GIVEN(spec, position)) ||
        ((positions || table->columns[DRIVE_VELOCITY]) && GIVEN(spec, velocity)))
        reader_error(builder->reader, spec->node,
                     "the table sets the target of '%s', so leave out 'position' and 'velocity'", use.joint);
    double start = use.step / builder->scene->rate + table->times[0],
           end = builder->last_step / builder->scene->rate;
    if (table->count > 1 && table->times[0] > 0 && start >= end)
        reader_warn(builder->reader, PLACE(spec, file),
                    "the table starts at %g s, and so only its first row is used: the run ends at %g s", start,
                    end);
}

static void check_speed(Builder *builder, const Node *place, DriveUse use, double speed) {
    double rated = (double)use.axis->rated_velocity, unit = use.angular ? MATH_RADIANS_PER_DEGREE : 1;
    if (rated > 0 && speed > NOTICED_HASTE * rated)
        reader_warn(builder->reader, place,
                    "this asks '%s' for %.4g %s, but it is rated for %.4g; the rating is not enforced",
                    use.joint, speed / unit, use.angular ? "degrees a second" : "m/s", rated / unit);
}

// A spring whose table is ended keeps the target that it has then.
static void end_table(const Builder *builder, JointDrive *drive, uint32_t step) {
    const DriveTable *table = drive->table ? &builder->scene->drive_tables.items[drive->table - 1] : NULL;
    if (table && table->columns[DRIVE_POSITION])
        drive->position = (float)drive_table_position(table, (step - drive->table_step) / builder->scene->rate);
    drive->table = 0;
}

void build_check_lag(Builder *builder, const DriveSpec *spec, DriveUse use, JointDrive drive) {
    if (!drive.table || !spec->file || use.step > 0 || spring_is_set(drive.spring)) return;
    const DriveKey *positions = builder->scene->drive_tables.items[drive.table - 1].columns[DRIVE_POSITION];
    double start = (double)use.axis->start, unit = use.angular ? MATH_RADIANS_PER_DEGREE : 1;
    if (positions && fabs(positions->value - start) > NOTICED_LAG)
        reader_warn(builder->reader, PLACE(spec, file),
                    "the table starts at %.6g, but '%s' at %.6g, and so it is jerked there; a kit's 'start' "
                    "sets where joints start",
                    positions->value / unit, use.joint, start / unit);
}

JointDrive build_drive(Builder *builder, const DriveSpec *spec, DriveUse use, JointDrive before) {
    JointDrive drive =
        before.enabled
            ? before
            : (JointDrive){.enabled = true,
                           .max_force = use.axis && use.axis->max_effort > 0 ? use.axis->max_effort : INFINITY};
    units_note_axis(builder->reader, spec->node, use.angular);
    if (GIVEN(spec, velocity) || GIVEN(spec, position)) end_table(builder, &drive, use.step);
    if (GIVEN(spec, velocity)) drive.velocity = build_in_units(spec->velocity, use.angular);
    if (GIVEN(spec, position)) drive.position = build_in_units(spec->position, use.angular);
    if (GIVEN(spec, max_force)) drive.max_force = spec->max_force;
    drive.spring = SPRING_OF(builder, spec, drive.spring);
    if ((GIVEN(spec, position) || TURN_GIVEN(spec)) && drive.spring.stiffness == 0)
        reader_warn(builder->reader, spec->node,
                    "without 'stiffness' the drive only holds a velocity, and does not seek its target");
    if (use.axis && GIVEN(spec, velocity))
        check_speed(builder, PLACE(spec, velocity), use, fabs((double)drive.velocity));
    if (!spec->file || !use.axis) return drive;
    drive.table = load_table(builder, spec, use);
    drive.table_step = use.step;
    if (!drive.table) return drive;
    check_table(builder, spec, use, &drive);
    check_speed(builder, PLACE(spec, file), use, builder->scene->drive_tables.items[drive.table - 1].top_speed);
    return drive;
}
