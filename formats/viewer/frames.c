// A frame is a row of whole numbers: each channel of all bodies in turn, x, y and z of all cloth points, a
// flag for each broken joint, and the bones of the characters. Each is stored as its distance from a line
// through the two frames before it. The contacts follow, as their count and a place and a normal for each.
#include "formats/viewer/frames.h"

#include <string.h>

#include "formats/trajectory/solver_log.h"
#include "formats/viewer/packet.h"
#include "formats/viewer/skins.h"
#include "sim/math/functions.h"

enum { BODY_CHANNELS = 14, FLAG_ASLEEP = 1, FLAG_DISABLED = 2 };
// A chunk of this many numbers unpacks within a frame of the display.
enum { CHUNK_NUMBERS = 1 << 19, FEWEST_CHUNK_FRAMES = 4, MOST_CHUNK_FRAMES = 256 };
#define ORIENTATION_QUANTUM 2e-5
#define SPEED_QUANTA 10  // of position, in one of speed
#define SPIN_QUANTUM 0.1 // degrees a second
#define NORMAL_QUANTUM 0.01
#define STEP_SLACK 1e-6

typedef struct FrameWriter {
    TextStream *page;
    const ViewerScene *shown;
    FramesPlan plan;
    size_t width;     // of a row
    int64_t *rows[3]; // the present one and the two before it
    bool *broken;     // for each of the scene's joints, as far as events tell
    uint32_t chunk_frames;
    Text packet, totals;
    SolverLog solver; // of the recorded frames since the last that was kept
    FramesResult result;
} FrameWriter;

static void fill_bodies(const FrameWriter *writer, const BodyState *bodies, int64_t *row) {
    size_t count = writer->shown->bodies.count;
    const double place = writer->plan.quantum, speed = SPEED_QUANTA * place;
    const double turn = ORIENTATION_QUANTUM, spin = SPIN_QUANTUM * MATH_RADIANS_PER_DEGREE;
    const double quanta[BODY_CHANNELS] = {place, place, place, turn, turn, turn, turn,
                                          speed, speed, speed, spin, spin, spin, 1};
    for (size_t i = 0; i < count; i++) {
        const BodyState *body = &bodies[writer->shown->bodies.items[i]];
        Quat q = body->pose.orientation;
        DVec3 p = body->pose.position, axis = dvec3_from(quat_vector(q));
        DVec3 v = dvec3_from(body->velocity), w = dvec3_from(body->angular_velocity);
        int flags = body->asleep * FLAG_ASLEEP + body->disabled * FLAG_DISABLED;
        const double values[BODY_CHANNELS] = {p.x, p.y, p.z, axis.x, axis.y, axis.z, (double)q.w,
                                              v.x, v.y, v.z, w.x,    w.y,    w.z,    flags};
        for (size_t c = 0; c < BODY_CHANNELS; c++) row[c * count + i] = packet_round(values[c], quanta[c]);
    }
}

static void fill_row(const FrameWriter *writer, const TrajectoryFrame *frame, int64_t *row) {
    const ViewerScene *shown = writer->shown;
    fill_bodies(writer, frame->bodies, row);
    row += BODY_CHANNELS * shown->bodies.count;
    for (size_t i = 0; i < shown->cloths.count; i++) {
        const uint32_t *range = shown->header->first_point + shown->cloths.items[i];
        for (uint32_t p = range[0]; p < range[1]; p++, row++) {
            row[0] = packet_round(frame->points[p].x, writer->plan.quantum);
            row[shown->point_count] = packet_round(frame->points[p].y, writer->plan.quantum);
            row[2 * shown->point_count] = packet_round(frame->points[p].z, writer->plan.quantum);
        }
    }
    row += 2 * shown->point_count;
    for (size_t i = 0; i < shown->joints.count; i++)
        row[i] = frame->joints ? frame->joints[shown->joints.items[i]].broken
                               : writer->broken[shown->joints.items[i]];
}

