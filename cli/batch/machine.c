#include "cli/batch/machine.h"

#include <string.h>

#include "cli/console/options.h"
#include "sim/tasks/tasks.h"

enum { LONGEST_LIMIT_LINE = 64 };

bool machine_read_variable(const char *name, uint32_t *value) {
    const char *text = getenv(name);
    return text && options_read_count(text, strlen(text), value);
}

// Up to two numbers from the start of a file; 0 for what is missing or is no number.
static void read_numbers(const char *path, long long numbers[2]) {
    char line[LONGEST_LIMIT_LINE] = "", *rest;
    FILE *stream = fopen(path, "r");
    if (stream && !fgets(line, sizeof line, stream)) *line = 0;
    if (stream) fclose(stream);
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

// A container may see all of its host's processors, yet be given the time of a few. Threads beyond those would
// only wait for each other.
static uint32_t limit_to_quota(uint32_t processors) {
    long long limit[2], period[2];
    read_numbers("/sys/fs/cgroup/cpu.max", limit);
    if (limit[0] <= 0) { // the first version of control groups has a file for each number
        read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", limit);
        read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", period);
        limit[1] = period[0];
    }
    if (limit[0] <= 0 || limit[1] <= 0) return processors;
    long long allowed = (limit[0] - 1) / limit[1] + 1;
    return allowed < processors ? (uint32_t)allowed : processors;
}

// Slurm may let a task see more processors than it was given.
uint32_t machine_count_processors(void) {
    uint32_t count = 0;
    if (!machine_read_variable("SLURM_CPUS_PER_TASK", &count) &&
        !machine_read_variable("SLURM_CPUS_ON_NODE", &count))
        count = 0;
    if (!count) count = limit_to_quota(tasks_processor_count());
    return count < MAX_THREADS ? count : MAX_THREADS;
}
