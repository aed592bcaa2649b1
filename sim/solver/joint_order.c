// Finds the trees among a group's joints, and packs the joints into batches in the order of their elimination.
//
// All that cannot be pushed counts as one body, and is the root of any tree that it is in. A joint that closes
// a loop is in no tree; those come first, by region and colour. A joint of a tree comes after all joints below
// it.
#include <string.h>

#include "sim/solver/state.h"

// A halved island has its trees in sets for the threads to share. A set has at least the first number of
// joints. It ends where like trees would fill whole batches, or once it has the second number for each of its
// levels.
enum { SET_JOINTS = 256, JOINTS_PER_LEVEL = 8 * LANES };

// Joints are sorted into buckets: one for each kind, in each colour or level, of each set.
typedef struct JointBuckets {
    uint32_t kinds, colors, levels;
    uint32_t *ends;
} JointBuckets;

// Gives the joints that close loops their colours as keys, and the others NO_INDEX. Returns the count of
// colours.
static uint32_t find_loops(Solver *solver, const Constraint *joints, uint32_t count, BodyColors *colors) {
    TreeNode *nodes = solver->nodes.items;
    uint32_t *keys = solver->joint_keys.items, color_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Constraint *joint = &joints[i];
        bool closes = joint->closes_loop;
        keys[i] =
            closes ? solver_take_color(solver, joint, colors, (TaskRange){0, solver->dynamic_count}) : NO_INDEX;
        solver->joint_children.items[i] = count_min(joint->a, joint->b);
        solver->loop_count += closes;
        if (closes) color_count = count_max(color_count, keys[i] + 1);
        for (int side = 0; !closes && side < 2; side++) {
            uint32_t place = side ? joint->b : joint->a;
            if (place >= solver->dynamic_count) continue;
            nodes[place].degree++;
            nodes[place].link ^= i;
        }
    }
    return color_count;
}

// Takes leaves off the trees, a generation at a time, which keeps them shallow. Gives their joints their levels
// as keys, and returns the count of those. It leaves the bodies of the trees in `places`, each before its
// parent.
static uint32_t peel_trees(Solver *solver, const Constraint *joints) {
    TreeNode *nodes = solver->nodes.items;
    uint32_t *queue = solver->places.items, count = 0, levels = 0;
    for (uint32_t place = 0; place < solver->dynamic_count; place++)
        if (nodes[place].degree == 1) queue[count++] = place;
    for (uint32_t i = 0; i < count; i++) {
        TreeNode *child = &nodes[queue[i]];
        child->root = queue[i];
        if (child->degree == 0) continue;
        uint32_t joint = child->link, other = joints[joint].a ^ joints[joint].b ^ queue[i],
                 level = child->level;
        child->degree = 0;
        child->size++;
        if (other < solver->dynamic_count) {
            TreeNode *parent = &nodes[child->root = other];
            level = count_max(level, parent->level);
            parent->level = level + 1;
            parent->size += child->size;
            parent->link ^= joint;
            if (--parent->degree == 1) queue[count++] = other;
        }
        solver->joint_keys.items[joint] = level;
        solver->joint_children.items[joint] = queue[i];
        levels = count_max(levels, level + 1);
        Outcome *outcome = &solver->members.items[solver->body_members.items[queue[i]]].island->outcome;
        outcome->tree_depth = count_max(outcome->tree_depth, level + 1);
    }
    solver->places.count = count;
    return levels;
}

// Gives the trees to sets in the order of their roots, which is that of the regions. Returns the count of sets.
static uint32_t share_trees(Solver *solver) {
    TreeNode *nodes = solver->nodes.items;
    for (size_t i = solver->places.count; i-- > 0;)
        nodes[solver->places.items[i]].root = nodes[nodes[solver->places.items[i]].root].root;
    uint32_t set = 0, trees = 0, joints = 0, levels = 0;
    for (uint32_t place = 0; place < solver->dynamic_count; place++) {
        if (nodes[place].size == 0 || nodes[place].root != place) continue;
        if (joints >= SET_JOINTS && (trees % LANES == 0 || joints >= JOINTS_PER_LEVEL * levels)) {
            set++;
            trees = joints = levels = 0;
        }
        nodes[place].set = set;
        trees++;
        joints += nodes[place].size;
        levels = count_max(levels, nodes[place].level + 1);
    }
    return set + 1;
}

static void note_regions(Solver *solver) {
    for (size_t i = solver->regions.count / 2; i < solver->regions.count; i++)
        for (uint32_t place = solver->regions.items[i].bodies.begin;
             place < solver->regions.items[i].bodies.end; place++)
            solver->nodes.items[place].region = (uint32_t)i;
}

static uint32_t region_of_loop(const Solver *solver, const Constraint *joint) {
    const uint32_t own[] = {joint->a, joint->b};
    bool coupled = joint->kind == CONSTRAINT_COUPLING;
    const uint32_t *places =
        coupled ? solver->problem->joints->couplings.items[joint->item].solver_places : own;
    uint32_t first = solver->nodes.items[count_min(joint->a, joint->b)].region, differing = 0;
    for (int i = 0; i < (coupled ? COUPLING_BODIES : 2); i++)
        if (places[i] < solver->dynamic_count) differing |= first ^ solver->nodes.items[places[i]].region;
    return solver_common_region(first, differing);
}

