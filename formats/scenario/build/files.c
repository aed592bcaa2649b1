// Reads the files that a scenario names, and remembers what has been made of them.
#include "formats/scenario/build/builder.h"

#include "formats/asset/cache.h"
#include "formats/file.h"
#include "formats/scenario/inputs.h"
#include "sim/base/hash.h"

// As for coordinates that are written in the scenario.
#define FARTHEST_POINT 1e6F
// What a clone has in place of a large file until that is fetched.
#define LFS_POINTER "version https://git-lfs"

Fingerprint fingerprint_add(Fingerprint print, const void *bytes, size_t size) {
    return (Fingerprint){{hash_bytes(print.halves[0], bytes, size), hash_bytes(print.halves[1], bytes, size)}};
}

Fingerprint fingerprint_of(const char *kind) {
    return fingerprint_add((Fingerprint){{0, HASH_STRIDE}}, kind, strlen(kind));
}

Fingerprint fingerprint_add_file(Builder *builder, Fingerprint print, const Node *name) {
    const char *path = name ? reader_path(builder->reader, name) : "";
    return fingerprint_add(print, path, strlen(path));
}

uint32_t build_recall(const Builder *builder, Fingerprint print) {
    return lookup_find(&builder->memory, &print, sizeof print);
}

bool build_remember(Builder *builder, Fingerprint print, size_t index) {
    const Fingerprint *key = arena_copy(&builder->reader->arena, &print, 1, sizeof print);
    return (key && lookup_set(&builder->memory, key, sizeof *key, (uint32_t)index)) ||
           reader_no_memory(builder->reader);
}

bool build_refuse_file(Builder *builder, FileUse file, Error *error) {
    Reader *reader = builder->reader;
    if (file.name == builder->spared && error->kind == ERROR_INPUT) {
        reader_warn(reader, file.name, "'%s' goes without its visual mesh %s: %s", file.owner,
                    reader_path(reader, file.name), error_message(error));
        error_clear(error);
        return false;
    }
    return reader_pass_on(
        reader, file.name,
        reader_format(reader, "'%s' cannot use %s", file.owner, reader_path(reader, file.name)), error);
}

bool build_read_input(Builder *builder, const char *path, size_t limit, Bytes *bytes, Error *error) {
    if (!bytes_read_file(bytes, path, limit, false, error)) return false;
    if (strncmp(bytes->data, LFS_POINTER, strlen(LFS_POINTER)) == 0)
        error_set(error, ERROR_INPUT, "it is only a Git LFS pointer; fetch its content with 'git lfs pull'");
    else if (inputs_note_file(builder->reader, path, bytes) || error_no_memory(error))
        return true;
    bytes_free(bytes);
    return false;
}

bool build_read_file(Builder *builder, FileUse file, Bytes *bytes) {
    const char *path = reader_path(builder->reader, file.name), *base = file_base_name(path);
    Error error = {0};
    if (!build_read_input(builder, path, image_is_r16(path) ? IMAGE_LIMIT_R16_BYTES : ASSET_LIMIT_BYTES, bytes,
                          &error))
        return build_refuse_file(builder, file, &error);
    builder->file_hash += hash_bytes(hash_bytes(0, base, strlen(base)), bytes->data, bytes->size);
    return true;
}

bool build_read_png(Builder *builder, FileUse file, Image *image) {
    Bytes bytes;
    Error error = {0};
    *image = (Image){0};
    if (!build_read_file(builder, file, &bytes)) return false;
    bool read = image_read_png(image, bytes, &error) || build_refuse_file(builder, file, &error);
    bytes_free(&bytes);
    return read;
}

bool build_scale_points(Builder *builder, const Node *place, Vec3 *to, const void *from, size_t count,
                        Vec3 scale) {
    if (vec3_smallest(vec3_abs(scale)) == 0)
        return reader_error(builder->reader, node_place(place, "scale"), "a scale of 0 would leave nothing");
    if (count) memmove(to, from, count * sizeof *to);
    for (size_t i = 0; i < count; i++) {
        // Adding 0 turns -0 into 0, so that equal points are equal bits.
        to[i] = vec3_add(vec3_mul(to[i], scale), vec3_splat(0));
        if (vec3_largest(vec3_abs(to[i])) > FARTHEST_POINT)
            return reader_error(builder->reader, place,
                                "point %zu lies more than %g m from its own origin; use 'scale', or move the "
                                "shape by its position",
                                i, (double)FARTHEST_POINT);
    }
    return true;
}

