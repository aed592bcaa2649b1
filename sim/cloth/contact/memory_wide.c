#include "sim/cloth/contact/memory_wide.h"

STAGE(contact_remember) {
    GLOBAL ContactChunk *chunk = space->chunks.items[task];
    TEAM_CLEAR(chunk->memories);
    for (uint32_t i = 0; i < 2 * PAIR_KINDS; i++) {
        PairKind kind = i / 2;
        Contacts list = chunk->contacts[kind][i % 2];
        uint32_t batches = batches_of(list.count);
        ALL_BATCHES (index, 0, batches) {
            GLOBAL const ContactLanes *lanes = &list.items[team_within(index, batches)];
            WideMask kept = lanes_in_use(index, list.count) &
                            ~wide_equal(OWN(lanes->gap), wide_splat(-INFINITY)) &
                            (wide_less(OWN(lanes->distance), OWN(lanes->full_gap)) |
                             wide_greater(OWN(lanes->stiffness), WIDE_ZERO));
            uint32_t place =
                TEAM_APPEND(team, chunk->memories, (uint32_t)__builtin_popcount(wide_mask_bits(kept)));
            if (place == NO_INDEX) continue;
            EACH_LANE (lane, kept) {
                uint32_t corners[4];
                for (int k = 0; k < 4; k++) corners[k] = lanes->corners[k].at[lane];
                bool obstacle = kind >= PAIR_OBSTACLE_POINT;
                chunk->memories.items[place++] =
                    (ContactMemory){pair_key(space, kind, corners, kind >= PAIR_SOLID ? lanes->solid : 0),
                                    wide3_lane(OWN3(lanes->grip), lane),
                                    obstacle ? wide3_lane(OWN3(lanes->mean), lane) : vec3_splat(0),
                                    lanes->gap[lane],
                                    lanes->stiffness[lane],
                                    lanes->distance[lane],
                                    lanes->firmness[lane]};
            }
        }
    }
}
