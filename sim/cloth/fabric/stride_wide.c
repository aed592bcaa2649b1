// Begins a stride, and keeps what is needed to take it again.
#include "sim/cloth/fabric/limits_wide.h"
#include "sim/cloth/fabric/seams_wide.h"

WIDE_INLINE void copy_lanes(GLOBAL void *kept, GLOBAL void *own, size_t size, bool restoring) {
    GLOBAL Lanes *to = restoring ? own : kept, *from = restoring ? kept : own;
    for (size_t i = 0; i < size / sizeof(Lanes); i++) OWN(to[i]) = OWN(from[i]);
}

// All that substeps change, but for the places.
WIDE_INLINE void copy_chunk(const ContactSpace *space, GLOBAL const ContactChunk *chunk, bool restoring) {
    GLOBAL const FabricCloth *cloth = chunk_cloth(chunk);
    IndexSpan blocks = chunk->leaves[ELEMENT_POINTS];
    GLOBAL Row *kept = cloth->first_velocities, *own = space->nodes.velocity + cloth->layer.first;
    EACH_ITEM (i, blocks.begin * LANES, blocks.end * LANES)
        (restoring ? own : kept)[i] = (restoring ? kept : own)[i];
    EACH_BATCH (block, blocks.begin, blocks.end)
        copy_lanes(&cloth->first_memories[block], &cloth->vertex_memories[block], sizeof(VertexMemory),
                   restoring);
    EACH_BATCH (leaf, chunk->leaves[ELEMENT_TRIANGLES].begin, chunk->leaves[ELEMENT_TRIANGLES].end) {
        GLOBAL TriangleMemory *first = &cloth->first_triangles[leaf];
        GLOBAL BendingMemory *bending = &cloth->bending_memories[leaf];
        copy_lanes(&first->membrane, &cloth->membrane_memories[leaf], sizeof first->membrane, restoring);
        copy_lanes(first->tilts, bending->tilts, sizeof first->tilts, restoring);
        copy_lanes(first->means, bending->means, sizeof first->means, restoring);
        // Equal moments only leave the tilts as they are for a period.
        for (uint32_t k = 0; restoring && k < 6; k++) OWN(cloth->moments[k / 3][3 * leaf + k % 3]) = WIDE_ZERO;
    }
}

STAGE(fabric_begin_stride) {
    GLOBAL ContactChunk *chunk = space->chunks.items[task];
    GLOBAL const FabricCloth *cloth = chunk_cloth(chunk);
    if (TEAM_ITEM == 0) chunk->added_mass = chunk->stretched_mass = 0;
    EACH_BATCH (block, chunk->leaves[ELEMENT_POINTS].begin, chunk->leaves[ELEMENT_POINTS].end) {
        GLOBAL VertexLanes *own = &cloth->vertices[block];
        GLOBAL Lanes3 *residue = &cloth->vertex_memories[block].residue;
        EACH_OWN_LANE (lane) {
            uint32_t vertex = block * LANES + (uint32_t)lane;
            own->free[lane] = -(vertex < cloth->layer.count &&
                                !(space->nodes.marks[cloth->layer.first + vertex] & NODE_HELD));
        }
        // A held vertex was put right on its pin.
        own3_set(residue, wide3_keep(OWN(own->free), OWN3(*residue)));
        if (cloth->limits) aim_limits(space, cloth, block);
    }
    seams_begin_stride(chunk);
    copy_chunk(space, chunk, false);
}

STAGE(fabric_take_back) {
    GLOBAL const ContactChunk *chunk = space->chunks.items[task];
    uint32_t first = chunk_first_node(chunk);
    EACH_ITEM (node, first, first + chunk_rows(chunk)) space->nodes.place[node] = space->nodes.start[node];
    copy_chunk(space, chunk, true);
}