static bool is_shown(const FrameWriter *writer, const ContactState *contact) {
    const uint32_t *places = writer->shown->places;
    return (contact->a != NO_INDEX && places[contact->a] != NO_INDEX) ||
           (contact->b != NO_INDEX && places[contact->b] != NO_INDEX);
}

static void pack_contacts(FrameWriter *writer, ContactStateArray contacts) {
    int64_t count = 0, before[6] = {0};
    for (size_t i = 0; i < contacts.count; i++) count += is_shown(writer, &contacts.items[i]);
    packet_add(&writer->packet, count);
    for (size_t i = 0; i < contacts.count; i++) {
        if (!is_shown(writer, &contacts.items[i])) continue;
        DVec3 p = contacts.items[i].position, n = dvec3_from(contacts.items[i].normal);
        const double values[] = {p.x, p.y, p.z, n.x, n.y, n.z};
        for (size_t c = 0; c < COUNT_OF(values); c++) {
            int64_t number = packet_round(values[c], c < 3 ? writer->plan.quantum : NORMAL_QUANTUM);
            packet_add(&writer->packet, number - before[c]);
            before[c] = number;
        }
    }
}

static void note_size(FrameWriter *writer) {
    const TextStream *page = writer->page;
    writer->result.overflowed =
        page->file.size + page->text.count + writer->totals.count > writer->plan.byte_limit;
}

static void end_chunk(FrameWriter *writer) {
    if (!writer->packet.count && !writer->packet.failed) return;
    text_format(&writer->page->text, "<script type=\"text/plain\" class=\"chunk-%u\">", writer->plan.number);
    packet_send(&writer->packet, &writer->page->text);
    text_add(&writer->page->text, "</script>\n");
    text_stream_drain(writer->page);
    note_size(writer);
}

static double plotted(double value) { return isfinite(value) ? value : 0; }

// -1 for none, or for one that the page leaves out.
static long long shown_body(const FrameWriter *writer, uint32_t body) {
    return body == NO_INDEX || writer->shown->places[body] == NO_INDEX ? -1LL
                                                                       : (long long)writer->shown->places[body];
}

// A FrameData of web/types.d.ts.
static void add_totals(FrameWriter *writer, const TrajectoryStep *step) {
    Totals totals = step->frame->totals;
    text_format(&writer->totals, "%s[%u,%.7g,%.10g,%u,%u,%.7g", writer->result.frame_count ? "," : "",
                step->step, plotted(totals.kinetic), plotted(totals.potential), totals.awake, totals.contacts,
                plotted(totals.elastic));
    if (writer->solver.step_count) {
        SolverReport worst = solver_log_report(&writer->solver);
        text_format(&writer->totals, ",[%.7g,%.3g,%.3g,%.3g,%lld,%lld]", plotted((double)worst.substeps.value),
                    plotted((double)worst.residual.value), plotted((double)worst.overlap.value),
                    plotted((double)worst.energy_removed.value), shown_body(writer, worst.substeps.a),
                    shown_body(writer, worst.overlap.a));
    }
    text_add_char(&writer->totals, ']');
    writer->solver = (SolverLog){0};
}

static void add_frame(FrameWriter *writer, const TrajectoryStep *step) {
    int64_t *row = writer->rows[2], *last = writer->rows[0], *older = writer->rows[1];
    uint32_t place = writer->result.frame_count % writer->chunk_frames;
    fill_row(writer, step->frame, row);
    skins_fill_row(writer->shown, step->step, writer->plan.quantum,
                   row + writer->width - skins_row_width(writer->shown));
    for (size_t i = 0; i < writer->width; i++)
        packet_add(&writer->packet, row[i] - (place == 0 ? 0 : place == 1 ? last[i] : 2 * last[i] - older[i]));
    memcpy(writer->rows, (int64_t *[]){row, last, older}, sizeof writer->rows);
    pack_contacts(writer, step->frame->contacts);
    add_totals(writer, step);
    writer->result.frame_count++;
    writer->result.last_step = step->step;
    if (place + 1 == writer->chunk_frames) end_chunk(writer);
}

