#include "formats/export/spool.h"

enum { BATCH_BYTES = 16 << 20, WINDOW_BYTES = 1 << 18 };

bool spool_add_track(Spool *spool, size_t item_size) {
    if (!ARRAY_PUSH(spool->tracks, (Track){spool->size, item_size})) return false;
    spool->size += (uint64_t)item_size * spool->frame_count;
    return true;
}

bool spool_open(Spool *spool, const char *path, Error *error) {
    return file_create_scratch(&spool->file, path, error);
}

void spool_free(Spool *spool) {
    file_discard(&spool->file);
    ARRAY_FREE(spool->tracks);
    text_free(&spool->frames);
    text_free(&spool->window);
}

bool spool_end_frame(Spool *spool, Error *error) {
    if (spool->frames.failed) return error_no_memory(error);
    if (++spool->frames_ended < spool->frame_count && spool->frames.count < BATCH_BYTES) return true;
    size_t frame_size = spool->size / spool->frame_count;
    Text *piece = &spool->window;
    for (size_t t = 0; t < spool->tracks.count; t++) {
        Track track = spool->tracks.items[t];
        for (size_t at = track.start / spool->frame_count; at < spool->frames.count; at += frame_size)
            text_add_bytes(piece, spool->frames.items + at, track.item_size);
        if (piece->failed) return error_no_memory(error);
        uint64_t offset = track.start + (uint64_t)spool->frames_written * track.item_size;
        if (!file_write_at(&spool->file, offset, piece->items, piece->count, error)) return false;
        piece->count = 0;
    }
    spool->frames_written = spool->frames_ended;
    spool->frames.count = 0;
    return true;
}

// Reads at least `size` bytes if there are that many.
static bool move_window(Spool *spool, uint64_t start, size_t size, Error *error) {
    if (size < WINDOW_BYTES) size = WINDOW_BYTES;
    if (size > spool->size - start) size = spool->size - start;
    spool->window.count = 0;
    char *bytes = text_room(&spool->window, size);
    if (!bytes) return error_no_memory(error);
    if (!file_read_at(&spool->file, start, bytes, size, error)) return false;
    spool->window_start = start;
    spool->window.count = size;
    return true;
}

const void *spool_item(Spool *spool, size_t track, uint32_t frame, Error *error) {
    size_t size = spool->tracks.items[track].item_size;
    uint64_t start = spool->tracks.items[track].start + (uint64_t)frame * size;
    bool seen = start >= spool->window_start && start + size <= spool->window_start + spool->window.count;
    return seen || move_window(spool, start, size, error) ? spool->window.items + (start - spool->window_start)
                                                          : NULL;
}

bool spool_copy(Spool *spool, OutputFile *file, Error *error) {
    for (uint64_t start = 0; start < spool->size; start += spool->window.count)
        if (!move_window(spool, start, 0, error) ||
            !file_write(file, spool->window.items, spool->window.count, error))
            return false;
    return true;
}
