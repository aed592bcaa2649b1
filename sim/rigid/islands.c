#include "sim/rigid/islands.h"

#include <string.h>

#include "sim/base/sort.h"
#include "sim/rigid/state.h"

// A group of this many bodies and links fills its lanes well, and stays in the second-level cache.
enum { GROUP_SIZE = 800 };

bool islands_create(Islands *islands, size_t body_count) {
    islands->node_of = memory_allocate(body_count, sizeof *islands->node_of);
    return islands->node_of && memset(islands->node_of, 0xff, body_count * sizeof *islands->node_of);
}

void islands_free(Islands *islands) {
    ARRAY_FREE(islands->list);
    ARRAY_FREE(islands->groups);
    ARRAY_FREE(islands->bodies);
    ARRAY_FREE(islands->links);
    ARRAY_FREE(islands->nodes);
    ARRAY_FREE(islands->joint_links);
    ARRAY_FREE(islands->order);
    free(islands->node_of);
}

static uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }
static uint32_t larger(uint32_t a, uint32_t b) { return a > b ? a : b; }

static uint32_t find_root(IslandNode *nodes, uint32_t node) {
    while (nodes[node].parent != node) node = nodes[node].parent = nodes[nodes[node].parent].parent;
    return node;
}

// A body's depth is one more than its shallowest neighbour's was a step ago, which soon settles on the true
// one.
static inline void join(Islands *islands, uint32_t body_a, uint32_t body_b) {
    IslandNode *nodes = islands->nodes.items;
    uint32_t a = islands->node_of[body_a], b = islands->node_of[body_b];
    if (a == NO_INDEX || b == NO_INDEX) {
        if (a == b) return;
        nodes[smaller(a, b)].new_depth = 0;
        nodes[smaller(a, b)].links++;
        return;
    }
    nodes[a].new_depth = smaller(nodes[a].new_depth, nodes[b].depth + 1);
    nodes[b].new_depth = smaller(nodes[b].new_depth, nodes[a].depth + 1);
    nodes[a].links++;
    nodes[b].links++;
    a = find_root(nodes, a);
    b = find_root(nodes, b);
    nodes[larger(a, b)].parent = smaller(a, b);
}

static void join_all(Rigid *rigid) {
    Islands *islands = &rigid->islands;
    for (size_t i = 0; i < islands->joint_links.count; i++) {
        const Link *link = &islands->joint_links.items[i];
        if (link->kind != LINK_COUPLING) join(islands, link->a, link->b);
        for (int k = 0; link->kind == LINK_COUPLING && k < COUPLING_BODIES; k++)
            if (rigid->joints.couplings.items[link->item].bodies[k] != link->a)
                join(islands, link->a, rigid->joints.couplings.items[link->item].bodies[k]);
    }
    const LivePair *end = rigid->pairs.live.items + rigid->pairs.live.count;
    for (const LivePair *live = rigid->pairs.live.items; live < end; live++)
        if (live->patch_count) join(islands, live->body_a, live->body_b);
}

static void add_body_demand(Demand *demand, const Body *body, const IslandNode *node) {
    float inverse_mass = vec3_largest(body->inverse_mass);
    if (body->spin_reach > 0)
        demand->spin = float_max(demand->spin, vec3_length_squared(body->angular_velocity));
    if (inverse_mass > 0 && (demand->heaviest == 0 || inverse_mass < demand->heaviest)) {
        demand->heaviest = inverse_mass;
        demand->speed = vec3_length_squared(body->velocity);
    }
    if (node->links >= 2 && inverse_mass > demand->lightest) {
        demand->lightest = inverse_mass;
        demand->lightest_size = 2 * float_max(body->size / 2, body->spin_reach / 2);
    }
    demand->depth = larger(demand->depth, body->depth);
    demand->substeps = larger(demand->substeps, body->substeps);
}

// A root is the first node of its island, so islands are numbered in the order of their first bodies.
static bool number_islands(Rigid *rigid) {
    Islands *islands = &rigid->islands;
    IslandNode *nodes = islands->nodes.items;
    islands->list.count = 0;
    for (uint32_t i = 0; i < islands->nodes.count; i++) {
        uint32_t index = rigid->active.items[i];
        if (islands->node_of[index] == NO_INDEX) continue;
        nodes[i].island = nodes[i].parent == i ? (uint32_t)islands->list.count : nodes[nodes[i].parent].island;
        if (nodes[i].parent == i && !ARRAY_PUSH(islands->list, (Island){0})) return false;
        Island *island = &islands->list.items[nodes[i].island];
        Body *body = &rigid->bodies[index];
        body->depth = nodes[i].links ? nodes[i].new_depth : 0;
        island->body_count++;
        island->supported |= nodes[i].new_depth == 0;
        add_body_demand(&island->demand, body, &nodes[i]);
        if (!rigid->has_body_iterations) continue;
        const SceneBody *source = &rigid->scene->bodies.items[index];
        island->demand.position_iterations =
            larger(island->demand.position_iterations, source->position_iterations);
        island->demand.velocity_iterations =
            larger(island->demand.velocity_iterations, source->velocity_iterations);
    }
    return true;
}

static inline Island *island_of(const Islands *islands, uint32_t body_a, uint32_t body_b) {
    return &islands->list.items
                [islands->nodes.items[smaller(islands->node_of[body_a], islands->node_of[body_b])].island];
}

