#include "sim/rigid/islands.h"

#include "sim/rigid/state.h"
#include "sim/rigid/survey.h"

// A group of this many bodies and links fills its lanes well, and stays in the second-level cache.
enum { GROUP_SIZE = 500 };
// An island is halved for as long as the halves have this many links.
enum { REGION_LINKS = 450 };

bool islands_create(Islands *islands, size_t body_count) {
    islands->nodes = memory_allocate(body_count, sizeof *islands->nodes);
    for (size_t i = 0; islands->nodes && i < body_count; i++) islands->nodes[i].place = NO_INDEX;
    return islands->nodes != NULL;
}

void islands_free(Islands *islands) {
    ARRAY_FREE(islands->list);
    ARRAY_FREE(islands->groups);
    ARRAY_FREE(islands->bodies);
    ARRAY_FREE(islands->links);
    ARRAY_FREE(islands->touching);
    ARRAY_FREE(islands->bonds);
    ARRAY_FREE(islands->survey);
    ARRAY_FREE(islands->open_groups);
    free(islands->nodes);
}

static inline bool is_member(const IslandNode *node) { return node->place < PLACE_MOVING; }

// Without a branch, as in a heap no predictor can guess which pairs touch.
static bool list_touching(Islands *islands, const LivePairArray *live) {
    if (!ARRAY_RESERVE(islands->touching, live->count)) return false;
    size_t count = 0;
    for (uint32_t i = 0; i < live->count; i++) {
        islands->touching.items[count] = i;
        count += live->items[i].patch_count > 0;
    }
    islands->touching.count = count;
    return true;
}

static void start_nodes(const Rigid *rigid) {
    IslandNode *nodes = rigid->islands.nodes;
    for (size_t i = 0; i < rigid->active.count; i++)
        nodes[rigid->active.items[i]] = (IslandNode){.parent = rigid->active.items[i]};
    for (size_t i = 0; i < rigid->kinematic.count; i++) {
        uint32_t body = rigid->kinematic.items[i];
        if (is_member(&nodes[body])) nodes[body].place = PLACE_MOVING + body;
    }
}

static inline uint32_t find_root(IslandNode *nodes, uint32_t node) {
    while (nodes[node].parent != node) node = nodes[node].parent = nodes[nodes[node].parent].parent;
    return node;
}

// The node that counts a link between two bodies as its own.
static inline IslandNode *owner_of(IslandNode *nodes, uint32_t a, uint32_t b) {
    return &nodes[is_member(&nodes[a]) ? a : b];
}

static inline void join(IslandNode *nodes, uint32_t a, uint32_t b, uint32_t link_count) {
    owner_of(nodes, a, b)->link_count += link_count;
    if (!is_member(&nodes[a]) || !is_member(&nodes[b]) || nodes[a].parent == nodes[b].parent) return;
    a = find_root(nodes, a);
    b = find_root(nodes, b);
    nodes[a < b ? b : a].parent = a < b ? a : b;
}

static void join_all(const Rigid *rigid) {
    IslandNode *nodes = rigid->islands.nodes;
    const Joints *joints = &rigid->joints;
    for (size_t i = 0; i < joints->links.count; i++) {
        const Link *link = &joints->links.items[i];
        join(nodes, link->a, link->b, 1);
        for (int k = 0; link->kind == LINK_COUPLING && k < COUPLING_BODIES; k++)
            join(nodes, link->a, joints->couplings.items[link->item].bodies[k], 0);
    }
    for (size_t i = 0; i < rigid->islands.touching.count; i++) {
        const LivePair *live = &rigid->pairs.live.items[rigid->islands.touching.items[i]];
        join(nodes, live->body_a, live->body_b, live->patch_count);
    }
}

// A root is the first node of its island, so islands are numbered in the order of their first bodies.
static bool number_islands(Rigid *rigid) {
    Islands *islands = &rigid->islands;
    islands->list.count = 0;
    for (size_t i = 0; i < rigid->active.count; i++) {
        uint32_t body = rigid->active.items[i];
        IslandNode *node = &islands->nodes[body];
        if (!is_member(node)) continue;
        node->island =
            node->parent == body ? (uint32_t)islands->list.count : islands->nodes[node->parent].island;
        if (node->parent == body && !ARRAY_PUSH(islands->list, (Island){0})) return false;
        Island *island = &islands->list.items[node->island];
        node->place = island->body_count++;
        island->link_count += node->link_count;
    }
    uint32_t bodies = 0, links = 0;
    for (size_t i = 0; i < islands->list.count; i++) {
        Island *island = &islands->list.items[i];
        island->first_body = bodies;
        island->first_link = links;
        bodies += island->body_count;
        links += island->link_count;
        island->link_count = 0;
    }
    // Islands point into the links even when there are none.
    return ARRAY_RESIZE(islands->bodies, bodies) && ARRAY_RESIZE(islands->survey, bodies) &&
           ARRAY_RESERVE(islands->links, 1) && ARRAY_RESIZE(islands->links, links);
}

static inline uint32_t contact_kind(const LivePair *live) {
    return live->points > LINK_MANY_POINTS ? LINK_MANY_POINTS : live->points - 1U;
}

