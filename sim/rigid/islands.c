#include "sim/rigid/islands.h"

#include <string.h>

#include "sim/base/hash.h"
#include "sim/base/sort.h"
#include "sim/rigid/state.h"

// A group of the first number of bodies and constraints fills its lanes well, and one of the second still stays
// in the second-level cache. Between them, it ends when like islands would fill whole batches.
enum { GROUP_SIZE = 300, LARGEST_GROUP = 800 };
// An island is halved for as long as the halves have this many contacts.
enum { REGION_CONTACTS = 450 };
enum { PAIRS_PER_TASK = 1024 };

bool islands_create(Islands *islands, size_t body_count) {
    islands->nodes = memory_allocate(body_count, sizeof *islands->nodes);
    for (size_t i = 0; islands->nodes && i < body_count; i++) islands->nodes[i].place = NO_INDEX;
    return islands->nodes != NULL;
}

void islands_free(Islands *islands) {
    ARRAY_FREE(islands->list);
    ARRAY_FREE(islands->groups);
    ARRAY_FREE(islands->bodies);
    ARRAY_FREE(islands->bearers);
    ARRAY_FREE(islands->constraints);
    ARRAY_FREE(islands->approaches);
    ARRAY_FREE(islands->lives);
    ARRAY_FREE(islands->touching);
    ARRAY_FREE(islands->limiting);
    ARRAY_FREE(islands->bonds);
    ARRAY_FREE(islands->shares);
    ARRAY_FREE(islands->plans);
    ARRAY_FREE(islands->open_groups);
    free(islands->nodes);
}

static inline bool is_member(const IslandNode *node) { return node->place < PLACE_MOVING; }

static bool is_constrained(const Rigid *rigid, uint32_t body) {
    return rigid->clock.ticks[body] == rigid->clock.tick &&
           rigid->islands.list.items[rigid->islands.nodes[body].island].constraint_count > 0;
}

// A pair with no contact limits its faster body alone, which looks again in time. A kinematic one cannot.
static void limit_stride(Rigid *rigid, const LivePair *live) {
    float limit = is_constrained(rigid, live->body_a) || is_constrained(rigid, live->body_b)
                      ? live->time_limit
                      : live->flight_limit;
    if (limit >= rigid->clock.horizon) return;
    const uint32_t *ticks = rigid->clock.ticks;
    const Body *a = &rigid->bodies[live->body_a], *b = &rigid->bodies[live->body_b];
    bool second = ticks[live->body_a] != rigid->clock.tick ||
                  (ticks[live->body_b] == rigid->clock.tick &&
                   vec3_length(b->velocity) + vec3_length(b->angular_velocity) * b->spin_reach >
                       vec3_length(a->velocity) + vec3_length(a->angular_velocity) * a->spin_reach);
    uint32_t index = second ? live->body_b : live->body_a;
    if (ticks[index] == rigid->clock.tick)
        rigid->records[index].time_limit = float_min(rigid->records[index].time_limit, limit);
}

static void list_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Rigid *rigid = context;
    const IndexArray *due = &rigid->clock.due_pairs;
    TaskRange range = tasks_range(task, due->count, PAIRS_PER_TASK);
    uint32_t touching[PAIRS_PER_TASK], *limiting = rigid->islands.limiting.items + range.begin;
    BondShare share = {0};
    for (uint32_t i = range.begin; i < range.end; i++) {
        const LivePair *live = &rigid->pairs.live.items[due->items[i]];
        // Without a branch, as in a heap no predictor can guess which pairs touch.
        touching[share.touching] = limiting[share.limiting] = due->items[i];
        share.touching += (live->patch_count > 0) & (live->round == rigid->clock.round);
        share.limiting += live->time_limit < rigid->clock.horizon;
    }
    Bond *bonds = rigid->islands.touching.items + range.begin;
    for (uint32_t i = 0; i < share.touching; i++) {
        const LivePair *live = &rigid->pairs.live.items[touching[i]];
        bonds[i] = (Bond){live->key, touching[i], live->body_a, live->body_b, 0, live->patch_count};
    }
    rigid->islands.shares.items[task] = share;
}

static bool list_touching(Rigid *rigid) {
    Islands *islands = &rigid->islands;
    size_t due = rigid->clock.due_pairs.count;
    uint32_t task_count = tasks_needed(due, PAIRS_PER_TASK);
    islands->touching.count = islands->limiting.count = 0;
    if (!ARRAY_RESERVE(islands->touching, due) || !ARRAY_RESERVE(islands->limiting, due) ||
        !ARRAY_RESERVE(islands->shares, task_count))
        return false;
    tasks_run(rigid->tasks, task_count, list_task, rigid);
    for (size_t task = 0; task < task_count; task++) {
        BondShare share = islands->shares.items[task];
        memmove(islands->touching.items + islands->touching.count,
                islands->touching.items + task * PAIRS_PER_TASK, share.touching * sizeof(Bond));
        memmove(islands->limiting.items + islands->limiting.count,
                islands->limiting.items + task * PAIRS_PER_TASK, share.limiting * sizeof(uint32_t));
        islands->touching.count += share.touching;
        islands->limiting.count += share.limiting;
    }
    if (rigid->clock.few) sort_by_key(islands->touching.items, islands->touching.count, sizeof(Bond));
    return true;
}

