// When even the shortest stride takes cloth too near to something, the vertices and the dynamic bodies in
// question make a zone that moves as one (after Provot 1997). That changes no distance within it. Zones grow
// until no pair fails. Momentum then passes by impacts with no rebound, which make no energy.
#include "sim/cloth/contact/remote.h"

// A zone goes with those of its members that have the last of these leads: with their body, or else by their
// mean move. So a held vertex leaves its pin if it must.
enum { LEAD_FREE = 1, LEAD_DYNAMIC, LEAD_HELD, LEAD_ANIMATED, LEAD_FIXED };
enum { IMPACT_SWEEPS = 4 };

// A vertex's tally is its place among the members, counted from 1. NULL when memory runs out.
static ZoneMember *member_of(ContactSpace *space, uint32_t node) {
    const Nodes *nodes = &space->nodes;
    if (!nodes->tallies[node]) {
        ZoneMember member = {.node = node,
                             .own = {.rank = nodes->marks[node] & NODE_HELD ? LEAD_HELD : LEAD_FREE,
                                     .mover = NO_INDEX,
                                     .move = row_of(row_vector(nodes->place[node] - nodes->start[node]), 1)}};
        if (!ARRAY_PUSH(space->members, member)) return NULL;
        nodes->tallies[node] = (uint32_t)space->members.count;
    }
    return &space->members.items[nodes->tallies[node] - 1];
}

static ZoneLead *lead_of(const ContactSpace *space, uint32_t node) {
    return &space->members.items[space->nodes.tallies[nodes_root(space->nodes.parents, node)] - 1].zone;
}

static bool outranks(const ContactSpace *space, const ZoneLead *a, const ZoneLead *b) {
    if (a->rank != b->rank || a->rank != LEAD_DYNAMIC) return a->rank > b->rank;
    const Mover *movers = space->movers.items;
    // What follows another is moved with no regard to its joints.
    if (mover_is_jointed(&movers[a->mover]) != mover_is_jointed(&movers[b->mover]))
        return mover_is_jointed(&movers[a->mover]);
    const SceneBody *bodies = space->feedback->around->scene->bodies.items;
    float first = bodies[movers[a->mover].body].mass.mass, second = bodies[movers[b->mover].body].mass.mass;
    return first != second ? first > second : movers[a->mover].body < movers[b->mover].body;
}

static bool bind_pair(ContactSpace *space, const FailedPair *pair, bool *changed) {
    const Nodes *nodes = &space->nodes;
    uint32_t own = failed_vertex(nodes, pair);
    for (int k = 0; k < 4; k++) {
        if (pair->nodes[k] >= nodes->cloth_count) continue;
        if (!member_of(space, pair->nodes[k])) return false;
        *changed |= nodes_unite(nodes->parents, own, pair->nodes[k]);
    }
    if (pair->obstacle == NO_INDEX) return true;
    const ContactObstacle *obstacle = &space->obstacles.items[pair->obstacle];
    bool yields = space_obstacle_terms(space, nodes->owner[own], pair->obstacle)->yields;
    ZoneLead lead = {.rank = yields            ? LEAD_DYNAMIC
                             : obstacle->fixed ? LEAD_FIXED
                                               : LEAD_ANIMATED,
                     .mover =
                         obstacle->skin && obstacle->skin->travel > 0 && !yields ? NO_INDEX : obstacle->mover,
                     .move = row_of(pair->move, 1)};
    if (yields) {
        Mover *mover = &space->movers.items[obstacle->mover];
        *changed |= mover->zone == NO_INDEX || nodes_unite(nodes->parents, own, mover->zone);
        mover->zone = own;
        if (!ARRAY_PUSH(space->impacts, *pair)) return false;
    }
    ZoneMember *member = &space->members.items[nodes->tallies[own] - 1];
    if (!outranks(space, &lead, &member->own)) return true;
    member->own = lead;
    return *changed = true;
}

static void find_leads(const ContactSpace *space) {
    ZoneMember *members = space->members.items, *end = ARRAY_END(space->members);
    for (ZoneMember *member = members; member < end; member++) member->zone = (ZoneLead){0};
    for (const ZoneMember *member = members; member < end; member++) {
        ZoneLead *lead = lead_of(space, member->node);
        if (outranks(space, &member->own, lead))
            *lead = (ZoneLead){.rank = member->own.rank, .mover = member->own.mover};
        if (member->own.rank != lead->rank) continue;
        float mass = space->moving_mass(space, member->node);
        lead->move += member->own.move * mass;
        lead->momentum += row_of(row_vector(space->nodes.velocity[member->node]), 1) * mass;
    }
}

// What the zone's turn in the stride adds to a vector.
static Mat3 turning_of(const ContactSpace *space, const ZoneLead *lead) {
    if (lead->mover == NO_INDEX) return (Mat3){0};
    const Mover *mover = &space->movers.items[lead->mover];
    return mat3_mul(mat3_add(mover->now.rotation, mat3_scale(mover->before.rotation, -1)),
                    mat3_transpose(mover->before.rotation));
}

static Vec3 move_at(const ContactSpace *space, const ZoneLead *lead, Vec3 start) {
    if (lead->mover == NO_INDEX) return vec3_scale(row_vector(lead->move), 1 / lead->move[3]);
    const Mover *mover = &space->movers.items[lead->mover];
    return vec3_add(vec3_sub(mover->now.position, mover->before.position),
                    mat3_apply(turning_of(space, lead), vec3_sub(start, mover->before.position)));
}

