#include "formats/trajectory/writer.h"

#include "formats/file.h"
#include "formats/trajectory/encode.h"
#include "formats/trajectory/header.h"
#include "formats/trajectory/layout.h"
#include "formats/trajectory/solver_log.h"
#include "formats/trajectory/tables.h"
#include "formats/trajectory/watch.h"
#include "sim/world.h"

// A slice is written once this much waits, which bounds the memory of the writer and of a reader.
enum { SLICE_BYTES = 768 << 10 };
// Less than this is packed before another thread could wake.
enum { SHARED_PACKING_BYTES = 1 << 16 };

typedef struct Worker {
    StripScratch *scratch;
    Packer packer;
} Worker;

struct TrajectoryWriter {
    TrajectoryHeader header; // its scene is a shallow copy
    Arena arena;
    OutputFile file;
    Tasks *tasks;
    Worker *workers;
    uint32_t worker_count;

    StripArray strips;
    SliceTable tables[TABLE_COUNT];
    Text *packed; // for each strip, and then for each table
    Text record;
    Watch watch;
    SolverLog solver; // since the last frame

    TrajectoryIndex index;
    SliceHead slice;
    uint32_t next_step, age;
    uint32_t last_checksum;
    const Frame *frame; // while it is being coded
};

bool trajectory_records_step(const Scene *scene, uint32_t step) {
    return step % scene->record.every == 0 || step == scene->steps;
}

// Closes the section that `record` holds, adds its checksum and writes it.
static bool write_record(TrajectoryWriter *writer, OutputFile *file, Error *error) {
    Text *record = &writer->record;
    wire_end(record, RECORD_HEAD_BYTES);
    writer->last_checksum = layout_checksum(record->items, record->count);
    text_add_bytes(record, &writer->last_checksum, CHECKSUM_BYTES);
    return file_write_text(file, record, error);
}

static bool write_header(TrajectoryWriter *writer, Error *error) {
    Text sections = {0};
    wire_header(&(Wire){.out = &sections}, &writer->header);
    wire_begin_section(&writer->record, RECORD_HEADER);
    pack_bytes(&writer->workers[0].packer, PACK_TEXT, &sections, &writer->record);
    text_free(&sections);
    return file_write(&writer->file, TRAJECTORY_MAGIC, MAGIC_BYTES, error) &&
           file_write(&writer->file, &writer->header.version, sizeof writer->header.version, error) &&
           write_record(writer, &writer->file, error);
}

static bool allocate(TrajectoryWriter *writer, Isa isa) {
    if (!header_count_points(&writer->header, &writer->arena)) return false;
    strips_choose_sizes(&writer->header);
    for (StripKind kind = 0; kind < STRIP_KIND_COUNT; kind++)
        if (!strips_add(&writer->strips, kind, &writer->header, isa)) return false;
    writer->worker_count = writer->tasks ? tasks_thread_count(writer->tasks) : 1;
    writer->workers = arena_allocate(&writer->arena, writer->worker_count, sizeof *writer->workers);
    writer->packed = arena_allocate(&writer->arena, writer->strips.count + TABLE_COUNT, sizeof *writer->packed);
    return writer->workers && writer->packed;
}

TrajectoryWriter *trajectory_writer_create(const char *path, const Scene *scene,
                                           TrajectoryWriterOptions options, Error *error) {
    TrajectoryWriter *writer = memory_allocate(1, sizeof *writer);
    if (writer) {
        writer->header = (TrajectoryHeader){.version = TRAJECTORY_VERSION,
                                            .physics_revision = PHYSICS_REVISION,
                                            .input_hash = options.input_hash,
                                            .scene = *scene,
                                            .provenance = options.provenance,
                                            .watched = options.watched};
        writer->tasks = options.tasks;
        writer->watch.scope_end = options.scope_end;
    }
    if (!writer || !allocate(writer, options.isa))
        error_no_memory(error);
    else if (file_create_lasting(&writer->file, path, options.work_path, error) &&
             (options.resuming || (file_truncate(&writer->file, 0, error) && write_header(writer, error))))
        return writer;
    trajectory_writer_destroy(writer);
    return NULL;
}

void trajectory_writer_destroy(TrajectoryWriter *writer) {
    if (!writer) return;
    file_discard(&writer->file);
    for (uint32_t i = 0; writer->workers && i < writer->worker_count; i++) {
        free(writer->workers[i].scratch);
        packer_free(&writer->workers[i].packer);
    }
    for (size_t i = 0; writer->packed && i < writer->strips.count + TABLE_COUNT; i++)
        text_free(&writer->packed[i]);
    for (int kind = 0; kind < TABLE_COUNT; kind++) slice_table_free(&writer->tables[kind]);
    strips_free(&writer->strips);
    watch_free(&writer->watch);
    text_free(&writer->record);
    trajectory_index_free(&writer->index);
    arena_free(&writer->arena);
    free(writer);
}

