#include "formats/export/rows.h"

#include <assert.h>

#include "formats/drawing/poser.h"
#include "formats/text.h"
#include "formats/trajectory/solver_log.h"
#include "sim/math/functions.h"

enum { FLUSH_BYTES = 1 << 16, TIME_DECIMALS = 9 };

struct RowWriter {
    RowTable table;
    bool json;
    const TrajectoryHeader *header;
    const Scene *scene;
    const Selection *selection;
    FILE *stream;
    Text text;
    Text lead; // the step and the time, which every row of a step starts with
    RowColumns columns;
    uint32_t column; // the next one
    Poser poser;
    RowVisitor *visit;
    void *context;
    RowCell *cells; // for `visit`
    struct {
        int place, length, speed, spin; // a place is a double, and a length a float
    } decimals;
};

static const char *const EVENT_NAMES[] = {"touch_found", "touch_lost", "trigger_enter", "trigger_exit",
                                          "joint_break", "sleep",      "wake"};

static Text *next_field(RowWriter *writer) {
    Text *text = &writer->text;
    assert(writer->column < writer->columns.count);
    const char *name = writer->columns.items[writer->column++].name;
    text_add_char(text, ',');
    if (!writer->json) return text;
    text_add_char(text, '"');
    text_add(text, name);
    text_add_char(text, '"');
    text_add_char(text, ':');
    return text;
}

// False for a writer that prints.
static bool keep_cell(RowWriter *writer, double number, const char *text) {
    assert(writer->column < writer->columns.count);
    if (writer->visit) writer->cells[writer->column++] = (RowCell){number, text};
    return writer->visit != NULL;
}

static void add_blanks(RowWriter *writer, int count) {
    for (int i = 0; i < count; i++)
        if (!keep_cell(writer, (double)NAN, NULL)) text_add(next_field(writer), writer->json ? "null" : "");
}

static void add_name(RowWriter *writer, const char *name) {
    if (!keep_cell(writer, (double)NAN, name))
        (writer->json ? text_add_json : text_add_csv)(next_field(writer), name);
}

static void add_body_name(RowWriter *writer, uint32_t body) {
    if (body == NO_INDEX)
        add_blanks(writer, 1);
    else
        add_name(writer, writer->scene->bodies.items[body].name);
}

static void add_integer(RowWriter *writer, uint64_t value) {
    if (!keep_cell(writer, (double)value, NULL)) text_add_integer(next_field(writer), value);
}

static void add_number(RowWriter *writer, double value, int decimals) {
    if (writer->json && !isfinite(value))
        add_blanks(writer, 1);
    else if (!keep_cell(writer, value, NULL))
        text_add_number(next_field(writer), value, decimals);
}

// For what `record.precision` does not round.
static void add_float(RowWriter *writer, float value) { add_number(writer, (double)value, TEXT_EXACT_FLOAT); }

static void add_vector(RowWriter *writer, DVec3 vector, int decimals) {
    add_number(writer, vector.x, decimals);
    add_number(writer, vector.y, decimals);
    add_number(writer, vector.z, decimals);
}

static void flush(RowWriter *writer) {
    if (!writer->text.failed && writer->text.count)
        (void)fwrite(writer->text.items, 1, writer->text.count, writer->stream);
    writer->text.count = 0;
}

static void begin_row(RowWriter *writer) {
    if (!writer->visit) text_add_bytes(&writer->text, writer->lead.items, writer->lead.count);
    writer->column = 0;
}

static void end_row(RowWriter *writer) {
    assert(writer->column == writer->columns.count);
    if (writer->visit) {
        writer->visit(writer->context, writer->cells);
        return;
    }
    if (writer->json) text_add_char(&writer->text, '}');
    text_add_char(&writer->text, '\n');
    if (writer->text.count >= FLUSH_BYTES) flush(writer);
}

