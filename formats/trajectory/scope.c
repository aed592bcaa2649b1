#include "formats/trajectory/scope.h"

static bool is_ignored(const Pairing *pairing, int side, NamedKind kind, uint32_t index) {
    return index != NO_INDEX && pairing->ignored[side][kind][index];
}

static bool keep_events(ScopedStep *scoped, const Pairing *pairing, int side, EventArray events) {
    scoped->events.count = 0;
    for (size_t i = 0; i < events.count; i++) {
        Event event = events.items[i];
        if (!is_ignored(pairing, side, event.kind == EVENT_JOINT_BREAK ? NAMED_JOINTS : NAMED_BODIES,
                        event.a) &&
            !is_ignored(pairing, side, NAMED_BODIES, event.b) && !ARRAY_PUSH(scoped->events, event))
            return false;
    }
    return true;
}

static bool keep_contacts(ScopedStep *scoped, const Pairing *pairing, int side, ContactStateArray contacts) {
    scoped->contacts.count = 0;
    for (size_t i = 0; i < contacts.count; i++) {
        ContactState contact = contacts.items[i];
        if (!is_ignored(pairing, side, NAMED_BODIES, contact.a) &&
            !is_ignored(pairing, side, NAMED_BODIES, contact.b) && !ARRAY_PUSH(scoped->contacts, contact))
            return false;
    }
    return true;
}

// Hits are compared only where both have the same queries, which then have the same indices.
static bool finds_ignored(const Pairing *pairing, const TrajectoryStep *const steps[2], uint32_t query) {
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < steps[side]->hits.count; i++) {
            const QueryHit *hit = &steps[side]->hits.items[i];
            if (hit->query == query && is_ignored(pairing, side, NAMED_BODIES, hit->body)) return true;
        }
    return false;
}

static bool keep_hits(ScopedStep *scoped, const Pairing *pairing, int side,
                      const TrajectoryStep *const steps[2]) {
    QueryHitArray hits = steps[side]->hits;
    bool kept = false;
    scoped->hits.count = 0;
    for (size_t i = 0; i < hits.count; i++) {
        if (i == 0 || hits.items[i].query != hits.items[i - 1].query)
            kept = !finds_ignored(pairing, steps, hits.items[i].query);
        if (kept && !ARRAY_PUSH(scoped->hits, hits.items[i])) return false;
    }
    return true;
}

bool scope_steps(ScopedStep scoped[2], const Pairing *pairing, const TrajectoryStep *const steps[2]) {
    for (int side = 0; side < 2; side++) {
        ScopedStep *own = &scoped[side];
        const TrajectoryFrame *frame = steps[side]->frame;
        if (!keep_events(own, pairing, side, steps[side]->events) || !keep_hits(own, pairing, side, steps) ||
            (frame && !keep_contacts(own, pairing, side, frame->contacts)))
            return false;
        own->step = *steps[side];
        own->step.events = own->events;
        own->step.hits = own->hits;
        if (!frame) continue;
        own->frame = *frame;
        own->frame.contacts = own->contacts;
        own->step.frame = &own->frame;
    }
    return true;
}

void scope_free(ScopedStep *scoped) {
    ARRAY_FREE(scoped->events);
    ARRAY_FREE(scoped->hits);
    ARRAY_FREE(scoped->contacts);
}
