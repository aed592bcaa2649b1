// The slow forces on triangles: bending and air.
//
// Bending is that of Morley's element, which converges on any mesh (as in Grinspun and others 2006). The middle
// of each edge has a normal, which leans by an angle a_k from the triangle's. The curvature is the sum of a_k
// l_k t_k t_k' / A, with t_k square to the edge, so the energy is a' Q a / 2 and the moments are m = Q a. An
// edge's two angles add up to its dihedral angle. How they share it is a further unknown with no mass, which
// one Jacobi sweep a period moves towards equal moments. A triangle whose corners are all held is a clamp, and
// leaves the whole angle to its neighbour.
#include "sim/cloth/fabric/kernel_wide.h"

// Q's eigenvalues are at most three times its diagonal, so sweeps converge for a share under 2 / 3.
#define SWEEP_SHARE 0.5F
#define HALF_TURN 3.14159265358979F

// To about 1e-5.
WIDE_INLINE Wide wide_atan2(Wide y, Wide x) {
    const float terms[] = {0.05265332F, -0.11643287F, 0.19354346F, -0.33262347F, 0.99997726F};
    Wide up = wide_abs(y), along = wide_abs(x),
         ratio = wide_min(up, along) / (wide_max(up, along) + CLOTH_TINY);
    Wide squared = ratio * ratio, sum = wide_splat(-0.0117212F);
    EACH_OF_FEW
    for (size_t i = 0; i < COUNT_OF(terms); i++) sum = wide_fma(sum, squared, wide_splat(terms[i]));
    Wide angle = sum * ratio;
    angle = wide_select(wide_greater(up, along), HALF_TURN / 2 - angle, angle);
    angle = wide_select(wide_less(x, WIDE_ZERO), HALF_TURN - angle, angle);
    return wide_negate_where(wide_less(y, WIDE_ZERO), angle);
}

// An edge, and the gradient of its dihedral angle at the far corner: N |e| / |N|^2 for that face's normal N.
typedef struct Hinge {
    Wide length, own_foot, far_foot; // the feet are shares of the edge
    Wide3 far_slope;
    Wide angle;
} Hinge;

WIDE_INLINE Hinge hinge_of(Wide3 from, Wide3 to, Wide3 own, Wide3 far, Wide3 normal, Wide least) {
    Wide3 edge = wide3_sub(to, from), arm = wide3_sub(far, from), far_normal = wide3_cross(arm, edge);
    Wide squared = wide3_dot(edge, edge) + CLOTH_TINY, inverse = 1.0F / squared, length = wide_sqrt(squared);
    Wide lever = length / wide_max(wide3_dot(far_normal, far_normal), least);
    return (Hinge){length,
                   wide_clamp(wide3_dot(wide3_sub(own, from), edge) * inverse, wide_splat(-8), wide_splat(8)),
                   wide_clamp(wide3_dot(arm, edge) * inverse, wide_splat(-8), wide_splat(8)),
                   wide3_scale(far_normal, lever),
                   wide_atan2(length * wide3_dot(normal, arm), wide3_dot(normal, far_normal))};
}

// With u the velocity through the air and c the cosine between it and the normal n, the force on an area A is
// -rho A u^2 / 2 times drag |c| u / |u| + lift c (n - c u / |u|), and skin friction along the face.
WIDE_INLINE void add_air(const ContactSpace *space, GLOBAL const FabricCloth *cloth, uint32_t leaf,
                         Wide3 normal, Wide3 forces[3]) {
    GLOBAL const LaneNodes *corners = &cloth->layer.elements[ELEMENT_TRIANGLES].corners[3 * leaf];
    GLOBAL const MembraneLanes *membrane = &cloth->membranes[leaf];
    GLOBAL const FabricLaw *law = &cloth->law;
    float drag = law->drag, lift = law->lift, skin = FABRIC_SKIN_FRICTION * drag;
    float density = cloth->conditions.air.density / 2;
    float most = FABRIC_MOST_DRAG * law->lightest / (space->period * (drag + lift) + CLOTH_TINY);
    Wide area = wide_sqrt(wide3_dot(normal, normal) + CLOTH_TINY);
    normal = wide3_scale(normal, 1.0F / area);
    Wide per_rest_area = wide_abs(OWN(membrane->slopes[0][0]) * OWN(membrane->slopes[1][1]) -
                                  OWN(membrane->slopes[0][1]) * OWN(membrane->slopes[1][0]));
    area = wide_min(area, FABRIC_MOST_SPREAD / (per_rest_area + CLOTH_TINY));
    EACH_OF_FEW
    for (int k = 0; k < 3; k++) {
        Wide4 row = rows_gather_from(cloth->flows, OWN_NODES(corners[k]), cloth->layer.first);
        Wide3 flow = wide3_from4(row);
        Wide speed = wide_sqrt(wide3_dot(flow, flow) + CLOTH_TINY), through = wide3_dot(normal, flow);
        Wide cosine = wide_abs(through) / speed,
             rate = wide_min(speed * density, wide_splat(most)) * area * row.w * (1.0F / 6);
        forces[k] = wide3_sub_scaled(forces[k], flow, rate * (cosine * (drag - lift * cosine) + skin));
        forces[k] = wide3_sub_scaled(forces[k], normal, rate * through * (lift - skin));
    }
}

