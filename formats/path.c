#include "formats/path.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/file.h"

char *path_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *path = text_format_into(arena, format, arguments);
    va_end(arguments);
    return path;
}

char *path_join(Arena *arena, const char *folder, const char *name) {
    if (!folder || !*folder) return arena_copy_text(arena, name);
    return path_format(arena, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

char *path_stem(Arena *arena, const char *path) {
    return path_format(arena, "%.*s", (int)(strlen(path) - strlen(file_ending(path))), path);
}

char *path_folder(Arena *arena, const char *path) {
    size_t length = (size_t)(file_base_name(path) - path);
    return path_format(arena, "%.*s", (int)(length - (length > 0)), path);
}

char *path_tidy(Arena *arena, const char *path) {
    char *whole = path_format(arena, "/%s", path);
    if (!whole) return NULL;
    // The result is never longer than what has been read, so it is built in place, with a slash before each
    // part.
    char *end = whole, *fixed = whole;
    for (const char *next = whole; *(next += strspn(next, "/"));) {
        size_t length = strcspn(next, "/");
        bool up = length == 2 && strncmp(next, "..", 2) == 0;
        if (up && (end > fixed || *path == '/')) {
            while (end > fixed && *--end != '/') continue;
        } else if (length != 1 || *next != '.') {
            *end++ = '/';
            memmove(end, next, length);
            end += length;
            if (up) fixed = end;
        }
        next += length;
    }
    *end = '\0';
    return whole + (*path != '/' && *whole);
}

char *path_absolute(Arena *arena, const char *here, const char *path) {
    const char *whole = path_format(arena, "/%s/%s", *path == '/' ? "" : here, path);
    return whole ? path_tidy(arena, whole) : NULL;
}

char *path_here(Arena *arena, Error *error) {
    char *found = getcwd(NULL, 0), *here = found ? path_tidy(arena, found) : NULL;
    if (!here) error_set(error, ERROR_RUN, "cannot find the current folder: %s", strerror(errno));
    free(found);
    return here;
}

static bool ends_part(char character) { return character == '/' || character == '\0'; }

char *path_relative(Arena *arena, const char *here, const char *path) {
    size_t shared = 0;
    for (size_t i = 0;; i++) {
        if (ends_part(here[i]) && ends_part(path[i])) shared = i;
        if (!here[i] || here[i] != path[i]) break;
    }
    char *way = arena_copy_text(arena, path + shared + (path[shared] == '/'));
    for (const char *rest = here + shared; way && *rest; rest++)
        if (*rest == '/') way = path_format(arena, "../%s", way);
    return way && !*way ? arena_copy_text(arena, ".") : way;
}

const char *path_shorten(Arena *arena, const char *here, const char *path, const char *given) {
    const char *way = path ? path_relative(arena, here, path) : NULL;
    return way && *given == '/' && strncmp(way, "../", 3) == 0 ? path : way;
}

char *path_real(Arena *arena, const char *path) {
    char *real = realpath(path, NULL), *copy = arena_copy_text(arena, real ? real : path);
    free(real);
    return copy;
}

bool path_leaves_missing_folder(const char *path) {
    int length = 0;
    for (const char *up = path; (up = strstr(up, "/..")); up++)
        if (ends_part(up[3])) length = (int)(up - path) + 1;
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%.*s", length, path);
    return length > 0 && !path_is_folder(folder);
}

bool path_is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

bool path_is_scenario(const char *path) {
    return file_has_ending(path, ".yaml") || file_has_ending(path, ".yml") || file_has_ending(path, ".json");
}

bool path_is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

size_t path_unescape(char *text) {
    char *to = text;
    for (const char *next = text; *next; to++) {
        bool escaped = next[0] == '%' && isxdigit((unsigned char)next[1]) && isxdigit((unsigned char)next[2]);
        *to = (char)(escaped ? strtol((const char[]){next[1], next[2], 0}, NULL, 16) : *next);
        next += escaped ? 3 : 1;
    }
    *to = '\0';
    return (size_t)(to - text);
}
