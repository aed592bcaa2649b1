// What the host does with a space. The work is in kernels, which it runs on its threads or on a device.
#pragma once

#include "sim/base/sort.h"
#include "sim/cloth/contact/space.h"
#include "sim/cloth/skin.h"
#include "sim/compute/team.h"

// What a zone goes with: see zones.c.
typedef struct ZoneLead {
    uint32_t rank;
    uint32_t mover; // or NO_INDEX, and then it takes the mean of
    Row move;       // moves, with their weight
    Row momentum;   // with the mass
} ZoneLead;

typedef struct ZoneMember {
    ZoneLead own, zone; // the second is in the zone's lowest vertex
    uint32_t node;
} ZoneMember;

// The share of the world's step that has passed, at that many seconds into the span.
static inline float space_step_share(const ContactSpace *space, float time) {
    return space->feedback->span.from + time * (float)space->feedback->around->scene->rate;
}

typedef void StageKernel(const ContactSpace *space, uint32_t task, Team team);

// What a stage does that the host must hear of.
enum {
    STAGE_GROWS = 1,   // it adds to lists, and can be run again if they lack room
    STAGE_REPORTS = 2, // the chunks' reports
    STAGE_SIGNALS = 4, // the space's, which it starts with cleared
};

void space_run(ContactSpace *space, const char *name, StageKernel *kernel, size_t tasks, int effects);
#define SPACE_RUN(space, kernel, tasks, effects)                                                               \
    space_run(space, #kernel, WIDE_PICK((space)->isa, kernel), tasks, effects)
#define CHUNKS_RUN(space, kernel, effects) SPACE_RUN(space, kernel, (space)->chunks.count, effects)

// Poses the movers and the points at the space's time: all, or only those that selected pairs have.
void space_pose(ContactSpace *space, bool all);
// Shows the kernels the movers as they are.
void space_show_movers(ContactSpace *space);
// Makes each vertex a set of its own, with a tally of 0.
void space_part_vertices(const ContactSpace *space);
// Takes the nodes' places as their `start`.
void space_mark_start(ContactSpace *space);
// Whether the list holds what has passed, and what is ahead. Also sets the chunks' boxes.
bool space_is_listed(ContactSpace *space);

// These return false when the space has failed.
// Once its obstacles have their shapes: deals them out to tasks, and makes what else the kernels need.
bool space_lay_out(ContactSpace *space);
// Sets the elements' boxes, and wakes the dormant obstacles that have come near or are about to.
bool space_look_about(ContactSpace *space);
// Does that, and lists the pairs that may have touched since `start`, or may before the horizon.
bool space_seek(ContactSpace *space);
// While the list holds: wakes obstacles likewise, with the cloth's boxes as they are, and sets `woke` if there
// were any.
bool space_watch(ContactSpace *space, bool *woke);
// Marks what crosses, and sets the untanglers.
bool space_untangle(ContactSpace *space);
// Part of that, for what is inside an obstacle if that is a solid. It uses the vertices' `parents`.
bool space_raise_sunk(ContactSpace *space, uint32_t solid);
bool space_select(ContactSpace *space);
// After a substep: gives the movers what contacts and untanglers put on them.
bool space_collect_reactions(ContactSpace *space);
// Fills each chunk's `too_near`.
bool space_verify(ContactSpace *space);
// The last resort: what came too near moves as one instead. Sets `moved` if that changed anything.
bool space_bind_zones(ContactSpace *space, bool *moved);
// After the last round of that: gives the zones' members their velocities.
bool space_settle_zones(ContactSpace *space);

// When zones have not moved: whether a pair that still fails has gone with its own so closely that it cannot
// have met.
bool space_zone_keeps_apart(const ContactSpace *space, const FailedPair *pair);
void chunk_free(ContactChunk *chunk);
void scratch_free(ContactScratch *scratch);
void space_free(ContactSpace *space);

#define STAGE_DECLARE(name) WIDE_DECLARE(void, name, (const ContactSpace *space, uint32_t task, Team team))

// A task of these is a chunk, and past those an obstacle's chunk.
STAGE_DECLARE(contact_mark_start);
STAGE_DECLARE(contact_list);
STAGE_DECLARE(contact_bound);
STAGE_DECLARE(contact_survey);
// Of this a surface, and of the next an obstacle's chunk.
STAGE_DECLARE(contact_refit);
STAGE_DECLARE(contact_pose);
// Of the rest a chunk, and they write to no other.
STAGE_DECLARE(contact_seek);
STAGE_DECLARE(contact_find_pinches);
STAGE_DECLARE(contact_select);
STAGE_DECLARE(contact_verify);
STAGE_DECLARE(contact_remember);
// The forces of a chunk's contacts, and those of untanglers on its vertices.
WIDE_DECLARE(void, chunk_respond, (const ContactSpace *space, ContactChunk *chunk));
