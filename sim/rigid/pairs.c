#include "sim/rigid/pairs.h"

#include <string.h>

#include "sim/base/sort.h"
#include "sim/rigid/state.h"
#include "sim/rigid/surface.h"

enum { PAIRS_PER_TASK = 1024 };

bool pair_reserve(Pair *pair, uint32_t patch_count) {
    if (patch_count <= 1 || patch_count <= pair->capacity) return true;
    free(pair->more);
    pair->more = memory_allocate(patch_count + patch_count / 2 + 1, sizeof *pair->more);
    pair->capacity = pair->more ? patch_count + patch_count / 2 + 1 : 0;
    return pair->more != NULL;
}

void pairs_free(Pairs *pairs) {
    for (size_t i = 0; i < pairs->pool.count; i++) free(pairs->pool.items[i].more);
    ARRAY_FREE(pairs->pool);
    ARRAY_FREE(pairs->live);
    ARRAY_FREE(pairs->added);
    ARRAY_FREE(pairs->found);
    ARRAY_FREE(pairs->spare);
    ARRAY_FREE(pairs->shares);
    ARRAY_FREE(pairs->leaving);
    ARRAY_FREE(pairs->roles);
    ARRAY_FREE(pairs->links);
    free(pairs->first_links);
    pairs->first_links = NULL;
}

PairRole pairs_role(const Rigid *rigid, uint32_t body_a, uint32_t body_b) {
    const Scene *scene = rigid->scene;
    const Body *a = &rigid->bodies[body_a], *b = &rigid->bodies[body_b];
    if (a->disabled || b->disabled) return PAIR_ENDED;
    PairRole role = PAIR_SOLID;
    if (a->kind != BODY_DYNAMIC && b->kind != BODY_DYNAMIC) {
        bool wanted = a->kind == b->kind ? scene->solver.report_kinematic_kinematic
                                         : scene->solver.report_static_kinematic;
        role = wanted ? PAIR_REPORTED : PAIR_ENDED;
    }
    if (rigid->has_filters) {
        bool trigger_a = scene->bodies.items[body_a].trigger, trigger_b = scene->bodies.items[body_b].trigger;
        if (trigger_a || trigger_b) role = trigger_a == trigger_b ? PAIR_ENDED : PAIR_TRIGGER;
        if (role == PAIR_ENDED || surface_is_ignored(scene, body_a, body_b)) return PAIR_ENDED;
    }
    if (role != PAIR_SOLID && !rigid->wants_events) return PAIR_ENDED;
    return joints_forbid_contact(rigid, body_a, body_b) ||
                   exclusions_forbid_contact(&rigid->exclusions, body_a, body_b)
               ? PAIR_ENDED
               : role;
}

static LivePair live_pair(const Rigid *rigid, uint32_t index, PairRole role) {
    const Pair *pair = &rigid->pairs.pool.items[index];
    return (LivePair){.key = broad_pair(pair->part_a, pair->part_b),
                      .pair = index,
                      .body_a = rigid->parts[pair->part_a].body,
                      .body_b = rigid->parts[pair->part_b].body,
                      .patch_count = pair->dormant_count,
                      .freshness = -1,
                      .time_limit = INFINITY,
                      .has_more = pair->more != NULL,
                      .distant = pair->dormant_count == 0,
                      .role = (uint8_t)role};
}

// PAIR_ENDED if it is not to be added. A solid pair with no active body may be in a sleeping island's list, and
// is found again when one wakes.
static PairRole role_of_found(const Rigid *rigid, BroadPair key) {
    uint32_t low = rigid->parts[broad_pair_low(key)].body, high = rigid->parts[broad_pair_high(key)].body;
    PairRole role = pairs_role(rigid, low, high);
    return role == PAIR_SOLID && !rigid->bodies[low].active && !rigid->bodies[high].active ? PAIR_ENDED : role;
}

