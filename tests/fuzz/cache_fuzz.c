#include "tests/fuzz/fuzz.h"

#include "formats/asset/cache.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes bytes = fuzz_bytes(data, size);
    Arena arena = {0};
    Error error = {0};
    CacheFile cache;
    if (fuzz_outcome(cache_read(&cache, bytes, &arena, &error), &error)) {
        fuzz_require(isfinite(cache.frames_per_second) && cache.frames_per_sample > 0, "the rate is usable");
        for (size_t i = 0; i < (size_t)cache.frame_count * cache.point_count; i++)
            fuzz_require(isfinite(vec3_length(cache.points[i])), "points are finite");
    }
    arena_free(&arena);
    bytes_free(&bytes);
    return 0;
}
