#include "cli/batch/machine.h"

#include <limits.h>
#include <string.h>

#include "cli/console/options.h"
#include "sim/tasks/tasks.h"

enum { LONGEST_LIMIT_LINE = 64 };

bool machine_read_variable(const char *name, uint32_t *value) {
    const char *text = getenv(name);
    return text && options_read_count(text, strlen(text), value);
}

// Up to two numbers from the start of a file; 0 for what is missing or is no number.
static void read_numbers(const char *root, const char *group, const char *name, long long numbers[2]) {
    char path[PATH_MAX], line[LONGEST_LIMIT_LINE] = "", *rest;
    bool named = snprintf(path, sizeof path, "/sys/fs/cgroup%s%s/%s", root, group, name) < (int)sizeof path;
    FILE *stream = named ? fopen(path, "re") : NULL;
    if (stream && !fgets(line, sizeof line, stream)) *line = 0;
    if (stream) fclose(stream);
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

// A group is held to its own quota and to that of each group above it. The first version of control groups has
// a folder for each controller, and a file for each number.
static uint32_t limit_to_group(uint32_t processors, char *group, bool first_version) {
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        long long limit[2], period[2];
        *end = '\0';
        read_numbers(first_version ? "/cpu" : "", group, first_version ? "cpu.cfs_quota_us" : "cpu.max", limit);
        if (first_version) read_numbers("/cpu", group, "cpu.cfs_period_us", period);
        long long whole = first_version ? period[0] : limit[1];
        if (limit[0] > 0 && whole > 0 && (limit[0] - 1) / whole < processors)
            processors = (uint32_t)((limit[0] - 1) / whole + 1);
    }
    return processors;
}

static bool lists_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0) return true;
    return false;
}

// A container or a service may see all of its host's processors, yet be given the time of a few. Threads beyond
// those would only wait for each other.
static uint32_t limit_to_quota(uint32_t processors) {
    FILE *groups = fopen("/proc/self/cgroup", "re");
    char *line = NULL;
    // Each line reads NUMBER:CONTROLLERS:PATH, with no controllers in the second version.
    for (size_t room = 0; groups && getline(&line, &room, groups) > 0;) {
        char *controllers = strchr(line, ':'), *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group) continue;
        *group++ = '\0';
        bool first_version = *controllers != '\0';
        if (!first_version || lists_cpu(controllers))
            processors = limit_to_group(processors, group, first_version);
    }
    free(line);
    if (groups) fclose(groups);
    return processors;
}

// Slurm may let a task see more processors than it was given, or bind it to fewer.
uint32_t machine_count_processors(void) {
    uint32_t count = limit_to_quota(tasks_processor_count()), given;
    if ((machine_read_variable("SLURM_CPUS_PER_TASK", &given) ||
         machine_read_variable("SLURM_CPUS_ON_NODE", &given)) &&
        given > 0 && given < count)
        count = given;
    return count < MAX_THREADS ? count : MAX_THREADS;
}