static bool add_pair(Rigid *rigid, BroadPair key, PairRole role) {
    if (role == PAIR_ENDED) return true;
    Pairs *pairs = &rigid->pairs;
    uint32_t low = broad_pair_low(key), high = broad_pair_high(key);
    uint32_t body_low = rigid->parts[low].body, body_high = rigid->parts[high].body;
    if (pairs->free == NO_INDEX) {
        if (!ARRAY_PUSH(pairs->pool, (Pair){.next = NO_INDEX})) return false;
        pairs->free = (uint32_t)pairs->pool.count - 1;
    }
    uint32_t index = pairs->free;
    Pair *pair = &pairs->pool.items[index];
    pairs->free = pair->next;
    bool low_is_smaller = rigid->parts[low].geometry->reach < rigid->parts[high].geometry->reach;
    pair->part_a = low_is_smaller ? low : high;
    pair->part_b = low_is_smaller ? high : low;
    pair->dormant_count = 0;
    pair->plain = false;
    const uint32_t *firsts = rigid->first_parts;
    pair->compound = count_max(firsts[body_low + 1] - firsts[body_low],
                               firsts[body_high + 1] - firsts[body_high]) > FEW_PARTS;
    pair->seamed = (rigid->parts[low].seamed || rigid->parts[high].seamed) &&
                   rigid->parts[pair->part_b].geometry->kind != GEOMETRY_PLANE;
    pair->cylinder = rigid->parts[low].is_cylinder || rigid->parts[high].is_cylinder;
    pair->crushed = 0;
    pair->cache = (NarrowCache){0};
    return ARRAY_PUSH(pairs->added, live_pair(rigid, index, role));
}

static uint32_t part_of_link(const Pairs *pairs, size_t link) {
    BroadPair key = pairs->live.items[link / 2].key;
    return link % 2 ? broad_pair_high(key) : broad_pair_low(key);
}

// Puts the added pairs at the end of the live ones, and brings the parts' lists up to date.
static bool append_added(Pairs *pairs) {
    for (size_t i = 0; i < pairs->added.count; i++)
        if (!ARRAY_PUSH(pairs->live, pairs->added.items[i])) return false;
    pairs->unsorted += pairs->added.count;
    pairs->added.count = 0;
    size_t link = pairs->links.count;
    if (!ARRAY_RESIZE(pairs->links, 2 * pairs->live.count)) return false;
    for (; link < pairs->links.count; link++) {
        uint32_t *first = &pairs->first_links[part_of_link(pairs, link)];
        pairs->links.items[link] = *first;
        *first = (uint32_t)link;
    }
    return true;
}

// The smaller part has the shorter list.
static bool is_linked(const Rigid *rigid, BroadPair key) {
    const Pairs *pairs = &rigid->pairs;
    uint32_t low = broad_pair_low(key), high = broad_pair_high(key);
    for (uint32_t link = pairs->first_links[rigid->parts[low].reach < rigid->parts[high].reach ? low : high];
         link != NO_INDEX; link = pairs->links.items[link])
        if (pairs->live.items[link / 2].key == key && pairs->live.items[link / 2].role != PAIR_ENDED)
            return true;
    return false;
}

// Moves no pair, and so takes no time for those of other bodies.
static bool update_few(Rigid *rigid) {
    Pairs *pairs = &rigid->pairs;
    if (!pairs->first_links) {
        pairs->first_links = memory_allocate(rigid->scene->parts.count, sizeof *pairs->first_links);
        if (!pairs->first_links) return false;
        for (size_t i = 0; i < rigid->scene->parts.count; i++) pairs->first_links[i] = NO_INDEX;
    }
    if (!append_added(pairs) || !proxies_update_broad_phase(rigid, &pairs->found)) return false;
    for (size_t i = 0; i < pairs->found.count; i++)
        if (!is_linked(rigid, pairs->found.items[i]) &&
            !add_pair(rigid, pairs->found.items[i], role_of_found(rigid, pairs->found.items[i])))
            return false;
    return append_added(pairs);
}

// The leader of the one sleeping island that a pair with no active body belongs to, if there is just one.
static uint32_t pair_leader(const Rigid *rigid, uint32_t a, uint32_t b) {
    uint32_t first = rigid->records[rigid->bodies[a].kind == BODY_DYNAMIC ? a : b].sleep_leader;
    uint32_t second = rigid->records[rigid->bodies[b].kind == BODY_DYNAMIC ? b : a].sleep_leader;
    return first == second ? first : NO_INDEX;
}

static inline bool is_leaving(const Rigid *rigid, const LivePair *live) {
    return live->role == PAIR_ENDED ||
           (rigid->has_new_sleepers && live->role == PAIR_SOLID && !rigid->bodies[live->body_a].active &&
            !rigid->bodies[live->body_b].active);
}