STAGE(fabric_bend) {
    GLOBAL ContactChunk *chunk = space->chunks.items[task];
    GLOBAL const FabricCloth *cloth = chunk_cloth(chunk);
    const uint32_t parity = cloth->conditions.parity, first = cloth->layer.first;
    GLOBAL const float *last_moments = (GLOBAL const float *)cloth->moments[!parity];
    GLOBAL const uint32_t *all_corners =
        (GLOBAL const uint32_t *)cloth->layer.elements[ELEMENT_TRIANGLES].corners;
    const float damping = FABRIC_MOMENT_DAMPING * cloth->law.damping;
    const float relaxing = space->period / (space->period + FABRIC_MOMENT_RELAXATION);
    EACH_BATCH (leaf, chunk->leaves[ELEMENT_TRIANGLES].begin, chunk->leaves[ELEMENT_TRIANGLES].end) {
        GLOBAL const LaneNodes *corners = &cloth->layer.elements[ELEMENT_TRIANGLES].corners[3 * leaf];
        GLOBAL const BendingLanes *own = &cloth->bendings[leaf];
        GLOBAL BendingMemory *memory = &cloth->bending_memories[leaf];
        Wide3 at[3], forces[3];
        WideMask held[3];
        EACH_OF_FEW
        for (int k = 0; k < 3; k++) {
            Wide4 row = rows_gather_from(cloth->ahead, OWN_NODES(corners[k]), first);
            at[k] = wide3_from4(row);
            held[k] = wide_greater(row.w, WIDE_ZERO);
        }
        Wide3 normal = wide3_cross(wide3_sub(at[1], at[0]), wide3_sub(at[2], at[0]));
        Wide least = OWN(own->least_area) * OWN(own->least_area) + CLOTH_TINY, angles[3], shares[3];
        Wide3 slope = wide3_scale(normal, 1.0F / wide_max(wide3_dot(normal, normal), least));
        Hinge hinges[3];
        EACH_OF_FEW
        for (int k = 0; k < 3; k++) {
            uint32_t wings[WIDE_WIDTH];
            EACH_OF_FEW
            for (int i = 0; i < WIDE_WIDTH; i++) wings[i] = all_corners[own->partners[k].at[FIRST_LANE + i]];
            Wide4 wing = rows_gather_from(cloth->ahead, wide_nodes(wings), first);
            WideMask rigid = held[0] & held[1] & held[2];
            WideMask clamped = held[(k + 1) % 3] & held[(k + 2) % 3] & wide_greater(wing.w, WIDE_ZERO);
            hinges[k] = hinge_of(at[(k + 1) % 3], at[(k + 2) % 3], at[k], wide3_from4(wing), normal, least);
            Wide other = wide_abs(OWN(own->others[k])),
                 inverse = wide_inverse_or_zero(OWN(own->stiffness[k]) + other);
            Wide partner =
                wide_negate_where(wide_less(OWN(own->others[k]), WIDE_ZERO),
                                  wide_gather(last_moments, wide_node_numbers(OWN_NODES(own->partners[k]))));
            OWN(memory->tilts[k]) = wide_keep(
                ~(rigid | clamped), wide_fma(partner - OWN(cloth->moments[!parity][3 * leaf + (uint32_t)k]),
                                             inverse * SWEEP_SHARE, OWN(memory->tilts[k])));
            shares[k] = wide_keep(~rigid, wide_select(clamped, wide_splat(1), other * inverse));
            angles[k] = wide_fma(hinges[k].angle - OWN(own->rest[k]), shares[k], OWN(memory->tilts[k]));
            forces[k] = WIDE3_ZERO;
        }
        GLOBAL Row *rows = cloth->forces + FIRST_FORCE_ROW + leaf * 3 * LANES;
        Wide energy = WIDE_ZERO;
        EACH_OF_FEW
        for (int k = 0; k < 3; k++) {
            int from = (k + 1) % 3, to = (k + 2) % 3;
            Wide moment = wide_fma(
                OWN(own->stiffness[3 + from]), angles[to],
                wide_fma(OWN(own->stiffness[3 + to]), angles[from], OWN(own->stiffness[k]) * angles[k]));
            Wide change = moment - OWN(memory->means[k]);
            OWN(cloth->moments[parity][3 * leaf + (uint32_t)k]) = moment;
            OWN(memory->means[k]) = wide_fma(change, wide_splat(relaxing), OWN(memory->means[k]));
            energy = wide_fma(moment, angles[k], energy);
            Wide torque = -wide_fma(change, wide_splat(damping), moment) * shares[k];
            Wide3 near = wide3_scale(slope, torque * hinges[k].length),
                  far = wide3_scale(hinges[k].far_slope, torque);
            Wide3 at_end = wide3_add_scaled(wide3_scale(near, hinges[k].own_foot), far, hinges[k].far_foot);
            forces[k] = wide3_add(forces[k], near);
            forces[to] = wide3_sub(forces[to], at_end);
            forces[from] = wide3_add(forces[from], wide3_sub(at_end, wide3_add(near, far)));
            rows_scatter(cloth->wing_forces + FIRST_FORCE_ROW, OWN_NODES(own->partners[k]), far);
        }
        OWN(memory->energy) = energy * 0.5F;
        if (cloth->flows) add_air(space, cloth, leaf, normal, forces);
        EACH_OF_FEW
        for (int k = 0; k < 3; k++) rows_store(rows + k * LANES, forces[k], WIDE_ZERO);
    }
}
