// What is done for each vertex: adding up its forces, and moving it.
#include "sim/cloth/contact/sums_wide.h"
#include "sim/cloth/fabric/limits_wide.h"

// Contact is mostly across the threads: the lesser of the two stiffnesses counts by this share. Its damping
// takes some of the room for stability, which the weight makes up for.
#define SKEW_SHARE 0.35F
#define CONTACT_WEIGHT 1.25F

// A sine to within 6%, of a number of turns.
WIDE_INLINE Wide rough_sine(Wide turns) {
    Wide part = turns - wide_floor(turns) - 0.5F;
    return part * (wide_abs(part) - 0.5F) * 16.0F;
}

STAGE(fabric_look_ahead) {
    GLOBAL ContactChunk *chunk = space->chunks.items[task];
    GLOBAL const FabricCloth *cloth = chunk_cloth(chunk);
    GLOBAL const Air *air = &cloth->conditions.air;
    GLOBAL const Row *places = space->nodes.place + cloth->layer.first,
                     *velocities = space->nodes.velocity + cloth->layer.first;
    IndexSpan blocks = chunk->leaves[ELEMENT_POINTS];
    EACH_ITEM (i, blocks.begin * LANES, blocks.end * LANES) {
        Row ahead = places[i] + velocities[i] * (FABRIC_LOOK_AHEAD * space->period);
        ahead[3] = (float)(space->nodes.marks[cloth->layer.first + i] & NODE_HELD);
        cloth->ahead[i] = ahead;
    }
    if (!cloth->flows) return;
    EACH_BATCH (block, blocks.begin, blocks.end) {
        Wide3 place = rows_load3(places + block * LANES);
        Wide3 flow = wide3_sub(rows_load3(velocities + block * LANES), wide3_splat(air->wind));
        for (GLOBAL const Eddy *eddy = air->eddies; eddy < air->eddies + air->eddy_count; eddy++)
            flow = wide3_sub_scaled(flow, wide3_splat(eddy->amplitude),
                                    rough_sine(wide3_dot(place, wide3_splat(eddy->wave)) + eddy->phase));
        rows_store(cloth->flows + block * LANES, flow, OWN(cloth->vertices[block].exposure));
    }
}

WIDE_INLINE Row corner_force(GLOBAL const Row *forces, GLOBAL const Row *more, uint32_t row, bool both) {
    Row force = forces[row];
    if (both) force += more[row];
    return force;
}

// For the item's own vertices of a block.
WIDE_INLINE void gather_forces(Row sums[WIDE_WIDTH], GLOBAL const FabricCloth *cloth, uint32_t block,
                               bool with_wings) {
    GLOBAL const Gathering *gathering = &cloth->gathering;
    GLOBAL const Row *forces = cloth->forces, *wings = cloth->wing_forces;
    EACH_OF_FEW
    for (int i = 0; i < WIDE_WIDTH; i++) {
        GLOBAL const uint32_t *rows =
            gathering->rows + (block * LANES + (uint32_t)(FIRST_LANE + i)) * (size_t)GATHERING_WIDTH;
        Row even = corner_force(forces, wings, rows[0], with_wings),
            odd = corner_force(forces, wings, rows[1], with_wings);
        EACH_OF_FEW
        for (size_t k = 2; k < GATHERING_WIDTH; k += 2) {
            even += corner_force(forces, wings, rows[k], with_wings);
            odd += corner_force(forces, wings, rows[k + 1], with_wings);
        }
        sums[i] = even + odd;
    }
    for (uint32_t i = gathering->extra_starts[block]; i < gathering->extra_starts[block + 1]; i++) {
        uint32_t own = (uint32_t)(gathering->extras[i] >> 32) % LANES - FIRST_LANE;
        if (own < WIDE_WIDTH)
            sums[own % WIDE_WIDTH] += corner_force(forces, wings, (uint32_t)gathering->extras[i], with_wings);
    }
}

STAGE(fabric_sum_slow_forces) {
    GLOBAL ContactChunk *chunk = space->chunks.items[task];
    GLOBAL const FabricCloth *cloth = chunk_cloth(chunk);
    GLOBAL const Field *field = &cloth->conditions.field;
    WideMat3 keep = wide_mat3_splat(field->keep), pull = wide_mat3_splat(field->pull);
    EACH_BATCH (block, chunk->leaves[ELEMENT_POINTS].begin, chunk->leaves[ELEMENT_POINTS].end) {
        uint32_t first = cloth->layer.first + block * LANES;
        Row sums[WIDE_WIDTH];
        gather_forces(sums, cloth, block, true);
        Wide3 acceleration =
            wide3_add(wide3_add(wide_mat3_apply(keep, rows_load3(space->nodes.velocity + first)),
                                wide_mat3_apply(pull, rows_load3(space->nodes.place + first))),
                      wide3_splat(field->push));
        own3_set(&cloth->vertices[block].slow, wide3_add_scaled(wide3_from4(wide_rows(sums)), acceleration,
                                                                OWN(cloth->vertices[block].mass)));
    }
}

