// PC2 and MDD files give their points and their rate, and a damaged one is refused.
#include "formats/asset/cache.h"
#include "tests/support/assets.h"

#include <criterion/criterion.h>
#include <string.h>

static const float values[18] = {1, 2, 3, 4, 5, 6, -1, -2, -3, 0.5F, 0, 0, 7, 8, 9, 0, 0, 1e6F};

Test(asset_cache, both_formats_give_the_points_and_only_when_whole) {
    Bytes files[] = {assets_pc2(values, 3, 2), assets_mdd(values, 3, 2, 1.0F / 24)};
    Arena arena = {0};
    Error error = {0};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        CacheFile cache;
        cr_assert(cache_read(&cache, files[i], &arena, &error) && cache.frame_count == 3 &&
                  cache.point_count == 2);
        cr_expect_arr_eq(cache.points, values, sizeof values);
        cr_expect_eq(cache.frames_per_second, i ? 24 : 0);
        for (size_t size = 0; size < files[i].size; size++)
            cr_assert(!cache_read(&cache, (Bytes){files[i].data, size}, &arena, &error) &&
                      error.kind == ERROR_INPUT);
        error_clear(&error);
        bytes_free(&files[i]);
    }
    arena_free(&arena);
}

Test(asset_cache, a_point_that_is_not_finite_is_named) {
    Bytes bytes = assets_pc2((float[]){0, 0, 0, 0, NAN, 0}, 2, 1);
    Arena arena = {0};
    Error error = {0};
    cr_assert(!cache_read(&(CacheFile){0}, bytes, &arena, &error) &&
              strstr(error_message(&error), "point 0 of frame 1"));
    error_clear(&error);
    arena_free(&arena);
    bytes_free(&bytes);
}