// A joint's break is an event of an earlier step, so where only events tell of it, reading starts at step 0.
static bool add_frames(FrameWriter *writer, TrajectoryReader *reader) {
    const FramesPlan *plan = &writer->plan;
    RecordSettings record = writer->shown->header->scene.record;
    trajectory_reader_seek(reader,
                           record.events && !record.joints && writer->shown->joints.count ? 0 : plan->first);
    double due = plan->first;
    while (!writer->page->failed && !writer->result.overflowed) {
        const TrajectoryStep *step;
        ReadResult read = trajectory_reader_next(reader, &step, writer->page->error);
        if (read == READ_FAILED) return false;
        if (read == READ_END || step->step > plan->last) break;
        for (size_t i = 0; i < step->events.count; i++)
            if (step->events.items[i].kind == EVENT_JOINT_BREAK) writer->broken[step->events.items[i].a] = true;
        if (step->frame && step->frame->has_solver && step->step >= plan->first)
            solver_log_add(&writer->solver, &writer->shown->header->scene, step->step, &step->frame->solver);
        double now = step->step + STEP_SLACK;
        if (!step->frame || (now < due && step->step != plan->last && step->step != plan->marked)) continue;
        add_frame(writer, step);
        due = plan->first + (floor((now - plan->first) / plan->spacing) + 1) * plan->spacing;
    }
    end_chunk(writer);
    return true;
}

static void describe(FrameWriter *writer) {
    const Scene *scene = &writer->shown->header->scene;
    Text *json = &writer->page->text;
    text_format(json, "<script type=\"application/json\" class=\"run\">{\"label\":");
    text_add_json(json, writer->plan.label);
    text_format(json, ",\"rate\":%.17g,\"chunkFrames\":%u,\"hasContacts\":%s,\n", scene->rate,
                writer->chunk_frames, scene->record.contacts ? "true" : "false");
    bool all = writer->shown->bodies.count == scene->bodies.count &&
               writer->shown->cloths.count == scene->cloths.count;
    text_format(json, "\"showsAll\":%s,", all ? "true" : "false");
    text_format(json, "\"quanta\":{\"place\":%g,\"turn\":%g,\"speed\":%g,\"spin\":%g,\"normal\":%g},\n",
                writer->plan.quantum, ORIENTATION_QUANTUM, SPEED_QUANTA * writer->plan.quantum, SPIN_QUANTUM,
                NORMAL_QUANTUM);
    viewer_scene_describe(writer->shown, json);
    text_add(json, "\"frames\":[");
    text_add(json, text_string(&writer->totals));
    text_add(json, "]}</script>\n");
    json->failed |= writer->totals.failed;
    writer->totals.count = 0;
    note_size(writer);
}

bool frames_write(TextStream *page, TrajectoryReader *reader, const ViewerScene *shown, FramesPlan plan,
                  FramesResult *result) {
    size_t width = BODY_CHANNELS * shown->bodies.count + 3 * shown->point_count + shown->joints.count +
                   skins_row_width(shown);
    size_t fitting = CHUNK_NUMBERS / (width + 1);
    int64_t *rows = memory_allocate(3 * width, sizeof *rows);
    FrameWriter writer = {.page = page,
                          .shown = shown,
                          .plan = plan,
                          .width = width,
                          .broken = memory_allocate(shown->header->scene.joints.count, sizeof(bool)),
                          .chunk_frames =
                              (uint32_t)fmin(fmax((double)fitting, FEWEST_CHUNK_FRAMES), MOST_CHUNK_FRAMES)};
    for (size_t i = 0; rows && i < COUNT_OF(writer.rows); i++) writer.rows[i] = rows + i * width;
    bool written = rows && writer.broken ? add_frames(&writer, reader) : error_no_memory(page->error);
    if (written && !writer.result.overflowed) describe(&writer);
    *result = writer.result;
    free(rows);
    free(writer.broken);
    text_free(&writer.packet);
    text_free(&writer.totals);
    return written && text_stream_flush(page);
}
