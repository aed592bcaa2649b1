#include "formats/scenario/cues.h"

#include <jansson.h>
#include <string.h>

#include "formats/scenario/build/build.h"
#include "formats/scenario/check.h"
#include "formats/scenario/cues_state.h"
#include "formats/scenario/parse.h"

// The step of an action that is never played.
#define NEVER UINT32_MAX

void cues_destroy(Cues *cues) {
    if (!cues) return;
    if (cues->scene) ARRAY_FREE(cues->scene->timeline);
    for (size_t i = 0; i < cues->targets.count; i++) ARRAY_FREE(cues->targets.items[i]);
    ARRAY_FREE(cues->targets);
    ARRAY_FREE(cues->taken);
    ARRAY_FREE(cues->draft.timeline);
    build_free(&cues->builder);
    bind_free(&cues->binding);
    arena_free(&cues->arena);
    free(cues);
}

static bool reserve(Cues *cues, ActionKind kind, IndexSet targets, uint32_t axis) {
    return ARRAY_PUSH(cues->scene->timeline,
                      (Action){.kind = kind, .step = NEVER, .targets = targets, .axis = axis});
}

static bool reserve_drives(Cues *cues, uint32_t index) {
    const SceneJoint *joint = &cues->scene->joints.items[index];
    IndexSet target = {&cues->joints[index], 1};
    cues->joints[index] = index;
    cues->has_slerp[index] |= joint->kind == JOINT_D6 && joint->d6.slerp.enabled;
    if (joint->kind == JOINT_REVOLUTE || joint->kind == JOINT_PRISMATIC)
        return reserve(cues, ACTION_DRIVE, target, 0);
    for (uint32_t axis = 0; joint->kind == JOINT_D6 && axis < AXIS_COUNT; axis++)
        if (joint->d6.axes[axis].free && !reserve(cues, ACTION_DRIVE, target, axis)) return false;
    return true;
}

// A world prepares for what its timeline holds: it gives a joint a row for a drive. So these stand there for
// whatever may come, and with a last one that is always there they keep it from playing the slots.
static bool add_reservations(Cues *cues) {
    for (uint32_t i = 0; i < cues->scene->joints.count; i++)
        if (!reserve_drives(cues, i)) return false;
    return reserve(cues, ACTION_WAKE, (IndexSet){0}, 0);
}

bool cues_attach(Cues *cues, Scene *scene) {
    const Scene *source = cues->builder.scene;
    size_t joints = scene->joints.count;
    cues->scene = scene;
    cues->draft = *scene;
    memset(&scene->timeline, 0, sizeof scene->timeline);
    cues->draft.timeline = scene->timeline;
    cues->held_drives = arena_allocate(&cues->arena, joints, DRIVES_PER_JOINT * sizeof *cues->held_drives);
    cues->joints = arena_allocate(&cues->arena, joints, sizeof *cues->joints);
    cues->has_slerp = arena_allocate(&cues->arena, joints, sizeof *cues->has_slerp);
    if (!cues->held_drives || !cues->joints || !cues->has_slerp) return false;
    for (size_t i = 0; i < source->timeline.count; i++) {
        const Action *action = &source->timeline.items[i];
        if (action->kind == ACTION_DRIVE && action->axis == AXIS_SLERP)
            cues->has_slerp[action->targets.items[0]] = true;
        if (!ARRAY_PUSH(scene->timeline, *action)) return false;
    }
    bool reserved = add_reservations(cues);
    cues->first_slot = scene->timeline.count;
    return reserved;
}

// What a later cue leaves out of a drive or of the wind stays as this action has it.
static bool note_action(Cues *cues, Action action) {
    if (action.kind == ACTION_WIND) cues->draft.wind = action.wind;
    if (action.kind != ACTION_DRIVE) return true;
    uint32_t joint = action.targets.items[0],
             *held = &cues->held_drives[(size_t)joint * DRIVES_PER_JOINT + action.axis];
    action.targets = (IndexSet){&cues->joints[joint], 1};
    if (!*held && !ARRAY_PUSH(cues->draft.timeline, action)) return false;
    if (!*held) *held = (uint32_t)cues->draft.timeline.count;
    cues->draft.timeline.items[*held - 1] = action;
    return true;
}

// A world knows a force that lasts by its index, and looks at it for the last time in the step `until`.
static bool fill_slot(Cues *cues, Action action, Error *error) {
    Scene *scene = cues->scene;
    size_t slot = cues->taken.count ? cues->taken.items[cues->taken.count - 1] + (size_t)1 : cues->first_slot;
    while (slot < scene->timeline.count && scene->timeline.items[slot].until >= action.step) slot++;
    if (slot == scene->timeline.count &&
        !(ARRAY_PUSH(cues->targets, (IndexArray){0}) && ARRAY_PUSH(scene->timeline, (Action){0})))
        return error_no_memory(error);
    IndexArray *targets = &cues->targets.items[slot - cues->first_slot];
    if (!ARRAY_RESIZE(*targets, action.targets.count)) return error_no_memory(error);
    for (uint32_t i = 0; i < action.targets.count; i++) targets->items[i] = action.targets.items[i];
    action.targets.items = targets->items;
    scene->timeline.items[slot] = action;
    return ARRAY_PUSH(cues->taken, (uint32_t)slot) || error_no_memory(error);
}