// With their stiffness: those of the membrane, of seams and untanglers, and of limits.
WIDE_INLINE Wide4 elastic_forces(const ContactSpace *space, GLOBAL const FabricCloth *cloth, uint32_t block) {
    Row sums[WIDE_WIDTH];
    gather_forces(sums, cloth, block, false);
    GLOBAL Row *pushes = space->nodes.pushes + cloth->layer.first + block * LANES + FIRST_LANE;
    for (int i = 0; space->has_pushes && i < WIDE_WIDTH; i++) {
        sums[i] += pushes[i];
        pushes[i] = row_of(vec3_splat(0), 0);
    }
    if (cloth->tied) return add_ties(space, cloth, block, wide_rows(sums));
    if (!cloth->limits) return wide_rows(sums);
    return add_limits(space, cloth, block,
                      rows_load3(space->nodes.velocity + cloth->layer.first + block * LANES), wide_rows(sums));
}

// Adds a share c of what turning with the frame would take: w x (w x r) + 2 w x u, for the velocity u within
// it. That does no work only if u is the mean of the substep (Boris 1970). So with b = c h w, the change d of
// velocity solves d = g + b x d, where g is the change that the velocity before would give.
static Wide3 ride_carousel(const ContactSpace *space, GLOBAL const Carousel *carousel, Wide3 place,
                           Wide3 velocity, Wide3 change) {
    Vec3 turn = vec3_scale(carousel->spin, carousel->share * space->substep);
    Wide3 b = wide3_splat(turn), own = wide3_sub(velocity, wide3_splat(carousel->velocity));
    Wide3 arm =
        wide3_sub(place, wide3_splat(vec3_add_scaled(carousel->origin, carousel->velocity, space->elapsed)));
    Wide3 g =
        wide3_add_cross(change, b, wide3_add_cross(wide3_add(own, own), arm, wide3_splat(carousel->spin)));
    return wide3_scale(wide3_add_scaled(wide3_add_cross(g, b, g), b, wide3_dot(b, g)),
                       wide_splat(1 / (1 + vec3_dot(turn, turn))));
}

enum { SUM_ADDED, SUM_STRETCHED };

// Leapfrog. A vertex whose stiffness is too great for the substep is given the mass that keeps it stable, which
// changes no rest shape. The substep is chosen so that all such mass is within the tolerance.
STAGE(fabric_move) {
    GLOBAL ContactChunk *chunk = space->chunks.items[task];
    GLOBAL const FabricCloth *cloth = chunk_cloth(chunk);
    IndexSpan blocks = chunk->leaves[ELEMENT_POINTS];
    ChunkSums contacts;
    sums_collect(&contacts, chunk);
    float duration = space->substep, heavy = duration * duration / FABRIC_STABLE;
    TeamSums masses = {0};
    EACH_BATCH (block, blocks.begin, blocks.end) {
        GLOBAL const VertexLanes *own = &cloth->vertices[block];
        GLOBAL VertexMemory *memory = &cloth->vertex_memories[block];
        uint32_t first = cloth->layer.first + block * LANES, number = block - blocks.begin;
        GLOBAL Row *places = space->nodes.place + first, *velocities = space->nodes.velocity + first;
        Wide4 elastic = elastic_forces(space, cloth, block),
              contact = sums_of_block(space, &contacts, number, first);
        Wide3 force = wide3_add(wide3_add(wide3_from4(elastic), OWN3(own->slow)), wide3_from4(contact));
        Wide along = OWN(own->stiffness) + elastic.w, across = contact.w * CONTACT_WEIGHT;
        Wide stiffness = wide_fma(wide_min(along, across), wide_splat(SKEW_SHARE), wide_max(along, across));
        if (cloth->pulling) rows_store(cloth->pulls + block * LANES, force, stiffness);
        Wide peak = OWN(memory->peak) = wide_max(stiffness, OWN(memory->peak) * FABRIC_FADING);
        WideMask loose = OWN(own->free);
        Wide mass = wide_max(OWN(own->mass), peak * heavy), inverse = wide_keep(loose, 1.0F / mass);
        team_add(team, &masses, SUM_ADDED, number, wide_keep(loose, mass - OWN(own->mass)));
        team_add(team, &masses, SUM_STRETCHED, number,
                 wide_keep(loose, wide_max(wide_fma(along, wide_splat(heavy), -OWN(own->mass)), WIDE_ZERO)));
        Wide3 before = rows_load3(places), velocity = rows_load3(velocities);
        if (cloth->conditions.carousel.share > 0)
            velocity = wide3_add(
                velocity, wide3_keep(loose, ride_carousel(space, &cloth->conditions.carousel, before, velocity,
                                                          wide3_scale(force, inverse * duration))));
        else
            velocity = wide3_add_scaled(velocity, force, inverse * duration);
        // A pin's body may be far lighter than the vertex, whose contacts must then share its mass too.
        rows_store(velocities, velocity, contact.w * (cloth->pulling ? wide_inverse_or_zero(mass) : inverse));
        // Kahan's sum, or a slow vertex would not move at all.
        Wide3 move = wide3_add_scaled(OWN3(memory->residue), velocity, wide_splat(duration));
        Wide3 place = wide3_add(before, move);
        own3_set(&memory->residue, wide3_sub(move, wide3_sub(place, before)));
        rows_store(places, place, WIDE_ZERO);
    }
    team_sync();
    if (TEAM_ITEM != 0) return;
    uint32_t count = blocks.end - blocks.begin;
    chunk->added_mass = float_max(chunk->added_mass, team_sum(team, &masses, SUM_ADDED, count));
    if (space->has_yielding)
        chunk->stretched_mass = float_max(chunk->stretched_mass, team_sum(team, &masses, SUM_STRETCHED, count));
}
