// topple info: summarises a dump or a scenario.
#include <string.h>

#include "cli/batch/simulate.h"
#include "cli/command.h"
#include "cli/console/diagnostics.h"
#include "cli/reports/facts.h"
#include "formats/file.h"
#include "formats/trajectory/reader.h"
#include "sim/cloth/cloth.h"

typedef struct InfoOptions {
    bool json;
} InfoOptions;

static const char *const PHASE_NAMES[PHASE_COUNT] = {[PHASE_VERTICAL] = "vertical",
                                                     [PHASE_HORIZONTAL] = "horizontal",
                                                     [PHASE_SHEARING] = "shearing",
                                                     [PHASE_BENDING] = "bending"};

static void add_time(Facts *facts, const Scene *scene, uint32_t steps) {
    facts_add_number(facts, "steps", steps, NULL);
    facts_add_number(facts, "rate", scene->rate, "steps a second");
    facts_add_number(facts, "duration", steps / scene->rate, "s");
}

static void add_contents(Facts *facts, const Scene *scene) {
    size_t kinds[BODY_DYNAMIC + 1] = {0};
    for (size_t i = 0; i < scene->bodies.count; i++) kinds[scene->bodies.items[i].kind]++;
    facts_add_count(facts, "bodies", scene->bodies.count);
    facts_add_count(facts, "static_bodies", kinds[BODY_STATIC]);
    facts_add_count(facts, "kinematic_bodies", kinds[BODY_KINEMATIC]);
    facts_add_count(facts, "dynamic_bodies", kinds[BODY_DYNAMIC]);
    facts_add_count(facts, "joints", scene->joints.count);
    facts_add_count(facts, "cloths", scene->cloths.count);
    facts_add_count(facts, "particles", scene_count_vertices(scene));
    facts_add_count(facts, "queries", scene->queries.count);
}

static void add_recording(Facts *facts, RecordSettings record) {
    facts_add_number(facts, "record_every", record.every, record.every == 1 ? "step" : "steps");
    facts_add_number(facts, "record_precision", record.precision, record.precision > 0 ? "m" : "(every bit)");
    facts_add_truth(facts, "record_events", record.events);
    facts_add_truth(facts, "record_joints", record.joints);
    facts_add_truth(facts, "record_contacts", record.contacts);
}

static void add_measures(Facts *facts, const MeasureResults *measures) {
    if (facts->json) {
        facts_begin(facts, "measures");
        measure_results_add_json(&facts->text, measures);
    }
    for (size_t i = 0; !facts->json && i < measures->list.count; i++) {
        facts_add_text(facts, "measure", measures->list.items[i].name);
        text_add(&facts->text, ": ");
        text_add_printable(&facts->text,
                           measure_reading(measures->list.items[i].value, measures->list.items[i].unit).text);
    }
}

static Status add_dump(Facts *facts, const char *path) {
    Error error = {0};
    TrajectoryReader *reader = trajectory_reader_open(path, 0, &error);
    if (!reader) return print_failure(&error);
    const TrajectorySummary *summary =
        trajectory_reader_verify(reader, &error) ? trajectory_reader_summary(reader, &error) : NULL;
    if (summary) {
        const TrajectoryHeader *header = trajectory_reader_header(reader);
        facts_add_text(facts, "kind", "dump");
        facts_add_truth(facts, "partial", summary->partial);
        add_time(facts, &header->scene, summary->last_step);
        if (summary->partial) facts_add_count(facts, "planned_steps", header->scene.steps);
        facts_add_count(facts, "frames", summary->frame_count);
        add_contents(facts, &header->scene);
        add_recording(facts, header->scene.record);
        facts_add_count(facts, "bytes", summary->bytes);
        facts_add_hash(facts, "hash", summary->run_hash);
        facts_add_hash(facts, "input_hash", header->input_hash);
        facts_add_number(facts, "physics_revision", header->physics_revision, NULL);
        facts_add_number(facts, "format_version", header->version, NULL);
        add_measures(facts, trajectory_reader_measures(reader));
    }
    trajectory_reader_close(reader);
    return summary ? STATUS_OK : print_failure(&error);
}

