#include "sim/rigid/exclusions.h"

#include "sim/rigid/state.h"

bool exclusions_touch_at_start(Rigid *rigid, const uint32_t bodies[2]) {
    ContactScratch *scratch = &rigid->workers[0].contacts;
    for (uint32_t i = rigid->first_parts[bodies[0]]; i < rigid->first_parts[bodies[0] + 1]; i++) {
        for (uint32_t k = rigid->first_parts[bodies[1]]; k < rigid->first_parts[bodies[1] + 1]; k++) {
            if (!bounds_overlap(rigid->proxies.boxes[i], rigid->proxies.boxes[k])) continue;
            const Part *a = &rigid->parts[rigid->parts[i].reach < rigid->parts[k].reach ? i : k],
                       *b = &rigid->parts[(i ^ k) ^ (uint32_t)(a - rigid->parts)];
            WorldPose first = part_pose(a, body_pose(&rigid->bodies[a->body])),
                      second = part_pose(b, body_pose(&rigid->bodies[b->body]));
            float slop = contacts_slop(&rigid->scene->solver, a, b);
            NarrowCache cache = {0};
            NarrowPair pair = {a->geometry,
                               b->geometry,
                               first.orientation,
                               second.orientation,
                               dvec3_sub(second.position, first.position),
                               {0, 0, 0},
                               slop,
                               slop,
                               .cache = &cache};
            NarrowResult result = {0};
            rigid->workers[0].failed |=
                !WIDE_PICK(rigid->isa, narrow_collide)(scratch->narrow, &pair, 1, &result, &scratch->manifolds);
            scratch->manifolds.count = 0;
            if (result.count) return true;
        }
    }
    return false;
}

// Welded links are a group, and groups with no shape that are joined to each other are a hub.
typedef struct LinkGroups {
    uint32_t *welds, *hubs;
    bool *solid;
    KeyArray spokes; // a hub above a solid group that is joined to it
} LinkGroups;

static uint32_t find_first(uint32_t *firsts, uint32_t item) {
    while (firsts[item] != item) item = firsts[item] = firsts[firsts[item]];
    return item;
}

static void unite(uint32_t *firsts, uint32_t a, uint32_t b) {
    a = find_first(firsts, a);
    b = find_first(firsts, b);
    firsts[count_max(a, b)] = count_min(a, b);
}

static bool joins_links(const Scene *scene, const SceneJoint *joint) {
    return !joint_is_coupling(joint->kind) && !joint->collide &&
           count_max(joint->bodies[0], joint->bodies[1]) != NO_INDEX &&
           scene->bodies.items[joint->bodies[0]].articulation &&
           scene->bodies.items[joint->bodies[0]].articulation ==
               scene->bodies.items[joint->bodies[1]].articulation;
}

// A weld that can break keeps only its own two bodies apart, and only while it lasts.
static void find_groups(const Scene *scene, LinkGroups *groups) {
    for (uint32_t i = 0; i < scene->bodies.count; i++) groups->welds[i] = groups->hubs[i] = i;
    for (size_t i = 0; i < scene->joints.count; i++) {
        const SceneJoint *joint = &scene->joints.items[i];
        if (joint->kind == JOINT_FIXED && joins_links(scene, joint) && joint->break_force == INFINITY &&
            joint->break_torque == INFINITY)
            unite(groups->welds, joint->bodies[0], joint->bodies[1]);
    }
    for (uint32_t i = 0; i < scene->bodies.count; i++) {
        groups->welds[i] = find_first(groups->welds, i);
        groups->solid[groups->welds[i]] |= scene->bodies.items[i].part_count > 0;
    }
}

// The first pass makes the hubs, and the second lists what is joined.
static bool join_groups(Exclusions *exclusions, LinkGroups *groups, uint32_t a, uint32_t b, int pass) {
    a = groups->welds[a];
    b = groups->welds[b];
    if (pass == 0 && !groups->solid[a] && !groups->solid[b]) unite(groups->hubs, a, b);
    if (pass == 0 || (!groups->solid[a] && !groups->solid[b])) return true;
    if (groups->solid[a] && groups->solid[b]) return ARRAY_PUSH(exclusions->joined, broad_pair(a, b));
    return ARRAY_PUSH(groups->spokes, (uint64_t)find_first(groups->hubs, groups->solid[a] ? b : a) << 32 |
                                          (groups->solid[a] ? a : b));
}

