#include "formats/trajectory/reader.h"

#include <stdio.h>
#include <sys/stat.h>

#include "formats/path.h"
#include "formats/trajectory/decode.h"
#include "formats/trajectory/header.h"
#include "formats/trajectory/records.h"
#include "formats/trajectory/tables.h"
#include "formats/trajectory/watch.h"

struct TrajectoryReader {
    RecordFile file;
    TrajectoryHeader header;
    uint64_t first_slice;
    TrajectoryIndex index;
    uint64_t index_offset;
    Error index_error; // set when there is no index to use

    uint64_t offset, slice_offset; // of the next record, and of the present slice
    uint32_t next_step;            // NO_INDEX after a jump, when a chunk may start at any step
    uint32_t age, frame_count;
    bool ended;

    Text buffer;
    SliceTable tables[TABLE_COUNT];
    StripArray strips;
    StripScratch *scratch;
    TrajectoryFrame frame;
    TrajectoryStep step;
};

bool trajectory_has_magic(const char *path) {
    char magic[MAGIC_BYTES];
    struct stat status;
    // Reading from a pipe would take the bytes from whoever reads it next.
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file) return false;
    bool found = fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, TRAJECTORY_MAGIC, sizeof magic) == 0;
    (void)fclose(file);
    return found;
}

static bool read_header(TrajectoryReader *reader, Error *error) {
    Record record;
    if (!record_read(&reader->file, FIRST_RECORD_OFFSET, &reader->buffer, &record, error)) return false;
    Text bytes = {0};
    Wire *wire = &record.content;
    if (wire_require(wire, record.tag == RECORD_HEADER) && unpack_bytes(wire, &bytes)) {
        *wire = wire_reading(bytes.items, bytes.count);
        wire_header(wire, &reader->header);
    }
    text_free(&bytes);
    reader->header.version = reader->file.version;
    reader->offset = reader->first_slice = record.end;
    return wire_is_sound(wire) || record_failure(&reader->file, FIRST_RECORD_OFFSET, wire, error);
}

static bool allocate_frame(TrajectoryReader *reader, uint32_t parts) {
    const Scene *scene = &reader->header.scene;
    TrajectoryFrame *frame = &reader->frame;
    frame->bodies = memory_allocate(scene->bodies.count, sizeof *frame->bodies);
    // The system gives these pages only when they are written, which takes frames that are really there.
    frame->points = calloc((size_t)reader->header.point_count + 1, sizeof *frame->points);
    if (scene->record.joints) frame->joints = memory_allocate(scene->joints.count, sizeof *frame->joints);
    reader->scratch = memory_allocate(1, sizeof *reader->scratch);
    if (!frame->bodies || !frame->points || (scene->record.joints && !frame->joints) || !reader->scratch)
        return false;
    for (size_t i = 0; i < scene->bodies.count; i++) frame->bodies[i].pose = scene->bodies.items[i].pose;
    for (size_t i = 0; reader->header.old_joints && i < scene->joints.count; i++)
        frame->joints[i] = (JointState){.velocity = NAN,
                                        .effort = NAN,
                                        .reaction_force = vec3_splat(NAN),
                                        .reaction_torque = vec3_splat(NAN)};
    const uint32_t part_of[STRIP_KIND_COUNT] = {TRAJECTORY_BODIES, TRAJECTORY_CLOTH, TRAJECTORY_JOINTS,
                                                TRAJECTORY_JOINTS, TRAJECTORY_JOINTS};
    for (StripKind kind = 0; kind < STRIP_KIND_COUNT; kind++)
        if (parts & part_of[kind] && !strips_add(&reader->strips, kind, &reader->header, isa_fastest()))
            return false;
    return true;
}

TrajectoryReader *trajectory_reader_open(const char *path, uint32_t parts, Error *error) {
    TrajectoryReader *reader = memory_allocate(1, sizeof *reader);
    if (!reader) {
        error_no_memory(error);
        return NULL;
    }
    if (record_file_open(&reader->file, path, error) && read_header(reader, error)) {
        if (!record_read_index(&reader->file, &reader->index, &reader->index_offset, &reader->index_error))
            reader->index.chunks.count = 0;
        if (reader->index_error.kind != ERROR_RUN && allocate_frame(reader, parts)) return reader;
        error_no_memory(error);
    }
    trajectory_reader_close(reader);
    return NULL;
}

void trajectory_reader_close(TrajectoryReader *reader) {
    if (!reader) return;
    record_file_close(&reader->file);
    scene_free(&reader->header.scene);
    trajectory_index_free(&reader->index);
    error_clear(&reader->index_error);
    text_free(&reader->buffer);
    for (int kind = 0; kind < TABLE_COUNT; kind++) slice_table_free(&reader->tables[kind]);
    strips_free(&reader->strips);
    free(reader->scratch);
    free(reader->frame.bodies);
    free(reader->frame.points);
    free(reader->frame.joints);
    ARRAY_FREE(reader->frame.contacts);
    ARRAY_FREE(reader->step.events);
    ARRAY_FREE(reader->step.hits);
    ARRAY_FREE(reader->step.excursions);
    ARRAY_FREE(reader->step.loads);
    provenance_free(&reader->header.provenance);
    free(reader);
}

