#include "formats/asset/cache.h"

#include "formats/asset/number.h"

#include <string.h>

enum {
    PC2_VERSION_AT = 12,
    PC2_POINTS_AT = 16,
    PC2_START_AT = 20,
    PC2_RATE_AT = 24,
    PC2_SAMPLES_AT = 28,
    PC2_HEADER = 32,
    MDD_HEADER = 8,
    POINT_BYTES = 12
};

// The share of a frame by which an MDD file's times may be off.
#define TIME_TOLERANCE 0.05

static uint32_t word_at(Bytes bytes, size_t offset, bool big_endian) {
    return (uint32_t)bytes_unsigned(bytes.data + offset, 4, big_endian);
}

static double even_rate(Bytes bytes, uint32_t frame_count) {
    const char *times = bytes.data + MDD_HEADER;
    double first = (double)bytes_float(times, true),
           last = (double)bytes_float(times + 4 * (size_t)(frame_count - 1), true);
    if (!(last > first)) return 0;
    double rate = (frame_count - 1) / (last - first);
    if (!(rate > 1 / ASSET_LIMIT_NUMBER && rate < ASSET_LIMIT_NUMBER)) return 0;
    for (uint32_t i = 0; i < frame_count; i++)
        if (!(fabs(((double)bytes_float(times + 4 * (size_t)i, true) - first) * rate - i) <= TIME_TOLERANCE))
            return 0;
    // The times are floats, so 24 frames a second come out a little off.
    double whole = floor(rate + 0.5);
    return fabs(rate - whole) < 1e-5 * rate ? whole : rate;
}

static bool read_points(CacheFile *cache, const char *from, bool big_endian, Arena *arena, Error *error) {
    size_t count = (size_t)cache->frame_count * cache->point_count;
    cache->points = arena_allocate(arena, count, sizeof *cache->points);
    if (!cache->points) return error_no_memory(error);
    for (size_t i = 0; i < count; i++, from += POINT_BYTES) {
        Vec3 point = {bytes_float(from, big_endian), bytes_float(from + 4, big_endian),
                      bytes_float(from + 8, big_endian)};
        if (!(vec3_length(point) <= (float)ASSET_LIMIT_NUMBER))
            return error_set(error, ERROR_INPUT, "point %zu of frame %zu is not a finite number below %g",
                             i % cache->point_count, i / cache->point_count, ASSET_LIMIT_NUMBER);
        cache->points[i] = point;
    }
    return true;
}

bool cache_read(CacheFile *cache, Bytes bytes, Arena *arena, Error *error) {
    bool pc2 = bytes.size >= PC2_HEADER && memcmp(bytes.data, "POINTCACHE2", sizeof "POINTCACHE2") == 0;
    *cache = (CacheFile){.frames_per_sample = 1};
    if (!pc2 && bytes.size < MDD_HEADER)
        return error_set(error, ERROR_INPUT, "it is too short for a PC2 or MDD file");
    if (pc2 && word_at(bytes, PC2_VERSION_AT, false) != 1)
        return error_set(error, ERROR_INPUT, "only version 1 of PC2 is known");
    cache->frame_count = word_at(bytes, pc2 ? PC2_SAMPLES_AT : 0, !pc2);
    cache->point_count = word_at(bytes, pc2 ? PC2_POINTS_AT : 4, !pc2);
    double header = pc2 ? PC2_HEADER : MDD_HEADER + 4.0 * cache->frame_count;
    double size = header + (double)cache->frame_count * cache->point_count * POINT_BYTES;
    if (size != (double)bytes.size)
        return error_set(error, ERROR_INPUT, "%s: %u frames of %u points take %.0f bytes, but it has %zu",
                         pc2 ? "the PC2 file is damaged" : "it is neither PC2 nor a whole MDD file",
                         cache->frame_count, cache->point_count, size, bytes.size);
    if (!cache->frame_count || !cache->point_count) return error_set(error, ERROR_INPUT, "it has no points");
    if (pc2) {
        double spacing = (double)bytes_float(bytes.data + PC2_RATE_AT, false);
        if (spacing > 1 / ASSET_LIMIT_NUMBER && spacing < ASSET_LIMIT_NUMBER)
            cache->frames_per_sample = spacing;
        cache->start_frame = (double)bytes_float(bytes.data + PC2_START_AT, false);
        if (!(fabs(cache->start_frame) < ASSET_LIMIT_NUMBER))
            return error_set(error, ERROR_INPUT, "its start frame is not a finite number below %g",
                             ASSET_LIMIT_NUMBER);
    } else {
        cache->frames_per_second = even_rate(bytes, cache->frame_count);
    }
    return read_points(cache, bytes.data + (size_t)header, !pc2, arena, error);
}
