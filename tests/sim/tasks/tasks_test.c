#include <criterion/criterion.h>
#include <stdatomic.h>
#include <time.h>

#include "sim/tasks/tasks.h"

enum { MOST_TASKS = 300, MOST_THREADS = 7, ROUNDS = 400 };

typedef struct Tally {
    uint32_t threads;
    uint32_t runs[MOST_TASKS];
    atomic_int inside[MOST_THREADS];
    atomic_bool clash;
} Tally;

static void count_task(void *context, uint32_t task, uint32_t worker) {
    Tally *tally = context;
    if (worker >= tally->threads || atomic_fetch_add(&tally->inside[worker], 1) != 0) tally->clash = true;
    tally->runs[task]++;
    if (worker < tally->threads) atomic_fetch_sub(&tally->inside[worker], 1);
}

Test(tasks, each_task_runs_once_and_no_two_share_a_worker) {
    static const uint32_t counts[] = {0, 1, 2, MOST_THREADS};
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++) {
        Tasks *tasks = counts[i] ? tasks_create(counts[i]) : NULL;
        cr_assert_eq(tasks_thread_count(tasks), counts[i] ? counts[i] : 1);
        bool sound = true;
        for (uint32_t round = 0; round < ROUNDS; round++) {
            Tally tally = {.threads = tasks_thread_count(tasks)};
            uint32_t count = round * 37 % (round % 2 ? MOST_TASKS : 9);
            tasks_run(tasks, count, count_task, &tally);
            for (uint32_t task = 0; task < MOST_TASKS; task++) sound &= tally.runs[task] == (task < count);
            sound &= !tally.clash;
        }
        cr_expect(sound, "on %u threads", counts[i]);
        if (tasks) tasks_destroy(tasks);
    }
}

static void meet_task(void *context, uint32_t task, uint32_t worker) {
    (void)task;
    (void)worker;
    atomic_int *arrived = context;
    atomic_fetch_add(arrived, 1);
    while (atomic_load(arrived) < 3) nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

// No task ends until all three have begun, so it would hang if a thread stayed asleep.
Test(tasks, threads_that_have_gone_to_sleep_wake_for_work, .timeout = 120) {
    Tasks *tasks = tasks_create(3);
    cr_assert_not_null(tasks);
    for (int round = 0; round < 3; round++) {
        atomic_int arrived = 0;
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        tasks_run(tasks, 3, meet_task, &arrived);
        cr_expect_eq(arrived, 3);
    }
    tasks_destroy(tasks);
}

Test(tasks, ranges_cover_the_items_exactly) {
    cr_expect(tasks_needed(0, 8) == 0 && tasks_needed(16, 8) == 2 && tasks_needed(17, 8) == 3);
    TaskRange middle = tasks_range(1, 17, 8), last = tasks_range(2, 17, 8);
    cr_expect(middle.begin == 8 && middle.end == 16 && last.begin == 16 && last.end == 17);
    cr_expect_geq(tasks_processor_count(), 1);
}
