// What is done for all nodes alike: posing them, noting where they are, and keeping the boxes of their
// elements.
#include "sim/cloth/contact/rows_wide.h"

WIDE_INLINE GLOBAL const ObstacleChunk *obstacle_chunk_of(const ContactSpace *space, uint32_t task) {
    return task < space->chunks.count ? NULL : &space->obstacle_chunks.items[task - space->chunks.count];
}

WIDE_INLINE IndexSpan task_nodes(const ContactSpace *space, uint32_t task) {
    if (task >= space->chunks.count) return obstacle_chunk_of(space, task)->nodes;
    uint32_t first = chunk_first_node(space->chunks.items[task]);
    return (IndexSpan){first, first + chunk_rows(space->chunks.items[task])};
}

WIDE_INLINE uint32_t task_surface(const ContactSpace *space, uint32_t task) {
    return task < space->chunks.count ? space->chunks.items[task]->layer->rank
                                      : space->layer_count + obstacle_chunk_of(space, task)->obstacle;
}

WIDE_INLINE bool surface_is_due(const ContactSpace *space, uint32_t surface) {
    if (!space->only_some || surface < space->layer_count) return !space->only_some;
    GLOBAL const ContactObstacle *obstacle = &space->obstacles.items[surface - space->layer_count];
    return obstacle->dormant && obstacle->shifts;
}

STAGE(contact_pose) {
    const Nodes *nodes = &space->nodes;
    GLOBAL const ObstacleChunk *chunk = &space->obstacle_chunks.items[task];
    GLOBAL const ContactObstacle *obstacle = &space->obstacles.items[chunk->obstacle];
    GLOBAL const MoverPose *pose = &space->poses.items[obstacle->mover];
    if (!obstacle->shifts) return;
    EACH_BATCH (block, chunk->nodes.begin / LANES, chunk->nodes.end / LANES) {
        if (space->only_some && !space->engaged.items[block - space->first_point / LANES]) continue;
        EACH_OWN_LANE (lane) {
            uint32_t node = block * LANES + (uint32_t)lane;
            GLOBAL const ObstaclePoint *point = &space->points.items[node - space->first_point];
            Vec3 place = vec3_add_scaled(point->arm, point->change, space->time * space->rate),
                 velocity = vec3_scale(point->change, space->rate);
            if (pose->moves) {
                place = placement_apply(&pose->now, place);
                velocity = vec3_add(mat3_apply(pose->now.rotation, velocity), pose_velocity_at(pose, place));
            }
            nodes->place[node] = row_of(place, nodes->place[node][3]);
            nodes->velocity[node] = row_of(velocity, pose->crowding);
        }
    }
}

STAGE(contact_mark_start) {
    IndexSpan own = task_nodes(space, task);
    EACH_ITEM (node, own.begin, own.end) space->nodes.start[node] = space->nodes.place[node];
    if (task < space->chunks.count) return;
    EACH_ITEM (block, own.begin / LANES, own.end / LANES)
        space->engaged.items[block - space->first_point / LANES] = 0;
}

STAGE(contact_list) {
    const Nodes *nodes = &space->nodes;
    if (!surface_is_due(space, task_surface(space, task))) return;
    IndexSpan own = task_nodes(space, task);
    EACH_ITEM (node, own.begin, own.end) {
        nodes->listed[node] = nodes->place[node];
        nodes->drift[node] = row_of(row_vector(nodes->velocity[node]), nodes->drift[node][3]);
    }
}

// Each element's box covers its way from the stride's start to the horizon, in a frame that has had the mean
// velocity since pairs were sought.
WIDE_INLINE void bound_leaf(const ContactSpace *space, GLOBAL const Elements *elements, uint32_t kind,
                            uint32_t leaf, float margin) {
    const Nodes *nodes = &space->nodes;
    Wide3 mean = wide3_splat(space->mean_velocity), none = wide3_splat(vec3_splat(INFINITY));
    Wide3 low = none, high = wide3_negate(none);
    for (uint32_t k = 0; k <= kind; k++) {
        WideNodes corners = OWN_NODES(elements->corners[leaf * (kind + 1) + k]);
        Wide4 place = rows_gather(nodes->place, corners), drift = rows_gather(nodes->drift, corners);
        Wide3 now = wide3_sub_scaled(wide3_from4(place), mean, wide_splat(space->age));
        Wide3 start =
            wide3_add_scaled(rows_gather3(nodes->start, corners), mean, wide_splat(space->past - space->age));
        Wide3 end =
            wide3_add_scaled(now, wide3_sub(wide3_from4(drift), mean), wide_splat(space->horizon - space->age));
        Wide room = place.w + drift.w + margin;
        low = wide3_min(low, wide3_sub(wide3_min(now, wide3_min(start, end)), (Wide3){room, room, room}));
        high = wide3_max(high, wide3_add(wide3_max(now, wide3_max(start, end)), (Wide3){room, room, room}));
    }
    GLOBAL BoxNode *node = box_tree_leaf(&elements->tree, leaf);
    WideMask used = wide_first_lanes(elements->counts[leaf]);
    own3_set(&node->low, wide3_select(used, low, none));
    own3_set(&node->high, wide3_select(used, high, wide3_negate(none)));
}

// Gives the box too.
WIDE_INLINE Bounds report_to_parent(GLOBAL const BoxTree *tree, GLOBAL const BoxNode *node) {
    Bounds box = box_node_join(node);
    box_node_set_lane(&tree->nodes[node->slot / LANES], node->slot % LANES, box);
    return box;
}

