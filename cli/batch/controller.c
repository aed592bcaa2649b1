#include "cli/batch/controller.h"

#include <assert.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/batch/child.h"
#include "formats/asset/columns.h"
#include "formats/measure.h"
#include "formats/scenario/cues.h"

// For a program to end once its input has, or to tell how it ended.
#define GRACE_SECONDS 1.0

enum { SHOWN_BYTES = 200, TIME_DECIMALS = 9 };

// Each is a member of the line, with the rows by their names. A query has a list of rows.
static const RowTable TABLES[] = {ROWS_BODIES, ROWS_JOINTS, ROWS_QUERIES};

struct Controller {
    const char *command;
    const LiveView *view;
    Cues *cues;
    Child child;
    Selection everything;
    RowWriter *rows[COUNT_OF(TABLES)];
    uint64_t kept_columns[ROW_TABLE_COUNT]; // as bits
    RowTable table;                         // the one in hand,
    const char *name;                       // and the name in its last row
    Text line;
};

// Blanks are left out, but for what every joint and every hit is said to have.
static uint64_t find_kept_columns(RowTable table) {
    RowColumns columns = row_columns(table);
    assert(columns.count <= 64);
    uint64_t kept = 0;
    for (uint32_t i = 0; i < columns.count; i++)
        kept |= (uint64_t)columns_name_is(columns.items[i].name, "position velocity effort hit") << i;
    return kept;
}

static void add_cells(Text *line, RowTable table, uint64_t kept, const RowCell *cells) {
    RowColumns columns = row_columns(table);
    char lead = '{';
    for (uint32_t i = 1; i < columns.count; i++) {
        const char *name = columns.items[i].name;
        if (!cells[i].text && isnan(cells[i].number) && !(kept >> i & 1)) continue;
        text_add_char(line, lead);
        text_add_json(line, name);
        text_add_char(line, ':');
        if (cells[i].text)
            text_add_json(line, cells[i].text);
        else
            measure_add_value(line, cells[i].number, "null");
        lead = ',';
    }
    text_add_char(line, '}');
}

static void add_row(void *context, const RowCell *cells) {
    Controller *controller = context;
    Text *line = &controller->line;
    bool listed = controller->table == ROWS_QUERIES, fresh = cells[0].text != controller->name;
    if (controller->name) text_add(line, listed && fresh ? "]," : ",");
    if (fresh) {
        text_add_json(line, controller->name = cells[0].text);
        text_add(line, listed ? ":[" : ":");
    }
    add_cells(line, controller->table, controller->kept_columns[controller->table], cells);
}

static void write_state(Controller *controller) {
    const LiveView *view = controller->view;
    Text *line = &controller->line;
    line->count = 0;
    text_format(line, "{\"step\":%u,\"time\":", view->step.step);
    text_add_number(line, view->step.step / view->header.scene.rate, TIME_DECIMALS);
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        controller->table = TABLES[i];
        controller->name = NULL;
        if (TABLES[i] == ROWS_QUERIES && !view->header.scene.queries.count) continue;
        text_format(line, ",\"%s\":{", ROW_TABLE_NAMES[TABLES[i]]);
        rows_add_step(controller->rows[i], &view->step);
        text_add(line, TABLES[i] == ROWS_QUERIES && controller->name ? "]}" : "}");
    }
    text_add(line, "}\n");
}

Controller *controller_start(ControlOptions options, const LiveView *view, Cues *cues, Error *error) {
    Controller *controller = memory_allocate(1, sizeof *controller);
    if (!controller) {
        error_no_memory(error);
        return NULL;
    }
    *controller = (Controller){.command = options.command, .view = view, .cues = cues};
    bool ready = selection_make(&controller->everything, &view->header.scene, SELECT_ROWS, NULL, 0, error);
    for (size_t i = 0; ready && i < COUNT_OF(TABLES); i++) {
        controller->kept_columns[TABLES[i]] = find_kept_columns(TABLES[i]);
        controller->rows[i] =
            rows_create_visitor(TABLES[i], &view->header, &controller->everything, add_row, controller);
        ready = controller->rows[i] || error_no_memory(error);
    }
    if (ready && child_start(&controller->child, options.command,
                             options.timeout > 0 ? options.timeout : DEFAULT_CONTROL_TIMEOUT, error))
        return controller;
    controller_destroy(controller);
    return NULL;
}

void controller_destroy(Controller *controller) {
    if (!controller) return;
    child_stop(&controller->child, GRACE_SECONDS, false, NULL);
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        if (controller->rows[i]) rows_finish(controller->rows[i]);
    selection_free(&controller->everything);
    text_free(&controller->line);
    free(controller);
}