static void add_bodies(RowWriter *writer, const TrajectoryStep *step) {
    for (uint32_t i = writer->scene->static_count; i < writer->scene->bodies.count; i++) {
        if (!writer->selection->bodies[i]) continue;
        const BodyState *body = &step->frame->bodies[i];
        begin_row(writer);
        add_body_name(writer, i);
        add_vector(writer, body->pose.position, writer->decimals.place);
        add_vector(writer, dvec3_from(quat_vector(body->pose.orientation)), writer->decimals.length);
        add_number(writer, (double)body->pose.orientation.w, writer->decimals.length);
        add_vector(writer, dvec3_from(body->velocity), writer->decimals.speed);
        add_vector(writer, dvec3_scale(dvec3_from(body->angular_velocity), 1 / MATH_RADIANS_PER_DEGREE),
                   writer->decimals.spin);
        add_integer(writer, body->asleep);
        end_row(writer);
    }
}

static void add_cloth(RowWriter *writer, const TrajectoryStep *step) {
    const uint32_t *first = writer->header->first_point;
    for (uint32_t i = 0; i < writer->scene->cloths.count; i++)
        for (uint32_t point = first[i]; writer->selection->cloths[i] && point < first[i + 1]; point++) {
            begin_row(writer);
            add_name(writer, writer->scene->cloths.items[i].name);
            add_integer(writer, point - first[i]);
            add_vector(writer, step->frame->points[point], writer->decimals.place);
            end_row(writer);
        }
}

// It is stored as a float, and an older dump lacks it.
static void add_later_float(RowWriter *writer, double value) {
    if (isnan(value))
        add_blanks(writer, 1);
    else
        add_float(writer, (float)value);
}

static void add_joint_cell(RowWriter *writer, const SceneJoint *joint, double value) {
    add_later_float(writer, row_column_suits(writer->column, joint) ? value : (double)NAN);
}

static void add_joint_motion(RowWriter *writer, const SceneJoint *joint, const JointState *state) {
    const double degree = MATH_RADIANS_PER_DEGREE;
    add_joint_cell(writer, joint, (double)state->velocity / (joint->kind == JOINT_REVOLUTE ? degree : 1));
    add_joint_cell(writer, joint, (double)state->effort);
    for (int i = 0; i < 6; i++)
        add_joint_cell(writer, joint,
                       (double)vec3_component(i < 3 ? state->reaction_force : state->reaction_torque, i % 3));
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        add_joint_cell(writer, joint, (double)state->axes[axis].position / (axis >= AXIS_TWIST ? degree : 1));
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        add_joint_cell(writer, joint, (double)state->axes[axis].velocity / (axis >= AXIS_TWIST ? degree : 1));
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        add_joint_cell(writer, joint, (double)state->axes[axis].effort);
}

static void add_skin(RowWriter *writer, const TrajectoryStep *step) {
    const Scene *scene = writer->scene;
    if (!writer->poser.vertices && !poser_create(&writer->poser, scene)) writer->text.failed = true;
    for (uint32_t i = 0; writer->poser.vertices && i < scene->characters.count; i++) {
        if (!writer->selection->characters[i]) continue;
        const SceneCharacter *character = &scene->characters.items[i];
        const Vec3 *vertices = poser_skin(&writer->poser, scene, i, step->step);
        for (uint32_t vertex = 0; vertex < scene_character_mesh(scene, character)->vertex_count; vertex++) {
            begin_row(writer);
            add_name(writer, character->name);
            add_integer(writer, vertex);
            add_vector(writer, world_pose_apply(character->pose, vertices[vertex]), writer->decimals.place);
            end_row(writer);
        }
    }
}

static void add_joints(RowWriter *writer, const TrajectoryStep *step) {
    for (uint32_t i = 0; step->frame->joints && i < writer->scene->joints.count; i++) {
        if (!writer->selection->joints[i]) continue;
        const SceneJoint *joint = &writer->scene->joints.items[i];
        JointState state = step->frame->joints[i];
        begin_row(writer);
        add_name(writer, joint->name);
        if (joint->kind == JOINT_REVOLUTE)
            add_number(writer, (double)state.position / MATH_RADIANS_PER_DEGREE, writer->decimals.place);
        else if (joint->kind == JOINT_PRISMATIC || joint->kind == JOINT_DISTANCE)
            add_number(writer, (double)state.position, writer->decimals.length);
        else
            add_blanks(writer, 1);
        add_float(writer, state.force);
        add_float(writer, state.torque);
        add_integer(writer, state.broken);
        add_joint_motion(writer, joint, &state);
        end_row(writer);
    }
}

