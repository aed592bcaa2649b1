#include "cli/batch/jobs.h"

#include <stdatomic.h>

#include "cli/console/interrupt.h"

typedef struct Queue {
    Jobs jobs;
    size_t size;
    atomic_size_t next;
    Progress progress; // its lock also guards the two members below
    bool *finished;
    size_t reported;
} Queue;

static void *take_work(void *argument) {
    Queue *queue = argument;
    while (!interrupt_requested() && !ferror(stdout)) {
        size_t index = atomic_fetch_add(&queue->next, 1);
        if (index >= queue->size) break;
        queue->jobs.work(queue->jobs.context, index, &queue->progress);

        progress_pause(&queue->progress);
        queue->finished[index] = true;
        while (queue->reported < queue->size && queue->finished[queue->reported]) {
            queue->jobs.report(queue->jobs.context, queue->reported++);
            fflush(stdout);
        }
        progress_resume(&queue->progress);
    }
    return NULL;
}

size_t jobs_run(const Batch *batch, Jobs jobs) {
    Queue queue = {.jobs = jobs, .size = batch->size, .finished = memory_allocate(batch->size, sizeof(bool))};
    if (!queue.finished) {
        print_no_memory();
        return 0;
    }
    interrupt_watch();
    progress_start(&queue.progress, batch->size, !batch->quiet);
    // With fewer threads than were asked for, the same work only takes longer.
    pthread_t threads[MAX_THREADS];
    uint32_t started = 0;
    while (started + 1 < batch->jobs && pthread_create(&threads[started], NULL, take_work, &queue) == 0)
        started++;
    take_work(&queue);
    for (uint32_t i = 0; i < started; i++) pthread_join(threads[i], NULL);
    progress_end(&queue.progress);
    free(queue.finished);
    return queue.reported;
}