WIDE_INLINE float obstacle_margin(const ContactSpace *space, GLOBAL const ContactObstacle *obstacle) {
    return space->obstacle_margin + (obstacle->dormant ? space_bulge(space, obstacle) : 0) +
           (obstacle_is_animated_skin(obstacle) ? space->pinch_reach : 0);
}

STAGE(contact_bound) {
    uint32_t surface = task_surface(space, task);
    if (!surface_is_due(space, surface)) return;
    GLOBAL const Elements *elements = space->surfaces.items[surface];
    GLOBAL const ObstacleChunk *part = obstacle_chunk_of(space, task);
    GLOBAL const IndexSpan *leaves = part ? part->leaves : space->chunks.items[task]->leaves;
    float margin = part ? obstacle_margin(space, &space->obstacles.items[part->obstacle])
                        : layer_margin(space->chunks.items[task]->layer);
    for (uint32_t kind = 0; kind < ELEMENT_KINDS; kind++)
        EACH_BATCH (leaf, leaves[kind].begin, leaves[kind].end)
            bound_leaf(space, &elements[kind], kind, leaf, margin);
    team_sync();
    Bounds cover = BOUNDS_EMPTY;
    for (uint32_t kind = 0; kind < ELEMENT_KINDS; kind++) {
        GLOBAL const BoxTree *tree = &elements[kind].tree;
        EACH_ITEM (leaf, leaves[kind].begin, leaves[kind].end)
            cover = bounds_join(cover, report_to_parent(tree, box_tree_leaf(tree, leaf)));
    }
    cover = team_join(team, cover);
    if (!part && TEAM_ITEM == 0) space->chunks.items[task]->cover = cover;
}

// A balanced tree's nodes come level by level, so the parent of a level's first starts the level above.
STAGE(contact_refit) {
    if (!surface_is_due(space, task)) return;
    Bounds cover = BOUNDS_EMPTY;
    for (uint32_t kind = 0; kind < ELEMENT_KINDS; kind++) {
        GLOBAL const BoxTree *tree = &space->surfaces.items[task][kind].tree;
        for (uint32_t end = tree->first_leaf; end > 1;) {
            uint32_t begin = tree->nodes[end].slot / LANES;
            EACH_ITEM (node, begin, end) report_to_parent(tree, &tree->nodes[node]);
            team_sync();
            end = begin;
        }
        if (tree->node_count) cover = bounds_join(cover, box_node_join(tree->nodes));
    }
    if (TEAM_ITEM == 0) space->covers.items[task] = cover;
}

// Which have left the ball about their foreseen places, or will in the next stride.
WIDE_INLINE WideMask find_strays(const ContactSpace *space, uint32_t first, Wide3 place, Wide3 velocity) {
    Wide4 drift = rows_load(space->nodes.drift + first);
    Wide3 off = wide3_sub_scaled(wide3_sub(place, rows_load3(space->nodes.listed + first)), wide3_from4(drift),
                                 wide_splat(space->age));
    Wide3 next = wide3_add_scaled(off, wide3_sub(velocity, wide3_from4(drift)), wide_splat(space->ahead));
    return ~wide_less(wide_max(wide3_dot(off, off), wide3_dot(next, next)), drift.w * drift.w);
}

WIDE_INLINE void survey_points(const ContactSpace *space, GLOBAL const ObstacleChunk *chunk) {
    GLOBAL const ContactObstacle *obstacle = &space->obstacles.items[chunk->obstacle];
    if (!obstacle->shifts || obstacle->dormant) return;
    EACH_BATCH (block, chunk->nodes.begin / LANES, chunk->nodes.end / LANES)
        if (wide_any(find_strays(space, block * LANES, rows_load3(space->nodes.place + block * LANES),
                                 rows_load3(space->nodes.velocity + block * LANES))))
            team_signal(&space->signals.items[chunk->obstacle]);
}

WIDE_INLINE Bounds join_lanes(Team team, Wide3 low, Wide3 high) {
    return team_join(team, (Bounds){wide3_smallest(low), vec3_negate(wide3_smallest(wide3_negate(high)))});
}

STAGE(contact_survey) {
    const Nodes *nodes = &space->nodes;
    if (task >= space->chunks.count) {
        survey_points(space, obstacle_chunk_of(space, task));
        return;
    }
    GLOBAL ContactChunk *chunk = space->chunks.items[task];
    GLOBAL const ContactLayer *layer = chunk->layer;
    Wide3 low = wide3_splat(vec3_splat(INFINITY)), high = wide3_negate(low), slowest = low, fastest = high;
    WideMask strayed = wide_int_splat(0);
    EACH_BATCH (block, chunk->leaves[ELEMENT_POINTS].begin, chunk->leaves[ELEMENT_POINTS].end) {
        uint32_t first = layer->first + block * LANES;
        WideMask used = lanes_in_use(block, layer->count);
        Wide3 place = rows_load3(nodes->place + first), start = rows_load3(nodes->start + first),
              velocity = rows_load3(nodes->velocity + first);
        strayed |= used & find_strays(space, first, place, velocity);
        low = wide3_select(used, wide3_min(low, wide3_min(start, place)), low);
        high = wide3_select(used, wide3_max(high, wide3_max(start, place)), high);
        slowest = wide3_select(used, wide3_min(slowest, velocity), slowest);
        fastest = wide3_select(used, wide3_max(fastest, velocity), fastest);
    }
    bool any = team_any(team, wide_any(strayed));
    Bounds box = join_lanes(team, low, high), speeds = join_lanes(team, slowest, fastest);
    if (TEAM_ITEM != 0) return;
    chunk->strayed = any;
    chunk->box = box;
    chunk->speeds = speeds;
}