// Sets are counted from the first of the loops'.
static uint32_t first_bucket(const Solver *solver, JointBuckets buckets, uint32_t set) {
    uint32_t loop_sets = count_min(set, (uint32_t)solver->regions.count);
    return (loop_sets * buckets.colors + (set - loop_sets) * buckets.levels) * buckets.kinds;
}

static void form_batches(Solver *solver, JointBuckets buckets) {
    uint32_t first = solver->contact_count, next = first, bucket = 0;
    for (uint32_t set = 0; set < solver->sets.count - solver->regions.count; set++) {
        uint32_t begin = next;
        for (uint32_t end = first_bucket(solver, buckets, set + 1); bucket < end; bucket++) {
            for (uint32_t count = 0, last = solver->contact_count + buckets.ends[bucket]; first < last;
                 first += count) {
                count = count_min(last - first, LANES);
                solver->batches.items[next++] = (Batch){.kind = solver->constraints.items[first].kind,
                                                        .first = first,
                                                        .count = count,
                                                        .like_left = tasks_needed(last - first, LANES),
                                                        .closes_loops = set < solver->regions.count};
            }
        }
        solver_loop_sets(solver)[set] = (BatchSet){.batches = {begin, next}};
    }
}

static void sort_joints(Solver *solver, const Constraint *joints, uint32_t count, JointBuckets buckets,
                        size_t total) {
    const TreeNode *nodes = solver->nodes.items;
    uint32_t *keys = solver->joint_keys.items;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t set = joints[i].closes_loop ? ROOT_REGION : (uint32_t)solver->regions.count;
        if (solver->levels > 0)
            set = joints[i].closes_loop ? region_of_loop(solver, &joints[i])
                                        : set + nodes[nodes[solver->joint_children.items[i]].root].set;
        keys[i] =
            first_bucket(solver, buckets, set) + keys[i] * buckets.kinds + joints[i].kind - CONSTRAINT_COUPLING;
        buckets.ends[keys[i] + 1]++;
    }
    for (size_t i = 0; i < total; i++) buckets.ends[i + 1] += buckets.ends[i];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = buckets.ends[keys[i]]++;
        solver->constraints.items[solver->contact_count + slot] = joints[i];
        solver->links.items[slot] = (TreeLink){.child = solver->joint_children.items[i]};
    }
}

// Returns whether a joint has come before on a body.
static bool follow_on(Solver *solver, uint32_t place, uint32_t slot) {
    if (place >= solver->dynamic_count) return false;
    uint32_t before = solver->nodes.items[place].last_joint;
    solver->nodes.items[place].last_joint = slot + 1;
    if (before) solver->links.items[before - 1].parent_goes_on = true;
    return before > 0;
}

static void link_joints(Solver *solver, uint32_t count) {
    for (uint32_t slot = solver->loop_count; slot < count; slot++) {
        const Constraint *joint = &solver->constraints.items[solver->contact_count + slot];
        TreeLink *link = &solver->links.items[slot];
        link->child_bears = follow_on(solver, link->child, slot);
        link->parent_bears = follow_on(solver, joint->a ^ joint->b ^ link->child, slot);
    }
}

bool solver_order_joints(Solver *solver) {
    uint32_t count = (uint32_t)solver->constraints.count - solver->contact_count,
             bodies = solver->dynamic_count;
    Palette *palette = solver->palettes.items;
    solver->loop_count = 0;
    if (count == 0) return true;
    if (!ARRAY_RESIZE(solver->nodes, bodies) || !ARRAY_RESIZE(palette->bodies, bodies) ||
        !ARRAY_RESIZE(solver->places, bodies) || !ARRAY_RESIZE(solver->joint_keys, count) ||
        !ARRAY_RESIZE(solver->joint_children, count) || !ARRAY_RESIZE(solver->links, count))
        return false;
    memset(solver->nodes.items, 0, bodies * sizeof *solver->nodes.items);
    memset(palette->bodies.items, 0, bodies * sizeof *palette->bodies.items);

    const Constraint *joints = solver->unsorted.items + solver->contact_count;
    JointBuckets buckets = {.kinds = (uint32_t)solver->problem->joints->shapes.count + 1};
    buckets.colors = find_loops(solver, joints, count, palette->bodies.items);
    buckets.levels = peel_trees(solver, joints);
    if (solver->levels > 0) note_regions(solver);
    uint32_t sets = (uint32_t)solver->regions.count + (solver->levels > 0 ? share_trees(solver) : 1);
    size_t total = first_bucket(solver, buckets, sets);
    if (!ARRAY_RESIZE(palette->counts, total + 1) || !ARRAY_RESIZE(solver->sets, solver->regions.count + sets))
        return false;
    buckets.ends = memset(palette->counts.items, 0, (total + 1) * sizeof *buckets.ends);
    sort_joints(solver, joints, count, buckets, total);
    link_joints(solver, count);
    form_batches(solver, buckets);
    return true;
}