static void start_nodes(const Rigid *rigid) {
    IslandNode *nodes = rigid->islands.nodes;
    for (size_t i = 0; i < rigid->clock.due.count; i++)
        nodes[rigid->clock.due.items[i]] = (IslandNode){.parent = rigid->clock.due.items[i]};
    for (size_t i = 0; i < rigid->kinematic.count; i++) {
        uint32_t body = rigid->kinematic.items[i];
        if (rigid->bodies[body].active) nodes[body].place = PLACE_MOVING + body;
    }
}

static inline uint32_t find_root(IslandNode *nodes, uint32_t node) {
    while (nodes[node].parent != node) node = nodes[node].parent = nodes[nodes[node].parent].parent;
    return node;
}

// The node that counts a constraint between two bodies as its own.
static inline IslandNode *owner_of(IslandNode *nodes, uint32_t a, uint32_t b) {
    return &nodes[is_member(&nodes[a]) ? a : b];
}

static inline void join(IslandNode *nodes, uint32_t a, uint32_t b, uint32_t constraint_count) {
    owner_of(nodes, a, b)->constraint_count += constraint_count;
    if (!is_member(&nodes[a]) || !is_member(&nodes[b]) || nodes[a].parent == nodes[b].parent) return;
    a = find_root(nodes, a);
    b = find_root(nodes, b);
    nodes[a < b ? b : a].parent = a < b ? a : b;
}

// All that cannot be pushed counts as one body here. A root notes in `island` whether it is joined to that.
static bool closes_loop(IslandNode *nodes, uint32_t a, uint32_t b) {
    if (!is_member(&nodes[a]) || !is_member(&nodes[b])) {
        IslandNode *root = &nodes[find_root(nodes, is_member(&nodes[a]) ? a : b)];
        return root->island++ > 0;
    }
    a = find_root(nodes, a);
    b = find_root(nodes, b);
    bool closes = a == b || (nodes[a].island && nodes[b].island);
    nodes[a].island = nodes[b].island = nodes[a].island | nodes[b].island;
    nodes[count_max(a, b)].parent = count_min(a, b);
    return closes;
}

// Trees are made of the joints on the shortest ways to a support, then of the other rigid ones, and then of
// springs.
static uint32_t tree_rank(const Rigid *rigid, const Constraint *joint) {
    return joint->kind != CONSTRAINT_COUPLING && rigid->joints.blocks.items[joint->item].soft ? 2
                                                                                              : joint->detour;
}

// Couplings are in no tree.
static void join_all(const Rigid *rigid) {
    IslandNode *nodes = rigid->islands.nodes;
    const ConstraintArray *joints = &rigid->joint_records.listed;
    for (uint32_t rank = 0; rank < 3; rank++)
        for (Constraint *joint = joints->items; joint < joints->items + joints->count; joint++)
            if (tree_rank(rigid, joint) == rank)
                joint->closes_loop =
                    joint->kind == CONSTRAINT_COUPLING || closes_loop(nodes, joint->a, joint->b);
    for (const Constraint *joint = joints->items; joint < joints->items + joints->count; joint++) {
        join(nodes, joint->a, joint->b, 1);
        for (int k = 0; joint->kind == CONSTRAINT_COUPLING && k < COUPLING_BODIES; k++)
            join(nodes, joint->a, rigid->joints.couplings.items[joint->item].bodies[k], 0);
    }
    for (size_t i = 0; i < rigid->islands.touching.count; i++) {
        const Bond *bond = &rigid->islands.touching.items[i];
        join(nodes, bond->a, bond->b, bond->count);
    }
}

