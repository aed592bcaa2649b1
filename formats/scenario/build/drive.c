// Makes the drives of joints, and reads the tables that they follow.
#include "formats/scenario/build/builder.h"

#include <string.h>

#include "formats/asset/drives.h"
#include "sim/constraints/drive_table.h"

// Radians or metres by which a table may start off its joint without a word.
#define NOTICED_LAG 1e-3

static bool keep_table(Builder *builder, const DriveSpec *spec, const DriveRows *rows) {
    DriveTable table = {.times =
                            build_copy_items(builder, rows->times.items, rows->times.count, sizeof(double)),
                        .count = (uint32_t)rows->times.count,
                        .smooth = spec->interpolation == INTERPOLATION_SMOOTH,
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
    const uint32_t settings[] = {use.angular, spec->interpolation, spec->loop};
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
    if (GIVEN(spec, velocity)) drive.velocity = build_in_units(spec->velocity, use.angular);
    if (GIVEN(spec, position)) drive.position = build_in_units(spec->position, use.angular);
    if (GIVEN(spec, max_force)) drive.max_force = spec->max_force;
    if (GIVEN(spec, velocity) || GIVEN(spec, position)) drive.table = 0;
    drive.spring = SPRING_OF(builder, spec, drive.spring);
    if ((GIVEN(spec, position) || TURN_GIVEN(spec)) && drive.spring.stiffness == 0)
        reader_warn(builder->reader, spec->node,
                    "without 'stiffness' the drive only holds a velocity, and does not seek its target");
    if (!spec->file || !use.axis) return drive;
    drive.table = load_table(builder, spec, use);
    drive.table_step = use.step;
    if (drive.table) check_table(builder, spec, use, &drive);
    return drive;
}