static void list_links(Rigid *rigid) {
    Bond *bond = rigid->islands.bonds.items;
    IslandNode *nodes = rigid->islands.nodes;
    Island *list = rigid->islands.list.items;
    Link *links = rigid->islands.links.items;
    for (size_t i = 0; i < rigid->joints.links.count; i++) {
        const Link *link = &rigid->joints.links.items[i];
        Island *island = &list[owner_of(nodes, link->a, link->b)->island];
        links[island->first_link + island->link_count++] =
            (Link){nodes[link->a].place, nodes[link->b].place, link->item, 0, link->kind, 0};
        for (int k = 0; link->kind == LINK_COUPLING && k < COUPLING_BODIES; k++) {
            Coupling *coupling = &rigid->joints.couplings.items[link->item];
            coupling->places[k] = nodes[coupling->bodies[k]].place;
        }
    }
    for (size_t i = 0; i < rigid->islands.touching.count; i++) {
        const LivePair *live = &rigid->pairs.live.items[rigid->islands.touching.items[i]];
        Island *island = &list[owner_of(nodes, live->body_a, live->body_b)->island];
        uint32_t a = nodes[live->body_a].place, b = nodes[live->body_b].place;
        *bond++ = (Bond){live->key, island->first_link + island->link_count, live->patch_count};
        Link *next = &links[island->first_link + island->link_count];
        island->link_count += live->patch_count;
        for (uint32_t patch = 0; patch < live->patch_count; patch++)
            next[patch] = (Link){a, b, live->pair, patch, contact_kind(live), live->load};
    }
    rigid->islands.bonds.count = (size_t)(bond - rigid->islands.bonds.items);
}

// Brings the contacts' links up to date, for as long as the same pairs touch in as many patches as before.
static bool renew_links(const Rigid *rigid) {
    const Islands *islands = &rigid->islands;
    if (islands->touching.count != islands->bonds.count) return false;
    for (size_t i = 0; i < islands->touching.count; i++) {
        const LivePair *live = &rigid->pairs.live.items[islands->touching.items[i]];
        Bond bond = islands->bonds.items[i];
        if (bond.key != live->key || bond.link_count != live->patch_count) return false;
        for (Link *link = islands->links.items + bond.first_link, *end = link + bond.link_count; link < end;
             link++) {
            link->item = live->pair;
            link->kind = contact_kind(live);
            link->load = live->load;
        }
    }
    return true;
}

static void list_bodies(const Rigid *rigid) {
    const Islands *islands = &rigid->islands;
    for (size_t i = 0; i < rigid->active.count; i++) {
        IslandNode *node = &islands->nodes[rigid->active.items[i]];
        if (is_member(node))
            islands->bodies.items[islands->list.items[node->island].first_body + node->place] =
                rigid->active.items[i];
        node->place = NO_INDEX;
    }
}

static bool same_effort(Effort a, Effort b) {
    return a.substeps == b.substeps && a.sweeps == b.sweeps && a.relaxing == b.relaxing;
}

Group islands_group_alone(Islands *islands, uint32_t index) {
    Island *island = &islands->list.items[index];
    Group alone = {index, index, island->body_count, island->link_count, 0, island->effort};
    while (island->link_count >> (alone.levels + 1) >= REGION_LINKS) alone.levels++;
    island->next = NO_INDEX;
    return alone;
}

// An island joins the last group of its effort if half of it fits there.
static bool group_island(Islands *islands, uint32_t index) {
    Island *island = &islands->list.items[index];
    IndexArray *open = &islands->open_groups;
    size_t slot = 0;
    while (slot < open->count && !same_effort(islands->groups.items[open->items[slot]].effort, island->effort))
        slot++;
    Group *group = slot < open->count ? &islands->groups.items[open->items[slot]] : NULL;
    Group alone = islands_group_alone(islands, index);
    if (alone.levels || alone.effort.exact) return ARRAY_PUSH(islands->groups, alone);
    if (group &&
        group->body_count + group->link_count + (island->body_count + island->link_count) / 2 <= GROUP_SIZE) {
        group->last_island = islands->list.items[group->last_island].next = index;
        group->body_count += island->body_count;
        group->link_count += island->link_count;
        return true;
    }
    if (!group && !ARRAY_PUSH(*open, 0)) return false;
    open->items[slot] = (uint32_t)islands->groups.count;
    return ARRAY_PUSH(islands->groups, alone);
}

static bool find_islands(Rigid *rigid) {
    if (!rigid->islands.same_members && !joints_list_links(rigid)) return false;
    if (!ARRAY_RESERVE(rigid->islands.bonds, rigid->islands.touching.count + 1)) return false;
    rigid->islands.same_members = true;
    start_nodes(rigid);
    join_all(rigid);
    if (!number_islands(rigid)) return false;
    list_links(rigid);
    list_bodies(rigid);
    return true;
}

bool islands_build(Rigid *rigid) {
    Islands *islands = &rigid->islands;
    if (!list_touching(islands, &rigid->pairs.live)) return false;
    if (!(islands->same_members && renew_links(rigid)) && !find_islands(rigid)) return false;
    survey_islands(rigid);
    islands->groups.count = islands->open_groups.count = 0;
    for (uint32_t i = 0; i < islands->list.count; i++)
        if (!group_island(islands, i)) return false;
    return true;
}

bool islands_take_suspects(Islands *islands, Group *group, uint32_t *list) {
    for (uint32_t *link = &group->first_island; *link != NO_INDEX;) {
        uint32_t index = *link;
        Island *island = &islands->list.items[index];
        if (!ledger_is_suspect(&island->ledger)) {
            group->last_island = index;
            link = &island->next;
            continue;
        }
        *link = island->next;
        island->next = *list;
        *list = index;
        group->body_count -= island->body_count;
        group->link_count -= island->link_count;
    }
    return group->first_island != NO_INDEX;
}

void islands_hold_effort(Rigid *rigid, const Island *island, Effort effort) {
    for (uint32_t i = 0; i < island->body_count; i++) {
        Body *body = &rigid->bodies[rigid->islands.bodies.items[island->first_body + i]];
        body->substeps = effort_substeps(effort);
        body->held_rate = (float)body->substeps / rigid->step_time;
        body->exact_time = EFFORT_EXACT_TIME;
    }
}