static inline bool is_moving_support(const Rigid *rigid, uint32_t body) {
    return body >= rigid->scene->static_count && rigid->islands.node_of[body] == NO_INDEX &&
           rigid->bodies[body].active;
}

static void count_links(Rigid *rigid) {
    Islands *islands = &rigid->islands;
    for (size_t i = 0; i < islands->joint_links.count; i++) {
        const Link *link = &islands->joint_links.items[i];
        Island *island = island_of(islands, link->a, link->b);
        island->link_count++;
        island->driven |= is_moving_support(rigid, link->a) || is_moving_support(rigid, link->b);
        joints_add_demand(&rigid->joints, link, island);
    }
    const LivePair *end = rigid->pairs.live.items + rigid->pairs.live.count;
    for (const LivePair *live = rigid->pairs.live.items; live < end; live++) {
        if (!live->patch_count) continue;
        Island *island = island_of(islands, live->body_a, live->body_b);
        island->link_count += live->patch_count;
        island->demand.contact_load = float_max(island->demand.contact_load, live->load);
        if (rigid->kinematic.count)
            island->driven |= is_moving_support(rigid, live->body_a) || is_moving_support(rigid, live->body_b);
        if (rigid->scene->contact_rules.count) {
            const Patch *patch = pair_patches(&rigid->pairs.pool.items[live->pair]);
            island->driven |= patch->special && (patch->surface_x != 0 || patch->surface_y != 0);
        }
    }
}

static bool same_effort(Effort a, Effort b) {
    return a.substeps == b.substeps && a.sweeps == b.sweeps && a.relaxing == b.relaxing;
}

// Gives each island its effort and its ranges, with islands of equal effort next to each other.
static bool form_groups(Rigid *rigid) {
    Islands *islands = &rigid->islands;
    if (!ARRAY_RESIZE(islands->order, islands->list.count)) return false;
    for (size_t i = 0; i < islands->list.count; i++) {
        Island *island = &islands->list.items[i];
        island->demand.depth = smaller(island->demand.depth, island->supported ? island->body_count : 0);
        Effort effort = island->effort = effort_choose(rigid->scene, &island->demand, rigid->gravity);
        islands->order.items[i].key =
            (uint64_t) ~(effort.substeps * effort.sweeps << 8 | effort.relaxing) << 32 | i;
    }
    sort_by_key(islands->order.items, islands->order.count, sizeof *islands->order.items);
    uint32_t bodies = 0, links = 0;
    Group *group = NULL;
    islands->groups.count = 0;
    for (size_t i = 0; i < islands->order.count; i++) {
        Island *island = &islands->list.items[(uint32_t)islands->order.items[i].key];
        if (!group || !same_effort(group->effort, island->effort) ||
            group->body_count + group->link_count + (island->body_count + island->link_count) / 2 >
                GROUP_SIZE) {
            if (!ARRAY_PUSH(islands->groups, (Group){bodies, 0, links, 0, island->effort})) return false;
            group = &islands->groups.items[islands->groups.count - 1];
        }
        island->first_body = bodies;
        island->first_link = links;
        bodies += island->body_count;
        links += island->link_count;
        group->body_count += island->body_count;
        group->link_count += island->link_count;
        island->body_count = island->link_count = 0;
    }
    return ARRAY_RESIZE(islands->bodies, bodies) && ARRAY_RESIZE(islands->links, links);
}

static void fill_islands(Rigid *rigid) {
    Islands *islands = &rigid->islands;
    for (size_t i = 0; i < islands->joint_links.count; i++) {
        const Link *link = &islands->joint_links.items[i];
        Island *island = island_of(islands, link->a, link->b);
        islands->links.items[island->first_link + island->link_count++] = *link;
    }
    for (uint32_t i = 0; i < rigid->pairs.live.count; i++) {
        const LivePair *live = &rigid->pairs.live.items[i];
        if (!live->patch_count) continue;
        Island *island = island_of(islands, live->body_a, live->body_b);
        for (uint32_t patch = 0; patch < live->patch_count; patch++)
            islands->links.items[island->first_link + island->link_count++] =
                (Link){live->body_a, live->body_b, i, patch, smaller(live->points - 1U, LINK_MANY_POINTS)};
    }
    for (uint32_t i = 0; i < islands->nodes.count; i++) {
        uint32_t body = rigid->active.items[i];
        if (islands->node_of[body] == NO_INDEX) continue;
        Island *island = &islands->list.items[islands->nodes.items[i].island];
        islands->bodies.items[island->first_body + island->body_count++] = body;
        islands->node_of[body] = NO_INDEX;
        if (!island->supported) rigid->bodies[body].depth = 0;
    }
}

bool islands_build(Rigid *rigid) {
    Islands *islands = &rigid->islands;
    if (!ARRAY_RESIZE(islands->nodes, rigid->active.count) || !joints_list_links(rigid, &islands->joint_links))
        return false;
    for (uint32_t i = 0; i < rigid->active.count; i++) {
        const Body *body = &rigid->bodies[rigid->active.items[i]];
        islands->nodes.items[i] = (IslandNode){.parent = i, .depth = body->depth, .new_depth = NO_INDEX};
        if (body->kind == BODY_DYNAMIC) islands->node_of[rigid->active.items[i]] = i;
    }
    join_all(rigid);
    if (!number_islands(rigid)) return false;
    count_links(rigid);
    if (!form_groups(rigid)) return false;
    fill_islands(rigid);
    return true;
}
