#include "cli/batch/batch.h"

#include <string.h>

#include "cli/console/options.h"

const char *const BATCH_ISA_CHOICES[] = {"auto", "avx2", "neon", "portable", NULL};

static bool read_slurm_shard(Shard *shard, Error *error) {
    uint32_t task, first, last;
    if (!machine_read_variable("SLURM_ARRAY_TASK_ID", &task) ||
        !machine_read_variable("SLURM_ARRAY_TASK_MIN", &first) ||
        !machine_read_variable("SLURM_ARRAY_TASK_MAX", &last) ||
        !machine_read_variable("SLURM_ARRAY_TASK_COUNT", &shard->count))
        return error_set(error, ERROR_INPUT,
                         "--shard auto works only in a Slurm job array, which sets SLURM_ARRAY_TASK_ID, _MIN, "
                         "_MAX and _COUNT; elsewhere give --shard I/N");
    // Slurm tells the stride of 0-4:2, but not that of 0,2,4. From an uneven list such as 1,5,6 no task can
    // tell its place, and at least one is refused here.
    uint32_t stride = shard->count > 1 && last > first ? (last - first) / (shard->count - 1) : 1;
    if (!stride || task < first || task > last || (task - first) % stride ||
        last - first != stride * (shard->count - 1))
        return error_set(error, ERROR_INPUT,
                         "--shard auto needs evenly spaced tasks, as from --array=0-7, but this is task %u of "
                         "%u between %u and %u",
                         task, shard->count, first, last);
    shard->index = (task - first) / stride;
    return true;
}

static bool read_shard(Shard *shard, const char *text, Error *error) {
    *shard = (Shard){0, 1};
    if (!text) return true;
    if (strcmp(text, "auto") == 0) return read_slurm_shard(shard, error);
    const char *slash = strchr(text, '/');
    uint32_t number;
    if (!slash || !options_read_count(text, (size_t)(slash - text), &number) ||
        !options_read_count(slash + 1, strlen(slash + 1), &shard->count) || number < 1 || number > shard->count)
        return error_set(error, ERROR_INPUT, "--shard takes I/N with I from 1 to N, or auto, not '%s'", text);
    shard->index = number - 1;
    return true;
}

static bool read_isa(Isa *isa, uint32_t choice, Error *error) {
    *isa = isa_fastest();
    if (!choice) return true;
    const char *name = BATCH_ISA_CHOICES[choice];
    for (*isa = 0; *isa < ISA_COUNT; ++*isa)
        if (strcmp(isa_name(*isa), name) == 0 && isa_is_available(*isa)) return true;
    return error_set(error, ERROR_INPUT, "this processor cannot run --isa %s; its fastest is %s", name,
                     isa_name(isa_fastest()));
}

static uint32_t share_of(uint32_t processors, uint32_t takers) {
    return processors > takers ? processors / takers : 1;
}

bool batch_plan(Batch *batch, const BatchOptions *options, size_t total, bool side_by_side, Error *error) {
    *batch = (Batch){.jobs = options->jobs, .threads = options->threads, .quiet = options->quiet};
    if (options->control.timeout > 0 && !options->control.command)
        return error_set(error, ERROR_INPUT, "--control-timeout needs --control");
    if (!read_shard(&batch->shard, options->shard, error) || !read_isa(&batch->isa, options->isa, error))
        return false;
    if (!device_wish_read(&batch->device, options->device, options->work_group, error)) return false;
    batch->size = total / batch->shard.count + (batch->shard.index < total % batch->shard.count);

    uint32_t processors = machine_count_processors();
    if (!batch->jobs)
        batch->jobs = side_by_side ? share_of(processors, batch->threads ? batch->threads : 1) : 1;
    if (batch->jobs > batch->size) batch->jobs = batch->size ? (uint32_t)batch->size : 1;
    if (!batch->threads) batch->threads = share_of(processors, batch->jobs);
    return true;
}