// `links` has each robot's number above each of its bodies, in order. The links of a fixed base are all joined.
static bool list_joined(const Scene *scene, Exclusions *exclusions, LinkGroups *groups, KeyArray links) {
    bool fine = true;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; fine && i < scene->joints.count; i++) {
            const SceneJoint *joint = &scene->joints.items[i];
            if (joins_links(scene, joint) && joint->break_force == INFINITY && joint->break_torque == INFINITY)
                fine = join_groups(exclusions, groups, joint->bodies[0], joint->bodies[1], pass);
        }
        for (size_t i = 0; i < links.count; i++)
            for (size_t k = i + 1; fine && k < links.count && links.items[k] >> 32 == links.items[i] >> 32 &&
                                   (uint32_t)links.items[k] < scene->static_count;
                 k++)
                fine =
                    join_groups(exclusions, groups, (uint32_t)links.items[i], (uint32_t)links.items[k], pass);
    }
    sort_distinct_keys(&groups->spokes);
    KeyArray spokes = groups->spokes;
    for (size_t i = 0; i < spokes.count; i++)
        for (size_t k = i + 1; fine && k < spokes.count && spokes.items[k] >> 32 == spokes.items[i] >> 32; k++)
            fine = ARRAY_PUSH(exclusions->joined,
                              broad_pair((uint32_t)spokes.items[i], (uint32_t)spokes.items[k]));
    if (exclusions->joined.count)
        sort_by_key(exclusions->joined.items, exclusions->joined.count, sizeof(uint64_t));
    return fine;
}

static bool has_pair(KeyArray pairs, uint32_t a, uint32_t b) {
    return sort_find_key(pairs.items, pairs.count, sizeof *pairs.items, broad_pair(a, b)) != NULL;
}

static bool are_joined(const Exclusions *exclusions, uint32_t a, uint32_t b) {
    return exclusions->welds[a] == exclusions->welds[b] ||
           has_pair(exclusions->joined, exclusions->welds[a], exclusions->welds[b]);
}

// A body that a joint of its own lets collide, as a floating one does, may rest on another at the start.
static bool is_meant_to_collide(const Rigid *rigid, uint32_t a, uint32_t b) {
    const JointRecords *records = &rigid->joint_records;
    for (uint32_t i = records->first_of_body[b]; i < records->first_of_body[b + 1]; i++) {
        const SceneJoint *joint = &rigid->scene->joints.items[records->of_body[i]];
        if (joint->collide && (joint->bodies[0] == a || joint->bodies[1] == a)) return true;
    }
    return false;
}

static bool list_touching(Rigid *rigid, KeyArray links) {
    Exclusions *exclusions = &rigid->exclusions;
    for (size_t i = 0; i < links.count; i++) {
        for (size_t k = i + 1; k < links.count && links.items[k] >> 32 == links.items[i] >> 32; k++) {
            const uint32_t pair[2] = {(uint32_t)links.items[i], (uint32_t)links.items[k]};
            if (pair[1] >= rigid->scene->static_count && !are_joined(exclusions, pair[0], pair[1]) &&
                exclusions_touch_at_start(rigid, pair) && !is_meant_to_collide(rigid, pair[0], pair[1]) &&
                !ARRAY_PUSH(exclusions->touching, broad_pair(pair[0], pair[1])))
                return false;
        }
    }
    if (exclusions->touching.count)
        sort_by_key(exclusions->touching.items, exclusions->touching.count, sizeof(uint64_t));
    return !rigid->workers[0].failed;
}

bool exclusions_create(Rigid *rigid) {
    const Scene *scene = rigid->scene;
    KeyArray links = {0};
    bool fine = true;
    for (uint32_t i = 0; fine && i < scene->bodies.count; i++)
        fine = !scene->bodies.items[i].articulation ||
               ARRAY_PUSH(links, (uint64_t)scene->bodies.items[i].articulation << 32 | i);
    if (fine && links.count) {
        sort_by_key(links.items, links.count, sizeof *links.items);
        LinkGroups groups = {.welds = rigid->exclusions.welds =
                                 memory_allocate(scene->bodies.count, sizeof(uint32_t)),
                             .hubs = memory_allocate(scene->bodies.count, sizeof(uint32_t)),
                             .solid = memory_allocate(scene->bodies.count, sizeof(bool))};
        fine = groups.welds && groups.hubs && groups.solid;
        if (fine) find_groups(scene, &groups);
        fine = fine && list_joined(scene, &rigid->exclusions, &groups, links) && list_touching(rigid, links);
        free(groups.hubs);
        free(groups.solid);
        ARRAY_FREE(groups.spokes);
    }
    ARRAY_FREE(links);
    return fine;
}

void exclusions_free(Exclusions *exclusions) {
    free(exclusions->welds);
    ARRAY_FREE(exclusions->joined);
    ARRAY_FREE(exclusions->touching);
}

bool exclusions_forbid_contact(const Exclusions *exclusions, uint32_t a, uint32_t b) {
    return exclusions->welds && (are_joined(exclusions, a, b) || has_pair(exclusions->touching, a, b));
}
