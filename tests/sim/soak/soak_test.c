// Random scenes, and those that once failed. `make soak` sets the variables that are read here.
#include <criterion/criterion.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/sim/soak/audit.h"
#include "tests/sim/soak/random_scene.h"

// The portable back end is slow, and takes a turn only in one round of this many.
enum { DEFAULT_SEEDS = 4, PORTABLE_ROUNDS = 8 };

static const char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static Variation variation_for(uint64_t seed) {
    return seed % (PORTABLE_ROUNDS * VARY_PORTABLE) == 0 ? VARY_PORTABLE : (Variation)(seed % VARY_PORTABLE);
}

// The scenario is saved before it runs, so that a crash leaves it behind too.
static void soak_seed(uint64_t seed, bool driven) {
    Text yaml = {0}, path = {0};
    Error error = {0};
    random_scene(&yaml, seed, driven);
    text_format(&path, "%s/soak-%s-%llu", setting("SOAK_FOLDER", P_tmpdir), driven ? "driven" : "passive",
                (unsigned long long)seed);
    if (!getenv("SOAK_FOLDER")) text_format(&path, "-%d", (int)getpid());
    text_add(&path, ".yaml");
    FILE *file = fopen(text_string(&path), "w");
    cr_assert(file && fputs(text_string(&yaml), file) >= 0 && fclose(file) == 0, "cannot write %s", path.items);
    if (audit_scenario(text_string(&yaml), variation_for(seed), &error))
        unlink(path.items);
    else
        cr_expect_fail("seed %llu: %s; see %s", (unsigned long long)seed, error_message(&error), path.items);
    error_clear(&error);
    text_free(&yaml);
    text_free(&path);
}

static void soak(bool driven) {
    uint64_t first = strtoull(setting("SOAK_FIRST", "1"), NULL, 10),
             count = strtoull(setting("SOAK_SEEDS", "0"), NULL, 10);
    for (uint64_t seed = first; seed < first + (count ? count : DEFAULT_SEEDS); seed++) soak_seed(seed, driven);
}

Test(soak_random, passive_scenes_are_sound) { soak(false); }
Test(soak_random, driven_scenes_are_sound) { soak(true); }

// A file that is asked for by name gets every variation.
Test(soak_kept, scenes_that_once_failed_are_sound) {
    glob_t found;
    const char *pattern = setting("SOAK_FILES", "tests/sim/soak/kept/*.yaml");
    cr_assert_eq(glob(pattern, 0, NULL, &found), 0, "no file matches %s", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *yaml = NULL;
        size_t room = 0;
        FILE *file = fopen(found.gl_pathv[i], "r");
        cr_assert(file && getdelim(&yaml, &room, '\0', file) > 0 && fclose(file) == 0);
        Error error = {0};
        bool sound = true;
        for (int k = 0; sound && k < (getenv("SOAK_FILES") ? VARIATIONS : 1); k++)
            sound = audit_scenario(yaml, (Variation)((i + (size_t)k) % VARIATIONS), &error);
        cr_expect(sound, "%s: %s", found.gl_pathv[i], error_message(&error));
        error_clear(&error);
        free(yaml);
    }
    globfree(&found);
}