static void add_ending(Text *text, int status) {
    if (WIFSIGNALED(status))
        text_format(text, "was ended by the signal %d (%s)", WTERMSIG(status), sigdescr_np(WTERMSIG(status)));
    else
        text_format(text, "ended with status %d", WEXITSTATUS(status));
}

// What it did in place of answering.
static void describe_silence(Controller *controller, ChildReply reply, Text *text) {
    Child *child = &controller->child;
    bool has_begun = child->heard.count > child->taken;
    int status = 0;
    bool ended = child_stop(child, reply == CHILD_ENDED ? GRACE_SECONDS : 0, false, &status);
    if (reply == CHILD_ENDLESS) {
        text_format(text, "wrote a line that passes the limit of %d MiB", CHILD_LIMIT_LINE_BYTES >> 20);
    } else if (ended) {
        add_ending(text, status);
        text_add(text, " before it answered");
    } else if (reply == CHILD_ENDED) {
        text_add(text, "closed its output before it answered");
    } else {
        text_format(text, "%s in %g s; it must %s, and --control-timeout gives it longer",
                    reply == CHILD_DEAF ? "did not read its input" : "gave no answer", child->patience,
                    reply == CHILD_DEAF ? "read a line before each answer"
                    : has_begun         ? "end each answer with a newline"
                                        : "flush its output after each line");
    }
}

// The error holds the cause.
static void describe_answer(ChildLine answer, const Error *error, Text *text) {
    size_t shown = answer.size < SHOWN_BYTES ? answer.size : SHOWN_BYTES;
    while (shown && shown < answer.size && ((unsigned char)answer.text[shown] & 0xc0) == 0x80) shown--;
    char excerpt[SHOWN_BYTES + 1];
    snprintf(excerpt, sizeof excerpt, "%.*s", (int)shown, answer.text);
    text_add(text, "gave a wrong answer: ");
    text_add_printable(text, error_message(error));
    text_add(text, "\n  it wrote: ");
    text_add_printable(text, answer.size ? excerpt : "an empty line");
    if (shown < answer.size) text_add(text, "...");
    if (*excerpt != '[' && *excerpt != '{')
        text_add(text, "\n  its standard output is for answers alone; other text can go to standard error");
}

bool controller_consult(Controller *controller, World *world, Error *error) {
    uint32_t step = controller->view->step.step;
    write_state(controller);
    ChildLine answer = {"", 0};
    ChildReply reply =
        controller->line.failed ? CHILD_NO_MEMORY : child_ask(&controller->child, &controller->line, &answer);
    if (reply == CHILD_INTERRUPTED) return false;
    if (reply == CHILD_NO_MEMORY) return error_no_memory(error);
    IndexSet actions;
    if (reply == CHILD_ANSWERED &&
        cues_take(controller->cues, answer.text, answer.size, step, &actions, error)) {
        world_cue(world, actions);
        return true;
    }
    if (error->kind == ERROR_RUN) return false;
    Text cause = {0};
    if (reply == CHILD_ANSWERED)
        describe_answer(answer, error, &cause);
    else
        describe_silence(controller, reply, &cause);
    error_set(error, ERROR_RUN, "at step %u (%.6g s) the controller '%s' %s", step,
              step / controller->view->header.scene.rate, controller->command, text_string(&cause));
    text_free(&cause);
    return false;
}

// It may print what it likes as it ends. But one more answer shows that they were out of step with the states.
bool controller_finish(Controller *controller, const char *path, Text *messages, Error *error) {
    Child *child = &controller->child;
    child_close_input(child);
    ChildLine line;
    ChildReply reply = CHILD_ANSWERED;
    for (double end = clock_seconds() + child->patience; reply == CHILD_ANSWERED && clock_seconds() < end;) {
        reply = child_ask(child, &(Text){0}, &line);
        if (reply == CHILD_ANSWERED && cues_look_like(line.text, line.size))
            return error_set(error, ERROR_RUN,
                             "the controller '%s' gave more answers than there are steps; it must write one "
                             "line for each that it reads",
                             controller->command);
    }
    if (reply == CHILD_NO_MEMORY) return error_no_memory(error);
    const char *warning = cues_warning(controller->cues);
    if (warning) text_format(messages, "%s: warning: in an answer of the controller: %s\n", path, warning);
    int status = 0;
    bool ended = child_stop(child, reply == CHILD_ENDED ? child->patience : 0, true, &status);
    if (ended && status == 0) return true;
    text_format(messages, "%s: warning: after the last step the controller ", path);
    if (ended)
        add_ending(messages, status);
    else
        text_add(messages, "did not end with its input, and was killed");
    text_add_char(messages, '\n');
    return true;
}