// Moves the actions that were built after the `held` ones into slots.
static bool place_actions(Cues *cues, size_t held, Error *error) {
    for (size_t i = held; i < cues->draft.timeline.count; i++) {
        const Action *action = &cues->draft.timeline.items[i];
        if (action->kind == ACTION_DRIVE && action->axis == AXIS_SLERP &&
            !cues->has_slerp[action->targets.items[0]])
            return error_set(error, ERROR_INPUT,
                             "the scenario must give '%s' a slerp drive for a controller to change",
                             cues->scene->joints.items[action->targets.items[0]].name);
        if (!fill_slot(cues, *action, error)) return false;
    }
    cues->draft.timeline.count = held;
    for (size_t i = 0; i < cues->taken.count; i++)
        if (!note_action(cues, cues->scene->timeline.items[cues->taken.items[i]]))
            return error_no_memory(error);
    return true;
}

static void build_entries_of(const Cues *cues, Reader *reader, const char *yaml, Scene *draft) {
    Node whole, root;
    if (!parse_add_source(reader, (SourceText){"", "", yaml}, &whole) ||
        !parse_source(reader, whole.source, &root))
        return;
    check_scenario(reader, &root);
    Binding binding = {0};
    if (!reader->error_count && !reader_gave_up(reader) && bind_scenario(reader, &root, &binding)) {
        Builder builder = cues->builder;
        builder.reader = reader;
        builder.scene = draft;
        builder.top = binding.top;
        builder.glob_tries = 0;
        build_timeline(&builder);
    }
    bind_free(&binding);
}

// `yaml` is a fragment with only a timeline.
static bool take_fragment(Cues *cues, const char *yaml, Error *error) {
    Scenario notes = {0};
    Reader reader = {.scenario = &notes};
    size_t held = cues->draft.timeline.count;
    cues->draft.arena = (Arena){0};
    build_entries_of(cues, &reader, yaml, &cues->draft);
    bool taken = reader_finish(&reader) != ERROR_RUN || error_no_memory(error);
    for (size_t i = 0; taken && i < notes.diagnostics.count; i++) {
        const Diagnostic *diagnostic = &notes.diagnostics.items[i];
        if (!diagnostic->warning) {
            taken = error_set(error, ERROR_INPUT, "%s", diagnostic->message);
        } else if (!cues->warning) {
            cues->warning = arena_copy_text(&cues->arena, diagnostic->message);
            taken = cues->warning || error_no_memory(error);
        }
    }
    taken = taken && place_actions(cues, held, error);
    arena_free(&cues->draft.arena);
    scenario_free(&notes);
    return taken;
}

static bool give_time(json_t *list, double seconds, Error *error) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        if (!json_is_object(entry))
            return error_set(error, ERROR_INPUT, "each entry of the list must be an object");
        if (json_object_get(entry, "at"))
            return error_set(error, ERROR_INPUT, "an entry acts in the coming step, and takes no 'at'");
        if (json_object_get(json_object_get(entry, "drive"), "file"))
            return error_set(error, ERROR_INPUT, "only the scenario can name a 'file'");
        if (json_object_set_new(entry, "at", json_real(seconds)) != 0) return error_no_memory(error);
    }
    return true;
}

static json_t *load_json(const char *json, size_t size, json_error_t *fault) {
    return json_loadb(json, size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, fault);
}

// Written anew, it has none of the escapes in which JSON and YAML differ.
static bool take_list(Cues *cues, json_t *list, uint32_t step, Error *error) {
    if (!json_is_array(list))
        return error_set(error, ERROR_INPUT, "it must be a list of timeline entries, or [] for none");
    if (json_array_size(list) == 0) return true;
    if (!give_time(list, step / cues->scene->rate, error)) return false;
    json_t *fragment = json_pack("{sO}", "timeline", list);
    char *text = fragment ? json_dumps(fragment, 0) : NULL;
    bool taken = text ? take_fragment(cues, text, error) : error_no_memory(error);
    free(text);
    json_decref(fragment);
    return taken;
}

bool cues_take(Cues *cues, const char *json, size_t size, uint32_t step, IndexSet *actions, Error *error) {
    // The first reservation ends this.
    for (; cues->scene->timeline.items[cues->next_scripted].step <= step; cues->next_scripted++)
        if (!note_action(cues, cues->scene->timeline.items[cues->next_scripted])) return error_no_memory(error);
    cues->taken.count = 0;
    json_error_t fault;
    json_t *list = load_json(json, size, &fault);
    bool taken = list ? take_list(cues, list, step, error)
                      : error_set(error, ERROR_INPUT, "it is not JSON: %s", fault.text);
    json_decref(list);
    *actions = (IndexSet){cues->taken.items, (uint32_t)cues->taken.count};
    return taken;
}

const char *cues_warning(const Cues *cues) { return cues->warning; }

bool cues_look_like(const char *json, size_t size) {
    json_t *value = load_json(json, size, NULL);
    bool is_list = json_is_array(value);
    for (size_t i = 0; i < json_array_size(value); i++) is_list &= json_is_object(json_array_get(value, i));
    json_decref(value);
    return is_list;
}