static void encode_task(void *context, uint32_t task, uint32_t number) {
    TrajectoryWriter *writer = context;
    Worker *worker = &writer->workers[number];
    Strip *strip = &writer->strips.items[task];
    // Not cleared: a small scene then never touches most of it.
    if (!worker->scratch) worker->scratch = aligned_alloc(MEMORY_ALIGNMENT, sizeof *worker->scratch);
    if (worker->scratch)
        strip_encode(strip, writer->age, writer->frame, &writer->header, worker->scratch);
    else
        strip->bits.failed = true;
}

static bool slice_has_frames(const TrajectoryWriter *writer) { return writer->age > writer->slice.age; }

static void pack_task(void *context, uint32_t task, uint32_t number) {
    TrajectoryWriter *writer = context;
    Packer *packer = &writer->workers[number].packer;
    if (task >= writer->strips.count) {
        TableKind kind = (TableKind)(task - writer->strips.count);
        slice_table_pack(&writer->tables[kind], kind, packer, &writer->packed[task]);
    } else if (slice_has_frames(writer)) {
        strip_pack(&writer->strips.items[task], packer, &writer->packed[task]);
    }
}

static void move_text(Text *from, Text *to) {
    text_add_bytes(to, from->items, from->count);
    to->failed |= from->failed;
    from->count = 0;
}

static size_t waiting_bytes(const TrajectoryWriter *writer) {
    size_t bytes = 0;
    for (size_t i = 0; i < writer->strips.count; i++)
        bytes += writer->strips.items[i].bits.count + writer->strips.items[i].classes.count;
    for (int kind = 0; kind < TABLE_COUNT; kind++) bytes += writer->tables[kind].rows.count;
    return bytes;
}

static bool write_slice(TrajectoryWriter *writer, Error *error) {
    if (writer->next_step == writer->slice.first_step) return true;
    const StripArray *strips = &writer->strips;
    Text *record = &writer->record;
    tasks_run(waiting_bytes(writer) < SHARED_PACKING_BYTES ? NULL : writer->tasks,
              (uint32_t)strips->count + TABLE_COUNT, pack_task, writer);
    wire_begin_section(record, RECORD_SLICE);
    text_add_bytes(record, &writer->slice, sizeof writer->slice);
    for (int kind = 0; kind < TABLE_COUNT; kind++)
        move_text(&writer->packed[strips->count + (size_t)kind], record);
    for (size_t i = 0; slice_has_frames(writer) && i < strips->count;) {
        StripKind kind = strips->items[i].kind;
        size_t mark = wire_begin_section(record, STRIP_LAYOUTS[kind].tag);
        for (; i < strips->count && strips->items[i].kind == kind; i++) move_text(&writer->packed[i], record);
        wire_end(record, mark);
    }
    writer->age %= CHUNK_FRAMES;
    writer->slice = (SliceHead){writer->next_step, writer->age};
    return write_record(writer, &writer->file, error);
}

// False when memory runs out.
static bool add_frame(TrajectoryWriter *writer, uint32_t step, const Frame *frame) {
    const Scene *scene = &writer->header.scene;
    TrajectorySummary *summary = &writer->index.summary;
    if (writer->age == 0 &&
        !ARRAY_PUSH(writer->index.chunks, (ChunkEntry){writer->file.size, step, summary->frame_count}))
        return false;
    slice_table_add(&writer->tables[TABLE_TOTALS], TABLE_TOTALS, step, &frame->totals, 1, scene);
    SolverReport worst = solver_log_report(&writer->solver);
    slice_table_add(&writer->tables[TABLE_SOLVER], TABLE_SOLVER, step, &worst, 1, scene);
    writer->solver = (SolverLog){0};
    if (scene->record.contacts)
        slice_table_add(&writer->tables[TABLE_CONTACTS], TABLE_CONTACTS, step, frame->contacts.items,
                        frame->contacts.count, scene);
    for (uint32_t i = 0; i < scene->static_count; i++)
        if (frame->bodies[i].disabled)
            slice_table_add(&writer->tables[TABLE_DISABLED], TABLE_DISABLED, step, &i, 1, scene);
    writer->frame = frame;
    tasks_run(writer->tasks, (uint32_t)writer->strips.count, encode_task, writer);
    writer->age++;
    summary->frame_count++;
    summary->last_frame_step = step;
    for (size_t i = 0; i < writer->strips.count; i++)
        if (writer->strips.items[i].bits.failed) return false;
    return true;
}

// False when memory runs out.
static bool add_watch(TrajectoryWriter *writer, uint32_t step, bool recorded, const Frame *frame) {
    const Scene *scene = &writer->header.scene;
    Watch *watch = &writer->watch;
    if (!watch_observe(watch, scene, step, recorded, frame)) return false;
    slice_table_add(&writer->tables[TABLE_EXCURSIONS], TABLE_EXCURSIONS, step, watch->excursions.items,
                    watch->excursions.count, scene);
    slice_table_add(&writer->tables[TABLE_LOADS], TABLE_LOADS, step, watch->loads.items, watch->loads.count,
                    scene);
    return true;
}

