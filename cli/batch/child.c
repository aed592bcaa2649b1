#include "cli/batch/child.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/console/interrupt.h"
#include "sim/base/clock.h"

// Waits are cut into slices, so that an interruption is seen soon.
enum { READ_BYTES = 1 << 16, SLICE_MILLISECONDS = 50, EXIT_SLICE_MILLISECONDS = 2 };

// In a group of its own it can be killed with all that it has started, and Ctrl-C is left to topple, which ends
// it in good order. It gets back the signals that topple ignores. Returns an errno.
static int spawn_shell(pid_t *process, const char *command, int input, int output) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t ignored;
    sigemptyset(&ignored);
    sigaddset(&ignored, SIGPIPE);
    sigaddset(&ignored, SIGXFSZ);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    int cause = posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    if (!cause) cause = posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    if (!cause) cause = posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    if (!cause)
        cause = posix_spawn(process, "/bin/sh", &files, &attributes,
                            (char *[]){"sh", "-c", (char *)command, NULL}, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static void close_end(int *end) {
    if (*end >= 0) close(*end);
    *end = -1;
}

bool child_start(Child *child, const char *command, double patience, Error *error) {
    int to[2] = {-1, -1}, from[2] = {-1, -1};
    pid_t process = 0;
    int cause = pipe2(to, O_CLOEXEC) || pipe2(from, O_CLOEXEC) || fcntl(to[1], F_SETFL, O_NONBLOCK)
                    ? errno
                    : spawn_shell(&process, command, to[0], from[1]);
    close_end(&to[0]);
    close_end(&from[1]);
    if (!cause) {
        *child = (Child){.process = process, .input = to[1], .output = from[0], .patience = patience};
        return true;
    }
    close_end(&to[1]);
    close_end(&from[0]);
    return error_set(error, ERROR_RUN, "cannot start '%s': %s", command, strerror(cause));
}

void child_close_input(Child *child) { close_end(&child->input); }

// One that has stopped reading may still have answered, so only its output tells that it has ended.
static void send_some(Child *child, const Text *question, size_t *sent) {
    ssize_t count = write(child->input, question->items + *sent, question->count - *sent);
    if (count >= 0)
        *sent += (size_t)count;
    else if (errno != EAGAIN && errno != EINTR)
        child_close_input(child);
}

static void hear_some(Child *child) {
    Text *heard = &child->heard;
    if (child->taken) memmove(heard->items, heard->items + child->taken, heard->count -= child->taken);
    child->taken = 0;
    char *room = text_room(heard, READ_BYTES);
    ssize_t count = room ? read(child->output, room, READ_BYTES) : 0;
    if (count > 0)
        heard->count += (size_t)count;
    else if (count == 0 || errno != EINTR)
        close_end(&child->output);
}

// The last line needs no end. `searched` bytes are known to have none.
static bool find_line(const Child *child, size_t *searched, ChildLine *line) {
    size_t size = child->heard.count - child->taken;
    if (size == 0) return false;
    const char *start = child->heard.items + child->taken,
               *end = memchr(start + *searched, '\n', size - *searched);
    *searched = end ? (size_t)(end - start) : size;
    *line = (ChildLine){start, *searched};
    return end || child->output < 0;
}

ChildReply child_ask(Child *child, const Text *question, ChildLine *answer) {
    size_t sent = 0, searched = 0;
    for (double waited = 0;;) {
        bool sending = sent < question->count && child->input >= 0,
             answered = find_line(child, &searched, answer);
        if (child->heard.failed) return CHILD_NO_MEMORY;
        if (searched > CHILD_LIMIT_LINE_BYTES) return CHILD_ENDLESS;
        if (answered && !sending) break;
        if (!answered && child->output < 0) return CHILD_ENDED;
        if (interrupt_requested()) return CHILD_INTERRUPTED;
        if (waited > child->patience) return sending ? CHILD_DEAF : CHILD_SILENT;
        struct pollfd ends[] = {{sending ? child->input : -1, POLLOUT, 0},
                                {answered ? -1 : child->output, POLLIN, 0}};
        double before = clock_seconds();
        poll(ends, COUNT_OF(ends), SLICE_MILLISECONDS);
        // The time for which topple itself was suspended is not the child's.
        waited += fmin(clock_seconds() - before, 2 * SLICE_MILLISECONDS / 1000.0);
        if (ends[0].revents) send_some(child, question, &sent);
        if (ends[1].revents) hear_some(child);
    }
    child->taken += answer->size + (child->taken + answer->size < child->heard.count);
    return CHILD_ANSWERED;
}

bool child_stop(Child *child, double seconds, bool spare_rest, int *status) {
    if (!child->process) return false;
    close_end(&child->input);
    // Until it is reaped, no other group can have its number.
    siginfo_t ending = {0};
    for (double end = clock_seconds() + seconds;
         waitid(P_PID, (id_t)child->process, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 && !ending.si_pid &&
         clock_seconds() < end;)
        poll(NULL, 0, EXIT_SLICE_MILLISECONDS);
    if (!ending.si_pid || !spare_rest) kill(-child->process, SIGKILL);
    waitpid(child->process, status, 0);
    close_end(&child->output);
    text_free(&child->heard);
    child->process = 0;
    return ending.si_pid != 0;
}
