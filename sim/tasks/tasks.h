// A pool of threads that share out numbered tasks. Which thread runs a task must never change a result.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Tasks Tasks;

// `worker` is below tasks_thread_count, and no two running tasks share one: use it to pick scratch memory.
typedef void TaskFunction(void *context, uint32_t task, uint32_t worker);

// `threads` counts the caller's. They start when first needed. NULL when memory runs out.
Tasks *tasks_create(uint32_t threads);
void tasks_destroy(Tasks *tasks);

// The processors that this process may use.
uint32_t tasks_processor_count(void);
uint32_t tasks_thread_count(const Tasks *tasks);
// The wall time so far in which there were tasks for more than one thread.
double tasks_shared_seconds(const Tasks *tasks);

// Runs tasks 0 to count - 1 and returns when all are done; a round costs well under a microsecond.
// Each thread starts on the same contiguous share every time, which keeps its data in its cache, and then takes
// what others have left. No thread is waited for unless it holds a task, so spare threads do little harm.
// One thread calls this at a time, and never from a task. A NULL pool runs them in order as worker 0.
void tasks_run(Tasks *tasks, uint32_t count, TaskFunction *function, void *context);

typedef struct TaskRange {
    uint32_t begin, end;
} TaskRange;

// For splitting `items` into tasks of `grain` each.
static inline uint32_t tasks_needed(size_t items, uint32_t grain) {
    return (uint32_t)((items + grain - 1) / grain);
}

static inline TaskRange tasks_range(uint32_t task, size_t items, uint32_t grain) {
    size_t begin = (size_t)task * grain, end = begin + grain;
    return (TaskRange){(uint32_t)begin, (uint32_t)(end < items ? end : items)};
}