bool trajectory_spare(const char *dump, const char *output, Error *error) {
    struct stat about;
    if (stat(output, &about) != 0) return true;
    if (path_is_same_file(dump, output))
        return error_set(error, ERROR_INPUT, "%s is the dump itself; give the output another name", output);
    TrajectoryReader *reader = trajectory_reader_open(dump, 0, error);
    bool spared = reader && provenance_spare(&reader->header.provenance, output, error);
    trajectory_reader_close(reader);
    return spared;
}

const TrajectoryHeader *trajectory_reader_header(const TrajectoryReader *reader) { return &reader->header; }

const TrajectorySummary *trajectory_reader_summary(const TrajectoryReader *reader, Error *error) {
    if (reader->index_error.kind == ERROR_NONE) return &reader->index.summary;
    error_set(error, ERROR_INPUT, "%s", error_message(&reader->index_error));
    return NULL;
}

const MeasureResults *trajectory_reader_measures(const TrajectoryReader *reader) {
    return &reader->index.measures;
}

bool trajectory_reader_verify(TrajectoryReader *reader, Error *error) {
    Record record = {.end = reader->first_slice};
    if (!trajectory_reader_summary(reader, error)) return false;
    while (record.end != reader->index_offset)
        if (!record_read(&reader->file, record.end, &reader->buffer, &record, error)) return false;
    return true;
}

static void jump(TrajectoryReader *reader, ChunkEntry chunk) {
    reader->offset = chunk.offset;
    reader->frame_count = chunk.frame;
    reader->next_step = NO_INDEX;
    reader->age = 0;
    reader->ended = false;
    for (int kind = 0; kind < TABLE_COUNT; kind++) reader->tables[kind].rows.count = 0;
}

void trajectory_reader_seek(TrajectoryReader *reader, uint32_t step) {
    size_t passed = 0;
    while (passed < reader->index.chunks.count && reader->index.chunks.items[passed].step <= step) passed++;
    jump(reader, passed ? reader->index.chunks.items[passed - 1] : (ChunkEntry){.offset = reader->first_slice});
}

// Goes on at the next chunk, which needs nothing from the damaged one.
static ReadResult skip_damage(TrajectoryReader *reader, const Error *error) {
    reader->ended = true;
    for (size_t i = 0; error->kind == ERROR_INPUT && reader->ended && i < reader->index.chunks.count; i++)
        if (reader->index.chunks.items[i].offset > reader->slice_offset)
            jump(reader, reader->index.chunks.items[i]);
    return READ_FAILED;
}

static void unpack_slice(TrajectoryReader *reader, Wire *wire) {
    SliceHead head;
    WIRE_VALUE(wire, head);
    wire_require(wire, (reader->next_step == NO_INDEX || head.first_step == reader->next_step) &&
                           (head.age == 0 || head.age == reader->age));
    reader->next_step = head.first_step;
    reader->age = head.age;
    for (TableKind kind = 0; kind < TABLE_COUNT; kind++) {
        wire_require(wire, reader->tables[kind].taken >= reader->tables[kind].rows.count);
        slice_table_unpack(&reader->tables[kind], kind, wire);
    }
    wire_require(wire, slice_table_next_step(&reader->tables[TABLE_HASHES]) != NO_INDEX);
    const StripArray *strips = &reader->strips;
    for (size_t i = 0; reader->tables[TABLE_TOTALS].rows.count && i < strips->count;) {
        StripKind kind = strips->items[i].kind;
        Wire section = wire_section(wire, STRIP_LAYOUTS[kind].tag);
        for (; i < strips->count && strips->items[i].kind == kind; i++)
            if (wire_is_sound(&section)) strip_unpack(&strips->items[i], &section);
        wire_join(wire, &section);
    }
}

// The index must tell of just the steps that were read.
static bool check_end(const TrajectoryReader *reader, Wire *wire, Error *error) {
    const TrajectorySummary *summary = trajectory_reader_summary(reader, error);
    if (!summary) return false;
    bool steps_agree =
        reader->next_step == summary->last_step + 1 && reader->frame_count == summary->frame_count;
    return wire_require(wire, reader->slice_offset == reader->index_offset && steps_agree) ||
           record_failure(&reader->file, reader->slice_offset, wire, error);
}