bool trajectory_writer_add(TrajectoryWriter *writer, const StepReport *report, const Frame *frame,
                           Error *error) {
    const Scene *scene = &writer->header.scene;
    SliceTable *tables = writer->tables;
    uint32_t step = report->step;
    if (step != writer->next_step)
        return error_set(error, ERROR_RUN, "%s: step %u came in place of step %u", writer->file.path, step,
                         writer->next_step);
    writer->next_step++;
    writer->index.summary.last_step = step;
    writer->index.summary.run_hash = report->run_hash;
    slice_table_add(&tables[TABLE_HASHES], TABLE_HASHES, step, &report->hash, 1, scene);
    slice_table_add(&tables[TABLE_HITS], TABLE_HITS, step, report->hits.items, report->hits.count, scene);
    solver_log_add(&writer->solver, scene, step, &report->solver);
    bool watched = writer->header.watched,
         recorded =
             watched ? trajectory_records_step(scene, step) || step == writer->watch.scope_end : frame != NULL;
    for (size_t i = 0; i < report->events.count; i++)
        if (scene->record.events || (watched && trajectory_is_watched_event(report->events.items[i].kind)))
            slice_table_add(&tables[TABLE_EVENTS], TABLE_EVENTS, step, &report->events.items[i], 1, scene);

    if ((watched && !add_watch(writer, step, recorded, frame)) || (recorded && !add_frame(writer, step, frame)))
        return error_no_memory(error);
    return (writer->age < CHUNK_FRAMES && waiting_bytes(writer) < SLICE_BYTES) || write_slice(writer, error);
}

static bool write_index(TrajectoryWriter *writer, OutputFile *file, TrajectorySummary *summary, Error *error) {
    uint64_t offset = file->size;
    wire_begin_section(&writer->record, RECORD_INDEX);
    wire_index(&(Wire){.out = &writer->record}, &writer->index);
    if (!write_record(writer, file, error) || !file_write(file, &offset, sizeof offset, error)) return false;
    writer->index.summary.bytes = file->size;
    if (summary) *summary = writer->index.summary;
    return true;
}

bool trajectory_writer_add_measures(TrajectoryWriter *writer, const MeasureResults *measures, Error *error) {
    return measure_results_add_all(&writer->index.measures, measures) || error_no_memory(error);
}

bool trajectory_writer_finish(TrajectoryWriter *writer, TrajectorySummary *summary, Error *error) {
    return write_slice(writer, error) && write_index(writer, &writer->file, summary, error) &&
           file_commit(&writer->file, error);
}

bool trajectory_writer_finish_partial(TrajectoryWriter *writer, const char *partial_path,
                                      TrajectorySummary *summary, Error *error) {
    OutputFile *file = &writer->file, copy = {0};
    writer->index.summary.partial = true;
    if (!write_slice(writer, error)) return false;
    if (!file->lasting || file->direct)
        return write_index(writer, file, summary, error) && file_commit_as(file, partial_path, error);
    bool finished = file_sync(file, error) && file_create(&copy, partial_path, error) &&
                    file_append(&copy, file->temporary, error) && write_index(writer, &copy, summary, error) &&
                    file_commit(&copy, error);
    file_discard(&copy);
    return finished;
}

static bool restore_file(TrajectoryWriter *writer, uint64_t size, Error *error) {
    uint32_t found;
    OutputFile *file = &writer->file;
    if (!file->direct && (!file_read_at(file, size - sizeof found, &found, sizeof found, error) ||
                          found != writer->last_checksum))
        return error_set(error, ERROR_INPUT, "%s: it does not hold the steps that the checkpoint follows",
                         file->temporary);
    writer->slice.first_step = writer->next_step;
    return file_truncate(file, size, error);
}

// A checkpoint ends the chunk, so that nothing of the strips needs to be saved.
bool trajectory_writer_snapshot(TrajectoryWriter *writer, Snapshot *snapshot, Error *error) {
    if (!snapshot->restoring && !(write_slice(writer, error) && file_sync(&writer->file, error))) return false;
    writer->age = writer->slice.age = 0;
    uint64_t size = writer->file.size;
    if (!SNAPSHOT_VALUE(snapshot, size) || !SNAPSHOT_VALUE(snapshot, writer->last_checksum) ||
        !SNAPSHOT_VALUE(snapshot, writer->next_step) || !SNAPSHOT_VALUE(snapshot, writer->index.summary) ||
        !SNAPSHOT_VALUE(snapshot, writer->solver) || !SNAPSHOT_ARRAY(snapshot, writer->index.chunks))
        return error_set(error, ERROR_RUN, "the recording's part of the checkpoint cannot be %s",
                         snapshot->restoring ? "read" : "written");
    return !snapshot->restoring || restore_file(writer, size, error);
}
