#include "cli/batch/devices.h"

#include <string.h>

// No GPU has been timed, so `auto` knows of none that gains.
static bool is_processor(DeviceWish wish) {
    return strcasecmp(wish.name, "cpu") == 0 || strcasecmp(wish.name, "auto") == 0;
}

// The first that suits; but of GPUs, one with memory of its own before any other.
static const DeviceInfo *find_device(const DeviceList *list, DeviceWish wish) {
    bool any_gpu = strcasecmp(wish.name, "gpu") == 0;
    const DeviceInfo *found = NULL;
    for (const DeviceInfo *next = list->devices.items; next < ARRAY_END(list->devices); next++) {
        if (any_gpu ? next->gpu && next->discrete
                    : strcasestr(next->name, wish.name) || strcasestr(next->driver, wish.name))
            return next;
        if (!found && any_gpu && next->gpu) found = next;
    }
    return found;
}

static bool refuse(const DeviceList *list, DeviceWish wish, Error *error) {
    Text names = {0};
    for (size_t i = 0; i < list->devices.count; i++)
        text_format(&names, "%s'%s'", i ? ", " : "", list->devices.items[i].name);
    error_set(error, ERROR_INPUT, "--device %s: there is no such device; %s%s", wish.name,
              list->devices.count ? "give auto, cpu or a part of " : "no OpenCL driver shows any",
              text_string(&names));
    text_free(&names);
    return false;
}

bool device_wish_read(DeviceWish *wish, const char *name, uint32_t team_items, Error *error) {
    *wish = (DeviceWish){name ? name : "auto", team_items};
    if (team_items & (team_items - 1))
        return error_set(error, ERROR_INPUT, "--work-group takes a power of two, not %u", team_items);
    if (!*wish->name) return error_set(error, ERROR_INPUT, "--device takes auto, cpu, gpu or a part of a name");
    if (is_processor(*wish))
        return !team_items || error_set(error, ERROR_INPUT, "--work-group needs --device, with gpu or a name");
    DeviceList list = {0};
    bool found =
        devices_list(&list) ? find_device(&list, *wish) || refuse(&list, *wish, error) : error_no_memory(error);
    devices_free(&list);
    return found;
}

static bool has_fabric(const Scene *scene) {
    for (const SceneCloth *cloth = scene->cloths.items; cloth < ARRAY_END(scene->cloths); cloth++)
        if (cloth->model == MODEL_FABRIC) return true;
    return false;
}

static size_t count_launches(const Device *device) {
    const DeviceUse *use = device_use(device);
    size_t count = 0;
    for (size_t i = 0; i < use->kernels.count; i++) count += use->kernels.items[i].launches;
    return count;
}

bool run_device_start(RunDevice *run, DeviceWish wish, DeviceOptions options, const Scene *scene,
                      World *world) {
    if (is_processor(wish) || !has_fabric(scene)) return true;
    if (!devices_list(&run->list)) return false;
    run->info = find_device(&run->list, wish);
    options.program = world_device_program();
    options.team_items = wish.team_items;
    if (run->info)
        run->device = device_open(run->info, options, &run->refusal);
    else
        error_set(&run->refusal, ERROR_RUN, "it is gone");
    if (!run->device) return true;
    run->idle_launches = count_launches(run->device);
    world_use_device(world, run->device);
    return true;
}

void run_device_watch(RunDevice *run, uint32_t step) {
    if (run->device && !run->failed_step && device_fault(run->device)) run->failed_step = step;
}

static bool keep_record(const RunDevice *run, const char *name, DeviceRecord *record, Arena *arena) {
    const DeviceUse *use = device_use(run->device);
    *record =
        (DeviceRecord){arena_copy_text(arena, name), run->failed_step > 0,
                       arena_copy(arena, use->kernels.items, use->kernels.count, sizeof *use->kernels.items),
                       use->kernels.count, use->traffic};
    if (!record->kernels) record->name = NULL;
    return record->name != NULL;
}

bool run_device_end(RunDevice *run, const char *path, Text *messages, DeviceRecord *record, Arena *arena) {
    const char *name = run->info ? run->info->name : "that was asked for";
    if (run->refusal.kind != ERROR_NONE)
        text_format(messages,
                    "%s: warning: the device %s cannot be used, so the CPU has solved the fabric: %s\n", path,
                    name, error_message(&run->refusal));
    if (run->failed_step)
        text_format(messages,
                    "%s: warning: the device %s failed in step %u, as %s; the CPU went on from there, with the "
                    "same result\n",
                    path, name, run->failed_step, device_fault(run->device));
    bool done = !run->device || count_launches(run->device) == run->idle_launches ||
                keep_record(run, name, record, arena);
    device_close(run->device);
    error_clear(&run->refusal);
    devices_free(&run->list);
    return done;
}
