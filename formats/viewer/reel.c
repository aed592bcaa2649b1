// A frame is a row of whole numbers: each channel of all bodies in turn, x, y and z of all cloth points, and a
// flag for each broken joint. Each is stored as its distance from a line through the two frames before it. The
// contacts follow, as their count and a place and a normal for each.
#include "formats/viewer/reel.h"

#include <string.h>

#include "formats/viewer/packet.h"
#include "sim/math/functions.h"

enum { BODY_CHANNELS = 14, FLAG_ASLEEP = 1, FLAG_DISABLED = 2 };
// A chunk of this many numbers unpacks within a frame of the display.
enum { CHUNK_NUMBERS = 1 << 19, FEWEST_CHUNK_FRAMES = 4, MOST_CHUNK_FRAMES = 256 };
#define ORIENTATION_QUANTUM 2e-5
#define SPEED_QUANTA 10  // of position, in one of speed
#define SPIN_QUANTUM 0.1 // degrees a second
#define NORMAL_QUANTUM 0.01
#define STEP_SLACK 1e-6

typedef struct Reel {
    TextStream *page;
    const ViewerCast *cast;
    ReelPlan plan;
    size_t width;     // of a row
    int64_t *rows[3]; // the present one and the two before it
    bool *broken;     // for each of the scene's joints, as far as events tell
    uint32_t chunk_frames;
    Text packet, totals;
    ReelResult result;
} Reel;

static void fill_bodies(const Reel *reel, const BodyState *bodies, int64_t *row) {
    size_t count = reel->cast->bodies.count;
    const double place = reel->plan.quantum, speed = SPEED_QUANTA * place;
    const double turn = ORIENTATION_QUANTUM, spin = SPIN_QUANTUM * MATH_RADIANS_PER_DEGREE;
    const double quanta[BODY_CHANNELS] = {place, place, place, turn, turn, turn, turn,
                                          speed, speed, speed, spin, spin, spin, 1};
    for (size_t i = 0; i < count; i++) {
        const BodyState *body = &bodies[reel->cast->bodies.items[i]];
        Quat q = body->pose.orientation;
        DVec3 p = body->pose.position, axis = dvec3_from(quat_vector(q));
        DVec3 v = dvec3_from(body->velocity), w = dvec3_from(body->angular_velocity);
        int flags = body->asleep * FLAG_ASLEEP + body->disabled * FLAG_DISABLED;
        const double values[BODY_CHANNELS] = {p.x, p.y, p.z, axis.x, axis.y, axis.z, (double)q.w,
                                              v.x, v.y, v.z, w.x,    w.y,    w.z,    flags};
        for (size_t c = 0; c < BODY_CHANNELS; c++) row[c * count + i] = packet_round(values[c], quanta[c]);
    }
}

static void fill_row(const Reel *reel, const TrajectoryFrame *frame, int64_t *row) {
    const ViewerCast *cast = reel->cast;
    fill_bodies(reel, frame->bodies, row);
    row += BODY_CHANNELS * cast->bodies.count;
    for (size_t i = 0; i < cast->cloths.count; i++) {
        const uint32_t *range = cast->header->first_point + cast->cloths.items[i];
        for (uint32_t p = range[0]; p < range[1]; p++, row++) {
            row[0] = packet_round(frame->points[p].x, reel->plan.quantum);
            row[cast->point_count] = packet_round(frame->points[p].y, reel->plan.quantum);
            row[2 * cast->point_count] = packet_round(frame->points[p].z, reel->plan.quantum);
        }
    }
    row += 2 * cast->point_count;
    for (size_t i = 0; i < cast->joints.count; i++)
        row[i] =
            frame->joints ? frame->joints[cast->joints.items[i]].broken : reel->broken[cast->joints.items[i]];
}

static bool is_shown(const Reel *reel, const ContactState *contact) {
    const uint32_t *places = reel->cast->places;
    return (contact->a != NO_INDEX && places[contact->a] != NO_INDEX) ||
           (contact->b != NO_INDEX && places[contact->b] != NO_INDEX);
}

static void pack_contacts(Reel *reel, ContactStateArray contacts) {
    int64_t count = 0, before[6] = {0};
    for (size_t i = 0; i < contacts.count; i++) count += is_shown(reel, &contacts.items[i]);
    packet_add(&reel->packet, count);
    for (size_t i = 0; i < contacts.count; i++) {
        if (!is_shown(reel, &contacts.items[i])) continue;
        DVec3 p = contacts.items[i].position, n = dvec3_from(contacts.items[i].normal);
        const double values[] = {p.x, p.y, p.z, n.x, n.y, n.z};
        for (size_t c = 0; c < COUNT_OF(values); c++) {
            int64_t number = packet_round(values[c], c < 3 ? reel->plan.quantum : NORMAL_QUANTUM);
            packet_add(&reel->packet, number - before[c]);
            before[c] = number;
        }
    }
}

static void note_size(Reel *reel) {
    const TextStream *page = reel->page;
    reel->result.overflowed = page->file.size + page->text.count + reel->totals.count > reel->plan.byte_limit;
}

