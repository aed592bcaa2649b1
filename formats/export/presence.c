#include "formats/export/presence.h"

#include "sim/base/sort.h"

bool presence_note(Presence *presence, const Stage *stage, uint32_t frame, Error *error) {
    if (!presence->hidden) presence->hidden = memory_allocate(stage->scene->bodies.count, sizeof(bool));
    if (!presence->hidden) return error_no_memory(error);
    for (size_t i = 0; i < stage->bodies.count; i++) {
        uint32_t body = stage->bodies.items[i];
        if (stage->sample->bodies[body].disabled == presence->hidden[body]) continue;
        presence->hidden[body] = !presence->hidden[body];
        if (!ARRAY_PUSH(presence->changes, (PresenceChange){frame, body})) return error_no_memory(error);
    }
    if (frame + 1 == stage->job->frame_count && presence->changes.count)
        sort_by_key(presence->changes.items, presence->changes.count, sizeof(PresenceChange));
    return true;
}

PresenceChanges presence_changes(const Presence *presence, uint32_t body) {
    const PresenceChange *all = presence->changes.items;
    size_t first = 0, count = 0;
    for (size_t high = presence->changes.count; first < high;) {
        size_t middle = first + (high - first) / 2;
        if (all[middle].body < body)
            first = middle + 1;
        else
            high = middle;
    }
    while (first + count < presence->changes.count && all[first + count].body == body) count++;
    return (PresenceChanges){count ? all + first : NULL, count};
}

void presence_free(Presence *presence) {
    free(presence->hidden);
    ARRAY_FREE(presence->changes);
}
