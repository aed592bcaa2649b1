// Makes an allocation or a write to a file go wrong. The linker sends those calls here.
//
// `memory` fails that allocation. At that write or rename, `disk` reports no room, and `kill`, `interrupt` and
// `terminate` send their signal. `renamed` kills it after that rename. `sync` fails that fsync, and `hangup`,
// `user` and `cpu` send SIGHUP, SIGUSR1 and SIGXCPU at that write. `lock` fails that flock.
#include "tests/faults/faults.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_long calls;

bool fault_is_due(const char *kind) {
    static const char notice[] = "(fault)\n";
    const char *fault = getenv("TOPPLE_FAULT");
    size_t length = strlen(kind);
    if (!fault || strncmp(fault, kind, length) != 0 || ++calls != strtol(fault + length + 1, NULL, 10))
        return false;
    return write(STDERR_FILENO, notice, strlen(notice)) > 0;
}

static bool lacks_memory(void) {
    if (!fault_is_due("memory")) return false;
    errno = ENOMEM;
    return true;
}

static bool lacks_room(void) {
    if (fault_is_due("kill")) raise(SIGKILL);
    if (fault_is_due("interrupt")) raise(SIGINT);
    if (fault_is_due("terminate")) raise(SIGTERM);
    if (fault_is_due("hangup")) raise(SIGHUP);
    if (fault_is_due("user")) raise(SIGUSR1);
    if (fault_is_due("cpu")) raise(SIGXCPU);
    if (!fault_is_due("disk")) return false;
    errno = ENOSPC;
    return true;
}

WRAP(void *, malloc, (size_t size)) { return lacks_memory() ? NULL : real_malloc(size); }
WRAP(void *, calloc, (size_t count, size_t size)) { return lacks_memory() ? NULL : real_calloc(count, size); }
WRAP(void *, realloc, (void *block, size_t size)) { return lacks_memory() ? NULL : real_realloc(block, size); }
WRAP(char *, strdup, (const char *text)) { return lacks_memory() ? NULL : real_strdup(text); }

WRAP(int, rename, (const char *from, const char *to)) {
    int result = lacks_room() ? -1 : real_rename(from, to);
    if (fault_is_due("renamed")) raise(SIGKILL);
    return result;
}

WRAP(int, fsync, (int descriptor)) {
    if (!fault_is_due("sync")) return real_fsync(descriptor);
    errno = EIO;
    return -1;
}

WRAP(int, flock, (int descriptor, int operation)) {
    if (!fault_is_due("lock")) return real_flock(descriptor, operation);
    errno = ENOLCK;
    return -1;
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t size)) {
    return lacks_memory() ? NULL : real_aligned_alloc(alignment, size);
}

WRAP(int, vasprintf, (char **text, const char *format, va_list arguments)) {
    return lacks_memory() ? -1 : real_vasprintf(text, format, arguments);
}

WRAP(int, asprintf, (char **text, const char *format, ...)) {
    va_list arguments;
    va_start(arguments, format);
    int length = wrapped_vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

WRAP(size_t, fwrite, (const void *items, size_t size, size_t count, FILE *stream)) {
    return fileno(stream) > STDERR_FILENO && lacks_room() ? 0 : real_fwrite(items, size, count, stream);
}