static bool move_zones(ContactSpace *space) {
    const Nodes *nodes = &space->nodes;
    find_leads(space);
    for (const ZoneMember *member = space->members.items; member < ARRAY_END(space->members); member++) {
        Row start = nodes->start[member->node];
        nodes->place[member->node] =
            start + row_of(move_at(space, lead_of(space, member->node), row_vector(start)), 0);
    }
    SEND_VERTICES(space, place);
    for (uint32_t i = 0; i < space->movers.count; i++) {
        Mover *mover = &space->movers.items[i];
        const ZoneLead *lead = mover->zone == NO_INDEX ? NULL : lead_of(space, mover->zone);
        if (!lead || lead->mover == i) continue;
        Placement from = mover->before;
        Placement pose = {mat3_add(from.rotation, mat3_mul(turning_of(space, lead), from.rotation)),
                          vec3_add(from.position, move_at(space, lead, from.position))};
        if (!mover_place(mover, space->feedback, space->time, &pose)) return false;
    }
    space_pose(space, true);
    return true;
}

bool space_bind_zones(ContactSpace *space, bool *moved) {
    bool first = !space->members.count;
    FETCH_NODES(space, place);
    FETCH_NODES(space, start);
    FETCH_NODES(space, velocity);
    if (!space_wait(space)) return false;
    for (size_t i = 0; first && i < space->movers.count; i++) space->movers.items[i].zone = NO_INDEX;
    if (first) space_part_vertices(space);
    *moved = false;
    for (size_t i = 0; i < space->chunks.count; i++) {
        const ContactChunk *chunk = space->chunks.items[i];
        for (size_t k = 0; k < chunk->too_near.count; k++)
            if (!bind_pair(space, &chunk->too_near.items[k], moved)) return false;
    }
    return !*moved || move_zones(space);
}

// Planes prove little of a pair that is microns apart, or turns. But a zone's motion changes no distance.
bool space_zone_keeps_apart(const ContactSpace *space, const FailedPair *pair) {
    const Nodes *nodes = &space->nodes;
    const ZoneLead *lead = lead_of(space, failed_vertex(nodes, pair));
    for (int k = 0; k < 4; k++) {
        Row start = nodes->start[pair->nodes[k]];
        Vec3 move = row_vector(nodes->place[pair->nodes[k]] - start);
        if (!(vec3_distance(move, move_at(space, lead, row_vector(start))) < pair->distance / 2)) return false;
    }
    return true;
}

// A vertex that a dynamic body leads takes on its velocity, as far as that body can give it.
static bool settle_vertex(const ContactSpace *space, uint32_t node) {
    const Nodes *nodes = &space->nodes;
    const ZoneLead *lead = lead_of(space, node);
    Row *velocity = &nodes->velocity[node];
    Vec3 place = row_vector(nodes->place[node]);
    if (lead->rank != LEAD_DYNAMIC) {
        Row own = lead->rank == LEAD_FREE ? lead->momentum / lead->momentum[3]
                                          : (nodes->place[node] - nodes->start[node]) / space->stride;
        *velocity = row_of(row_vector(own), (*velocity)[3]);
        return true;
    }
    Mover *mover = &space->movers.items[lead->mover];
    Vec3 lack = vec3_sub(mover_velocity_at(mover, place), row_vector(*velocity));
    float mass = space->moving_mass(space, node);
    Vec3 change =
        vec3_scale(lack, 1 / (1 + mass * mover_response(mover, place, vec3_normalize_or(lack, lack))));
    *velocity += row_of(change, 0);
    return mover_strike(mover, space->feedback, space->time, place, vec3_scale(change, -mass));
}

// A body that follows something else stops closing on it.
static bool settle_body(const ContactSpace *space, const FailedPair *pair) {
    Mover *mover = &space->movers.items[space->obstacles.items[pair->obstacle].mover];
    const ZoneLead *lead = lead_of(space, mover->zone);
    Mover *leader = lead->rank == LEAD_DYNAMIC ? &space->movers.items[lead->mover] : NULL;
    if (leader == mover) return true;
    Vec3 point = pair->point, normal = pair->normal;
    Vec3 velocity =
        leader ? mover_velocity_at(leader, point) : vec3_scale(move_at(space, lead, point), 1 / space->stride);
    float closing = vec3_dot(vec3_sub(mover_velocity_at(mover, point), velocity), normal);
    float response =
        mover_response(mover, point, normal) + (leader ? mover_response(leader, point, normal) : 0);
    if (!(closing > 0 && response > 0)) return true;
    Vec3 impulse = vec3_scale(normal, closing / response);
    return mover_strike(mover, space->feedback, space->time, point, vec3_negate(impulse)) &&
           (!leader || mover_strike(leader, space->feedback, space->time, point, impulse));
}

bool space_settle_zones(ContactSpace *space) {
    bool done = true;
    for (size_t i = 0; done && i < IMPACT_SWEEPS * space->impacts.count; i++)
        done = settle_body(space, &space->impacts.items[i % space->impacts.count]);
    for (size_t i = 0; done && i < space->members.count; i++)
        done = settle_vertex(space, space->members.items[i].node);
    space->members.count = space->impacts.count = 0;
    SEND_VERTICES(space, velocity);
    space_pose(space, true);
    return done;
}