// A root is the first node of its island, so islands are numbered in the order of their first bodies.
static bool number_islands(Rigid *rigid) {
    Islands *islands = &rigid->islands;
    islands->list.count = 0;
    for (size_t i = 0; i < rigid->clock.due.count; i++) {
        uint32_t body = rigid->clock.due.items[i];
        IslandNode *node = &islands->nodes[body];
        node->island =
            node->parent == body ? (uint32_t)islands->list.count : islands->nodes[node->parent].island;
        if (node->parent == body && !ARRAY_PUSH(islands->list, (Island){0})) return false;
        Island *island = &islands->list.items[node->island];
        node->place = island->body_count++;
        island->constraint_count += node->constraint_count;
    }
    uint32_t bodies = 0, constraints = 0;
    for (size_t i = 0; i < islands->list.count; i++) {
        Island *island = &islands->list.items[i];
        island->first_body = bodies;
        island->first_constraint = constraints;
        bodies += island->body_count;
        constraints += island->constraint_count;
        island->constraint_count = 0;
    }
    // Islands point into the constraints even when there are none.
    return ARRAY_RESIZE(islands->bodies, bodies) && ARRAY_RESIZE(islands->bearers, bodies) &&
           ARRAY_RESIZE(islands->plans, islands->list.count) && ARRAY_RESERVE(islands->constraints, 1) &&
           ARRAY_RESIZE(islands->constraints, constraints) && ARRAY_RESIZE(islands->approaches, constraints) &&
           ARRAY_RESIZE(islands->lives, constraints);
}

// A pair's first constraint has all its strain energy.
static void describe_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Rigid *rigid = context;
    const Islands *islands = &rigid->islands;
    TaskRange range = tasks_range(task, islands->bonds.count, PAIRS_PER_TASK);
    for (const Bond *bond = islands->bonds.items + range.begin; bond < islands->bonds.items + range.end;
         bond++) {
        const LivePair *live = &rigid->pairs.live.items[bond->live];
        Patch *patches = live_pair_patches(&rigid->pairs, live);
        for (uint32_t i = 0; i < bond->count; i++) {
            islands->constraints.items[bond->first + i] =
                (Constraint){.patch = patches + i,
                             .a = bond->a,
                             .b = bond->b,
                             .kind = count_min(live->points - 1U, CONSTRAINT_MANY_POINTS) & 3,
                             .open = live->approach.open,
                             .load = live->load,
                             .strain_energy = i == 0 ? live->strain_energy : 0};
            islands->approaches.items[bond->first + i] = live->approach;
            islands->lives.items[bond->first + i] = bond->live;
        }
    }
}

static void list_constraints(Rigid *rigid) {
    IslandNode *nodes = rigid->islands.nodes;
    Island *list = rigid->islands.list.items;
    Constraint *constraints = rigid->islands.constraints.items;
    for (size_t i = 0; i < rigid->joint_records.listed.count; i++) {
        Constraint joint = rigid->joint_records.listed.items[i];
        Island *island = &list[owner_of(nodes, joint.a, joint.b)->island];
        joint.a = nodes[joint.a].place;
        joint.b = nodes[joint.b].place;
        constraints[island->first_constraint + island->constraint_count++] = joint;
        for (int k = 0; joint.kind == CONSTRAINT_COUPLING && k < COUPLING_BODIES; k++) {
            Coupling *coupling = &rigid->joints.couplings.items[joint.item];
            coupling->places[k] = nodes[coupling->bodies[k]].place;
        }
    }
    BondArray bonds = rigid->islands.touching;
    for (size_t i = 0; i < bonds.count; i++) {
        Bond *bond = &bonds.items[i];
        Island *island = &list[owner_of(nodes, bond->a, bond->b)->island];
        bond->first = island->first_constraint + island->constraint_count;
        bond->a = nodes[bond->a].place;
        bond->b = nodes[bond->b].place;
        island->constraint_count += bond->count;
    }
    rigid->islands.touching = rigid->islands.bonds;
    rigid->islands.bonds = bonds;
}

// Keeps the islands, for as long as the same pairs touch in as many patches as before.
static bool renew_contacts(const Rigid *rigid) {
    const Islands *islands = &rigid->islands;
    if (islands->touching.count != islands->bonds.count) return false;
    for (size_t i = 0; i < islands->touching.count; i++) {
        Bond *bond = &islands->bonds.items[i], now = islands->touching.items[i];
        if (bond->key != now.key || bond->count != now.count) return false;
        bond->live = now.live;
    }
    return true;
}

static void list_bodies(const Rigid *rigid) {
    const Islands *islands = &rigid->islands;
    for (size_t i = 0; i < rigid->clock.due.count; i++) {
        IslandNode *node = &islands->nodes[rigid->clock.due.items[i]];
        islands->bodies.items[islands->list.items[node->island].first_body + node->place] =
            rigid->clock.due.items[i];
        node->place = NO_INDEX;
    }
    for (size_t i = 0; i < rigid->kinematic.count; i++)
        islands->nodes[rigid->kinematic.items[i]].place = NO_INDEX;
}

static bool find_islands(Rigid *rigid) {
    if (!rigid->islands.same_members && !joints_list_constraints(rigid)) return false;
    rigid->islands.same_members = true;
    start_nodes(rigid);
    join_all(rigid);
    if (!number_islands(rigid)) return false;
    list_constraints(rigid);
    list_bodies(rigid);
    return true;
}

