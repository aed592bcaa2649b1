#include "sim/rigid/events.h"

#include "sim/rigid/rigid.h"
#include "sim/rigid/state.h"

// A touch lasts until the gap is this many times the slop, so that a shiver is not a string of events.
static const float LASTING_SLOPS = 3;
// Bodies start inside each other when they overlap by this many times the slop.
static const float OVERLAP_SLOPS = 4;
enum { PAIRS_PER_TASK = 64 };

void touches_free(Touches *touches) {
    ARRAY_FREE(touches->spent);
    ARRAY_FREE(touches->current);
    ARRAY_FREE(touches->found);
    ARRAY_FREE(touches->next);
}

static bool note_spent(Rigid *rigid, const LivePair *live) {
    Patch *patches = pair_patches(&rigid->pairs.pool.items[live->pair]);
    const BodyRecord *record =
        &rigid->records[rigid->bodies[live->body_a].kind == BODY_DYNAMIC ? live->body_a : live->body_b];
    bool of_this_step = record->moved_step == rigid->step + 1;
    for (Patch *patch = patches; patch < patches + live->patch_count; patch++) {
        for (uint32_t i = 0; i < patch->count; i++) {
            SpentContact spent = {live->key, (uint32_t)rigid->touches.spent.count, false,
                                  contacts_describe_point(rigid, live->body_a, live->body_b, patch, i)};
            spent.contact.impulse *= record->kept_share;
            patch->impulse[i] = 0;
            if (of_this_step && spent.contact.impulse > 0 && !ARRAY_PUSH(rigid->touches.spent, spent))
                return false;
        }
    }
    return true;
}

bool touches_note_spent(Rigid *rigid) {
    const RoundClock *clock = &rigid->clock;
    for (size_t i = 0; rigid->wants_impulses && clock->tick + clock->interval > 0 && i < clock->due_pairs.count;
         i++)
        if (!note_spent(rigid, &rigid->pairs.live.items[clock->due_pairs.items[i]])) return false;
    return true;
}

static int compare_spent(const void *left, const void *right) {
    const SpentContact *a = left, *b = right;
    if (a->key != b->key) return a->key > b->key ? 1 : -1;
    return (a->order > b->order) - (a->order < b->order);
}

// The sum stands at the point that has given most.
void touches_merge_spent(Touches *touches) {
    SpentContact *spent = touches->spent.items;
    size_t kept = 0;
    if (touches->spent.count) qsort(spent, touches->spent.count, sizeof *spent, compare_spent);
    for (size_t i = 0; i < touches->spent.count; kept++) {
        SpentContact most = spent[i];
        float sum = 0;
        for (; i < touches->spent.count && spent[i].key == most.key; i++) {
            sum += spent[i].contact.impulse;
            if (spent[i].contact.impulse > most.contact.impulse) most = spent[i];
        }
        most.contact.impulse = sum;
        spent[kept] = most;
    }
    touches->spent.count = kept;
}

// A body that crosses a trigger within one step is in it for that step.
static void overlap_task(void *context, uint32_t task, uint32_t worker) {
    Rigid *rigid = context;
    CastScratch *scratch = &rigid->workers[worker].contacts.cast;
    TaskRange range = tasks_range(task, rigid->pairs.live.count, PAIRS_PER_TASK);
    for (LivePair *live = rigid->pairs.live.items + range.begin; live < rigid->pairs.live.items + range.end;
         live++) {
        const Body *a = &rigid->bodies[live->body_a], *b = &rigid->bodies[live->body_b];
        if (live->role == PAIR_SOLID || live->role == PAIR_ENDED ||
            (live->freshness >= 0 && !a->active && !b->active))
            continue;
        const Part *part_a = &rigid->parts[rigid->pairs.pool.items[live->pair].part_a],
                   *part_b = &rigid->parts[rigid->pairs.pool.items[live->pair].part_b];
        bool was_inside = live->inside;
        live->freshness = 0;
        live->inside = cast_overlap(scratch, part_placed(part_a, a), part_placed(part_b, b));
        if (live->inside || was_inside) continue;
        MovingShape first = part_last_motion(part_a, a, &rigid->records[live->body_a]),
                    second = part_last_motion(part_b, b, &rigid->records[live->body_b]);
        float slop = contacts_slop(&rigid->scene->solver, part_a, part_b);
        live->inside = cast_time_of_impact(scratch, &first, &second, 2 * slop, slop) <= 1;
    }
    rigid->workers[worker].failed |= scratch->failed;
}

static bool find_touch(Rigid *rigid, const LivePair *live) {
    if (live->role == PAIR_ENDED) return true;
    Touch touch = {broad_pair(live->body_a, live->body_b), 0, live->role != PAIR_SOLID,
                   live->role == PAIR_TRIGGER};
    bool near = live->role != PAIR_SOLID && live->inside;
    const Patch *patches = pair_patches(&rigid->pairs.pool.items[live->pair]);
    for (const Patch *patch = patches; patch < patches + live->patch_count; patch++) {
        for (uint32_t i = 0; i < patch->count; i++) {
            touch.impulse += patch->impulse[i];
            touch.firm |= patch->impulse[i] > 0 || patch->separation[i] <= patch->slop;
            near |= touch.firm || patch->separation[i] <= LASTING_SLOPS * patch->slop;
        }
    }
    return !near || ARRAY_PUSH(rigid->touches.found, touch);
}

static int compare_touches(const void *left, const void *right) {
    const Touch *a = left, *b = right;
    if (a->key != b->key) return a->key > b->key ? 1 : -1;
    return (a->impulse > b->impulse) - (a->impulse < b->impulse);
}

