// A file appears whole or not at all.
#include "formats/file.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/recording.h"

static Recording *place;
static Error error;

static void set_up(void) { place = recording_create(recording_plan()); }

static void tear_down(void) {
    error_clear(&error);
    recording_free(place);
}

static int files_in_folder(void) {
    DIR *folder = opendir(place->folder);
    int count = -2; // . and ..
    while (folder && readdir(folder)) count++;
    if (folder) closedir(folder);
    return count;
}

TestSuite(safe_file, .init = set_up, .fini = tear_down);

Test(safe_file, the_old_content_stays_until_the_commit) {
    const char *path = recording_path(place, "a b/é/out.txt");
    OutputFile file;
    cr_assert(file_save(path, "old", 3, &error) && chmod(path, 0600) == 0);
    cr_assert(file_create(&file, path, &error) && file_write(&file, "new", 3, &error) &&
              file_sync(&file, &error));
    cr_assert_str_eq(recording_load(place, path, NULL), "old");
    cr_assert(file_commit(&file, &error));
    cr_assert_str_eq(recording_load(place, path, NULL), "new");
    struct stat status;
    cr_assert(stat(path, &status) == 0 && (status.st_mode & 0777) == 0600);
}

Test(safe_file, a_discarded_file_leaves_nothing) {
    OutputFile file;
    cr_assert(file_create(&file, recording_path(place, "out"), &error) && file_write(&file, "x", 1, &error));
    file_discard(&file);
    cr_assert_eq(files_in_folder(), 0);
}

Test(safe_file, a_write_that_finds_no_room_keeps_the_old_file) {
    const char *path = recording_path(place, "out"), bytes[2000] = {0};
    struct rlimit limit;
    cr_assert(file_save(path, "old", 3, &error) && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
              signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, limit.rlim_max}), 0);
    bool saved = file_save(path, bytes, sizeof bytes, &error);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
    cr_assert(!saved && error.kind == ERROR_RUN && strstr(error_message(&error), path));
    cr_assert_str_eq(recording_load(place, path, NULL), "old");
    cr_assert_eq(files_in_folder(), 1);
}

Test(safe_file, a_link_is_followed_and_stays_a_link) {
    const char *target = recording_path(place, "target"), *link = recording_path(place, "link");
    cr_assert(file_save(target, "old", 3, &error) && symlink(target, link) == 0 &&
              file_save(link, "new", 3, &error));
    cr_assert_str_eq(recording_load(place, target, NULL), "new");
}

Test(safe_file, a_file_in_the_way_of_a_folder_is_named) {
    cr_assert(file_save(recording_path(place, "plain"), "", 0, &error));
    cr_assert(!file_save(recording_path(place, "plain/out"), "", 0, &error));
    cr_assert(strstr(error_message(&error), "plain: Not a directory"), "%s", error_message(&error));
    cr_assert(!file_save(place->folder, "", 0, &error));
}

Test(safe_file, an_ending_belongs_to_the_last_part) {
    cr_assert_str_eq(file_ending("a.b/c.tar.GLB"), ".GLB");
    cr_assert_str_eq(file_ending("a.b/c"), "");
}
