// A shell command that is asked a line at a time, and answers each with a line.
#pragma once

#include <sys/types.h>

#include "formats/text.h"
#include "sim/base/error.h"

enum { CHILD_LIMIT_LINE_BYTES = 16 << 20 };

// Starts zeroed.
typedef struct Child {
    pid_t process; // it leads a group of its own; 0 once it is gone
    int input, output;
    double patience; // seconds, for one answer
    Text heard;      // its output, of which the first bytes are `taken`
    size_t taken;
} Child;

typedef enum ChildReply {
    CHILD_ANSWERED,
    CHILD_ENDED,   // it has closed its output
    CHILD_SILENT,  // no whole line came in time
    CHILD_DEAF,    // it did not take the question in time
    CHILD_ENDLESS, // its line passes the limit
    CHILD_INTERRUPTED,
    CHILD_NO_MEMORY,
} ChildReply;

typedef struct ChildLine {
    const char *text; // without its line end, and valid until the next call
    size_t size;
} ChildLine;

// It shares the standard error, the folder and the environment.
bool child_start(Child *child, const char *command, double patience, Error *error);
// With an empty question it only listens.
ChildReply child_ask(Child *child, const Text *question, ChildLine *answer);
void child_close_input(Child *child);
// Gives it so many seconds to exit, and kills its group; with `spare_rest`, only if it has not exited. Returns
// whether it exited by itself, with a status as wait(2) gives it.
bool child_stop(Child *child, double seconds, bool spare_rest, int *status);
