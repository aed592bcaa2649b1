#include "sim/tasks/tasks.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "sim/base/clock.h"
#include "sim/base/memory.h"

// An idle thread spins for some tens of microseconds, then offers its core to others for about a millisecond,
// and then sleeps. The gaps inside a step are shorter than that, and waking a sleeper is slow.
enum { SPINS_BEFORE_YIELDING = 1000, YIELDS_BEFORE_SLEEPING = 2000 };

// A spare thread would only take turns with the others. It has no share, and looks for work this seldom.
enum { SPARE_NANOSECONDS = 5000000, NANOSECONDS = 1000000000 };

// One thread's share of a round. `function` and `context` are read only after a task has been claimed, when the
// round cannot end, so a thread that wakes late never mixes two rounds.
typedef struct Worker {
    _Alignas(MEMORY_ALIGNMENT) _Atomic uint64_t share; // the end in the high half, the next task in the low
    TaskFunction *function;
    void *context;
    Tasks *pool;
    pthread_t thread;
} Worker;

struct Tasks {
    Worker *workers;
    uint32_t count, started;
    uint32_t regular; // the threads that have a processor; the others are spares
    atomic_bool stopping;
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t wake, stop;
    _Alignas(MEMORY_ALIGNMENT) atomic_uint finished; // tasks done by threads other than the caller, ever
    _Alignas(MEMORY_ALIGNMENT) double shared_seconds;
};

static void spin_once(uint32_t spins) {
    if (spins >= SPINS_BEFORE_YIELDING) {
        sched_yield();
        return;
    }
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static bool has_tasks(uint64_t share) { return (uint32_t)share < share >> 32; }

// The owner takes from the front of a share and the others from its back.
static uint32_t drain(Worker *owner, bool from_front, uint32_t worker) {
    uint32_t done = 0;
    uint64_t share = atomic_load_explicit(&owner->share, memory_order_relaxed);
    while (has_tasks(share)) {
        uint64_t rest = from_front ? share + 1 : share - ((uint64_t)1 << 32);
        if (!atomic_compare_exchange_weak(&owner->share, &share, rest)) continue;
        owner->function(owner->context, from_front ? (uint32_t)share : (uint32_t)(rest >> 32), worker);
        done++;
        share = atomic_load_explicit(&owner->share, memory_order_relaxed);
    }
    return done;
}

static uint32_t help_others(Tasks *pool, uint32_t worker) {
    uint32_t done = 0;
    for (uint32_t i = 1; i < pool->count; i++)
        done += drain(&pool->workers[(worker + i) % pool->count], false, worker);
    return done;
}

static bool is_wanted(Worker *self) {
    return has_tasks(atomic_load(&self->share)) || atomic_load(&self->pool->stopping);
}

static void wait_until_wanted(Worker *self) {
    Tasks *pool = self->pool;
    for (uint32_t spins = 0; spins < SPINS_BEFORE_YIELDING + YIELDS_BEFORE_SLEEPING; spins++) {
        if (is_wanted(self)) return;
        spin_once(spins);
    }
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(&pool->sleepers, 1);
    if (!is_wanted(self)) pthread_cond_wait(&pool->wake, &pool->lock);
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->lock);
}

static void doze(Tasks *pool) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + SPARE_NANOSECONDS) / NANOSECONDS;
    until.tv_nsec = (until.tv_nsec + SPARE_NANOSECONDS) % NANOSECONDS;
    pthread_mutex_lock(&pool->lock);
    if (!atomic_load(&pool->stopping)) pthread_cond_timedwait(&pool->stop, &pool->lock, &until);
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *argument) {
    Worker *self = argument;
    Tasks *pool = self->pool;
    uint32_t worker = (uint32_t)(self - pool->workers);
    while (!atomic_load(&pool->stopping)) {
        uint32_t done = drain(self, true, worker);
        if (done) atomic_fetch_add(&pool->finished, done);
        done = help_others(pool, worker);
        if (done) atomic_fetch_add(&pool->finished, done);
        if (worker < pool->regular)
            wait_until_wanted(self);
        else
            doze(pool);
    }
    return NULL;
}

static void wake_sleepers(Tasks *pool) {
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

// A small run never needs the threads. The share of one that cannot be started is taken by the others.
static void start_threads(Tasks *pool) {
    for (pool->started = 1; pool->started < pool->count; pool->started++) {
        Worker *worker = &pool->workers[pool->started];
        worker->pool = pool;
        if (pthread_create(&worker->thread, NULL, work, worker) != 0) return;
    }
}

void tasks_run(Tasks *tasks, uint32_t count, TaskFunction *function, void *context) {
    if (!tasks || tasks->count == 1 || count <= 1) {
        for (uint32_t task = 0; task < count; task++) function(context, task, 0);
        return;
    }
    if (tasks->started == 0) start_threads(tasks);
    double start = clock_seconds();
    uint32_t finished_before = atomic_load_explicit(&tasks->finished, memory_order_relaxed);
    for (uint64_t i = tasks->regular, threads = i; i-- > 0;) {
        Worker *worker = &tasks->workers[i];
        worker->function = function;
        worker->context = context;
        uint64_t begin = (i * count + threads - 1) / threads, end = ((i + 1) * count + threads - 1) / threads;
        atomic_store_explicit(&worker->share, end << 32 | begin, memory_order_release);
    }
    // A thread that falls asleep just now misses this round only: its share is taken by the others.
    if (atomic_load_explicit(&tasks->sleepers, memory_order_relaxed)) wake_sleepers(tasks);
    uint32_t left = count - drain(&tasks->workers[0], true, 0);
    left -= help_others(tasks, 0);
    for (uint32_t spins = 0; atomic_load(&tasks->finished) - finished_before != left; spins++) spin_once(spins);
    tasks->shared_seconds += clock_seconds() - start;
}

Tasks *tasks_create(uint32_t threads) {
    Tasks *pool = memory_allocate(1, sizeof *pool);
    if (!pool) return NULL;
    pool->count = threads ? threads : 1;
    uint32_t processors = pool->count > 1 ? tasks_processor_count() : 1;
    pool->regular = pool->count < processors ? pool->count : processors;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->stop, NULL);
    pthread_cond_init(&pool->wake, NULL);
    pool->workers = memory_allocate(pool->count, sizeof *pool->workers);
    if (pool->workers) return pool;
    tasks_destroy(pool);
    return NULL;
}

void tasks_destroy(Tasks *tasks) {
    if (!tasks) return;
    atomic_store(&tasks->stopping, true);
    wake_sleepers(tasks);
    pthread_cond_broadcast(&tasks->stop);
    for (uint32_t i = 1; i < tasks->started; i++) pthread_join(tasks->workers[i].thread, NULL);
    pthread_cond_destroy(&tasks->wake);
    pthread_cond_destroy(&tasks->stop);
    pthread_mutex_destroy(&tasks->lock);
    free(tasks->workers);
    free(tasks);
}

uint32_t tasks_processor_count(void) {
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

uint32_t tasks_thread_count(const Tasks *tasks) { return tasks ? tasks->count : 1; }

double tasks_shared_seconds(const Tasks *tasks) { return tasks ? tasks->shared_seconds : 0; }