static void end_chunk(Reel *reel) {
    if (!reel->packet.count && !reel->packet.failed) return;
    text_format(&reel->page->text, "<script type=\"text/plain\" class=\"chunk-%u\">", reel->plan.number);
    packet_send(&reel->packet, &reel->page->text);
    text_add(&reel->page->text, "</script>\n");
    text_stream_drain(reel->page);
    note_size(reel);
}

static void add_frame(Reel *reel, const TrajectoryStep *step) {
    int64_t *row = reel->rows[2], *last = reel->rows[0], *older = reel->rows[1];
    uint32_t place = reel->result.frame_count % reel->chunk_frames;
    fill_row(reel, step->frame, row);
    for (size_t i = 0; i < reel->width; i++)
        packet_add(&reel->packet, row[i] - (place == 0 ? 0 : place == 1 ? last[i] : 2 * last[i] - older[i]));
    memcpy(reel->rows, (int64_t *[]){row, last, older}, sizeof reel->rows);
    pack_contacts(reel, step->frame->contacts);

    Totals totals = step->frame->totals;
    text_format(&reel->totals, "%s[%u,%.7g,%.10g,%u,%u]", reel->result.frame_count ? "," : "", step->step,
                isfinite(totals.kinetic) ? totals.kinetic : 0,
                isfinite(totals.potential) ? totals.potential : 0, totals.awake, totals.contacts);
    reel->result.frame_count++;
    reel->result.last_step = step->step;
    if (place + 1 == reel->chunk_frames) end_chunk(reel);
}

// A joint's break is an event of an earlier step, so where only events tell of it, reading starts at step 0.
static bool add_frames(Reel *reel, TrajectoryReader *reader) {
    const ReelPlan *plan = &reel->plan;
    RecordSettings record = reel->cast->header->scene.record;
    trajectory_reader_seek(reader,
                           record.events && !record.joints && reel->cast->joints.count ? 0 : plan->first);
    double due = plan->first;
    while (!reel->page->failed && !reel->result.overflowed) {
        const TrajectoryStep *step;
        ReadResult read = trajectory_reader_next(reader, &step, reel->page->error);
        if (read == READ_FAILED) return false;
        if (read == READ_END || step->step > plan->last) break;
        for (size_t i = 0; i < step->events.count; i++)
            if (step->events.items[i].kind == EVENT_JOINT_BREAK) reel->broken[step->events.items[i].a] = true;
        double now = step->step + STEP_SLACK;
        if (!step->frame || (now < due && step->step != plan->last && step->step != plan->marked)) continue;
        add_frame(reel, step);
        due = plan->first + (floor((now - plan->first) / plan->spacing) + 1) * plan->spacing;
    }
    end_chunk(reel);
    return true;
}

static void describe(Reel *reel) {
    const Scene *scene = &reel->cast->header->scene;
    Text *json = &reel->page->text;
    text_format(json, "<script type=\"application/json\" class=\"run\">{\"label\":");
    text_add_json(json, reel->plan.label);
    text_format(json, ",\"rate\":%.17g,\"chunkFrames\":%u,\"hasContacts\":%s,\n", scene->rate,
                reel->chunk_frames, scene->record.contacts ? "true" : "false");
    text_format(json, "\"quanta\":{\"place\":%g,\"turn\":%g,\"speed\":%g,\"spin\":%g,\"normal\":%g},\n",
                reel->plan.quantum, ORIENTATION_QUANTUM, SPEED_QUANTA * reel->plan.quantum, SPIN_QUANTUM,
                NORMAL_QUANTUM);
    viewer_cast_describe(reel->cast, json);
    text_add(json, "\"frames\":[");
    text_add(json, text_string(&reel->totals));
    text_add(json, "]}</script>\n");
    json->failed |= reel->totals.failed;
    reel->totals.count = 0;
    note_size(reel);
}

bool reel_write(TextStream *page, TrajectoryReader *reader, const ViewerCast *cast, ReelPlan plan,
                ReelResult *result) {
    size_t width = BODY_CHANNELS * cast->bodies.count + 3 * cast->point_count + cast->joints.count;
    size_t fitting = CHUNK_NUMBERS / (width + 1);
    int64_t *rows = memory_allocate(3 * width, sizeof *rows);
    Reel reel = {.page = page,
                 .cast = cast,
                 .plan = plan,
                 .width = width,
                 .broken = memory_allocate(cast->header->scene.joints.count, sizeof(bool)),
                 .chunk_frames = (uint32_t)fmin(fmax((double)fitting, FEWEST_CHUNK_FRAMES), MOST_CHUNK_FRAMES)};
    for (size_t i = 0; rows && i < COUNT_OF(reel.rows); i++) reel.rows[i] = rows + i * width;
    bool written = rows && reel.broken ? add_frames(&reel, reader) : error_no_memory(page->error);
    if (written && !reel.result.overflowed) describe(&reel);
    *result = reel.result;
    free(rows);
    free(reel.broken);
    text_free(&reel.packet);
    text_free(&reel.totals);
    return written && text_stream_flush(page);
}
