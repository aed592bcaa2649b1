// When even the shortest stride takes cloth too near to something, the vertices in question make a zone that
// moves as one (after Provot 1997). That changes no distance within it. Zones grow until no pair fails.
#include "sim/cloth/contact/space.h"

// A zone takes the mean move of those of its members that have the last of these leads. So a held vertex leaves
// its pin if it must.
enum { LEAD_FREE = 1, LEAD_HELD, LEAD_ANIMATED, LEAD_FIXED };

// A vertex's tally is its place among the members, counted from 1. NULL when memory runs out.
static ZoneMember *member_of(ContactSpace *space, uint32_t node) {
    Nodes *nodes = space->nodes;
    if (!nodes->tallies[node]) {
        ZoneMember member = {.node = node,
                             .lead = nodes->marks[node] & NODE_HELD ? LEAD_HELD : LEAD_FREE,
                             .move = row_vector(nodes->place[node] - nodes->start[node])};
        if (!ARRAY_PUSH(space->members, member)) return NULL;
        nodes->tallies[node] = (uint32_t)space->members.count;
    }
    return &space->members.items[nodes->tallies[node] - 1];
}

static bool bind_pair(ContactSpace *space, const uint32_t corners[4], bool *changed) {
    Nodes *nodes = space->nodes;
    uint32_t own = corners[corners[0] < nodes->cloth_count ? 0 : 3], other = corners[own == corners[0] ? 3 : 0];
    for (int k = 0; k < 4; k++) {
        if (corners[k] >= nodes->cloth_count) continue;
        if (!member_of(space, corners[k])) return false;
        *changed |= nodes_unite(nodes->parents, own, corners[k]);
    }
    if (other < nodes->cloth_count) return true;
    ZoneMember *member = &space->members.items[nodes->tallies[own] - 1];
    uint32_t lead = space->obstacles.items[nodes->owner[other]].fixed ? LEAD_FIXED : LEAD_ANIMATED;
    if (lead <= member->lead) return true;
    member->lead = lead;
    member->move = row_vector(nodes->place[other] - nodes->start[other]);
    return *changed = true;
}

static void move_zones(const ContactSpace *space) {
    Nodes *nodes = space->nodes;
    ZoneMember *members = space->members.items, *end = members + space->members.count;
    for (ZoneMember *member = members; member < end; member++) member->zone_lead = 0;
    for (const ZoneMember *member = members; member < end; member++) {
        ZoneMember *root = &members[nodes->tallies[nodes_root(nodes->parents, member->node)] - 1];
        if (member->lead > root->zone_lead) root->zone_sum = (Row){0};
        root->zone_lead = count_max(root->zone_lead, member->lead);
        if (member->lead == root->zone_lead)
            root->zone_sum += row_of(member->move, 1) * nodes->traits[member->node][TRAIT_MASS];
    }
    for (const ZoneMember *member = members; member < end; member++) {
        Row sum = members[nodes->tallies[nodes_root(nodes->parents, member->node)] - 1].zone_sum;
        Vec3 move = vec3_scale(row_vector(sum), 1 / sum[3]);
        nodes->place[member->node] = nodes->start[member->node] + row_of(move, 0);
        nodes->velocity[member->node] =
            row_of(vec3_scale(move, 1 / space->stride), nodes->velocity[member->node][3]);
    }
}

bool space_bind_zones(ContactSpace *space, bool first, bool *moved) {
    Nodes *nodes = space->nodes;
    if (first) space->members.count = 0;
    for (size_t i = 0; first && i < space->layers.count; i++) {
        const ContactLayer *layer = space->layers.items[i];
        for (uint32_t node = layer->first; node < layer->first + layer->count; node++) {
            nodes->parents[node] = node;
            nodes->tallies[node] = 0;
        }
    }
    *moved = false;
    for (size_t i = 0; i < space->chunks.count; i++) {
        const ContactChunk *chunk = space->chunks.items[i];
        for (size_t k = 0; k < chunk->too_near.count; k++)
            if (!bind_pair(space, chunk->too_near.items[k].nodes, moved)) return false;
    }
    if (*moved) move_zones(space);
    return true;
}