// Makes the cache start `lead` samples later, or earlier if that is negative. Samples that no longer fall on
// whole numbers are blended for each step.
static bool shift_cache(Builder *builder, FileUse file, double lead, PointCache *cache) {
    double rate = lead == floor(lead) ? cache->frames_per_second : builder->scene->rate,
           stride = cache->frames_per_second / rate, last = cache->frame_count - 1,
           run_end = builder->last_step / builder->scene->rate * rate;
    if (lead / stride >= run_end && run_end > 0)
        reader_warn(
            builder->reader, file.name,
            "the cache starts at %.6g s, when the run is over; 'first_frame' says which frame plays at time 0",
            lead / cache->frames_per_second);
    double frames = ceil(fmax(fmin((last + lead) / stride, run_end), 0)) + 1;
    if (frames * cache->point_count * sizeof(Vec3) > ASSET_LIMIT_BYTES)
        return reader_error(
            builder->reader, file.name,
            "with the frames before its start the cache passes the limit of %d MiB; 'first_frame' "
            "says which frame plays at time 0",
            ASSET_LIMIT_BYTES >> 20);
    Vec3 *points = build_allocate(builder, (size_t)frames * cache->point_count, sizeof *points), *to = points;
    for (uint32_t frame = 0; points && frame < frames; frame++) {
        double sample = fmin(fmax(frame * stride - lead, 0), last);
        const Vec3 *earlier = cache->points + (size_t)sample * cache->point_count,
                   *later = sample < last ? earlier + cache->point_count : earlier;
        for (uint32_t i = 0; i < cache->point_count; i++)
            *to++ =
                vec3_add_scaled(earlier[i], vec3_sub(later[i], earlier[i]), (float)(sample - floor(sample)));
    }
    *cache = (PointCache){(uint32_t)frames, cache->point_count, rate, points, false};
    return points != NULL;
}

static bool load_cache(Builder *builder, FileUse file, CacheTiming timing, Vec3 scale, PointCache *cache) {
    Bytes bytes;
    CacheFile read;
    Error error = {0};
    if (!build_read_file(builder, file, &bytes)) return false;
    bool fine =
        cache_read(&read, bytes, &builder->scene->arena, &error) || build_refuse_file(builder, file, &error);
    bytes_free(&bytes);
    if (!fine) return false;
    if (timing.fps == 0)
        timing.fps = read.frames_per_second != 0 ? read.frames_per_second : builder->scene->rate;
    *cache = (PointCache){read.frame_count, read.point_count, timing.fps / read.frames_per_sample, read.points,
                          false};
    double lead = (read.start_frame - timing.first_frame) / read.frames_per_sample;
    return build_scale_points(builder, file.name, read.points, read.points,
                              (size_t)read.frame_count * read.point_count, scale) &&
           (lead == 0 || shift_cache(builder, file, lead, cache));
}

bool build_read_cache(Builder *builder, FileUse file, CacheTiming timing, Vec3 scale, uint32_t point_count,
                      PointCache *cache) {
    Fingerprint print = fingerprint_add_file(
        builder, FINGERPRINT_ADD(FINGERPRINT_ADD(fingerprint_of("cache"), timing), scale), file.name);
    uint32_t known = build_recall(builder, print);
    if (known != NO_INDEX) {
        *cache = builder->caches.items[known];
    } else {
        if (!load_cache(builder, file, timing, scale, cache)) return false;
        if (!ARRAY_PUSH(builder->caches, *cache) || !build_remember(builder, print, builder->caches.count - 1))
            return reader_no_memory(builder->reader);
    }
    return cache->point_count == point_count ||
           reader_error(builder->reader, file.name,
                        "the cache has %u points, but the mesh in '%s' has %u vertices", cache->point_count,
                        file.owner, point_count);
}