bool islands_build(Rigid *rigid) {
    rigid->islands.are_all = rigid->clock.tick == 0;
    if (!list_touching(rigid) ||
        !((rigid->islands.same_members && renew_contacts(rigid)) || find_islands(rigid)))
        return false;
    tasks_run(rigid->tasks, tasks_needed(rigid->islands.bonds.count, PAIRS_PER_TASK), describe_task, rigid);
    for (size_t i = 0; i < rigid->islands.limiting.count; i++)
        limit_stride(rigid, &rigid->pairs.live.items[rigid->islands.limiting.items[i]]);
    return true;
}

static bool same_effort(const Effort *a, const Effort *b) {
    return a->time == b->time && a->substeps == b->substeps && a->sweeps == b->sweeps &&
           a->relaxing == b->relaxing && a->converges == b->converges && a->bounces == b->bounces &&
           a->bounce_substeps == b->bounce_substeps && a->breaks == b->breaks && a->thorough == b->thorough &&
           a->stilling == b->stilling && a->push_share == b->push_share && a->pushes_gaps == b->pushes_gaps;
}

static Group group_alone(Islands *islands, uint32_t index) {
    Island *island = &islands->list.items[index];
    Group alone = {
        index, index, 1, island->body_count, island->constraint_count, 0, islands->plans.items[index].effort};
    while (island->constraint_count >> (alone.levels + 1) >= REGION_CONTACTS) alone.levels++;
    island->next = NO_INDEX;
    return alone;
}

static bool has_room(const Group *group, const Island *island) {
    uint32_t size =
        group->body_count + group->constraint_count + (island->body_count + island->constraint_count) / 2;
    return size <= GROUP_SIZE || (size <= LARGEST_GROUP && group->island_count % LANES != 0);
}

static bool can_share(const Group *group) { return group->levels == 0 && !effort_is_direct(&group->effort); }

static void join_group(Islands *islands, Group *group, const Group *alone) {
    group->last_island = islands->list.items[group->last_island].next = alone->first_island;
    group->island_count++;
    group->body_count += alone->body_count;
    group->constraint_count += alone->constraint_count;
}

Group islands_group_from(Islands *islands, uint32_t *list) {
    uint32_t index = *list;
    *list = islands->list.items[index].next;
    Group group = group_alone(islands, index);
    for (uint32_t *link = list; can_share(&group) && *link != NO_INDEX;) {
        index = *link;
        uint32_t next = islands->list.items[index].next;
        Group alone = group_alone(islands, index);
        if (can_share(&alone) && same_effort(&group.effort, &alone.effort)) {
            join_group(islands, &group, &alone);
            *link = next;
        } else {
            link = &islands->list.items[index].next;
            *link = next;
        }
    }
    return group;
}

// An island joins the last group of its effort.
static bool group_island(Islands *islands, uint32_t index) {
    Group alone = group_alone(islands, index);
    if (!can_share(&alone)) return ARRAY_PUSH(islands->groups, alone);
    IndexArray *open = &islands->open_groups;
    uint32_t time;
    memcpy(&time, &alone.effort.time, sizeof time);
    size_t slot = hash_mix((uint64_t)time << 32 | alone.effort.substeps) & (open->count - 1);
    while (open->items[slot] != NO_INDEX &&
           !same_effort(&islands->groups.items[open->items[slot]].effort, &alone.effort))
        slot = (slot + 1) & (open->count - 1);
    Group *group = open->items[slot] != NO_INDEX ? &islands->groups.items[open->items[slot]] : NULL;
    if (group && has_room(group, &islands->list.items[index])) {
        join_group(islands, group, &alone);
        return true;
    }
    open->items[slot] = (uint32_t)islands->groups.count;
    return ARRAY_PUSH(islands->groups, alone);
}

bool islands_group(Islands *islands) {
    size_t slots = 1;
    while (slots < 2 * islands->list.count) slots *= 2;
    islands->groups.count = islands->open_groups.count = 0;
    if (!ARRAY_RESIZE(islands->open_groups, slots)) return false;
    memset(islands->open_groups.items, 0xff, slots * sizeof *islands->open_groups.items);
    for (uint32_t i = 0; i < islands->list.count; i++)
        if (!group_island(islands, i)) return false;
    return true;
}

Vec3 islands_mean_velocity(const Rigid *rigid, const Island *island) {
    const uint32_t *members = rigid->islands.bodies.items + island->first_body;
    Vec3 mean = {0, 0, 0};
    for (uint32_t i = 0; i < island->body_count; i++) {
        const Body *body = &rigid->bodies[members[i]];
        mean = vec3_add_scaled(mean, body->velocity, body->mass / island->mass);
    }
    return mean;
}
