#include "cli/console/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "sim/base/clock.h"

// Tools such as timeout(1) send one request twice: to the process and to its group.
enum { PATIENCE_MILLISECONDS = 1000 };

// When the first signal came, in milliseconds; 0 before that.
static atomic_llong requested_at;

static void note_signal(int number) {
    long long now = (long long)(clock_seconds() * 1000) + 1, first = 0;
    // The others are no sign of impatience: SIGXCPU comes again each second.
    if (atomic_compare_exchange_strong(&requested_at, &first, now) || now - first < PATIENCE_MILLISECONDS ||
        (number != SIGINT && number != SIGTERM))
        return;
    signal(number, SIG_DFL);
    raise(number);
}

void interrupt_watch(void) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    // One that is ignored, as SIGHUP is under nohup, stays so.
    static const int others[] = {SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        struct sigaction before;
        if (sigaction(others[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(others[i], &action, NULL);
    }
}

bool interrupt_requested(void) { return atomic_load_explicit(&requested_at, memory_order_relaxed) != 0; }
