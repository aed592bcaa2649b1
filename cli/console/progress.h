// One progress bar on standard error, which many runs may move at once.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

// Seconds between two drawings, and before the first: a short run shows no bar.
#define PROGRESS_INTERVAL 0.1

typedef struct Progress {
    pthread_mutex_t lock;
    bool enabled, on_screen;
    double total, done; // in runs
    double skipped;     // the part of `done` that took no time
    double started, drawn;
} Progress;

// It is drawn only on a terminal.
void progress_start(Progress *progress, size_t runs, bool wanted);
void progress_end(Progress *progress);

// Adds a share of one run, which was worked for or, when resuming, was not.
void progress_advance(Progress *progress, double share, const char *label);
void progress_skip(Progress *progress, double share);

// Between these two the bar is off the screen, and no other thread gets past progress_pause.
void progress_pause(Progress *progress);
void progress_resume(Progress *progress);