static void add_cloth_json(Text *text, const char *cloth, const CookedCloth *summary) {
    text_add(text, "{\"first_cloth\":");
    text_add_json(text, cloth);
    text_format(text, ",\"cloths\":%u,\"particles\":%u,", summary->cloth_count, summary->particles);
    if (summary->substep > 0) {
        text_format(text, "\"triangles\":%u,\"substep\":%.2g}", summary->triangles, (double)summary->substep);
        return;
    }
    text_format(text, "\"tethers\":%u,\"phases\":{", summary->tethers);
    for (size_t phase = 0; phase < PHASE_COUNT; phase++)
        text_format(text, "%s\"%s\":{\"constraints\":%u,\"sets\":%u}", phase ? "," : "", PHASE_NAMES[phase],
                    summary->constraints[phase], summary->sets[phase]);
    text_add(text, "}}");
}

static void add_cloth_lines(Facts *facts, const char *cloth, const CookedCloth *summary) {
    facts_add_text(facts, summary->substep > 0 ? "fabric_of" : "links_of", cloth);
    if (summary->cloth_count > 1) text_format(&facts->text, " and %u more", summary->cloth_count - 1);
    facts_add_count(facts, "__particles", summary->particles);
    if (summary->substep > 0) {
        facts_add_count(facts, "__triangles", summary->triangles);
        facts_begin(facts, "__substep");
        text_format(&facts->text, "about %.2g s", (double)summary->substep);
        return;
    }
    facts_add_count(facts, "__tethers", summary->tethers);
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        char key[32];
        snprintf(key, sizeof key, "__%s", PHASE_NAMES[phase]);
        facts_begin(facts, key);
        text_format(&facts->text, "%u constraints in %u sets", summary->constraints[phase],
                    summary->sets[phase]);
    }
}

static Status add_cloths(Facts *facts, const Scene *scene) {
    CookedClothArray cooked = {0};
    Error error = {0};
    bool ok = cloths_describe(scene, &cooked, &error);
    if (facts->json) {
        facts_begin(facts, "fabrics");
        text_add_char(&facts->text, '[');
    }
    for (size_t i = 0; ok && i < cooked.count; i++) {
        const CookedCloth *summary = &cooked.items[i];
        const char *cloth = scene->cloths.items[summary->first_cloth].name;
        if (facts->json && i) text_add_char(&facts->text, ',');
        if (facts->json)
            add_cloth_json(&facts->text, cloth, summary);
        else
            add_cloth_lines(facts, cloth, summary);
    }
    if (facts->json) text_add_char(&facts->text, ']');
    ARRAY_FREE(cooked);
    return ok ? STATUS_OK : print_failure(&error);
}

static Status add_scenario(Facts *facts, const char *path) {
    Scenario scenario = {0};
    ErrorKind loaded = scenario_load(&scenario, path, (ScenarioOptions){.allow_fragment = true});
    Status status = diagnostics_print(&scenario, loaded, path);
    facts_add_text(facts, "kind", scenario.fragment ? "fragment" : "scenario");
    if (status == STATUS_OK && !scenario.fragment) {
        const Scene *scene = &scenario.scene;
        add_time(facts, scene, scene->steps);
        add_contents(facts, scene);
        facts_add_count(facts, "timeline_actions", scene->timeline.count);
        facts_add_count(facts, "expectations", scene->expectations.count);
        add_recording(facts, scene->record);
        facts_add_hash(facts, "input_hash", scenario.input_hash);
        status = add_cloths(facts, scene);
    }
    scenario_free(&scenario);
    return status;
}

static Status info(const void *options, Operands operands) {
    const char *path = operands.items[0];
    Facts facts = {.json = ((const InfoOptions *)options)->json};
    facts_add_text(&facts, "file", path);
    bool is_dump = file_has_ending(path, ".traj") || trajectory_has_magic(path);
    Status status = is_dump ? add_dump(&facts, path) : add_scenario(&facts, path);
    facts_end(&facts);
    const char *text = text_string(&facts.text);
    if (status == STATUS_OK && facts.text.failed) status = print_no_memory();
    if (status == STATUS_OK) fputs(text, stdout);
    text_free(&facts.text);
    return status;
}

static const Flag FLAGS[] = {
    {"json", FLAG_SWITCH, offsetof(InfoOptions, json), .help = "print one line of JSON"},
    {0},
};

const Command INFO_COMMAND = {
    .name = "info",
    .summary = "summarise a dump or a scenario",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "Says what a dump or a scenario holds. For a dump it also tests every checksum and gives the "
        "run's hash; for a scenario it lists each cloth fabric's phases.",
    .examples = (const char *const[]){"topple info starter.yaml", "topple info starter.traj --json", NULL},
    .flags = FLAGS,
    .options_size = sizeof(InfoOptions),
    .run = info,
};
