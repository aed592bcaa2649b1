// Finds the trees among a group's joints, and packs the joints into batches in the order of their elimination.
//
// All that cannot be pushed counts as one body, and is the root of any tree that it is in. A joint that closes
// a loop is in no tree; those come first, by colour. A joint of a tree comes after all joints below it.
#include <string.h>

#include "sim/solver/state.h"

// An island that is halved has its joints in parts of about this many, for the threads to share.
enum { PART_JOINTS = 256 };

static uint32_t find_leader(TreeNode *nodes, uint32_t node) {
    while (nodes[node].leader != node) node = nodes[node].leader = nodes[nodes[node].leader].leader;
    return node;
}

static void join(Solver *solver, uint32_t a, uint32_t b) {
    if (count_max(a, b) >= solver->dynamic_count) return;
    a = find_leader(solver->nodes.items, a);
    b = find_leader(solver->nodes.items, b);
    solver->nodes.items[count_max(a, b)].leader = count_min(a, b);
}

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

// Takes leaves off the trees, a generation at a time, which keeps them shallow. Returns the count of all
// levels.
static uint32_t peel_trees(Solver *solver, const Constraint *joints, uint32_t first_level) {
    TreeNode *nodes = solver->nodes.items;
    uint32_t *queue = solver->places.items, count = 0, levels = first_level;
    for (uint32_t place = 0; place < solver->dynamic_count; place++)
        if (nodes[place].degree == 1) queue[count++] = place;
    for (uint32_t i = 0; i < count; i++) {
        TreeNode *child = &nodes[queue[i]];
        if (child->degree == 0) continue;
        uint32_t joint = child->link, other = joints[joint].a ^ joints[joint].b ^ queue[i],
                 level = child->level;
        child->degree = 0;
        if (other < solver->dynamic_count) {
            TreeNode *parent = &nodes[other];
            level = count_max(level, parent->level);
            parent->level = level + 1;
            parent->link ^= joint;
            if (--parent->degree == 1) queue[count++] = other;
        }
        solver->joint_keys.items[joint] = first_level + level;
        solver->joint_children.items[joint] = queue[i];
        levels = count_max(levels, first_level + level + 1);
        Outcome *outcome = &solver->members.items[solver->body_members.items[queue[i]]].island->outcome;
        outcome->tree_depth = count_max(outcome->tree_depth, level + 1);
    }
    return levels;
}

// Joints are listed body by body, so each part is a run of whole articulations. Returns their count.
static uint32_t share_out(Solver *solver, const Constraint *joints, uint32_t count) {
    if (solver->levels == 0) return 1;
    TreeNode *nodes = solver->nodes.items;
    for (uint32_t i = 0; i < count; i++) {
        join(solver, joints[i].a, joints[i].b);
        for (int k = 0; joints[i].kind == CONSTRAINT_COUPLING && k < COUPLING_BODIES; k++)
            join(solver, joints[i].a,
                 solver->problem->joints->couplings.items[joints[i].item].solver_places[k]);
    }
    for (uint32_t i = 0; i < count; i++) {
        TreeNode *leader = &nodes[find_leader(nodes, count_min(joints[i].a, joints[i].b))];
        if (leader->part == 0) leader->part = i / PART_JOINTS + 1;
    }
    return tasks_needed(count, PART_JOINTS);
}

typedef struct JointBuckets {
    uint32_t parts, levels, kinds, loop_levels;
    uint32_t *ends;
} JointBuckets;

static void form_batches(Solver *solver, JointBuckets buckets) {
    uint32_t first = solver->contact_count, next = first;
    const uint32_t *end = buckets.ends;
    for (uint32_t part = 0; part < buckets.parts; part++) {
        uint32_t begin = next;
        for (uint32_t bucket = 0; bucket < buckets.levels * buckets.kinds; bucket++, end++) {
            for (uint32_t count = 0, last = solver->contact_count + *end; first < last; first += count) {
                count = count_min(last - first, LANES);
                solver->batches.items[next++] = (Batch){solver->constraints.items[first].kind,
                                                        first,
                                                        count,
                                                        tasks_needed(last - first, LANES),
                                                        0,
                                                        bucket / buckets.kinds < buckets.loop_levels,
                                                        0};
            }
        }
        solver->parts.items[part] = (Region){.batches = {begin, next}};
    }
}

static void sort_joints(Solver *solver, const Constraint *joints, uint32_t count, JointBuckets buckets) {
    TreeNode *nodes = solver->nodes.items;
    uint32_t *keys = solver->joint_keys.items, total = buckets.parts * buckets.levels * buckets.kinds;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t part =
            solver->levels > 0 ? nodes[find_leader(nodes, count_min(joints[i].a, joints[i].b))].part - 1 : 0;
        keys[i] = (part * buckets.levels + keys[i]) * buckets.kinds + joints[i].kind - CONSTRAINT_COUPLING;
        buckets.ends[keys[i] + 1]++;
    }
    for (uint32_t i = 0; i < total; i++) buckets.ends[i + 1] += buckets.ends[i];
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
    for (uint32_t slot = 0; slot < count; slot++) {
        const Constraint *joint = &solver->constraints.items[solver->contact_count + slot];
        TreeLink *link = &solver->links.items[slot];
        if (joint->closes_loop) continue;
        link->child_bears = follow_on(solver, link->child, slot);
        link->parent_bears = follow_on(solver, joint->a ^ joint->b ^ link->child, slot);
    }
}

bool solver_order_joints(Solver *solver) {
    uint32_t count = (uint32_t)solver->constraints.count - solver->contact_count,
             bodies = solver->dynamic_count;
    Palette *palette = solver->palettes.items;
    solver->parts.count = 0;
    if (count == 0) return true;
    if (!ARRAY_RESIZE(solver->nodes, bodies) || !ARRAY_RESIZE(palette->bodies, bodies) ||
        !ARRAY_RESIZE(solver->places, bodies) || !ARRAY_RESIZE(solver->joint_keys, count) ||
        !ARRAY_RESIZE(solver->joint_children, count) || !ARRAY_RESIZE(solver->links, count))
        return false;
    for (uint32_t place = 0; place < bodies; place++) solver->nodes.items[place] = (TreeNode){.leader = place};
    memset(palette->bodies.items, 0, bodies * sizeof *palette->bodies.items);

    const Constraint *joints = solver->unsorted.items + solver->contact_count;
    JointBuckets buckets = {.kinds = (uint32_t)solver->problem->joints->shapes.count + 1};
    buckets.loop_levels = find_loops(solver, joints, count, palette->bodies.items);
    buckets.levels = peel_trees(solver, joints, buckets.loop_levels);
    buckets.parts = share_out(solver, joints, count);
    size_t total = (size_t)buckets.parts * buckets.levels * buckets.kinds + 1;
    if (!ARRAY_RESIZE(palette->counts, total) || !ARRAY_RESIZE(solver->parts, buckets.parts)) return false;
    buckets.ends = memset(palette->counts.items, 0, total * sizeof *buckets.ends);
    sort_joints(solver, joints, count, buckets);
    link_joints(solver, count);
    form_batches(solver, buckets);
    return true;
}