static bool has_body(const RowWriter *writer, uint32_t body) {
    return body != NO_INDEX && writer->selection->bodies[body];
}

static void add_contacts(RowWriter *writer, const TrajectoryStep *step) {
    for (size_t i = 0; i < step->frame->contacts.count; i++) {
        const ContactState *contact = &step->frame->contacts.items[i];
        if (!has_body(writer, contact->a) && !has_body(writer, contact->b)) continue;
        begin_row(writer);
        add_body_name(writer, contact->a);
        add_body_name(writer, contact->b);
        add_vector(writer, contact->position, writer->decimals.place);
        add_vector(writer, dvec3_from(contact->normal), writer->decimals.length);
        add_number(writer, (double)contact->separation, writer->decimals.length);
        add_float(writer, contact->impulse);
        end_row(writer);
    }
}

static void add_events(RowWriter *writer, const TrajectoryStep *step) {
    for (size_t i = 0; i < step->events.count; i++) {
        Event event = step->events.items[i];
        bool of_joint = event.kind == EVENT_JOINT_BREAK;
        if (!(of_joint ? writer->selection->joints : writer->selection->bodies)[event.a] &&
            !has_body(writer, event.b))
            continue;
        begin_row(writer);
        add_name(writer, EVENT_NAMES[event.kind]);
        add_name(writer, of_joint ? writer->scene->joints.items[event.a].name
                                  : writer->scene->bodies.items[event.a].name);
        add_body_name(writer, event.b);
        add_float(writer, event.impulse);
        end_row(writer);
    }
}

static void add_queries(RowWriter *writer, const TrajectoryStep *step) {
    enum { MEASURES = 7 }; // the distance, the point and the normal
    for (size_t i = 0; i < step->hits.count; i++) {
        const QueryHit *hit = &step->hits.items[i];
        const Query *query = &writer->scene->queries.items[hit->query];
        if (!writer->selection->queries[hit->query] && !has_body(writer, hit->body)) continue;
        begin_row(writer);
        add_name(writer, query->name);
        add_body_name(writer, hit->body);
        if (hit->body == NO_INDEX || query->kind == QUERY_OVERLAP) {
            add_blanks(writer, MEASURES);
        } else {
            add_number(writer, (double)hit->distance, writer->decimals.length);
            add_vector(writer, hit->position, writer->decimals.place);
            add_vector(writer, dvec3_from(hit->normal), writer->decimals.length);
        }
        end_row(writer);
    }
}

static void add_hash(RowWriter *writer, uint64_t hash) {
    const char *quote = writer->json ? "\"" : "";
    if (keep_cell(writer, (double)NAN, NULL)) return;
    text_add(next_field(writer), quote);
    text_add_hash(&writer->text, hash);
    text_add(&writer->text, quote);
}

