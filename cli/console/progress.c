#include "cli/console/progress.h"

#include <math.h>

#include "cli/console/print.h"
#include "sim/base/clock.h"

enum { BAR_WIDTH = 24, MINUTE = 60 };

// With wrapping off, a line that is too long for the terminal is cut and can still be erased.
#define ERASE_LINE "\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

void progress_start(Progress *progress, size_t runs, bool wanted) {
    double now = clock_seconds();
    *progress = (Progress){
        .enabled = wanted && print_is_terminal(stderr), .total = (double)runs, .started = now, .drawn = now};
    pthread_mutex_init(&progress->lock, NULL);
}

void progress_end(Progress *progress) {
    progress_pause(progress);
    progress_resume(progress);
    pthread_mutex_destroy(&progress->lock);
}

static void draw(const Progress *progress, const char *label) {
    double share = fmin(progress->done / progress->total, 1), worked = progress->done - progress->skipped;
    fputs(ERASE_LINE WRAP_OFF "[", stderr);
    for (int i = 0; i < BAR_WIDTH; i++) fputc(i + 0.5 < share * BAR_WIDTH ? '#' : '-', stderr);
    fprintf(stderr, "] %3.0f%%  ", floor(100 * share));
    if (worked > 0) {
        double left = ceil((progress->drawn - progress->started) / worked * (1 - share) * progress->total);
        fprintf(stderr, "%.0f:%02.0f left  ", floor(left / MINUTE), fmod(left, MINUTE));
    }
    print_plain(stderr, label);
    fputs(WRAP_ON, stderr);
    fflush(stderr);
}

void progress_advance(Progress *progress, double share, const char *label) {
    if (!progress->enabled) return;
    pthread_mutex_lock(&progress->lock);
    progress->done += share;
    double now = clock_seconds();
    if (now - progress->drawn >= PROGRESS_INTERVAL) {
        progress->drawn = now;
        progress->on_screen = true;
        draw(progress, label);
    }
    pthread_mutex_unlock(&progress->lock);
}

void progress_skip(Progress *progress, double share) {
    pthread_mutex_lock(&progress->lock);
    progress->done += share;
    progress->skipped += share;
    pthread_mutex_unlock(&progress->lock);
}

void progress_pause(Progress *progress) {
    pthread_mutex_lock(&progress->lock);
    if (!progress->on_screen) return;
    fputs(ERASE_LINE, stderr);
    fflush(stderr);
    progress->on_screen = false;
}

void progress_resume(Progress *progress) { pthread_mutex_unlock(&progress->lock); }