// Passes over records that a later version has added.
static ReadResult next_slice(TrajectoryReader *reader, Error *error) {
    Record record;
    do {
        reader->slice_offset = reader->offset;
        if (!record_read(&reader->file, reader->offset, &reader->buffer, &record, error)) return READ_FAILED;
        reader->offset = record.end;
    } while (record.tag != RECORD_SLICE && record.tag != RECORD_INDEX);
    if (record.tag == RECORD_INDEX) return check_end(reader, &record.content, error) ? READ_END : READ_FAILED;
    unpack_slice(reader, &record.content);
    if (wire_is_sound(&record.content)) return READ_STEP;
    record_failure(&reader->file, reader->slice_offset, &record.content, error);
    return READ_FAILED;
}

static bool has_row(const TrajectoryReader *reader, TableKind kind) {
    return slice_table_next_step(&reader->tables[kind]) == reader->step.step;
}

static void take_row(TrajectoryReader *reader, TableKind kind, void *item, Wire *status) {
    wire_require(status, slice_table_take(&reader->tables[kind], kind, item, &reader->header.scene));
}

#define TAKE_ROWS(reader, kind, array, status)                                                                 \
    for ((array).count = 0;                                                                                    \
         has_row(reader, kind) && wire_allocated(status, ARRAY_RESERVE(array, (array).count + 1));)            \
    take_row(reader, kind, &(array).items[(array).count++], status)

static void take_static_bodies(TrajectoryReader *reader, Wire *status) {
    BodyState *bodies = reader->frame.bodies;
    for (uint32_t i = 0; i < reader->header.scene.static_count; i++) bodies[i].disabled = false;
    for (uint32_t body = 0; wire_is_sound(status) && has_row(reader, TABLE_DISABLED);) {
        take_row(reader, TABLE_DISABLED, &body, status);
        if (wire_is_sound(status)) bodies[body].disabled = true;
    }
}

static void take_frame(TrajectoryReader *reader, Wire *status) {
    TrajectoryFrame *frame = &reader->frame;
    void *const items[STRIP_KIND_COUNT] = {frame->bodies, frame->points, frame->joints, frame->joints,
                                           frame->joints};
    take_row(reader, TABLE_TOTALS, &frame->totals, status);
    frame->has_solver = has_row(reader, TABLE_SOLVER);
    if (frame->has_solver) take_row(reader, TABLE_SOLVER, &frame->solver, status);
    TAKE_ROWS(reader, TABLE_CONTACTS, frame->contacts, status);
    take_static_bodies(reader, status);
    wire_require(status, reader->age < CHUNK_FRAMES);
    for (size_t i = 0; wire_is_sound(status) && i < reader->strips.count; i++) {
        Strip *strip = &reader->strips.items[i];
        strip_decode(strip, reader->age, items[strip->kind], reader->scratch, status);
    }
    reader->age++;
    reader->frame_count++;
}

// Each of the two has all its rows at a step, or none.
static void take_watch(TrajectoryReader *reader, Wire *status) {
    const TrajectoryHeader *header = &reader->header;
    TrajectoryStep *step = &reader->step;
    TAKE_ROWS(reader, TABLE_EXCURSIONS, step->excursions, status);
    TAKE_ROWS(reader, TABLE_LOADS, step->loads, status);
    size_t tracks = header->scene.bodies.count - header->scene.static_count;
    for (size_t i = 0; step->excursions.count && i < header->scene.cloths.count; i++)
        tracks += watch_count_patches(header->first_point[i + 1] - header->first_point[i]);
    wire_require(status, (!step->excursions.count || step->excursions.count == tracks) &&
                             (!step->loads.count || step->loads.count == header->scene.joints.count));
}

static bool take_step(TrajectoryReader *reader, Error *error) {
    Wire status = {0};
    TrajectoryStep *step = &reader->step;
    step->step = reader->next_step++;
    if (wire_require(&status, step->step <= reader->header.scene.steps && has_row(reader, TABLE_HASHES))) {
        take_row(reader, TABLE_HASHES, &step->hash, &status);
        TAKE_ROWS(reader, TABLE_EVENTS, step->events, &status);
        TAKE_ROWS(reader, TABLE_HITS, step->hits, &status);
        take_watch(reader, &status);
        step->frame = has_row(reader, TABLE_TOTALS) ? &reader->frame : NULL;
        if (step->frame) take_frame(reader, &status);
    }
    return wire_is_sound(&status) || record_failure(&reader->file, reader->slice_offset, &status, error);
}

ReadResult trajectory_reader_next(TrajectoryReader *reader, const TrajectoryStep **step, Error *error) {
    if (reader->ended) return READ_END;
    bool in_slice = slice_table_next_step(&reader->tables[TABLE_HASHES]) != NO_INDEX;
    ReadResult result = in_slice ? READ_STEP : next_slice(reader, error);
    if (result == READ_FAILED || (result == READ_STEP && !take_step(reader, error)))
        return skip_damage(reader, error);
    reader->ended = result == READ_END;
    *step = &reader->step;
    return result;
}