static void add_totals(RowWriter *writer, const TrajectoryStep *step) {
    Totals totals = step->frame->totals;
    begin_row(writer);
    add_number(writer, totals.kinetic, TEXT_EXACT_DOUBLE);
    add_number(writer, totals.potential, TEXT_EXACT_DOUBLE);
    add_integer(writer, totals.awake);
    add_integer(writer, totals.contacts);
    add_hash(writer, step->hash);
    DVec3 linear = totals.momentum, angular = totals.angular_momentum;
    const double later[] = {totals.elastic, linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
    for (size_t i = 0; i < COUNT_OF(later); i++) add_later_float(writer, later[i]);
    end_row(writer);
}

// All but the substeps are stored to three digits.
static void add_solver(RowWriter *writer, const TrajectoryStep *step) {
    if (!step->frame->has_solver) return;
    begin_row(writer);
    for (SolverFigure figure = 0; figure < FIGURE_COUNT; figure++) {
        float value = solver_report_figure(&step->frame->solver, figure).value;
        if (figure == FIGURE_SUBSTEPS || !isfinite(value) || writer->visit)
            add_float(writer, value);
        else
            text_format(next_field(writer), "%.3g", (double)value);
    }
    for (SolverFigure figure = 0; figure < FIGURE_COUNT; figure++) {
        Worst worst = solver_report_figure(&step->frame->solver, figure);
        add_body_name(writer, worst.a);
        if (solver_figure_has_pair(figure)) add_body_name(writer, worst.b);
    }
    end_row(writer);
}

static const struct {
    void (*add)(RowWriter *writer, const TrajectoryStep *step);
    bool needs_frame;
    uint32_t parts;
} TABLES[ROW_TABLE_COUNT] = {
    [ROWS_BODIES] = {add_bodies, true, TRAJECTORY_BODIES},
    [ROWS_CLOTH] = {add_cloth, true, TRAJECTORY_CLOTH},
    [ROWS_JOINTS] = {add_joints, true, TRAJECTORY_JOINTS},
    [ROWS_CONTACTS] = {add_contacts, true, 0},
    [ROWS_EVENTS] = {add_events, false, 0},
    [ROWS_QUERIES] = {add_queries, false, 0},
    [ROWS_TOTALS] = {add_totals, true, 0},
    [ROWS_SOLVER] = {add_solver, true, 0},
    [ROWS_SKIN] = {add_skin, true, 0},
};

const char *const ROW_FORMAT_NAMES[] = {"csv", "jsonl", NULL};

uint32_t rows_parts(RowTable table) { return TABLES[table].parts; }

bool rows_need_frames(RowTable table) { return TABLES[table].needs_frame; }

bool rows_are_recorded(RowTable table, const Scene *scene) {
    RecordSettings record = scene->record;
    return (table != ROWS_JOINTS || record.joints) && (table != ROWS_CONTACTS || record.contacts) &&
           (table != ROWS_EVENTS || record.events);
}

RowWriter *rows_create(RowTable table, RowFormat format, const TrajectoryHeader *header,
                       const Selection *selection, FILE *stream) {
    RowWriter *writer = memory_allocate(1, sizeof *writer);
    if (!writer) return NULL;
    *writer =
        (RowWriter){.table = table,
                    .json = format == ROWS_JSONL,
                    .header = header,
                    .scene = &header->scene,
                    .selection = selection,
                    .stream = stream,
                    .columns = row_columns(table),
                    .decimals = {TEXT_EXACT_DOUBLE, TEXT_EXACT_FLOAT, TEXT_EXACT_FLOAT, TEXT_EXACT_DOUBLE}};
    Quanta quanta = trajectory_quanta(header->scene.record.precision);
    if (quanta.position > 0) {
        writer->decimals.place = writer->decimals.length = text_decimals(quanta.position);
        writer->decimals.speed = text_decimals(quanta.speed);
        writer->decimals.spin = text_decimals(quanta.degrees_per_second);
    }
    if (writer->json) return writer;
    text_add(&writer->text, "step,time");
    for (uint32_t i = 0; i < writer->columns.count; i++)
        text_format(&writer->text, ",%s", writer->columns.items[i].name);
    text_add_char(&writer->text, '\n');
    return writer;
}

RowWriter *rows_create_visitor(RowTable table, const TrajectoryHeader *header, const Selection *selection,
                               RowVisitor *visit, void *context) {
    RowCell *cells = memory_allocate(row_columns(table).count, sizeof *cells);
    RowWriter *writer = cells ? rows_create(table, ROWS_JSONL, header, selection, NULL) : NULL;
    if (!writer) {
        free(cells);
        return NULL;
    }
    writer->json = false;
    writer->visit = visit;
    writer->context = context;
    writer->cells = cells;
    return writer;
}

static void set_lead(RowWriter *writer, const TrajectoryStep *step) {
    Text *lead = &writer->lead;
    lead->count = 0;
    text_add(lead, writer->json ? "{\"step\":" : "");
    text_add_integer(lead, step->step);
    text_add(lead, writer->json ? ",\"time\":" : ",");
    text_add_number(lead, step->step / writer->scene->rate, TIME_DECIMALS);
    writer->text.failed |= lead->failed;
}

void rows_add_step(RowWriter *writer, const TrajectoryStep *step) {
    if (TABLES[writer->table].needs_frame && !step->frame) return;
    if (!writer->visit) set_lead(writer, step);
    TABLES[writer->table].add(writer, step);
}

bool rows_finish(RowWriter *writer) {
    flush(writer);
    bool whole = !writer->text.failed;
    text_free(&writer->text);
    text_free(&writer->lead);
    poser_free(&writer->poser);
    free(writer->cells);
    free(writer);
    return whole;
}