static void let_go(Rigid *rigid, const LivePair *live) {
    uint32_t leader = live->role != PAIR_ENDED && live->patch_count
                          ? pair_leader(rigid, live->body_a, live->body_b)
                          : NO_INDEX;
    uint32_t *list = leader == NO_INDEX ? &rigid->pairs.free : &rigid->records[leader].dormant_pairs;
    Pair *pair = &rigid->pairs.pool.items[live->pair];
    pair->dormant_count = leader == NO_INDEX ? 0 : live->patch_count;
    pair->next = *list;
    *list = live->pair;
}

// Which of some sorted records belong with a task's range of the live pairs: those from its first key on.
static size_t first_for_task(const Pairs *pairs, uint32_t task, const void *records, size_t count,
                             size_t size) {
    size_t first = (size_t)task * PAIRS_PER_TASK, low = 0;
    if (task == 0 || first >= pairs->live.count) return task == 0 ? 0 : count;
    while (low < count) {
        size_t middle = (low + count) / 2;
        BroadPair key;
        memcpy(&key, (const char *)records + middle * size, sizeof key);
        if (key < pairs->live.items[first].key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

// Lists the pairs that leave, and gives each found pair its role, or PAIR_ENDED if it is there already.
static void survey_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Rigid *rigid = context;
    const Pairs *pairs = &rigid->pairs;
    const LivePair *live = pairs->live.items;
    const BroadPair *found = pairs->found.items;
    TaskRange range = tasks_range(task, pairs->live.count, PAIRS_PER_TASK);
    uint32_t count = 0;
    for (uint32_t i = range.begin; (pairs->has_ended || rigid->has_new_sleepers) && i < range.end; i++) {
        pairs->leaving.items[range.begin + count] = i;
        count += is_leaving(rigid, &live[i]);
    }
    pairs->shares.items[task].leaving = count;
    size_t end = first_for_task(pairs, task + 1, found, pairs->found.count, sizeof *found);
    for (size_t i = first_for_task(pairs, task, found, pairs->found.count, sizeof *found), at = range.begin;
         i < end; i++) {
        while (at < range.end && live[at].key < found[i]) at++;
        bool known = at < range.end && live[at].key == found[i] && !is_leaving(rigid, &live[at]);
        pairs->roles.items[i] = (uint8_t)(known ? PAIR_ENDED : role_of_found(rigid, found[i]));
    }
}

static void merge_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Pairs *pairs = context;
    const LivePair *live = pairs->live.items, *added = pairs->added.items;
    TaskRange range = tasks_range(task, pairs->live.count, PAIRS_PER_TASK);
    PairShare share = pairs->shares.items[task];
    size_t next = first_for_task(pairs, task, added, pairs->added.count, sizeof *added),
           end = first_for_task(pairs, task + 1, added, pairs->added.count, sizeof *added);
    LivePair *out = pairs->spare.items + range.begin + next - share.left_before;
    for (uint32_t i = range.begin, left = 0; i < range.end; i++) {
        while (next < end && added[next].key < live[i].key) *out++ = added[next++];
        if (left < share.leaving && pairs->leaving.items[range.begin + left] == i)
            left++;
        else
            *out++ = live[i];
    }
    while (next < end) *out++ = added[next++];
}

// Makes the live list anew, without the pairs that leave and with the found ones, or else the sorted added
// ones.
static bool renew(Rigid *rigid) {
    Pairs *pairs = &rigid->pairs;
    assert(pairs->unsorted == 0 && (pairs->added.count == 0 || pairs->found.count == 0));
    uint32_t task_count = count_max(tasks_needed(pairs->live.count, PAIRS_PER_TASK), 1), left = 0;
    if (!ARRAY_RESERVE(pairs->shares, task_count) || !ARRAY_RESERVE(pairs->leaving, pairs->live.count) ||
        !ARRAY_RESERVE(pairs->roles, pairs->found.count))
        return false;
    tasks_run(rigid->tasks, task_count, survey_task, rigid);
    for (uint32_t task = 0; task < task_count; task++) {
        PairShare *share = &pairs->shares.items[task];
        for (uint32_t i = 0; i < share->leaving; i++)
            let_go(rigid, &pairs->live.items[pairs->leaving.items[task * PAIRS_PER_TASK + i]]);
        share->left_before = left;
        left += share->leaving;
    }
    rigid->has_new_sleepers = pairs->has_ended = false;
    for (size_t i = 0; i < pairs->found.count; i++)
        if (!add_pair(rigid, pairs->found.items[i], pairs->roles.items[i])) return false;
    if (left == 0 && pairs->added.count == 0) return true;
    size_t count = pairs->live.count + pairs->added.count - left;
    pairs->spare.count = 0;
    if (!ARRAY_RESERVE(pairs->spare, count + 1)) return false;
    tasks_run(rigid->tasks, task_count, merge_task, pairs);
    LivePairArray old = pairs->live;
    pairs->live = pairs->spare;
    pairs->live.count = count;
    pairs->spare = old;
    pairs->added.count = 0;
    return true;
}

static void drop_links(Pairs *pairs) {
    while (pairs->links.count) pairs->first_links[part_of_link(pairs, --pairs->links.count)] = NO_INDEX;
}

bool pairs_retire(Rigid *rigid) {
    Pairs *pairs = &rigid->pairs;
    drop_links(pairs);
    for (size_t i = pairs->live.count - pairs->unsorted; i < pairs->live.count; i++)
        if (!ARRAY_PUSH(pairs->added, pairs->live.items[i])) return false;
    pairs->live.count -= pairs->unsorted;
    size_t kept = pairs->unsorted = pairs->found.count = 0;
    for (size_t i = 0; i < pairs->added.count; i++) {
        if (is_leaving(rigid, &pairs->added.items[i]))
            let_go(rigid, &pairs->added.items[i]);
        else
            pairs->added.items[kept++] = pairs->added.items[i];
    }
    pairs->added.count = kept;
    sort_by_key(pairs->added.items, kept, sizeof *pairs->added.items);
    return renew(rigid);
}

bool pairs_put_in_order(Rigid *rigid) {
    return rigid->pairs.unsorted + rigid->pairs.added.count == 0 || pairs_retire(rigid);
}

bool pairs_update(Rigid *rigid) {
    Pairs *pairs = &rigid->pairs;
    if (rigid->clock.few) return update_few(rigid);
    drop_links(pairs);
    return pairs_put_in_order(rigid) && proxies_update_broad_phase(rigid, &pairs->found) &&
           ((pairs->found.count == 0 && !pairs->has_ended) || renew(rigid));
}

bool pairs_wake(Rigid *rigid, uint32_t leader) {
    uint32_t *list = &rigid->records[leader].dormant_pairs;
    for (; *list != NO_INDEX; *list = rigid->pairs.pool.items[*list].next) {
        if (!ARRAY_PUSH(rigid->pairs.added, live_pair(rigid, *list, PAIR_SOLID))) return false;
        rigid->pairs.pool.items[*list].dormant_count = 0;
    }
    return true;
}

static bool snapshot_pair(Pair *pair, Snapshot *snapshot) {
    Pair copy = *pair;
    copy.more = NULL;
    if (!SNAPSHOT_VALUE(snapshot, copy)) return false;
    if (snapshot->restoring) {
        *pair = copy;
        pair->more = copy.capacity ? memory_allocate(copy.capacity, sizeof *pair->more) : NULL;
        if (copy.capacity && !pair->more) return false;
    }
    return snapshot_bytes(snapshot, pair->more, pair->capacity * sizeof *pair->more);
}

bool pairs_snapshot(Pairs *pairs, Snapshot *snapshot) {
    size_t count = pairs->pool.count;
    assert(pairs->unsorted == 0);
    if (!SNAPSHOT_VALUE(snapshot, count)) return false;
    if (snapshot->restoring) {
        pairs_free(pairs);
        while (pairs->pool.count < count)
            if (!ARRAY_PUSH(pairs->pool, (Pair){0})) return false;
    }
    for (size_t i = 0; i < count; i++)
        if (!snapshot_pair(&pairs->pool.items[i], snapshot)) return false;
    return SNAPSHOT_VALUE(snapshot, pairs->free) && SNAPSHOT_VALUE(snapshot, pairs->has_ended) &&
           SNAPSHOT_ARRAY(snapshot, pairs->live) && SNAPSHOT_ARRAY(snapshot, pairs->added);
}
