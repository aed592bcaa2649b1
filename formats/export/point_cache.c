// Writes PC2 and MDD: the places of a mesh's vertices, frame after frame, with that mesh beside them as OBJ.
#include <string.h>

#include "formats/export/obj.h"
#include "formats/export/receipt.h"
#include "formats/export/sidecars.h"

typedef struct Cache {
    Stage stage;
    bool mdd; // which is big-endian
    OutputFile file;
    TextStream mesh;
    Receipt receipt; // of the mesh
    Text bytes, mesh_path;
} Cache;

static void add_word(Cache *cache, uint32_t word) {
    if (cache->mdd) word = __builtin_bswap32(word);
    text_add_bytes(&cache->bytes, &word, sizeof word);
}

static void add_float(Cache *cache, double value) {
    float single = (float)value;
    uint32_t word;
    memcpy(&word, &single, sizeof word);
    add_word(cache, word);
}

static void add_point(Cache *cache, DVec3 point) {
    add_float(cache, point.x);
    add_float(cache, point.y);
    add_float(cache, point.z);
}

// In the order of obj_write. Only counts them unless `adding`.
static uint64_t add_points(Cache *cache, bool adding) {
    Stage *stage = &cache->stage;
    uint64_t total = 0;
    for (size_t c = 0; c < stage->cloths.count; c++) {
        uint32_t cloth = stage->cloths.items[c], count = stage_surface(stage, cloth)->vertex_count;
        for (uint32_t i = 0; adding && i < count; i++) add_point(cache, stage_cloth_point(stage, cloth, i));
        total += count;
    }
    for (size_t b = 0; b < stage->bodies.count; b++) {
        uint32_t body = stage->bodies.items[b];
        for (uint32_t p = 0; p < stage_part_count(stage, body); p++) {
            StagePart part = stage_part(stage, body, p);
            size_t count = part.mesh->shape.positions.count;
            for (uint32_t i = 0; adding && i < count; i++)
                add_point(cache, stage_part_point(stage, body, &part, i));
            total += count;
        }
    }
    for (size_t c = 0; c < stage->characters.count; c++) {
        const Tessellation *mesh = &stage_character_mesh(stage, stage->characters.items[c])->shape;
        for (size_t i = 0; adding && i < mesh->positions.count; i++)
            add_point(cache, dvec3_from(mesh->positions.items[i]));
        total += mesh->positions.count;
    }
    return total;
}

static bool write_head(Cache *cache, Error *error) {
    static const char PC2_MAGIC[] = "POINTCACHE2";
    const ExportJob *job = cache->stage.job;
    uint64_t points = add_points(cache, false);
    if (points > INT32_MAX)
        return error_set(error, ERROR_INPUT, "%s: %zu points are too many, as the format holds %d; use --only",
                         job->options.output, (size_t)points, INT32_MAX);
    if (cache->mdd) {
        add_word(cache, job->frame_count);
        add_word(cache, (uint32_t)points);
    } else {
        text_add_bytes(&cache->bytes, PC2_MAGIC, sizeof PC2_MAGIC);
        add_word(cache, 1); // the version
        add_word(cache, (uint32_t)points);
        add_float(cache, 0); // the first frame
        add_float(cache, 1); // frames from one sample to the next
        add_word(cache, job->frame_count);
    }
    bool written = true;
    for (uint32_t frame = 0; cache->mdd && written && frame < job->frame_count; frame++) {
        add_float(cache, frame / job->options.fps);
        written = file_write_text(&cache->file, &cache->bytes, error);
    }
    return written;
}

// Opens the receipt of the mesh with that ending, and fails if the mesh may not be written.
static bool try_mesh_name(Cache *cache, const char *ending, Text *path, Error *error) {
    const ExportJob *job = cache->stage.job;
    const char *output = job->options.output;
    path->count = 0;
    text_format(path, "%.*s%s", (int)(file_ending(output) - output), output, ending);
    receipt_free(&cache->receipt);
    return (!path->failed || error_no_memory(error)) && receipt_open(&cache->receipt, path->items, error) &&
           provenance_spare(&job->header->provenance, path->items, error) &&
           receipt_allows(&cache->receipt, path->items, "give the cache another name", error);
}

// cape.pc2 gets cape.obj, unless that is someone's own file: quite likely the cloth's source.
static bool create_mesh_file(Cache *cache, Error *error) {
    Text path = {0}, *warnings = cache->stage.job->warnings;
    bool named = try_mesh_name(cache, ".obj", &path, error);
    if (!named && error->kind == ERROR_INPUT) {
        error_clear(error);
        named = try_mesh_name(cache, ".rest.obj", &path, error);
        if (named)
            text_format(
                warnings,
                "%.*s.obj is an input or not as topple wrote it, and was left alone; the cache's mesh is %s\n",
                (int)(path.count - strlen(".rest.obj")), path.items, path.items);
    }
    bool created = named && file_create(&cache->mesh.file, path.items, error);
    cache->mesh_path = path;
    return created;
}

// Once, for the first cloth that has any.
static bool warn_of_loose_vertices(const Stage *stage, Error *error) {
    for (size_t c = 0; c < stage->cloths.count; c++) {
        const ClothSurface *surface = stage_surface(stage, stage->cloths.items[c]);
        bool *used = memory_allocate(surface->vertex_count, sizeof *used);
        if (!used) return error_no_memory(error);
        for (uint32_t i = 0; i < surface->corner_count; i++) used[surface->corners[i]] = true;
        bool loose = memchr(used, false, surface->vertex_count) != NULL;
        free(used);
        if (!loose) continue;
        text_add_printable(stage->job->warnings, stage->scene->cloths.items[stage->cloths.items[c]].name);
        text_add(stage->job->warnings,
                 " has vertices that no face uses. Blender's OBJ importer drops those, and the "
                 "cache then no longer fits; remove them from the cloth's mesh\n");
        break;
    }
    return true;
}

static bool export_cache(const ExportJob *job, bool mdd, Error *error) {
    Cache cache = {.mdd = mdd, .mesh = {.error = error}};
    bool written = stage_create(&cache.stage, job, CAST_FOR_CACHE, error) &&
                   warn_of_loose_vertices(&cache.stage, error) &&
                   file_create(&cache.file, job->options.output, error) && write_head(&cache, error) &&
                   create_mesh_file(&cache, error) &&
                   obj_write(&cache.stage, true, text_string(&cache.mesh_path), &cache.mesh);
    for (uint32_t frame = 0; written && frame < job->frame_count; frame++) {
        written = stage_go_to(&cache.stage, frame, error);
        if (written) add_points(&cache, true);
        written = written && file_write_text(&cache.file, &cache.bytes, error);
    }
    // Both are on the disk before either is renamed, so that a full disk cannot leave them unmatched.
    written = written && file_sync(&cache.mesh.file, error) &&
              sidecars_write(&cache.stage, text_string(&cache.mesh_path), true, error) &&
              file_commit(&cache.file, error) && receipt_commit(&cache.receipt, &cache.mesh.file, error) &&
              receipt_close(&cache.receipt, NULL, error);
    if (written) stage_warn_of_distance(&cache.stage);
    file_discard(&cache.file);
    text_stream_free(&cache.mesh);
    receipt_free(&cache.receipt);
    text_free(&cache.bytes);
    text_free(&cache.mesh_path);
    stage_free(&cache.stage);
    return written;
}

bool export_pc2(const ExportJob *job, Error *error) { return export_cache(job, false, error); }
bool export_mdd(const ExportJob *job, Error *error) { return export_cache(job, true, error); }