// Leaves one touch for each pair of bodies.
static void merge_parts(TouchArray *found) {
    size_t kept = 0;
    if (found->count) qsort(found->items, found->count, sizeof *found->items, compare_touches);
    for (size_t i = 0; i < found->count; i++) {
        if (kept == 0 || found->items[kept - 1].key != found->items[i].key) {
            found->items[kept++] = found->items[i];
            continue;
        }
        found->items[kept - 1].impulse += found->items[i].impulse;
        found->items[kept - 1].firm |= found->items[i].firm;
    }
    found->count = kept;
}

static bool report(Rigid *rigid, Touch touch, bool begins) {
    uint32_t a = broad_pair_low(touch.key), b = broad_pair_high(touch.key);
    if (!touch.trigger)
        return rigid_add_event(
            rigid, (Event){begins ? EVENT_TOUCH_FOUND : EVENT_TOUCH_LOST, a, b, begins ? touch.impulse : 0});
    bool first = rigid->scene->bodies.items[a].trigger;
    return rigid_add_event(
        rigid, (Event){begins ? EVENT_TRIGGER_ENTER : EVENT_TRIGGER_EXIT, first ? a : b, first ? b : a, 0});
}

// The contacts of a sleeping body are not looked at, and go on touching unless it was put elsewhere.
static bool lasts_asleep(const Rigid *rigid, Touch touch) {
    const Body *a = &rigid->bodies[broad_pair_low(touch.key)], *b = &rigid->bodies[broad_pair_high(touch.key)];
    return !touch.trigger && !a->active && !b->active && !a->disabled && !b->disabled &&
           rigid->records[broad_pair_low(touch.key)].teleport_step != rigid->step &&
           rigid->records[broad_pair_high(touch.key)].teleport_step != rigid->step &&
           (a->kind == BODY_DYNAMIC || b->kind == BODY_DYNAMIC);
}

static bool compare_with_last_step(Rigid *rigid) {
    Touches *touches = &rigid->touches;
    const TouchArray *old = &touches->current, *found = &touches->found;
    touches->next.count = 0;
    for (size_t i = 0, k = 0; i < old->count || k < found->count;) {
        bool was = i < old->count && (k == found->count || old->items[i].key <= found->items[k].key);
        bool is = k < found->count && (i == old->count || found->items[k].key <= old->items[i].key);
        Touch touch = is ? found->items[k] : old->items[i];
        bool stays = is ? was || touch.firm : lasts_asleep(rigid, touch);
        if ((stays != was && !report(rigid, touch, stays)) || (stays && !ARRAY_PUSH(touches->next, touch)))
            return false;
        i += was;
        k += is;
    }
    TouchArray spare = touches->current;
    touches->current = touches->next;
    touches->next = spare;
    touches->found.count = 0;
    return true;
}

bool touches_update(Rigid *rigid) {
    tasks_run(rigid->tasks, tasks_needed(rigid->pairs.live.count, PAIRS_PER_TASK), overlap_task, rigid);
    if (rigid_has_failed(rigid)) return false;
    for (size_t i = 0; i < rigid->pairs.live.count; i++)
        if (!find_touch(rigid, &rigid->pairs.live.items[i])) return false;
    for (size_t i = 0; i < rigid->touches.spent.count; i++) {
        const ContactState *contact = &rigid->touches.spent.items[i].contact;
        if (!ARRAY_PUSH(rigid->touches.found,
                        (Touch){broad_pair(contact->a, contact->b), contact->impulse, true, false}))
            return false;
    }
    merge_parts(&rigid->touches.found);
    return compare_with_last_step(rigid);
}

static int compare_events(const void *left, const void *right) {
    const Event *a = left, *b = right;
    if (a->kind != b->kind) return a->kind > b->kind ? 1 : -1;
    if (a->a != b->a) return a->a > b->a ? 1 : -1;
    return (a->b > b->b) - (a->b < b->b);
}

void rigid_take_events(Rigid *rigid, EventArray *events) {
    EventArray spare = *events;
    *events = rigid->events;
    rigid->events = spare;
    rigid->events.count = 0;
    if (events->count) qsort(events->items, events->count, sizeof *events->items, compare_events);
}

bool rigid_find_overlaps(Rigid *rigid, OverlapArray *overlaps) {
    for (size_t i = 0; i < rigid->pairs.live.count; i++) {
        const LivePair *live = &rigid->pairs.live.items[i];
        const Patch *patches = pair_patches(&rigid->pairs.pool.items[live->pair]);
        BroadPair bodies = broad_pair(live->body_a, live->body_b);
        Overlap overlap = {broad_pair_low(bodies), broad_pair_high(bodies), 0};
        for (const Patch *patch = patches; patch < patches + live->patch_count; patch++)
            for (uint32_t k = 0; k < patch->count && !patch_is_soft(patch); k++)
                if (-patch->separation[k] > OVERLAP_SLOPS * patch->slop)
                    overlap.depth = float_max(overlap.depth, -patch->separation[k]);
        if (overlap.depth == 0) continue;
        // The pairs of one body's parts are next to each other.
        size_t known = overlaps->count;
        while (known > 0 && overlaps->items[known - 1].a == overlap.a &&
               overlaps->items[known - 1].b != overlap.b)
            known--;
        if (known > 0 && overlaps->items[known - 1].a == overlap.a)
            overlaps->items[known - 1].depth = float_max(overlaps->items[known - 1].depth, overlap.depth);
        else if (!ARRAY_PUSH(*overlaps, overlap))
            return false;
    }
    return true;
}
