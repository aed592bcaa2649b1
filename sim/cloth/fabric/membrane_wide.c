// The membrane: triangles of constant strain, with a law each for the warp, the weft and their shear.
//
// With u and v the threads' directions as they are stretched, the strains are |u| - 1, |v| - 1 and u . v.
// Corner i has the slopes a_i and b_i, and gets the force -a_i (s_u u / |u| + s v) - b_i (s_v v / |v| + s u).
//
// Pressure is here too. The tension balances it, and if it were held for a period the two would be out of step,
// which makes energy.
#include "sim/cloth/fabric/seams_wide.h"

// Past its buckling a thread stiffens with the cube of the strain, until it is as stiff as in tension.
#define CRUSHING 4.0F
#define CRUSHED 0.288F
// The sum of the squares of the threads' lengths, up to which the headroom covers them.
#define OVERGROWN 2.5F

// A stress, and its slope, both over the linear stiffness.
typedef struct Response {
    Wide stress, slope;
} Response;

// In tension, with x going from 0 at half the limit to 1 at the limit, the slope is 1 / (1 - x)^2.
//
// Real cloth escapes compression by wrinkles, which may be too fine for the mesh. So a thread bears no more
// than its triangle's buckling load (after Choi and Ko 2002). That also frees bending from the mesh's own
// directions.
WIDE_INLINE Response thread_response(Wide strain, Wide buckling, float half_limit, float per_half_limit) {
    Wide past = wide_max(-strain - buckling, WIDE_ZERO), crush = wide_min(past, wide_splat(CRUSHED));
    Wide squared = crush * crush * CRUSHING;
    Response response = {wide_fnma(squared, crush, strain + crush),
                         wide_select(wide_greater(past, WIDE_ZERO), squared * 3.0F, wide_splat(1))};
    Wide over = wide_max(strain - half_limit, WIDE_ZERO);
    WideMask limited = wide_greater(over, WIDE_ZERO);
    if (!wide_any(limited)) return response;
    Wide x = wide_min(over * per_half_limit, wide_splat(FABRIC_STIFFEST)), inverse = 1.0F / (1.0F - x);
    Wide slope = inverse * inverse;
    Wide stress = wide_fma(slope, wide_fnma(x, wide_splat(half_limit), over), inverse * half_limit);
    return (Response){wide_select(limited, stress, response.stress),
                      wide_select(limited, slope, response.slope)};
}

// A standard linear solid, with a little viscosity.
WIDE_INLINE Wide damped(GLOBAL MembraneMemory *memory, int k, Wide strain, Wide stress, Wide viscosity,
                        float damping, float relaxing) {
    Wide change = stress - OWN(memory->stresses[k]), rate = strain - OWN(memory->strains[k]);
    OWN(memory->stresses[k]) = wide_fma(change, wide_splat(relaxing), OWN(memory->stresses[k]));
    OWN(memory->strains[k]) = strain;
    return wide_fma(rate, viscosity, wide_fma(change, wide_splat(damping), stress));
}

STAGE(fabric_stretch) {
    GLOBAL ContactChunk *chunk = space->chunks.items[task];
    GLOBAL const FabricCloth *cloth = chunk_cloth(chunk);
    GLOBAL const Row *places = space->nodes.place;
    const float damping = cloth->law.damping, half_limit = cloth->law.strain_limit / 2;
    const float relaxing = space->substep / (space->substep + FABRIC_STRESS_RELAXATION),
                per_half_limit = 1 / half_limit;
    const float viscosity = FABRIC_VISCOSITY * (1 + damping), shrunk = cloth->conditions.shrunk;
    const float pressure = cloth->conditions.pressure / 6;
    EACH_BATCH (leaf, chunk->leaves[ELEMENT_TRIANGLES].begin, chunk->leaves[ELEMENT_TRIANGLES].end) {
        GLOBAL const LaneNodes *corners = &cloth->layer.elements[ELEMENT_TRIANGLES].corners[3 * leaf];
        GLOBAL const MembraneLanes *own = &cloth->membranes[leaf];
        GLOBAL MembraneMemory *memory = &cloth->membrane_memories[leaf];
        Wide3 origin = rows_gather3(places, OWN_NODES(corners[0]));
        Wide3 first = wide3_sub(rows_gather3(places, OWN_NODES(corners[1])), origin),
              second = wide3_sub(rows_gather3(places, OWN_NODES(corners[2])), origin), ways[2];
        Wide scale = shrunk > 0 ? wide_fma(OWN(own->growth), wide_splat(shrunk), wide_splat(1)) : wide_splat(1);
        Wide tensions[2], slopes[2], extras[2], squares[2];
        EACH_OF_FEW
        for (int k = 0; k < 2; k++) {
            ways[k] = wide3_add_scaled(wide3_scale(first, OWN(own->slopes[k][0]) * scale), second,
                                       OWN(own->slopes[k][1]) * scale);
            squares[k] = wide3_dot(ways[k], ways[k]);
            Wide length = wide_sqrt(squares[k] + CLOTH_TINY), strain = length - 1.0F;
            Response response = thread_response(strain, OWN(own->buckling[k]), half_limit, per_half_limit);
            Wide slope = wide_max(response.slope, wide_splat(1));
            tensions[k] = damped(memory, k, strain, response.stress, slope * viscosity, damping, relaxing) *
                          OWN(own->stretch[k]) / wide_max(length, wide_splat(0.1F));
            slopes[k] = response.slope * OWN(own->stretch[k]);
            extras[k] = (slope - 1.0F) * OWN(own->stretch[k]);
        }
        Wide cosine = wide3_dot(ways[0], ways[1]),
             softer = wide_min(OWN(own->stretch[0]), OWN(own->stretch[1]));
        Wide jam = wide_max(wide_abs(cosine) - FABRIC_LOCKING, WIDE_ZERO), jamming = softer * jam;
        Wide stress = wide_fma(OWN(own->shear), cosine,
                               wide_negate_where(wide_less(cosine, WIDE_ZERO), jamming * jam * 0.5F));
        Wide shear =
            damped(memory, 2, cosine, stress, (OWN(own->shear) + jamming) * viscosity, damping, relaxing);
        // The stiffness beyond that at rest: of the threads, of their tension, and as shear turns them
        // together.
        Wide common = wide_fma(wide_abs(cosine) * 0.5F, wide_min(slopes[0], slopes[1]), jamming + jamming);
        // That of shear grows with the squares of the threads' lengths, which a blow can multiply in a sliver.
        common = wide_fma(wide_max(squares[0] + squares[1] - OVERGROWN, WIDE_ZERO), OWN(own->shear) + jamming,
                          common);
        Wide3 pulls[2];
        Wide weights[2][3];
        EACH_OF_FEW
        for (int k = 0; k < 2; k++) {
            pulls[k] = wide3_add_scaled(wide3_scale(ways[k], tensions[k]), ways[!k], shear);
            Wide a = wide_abs(OWN(own->slopes[k][0])), b = wide_abs(OWN(own->slopes[k][1])),
                 both = wide_abs(OWN(own->slopes[k][0]) + OWN(own->slopes[k][1]));
            Wide extra = (common + extras[k] + wide_max(tensions[k], WIDE_ZERO)) * (a + b + both) * scale *
                         (1 + damping);
            weights[k][0] = extra * both;
            weights[k][1] = extra * a;
            weights[k][2] = extra * b;
        }
        Wide3 on_first =
            wide3_sub_scaled(wide3_scale(pulls[0], -OWN(own->slopes[0][0])), pulls[1], OWN(own->slopes[1][0]));
        Wide3 on_second =
            wide3_sub_scaled(wide3_scale(pulls[0], -OWN(own->slopes[0][1])), pulls[1], OWN(own->slopes[1][1]));
        Wide3 on_origin = wide3_negate(wide3_add(on_first, on_second));
        if (pressure != 0) {
            Wide3 push =
                wide3_scale(wide3_cross(first, second),
                            wide_negate_where(wide_less(OWN(cloth->bendings[leaf].least_area), WIDE_ZERO),
                                              wide_splat(pressure)));
            on_origin = wide3_add(on_origin, push);
            on_first = wide3_add(on_first, push);
            on_second = wide3_add(on_second, push);
        }
        GLOBAL Row *forces = cloth->forces + FIRST_FORCE_ROW + leaf * 3 * LANES;
        rows_store(forces, on_origin, weights[0][0] + weights[1][0]);
        rows_store(forces + LANES, on_first, weights[0][1] + weights[1][1]);
        rows_store(forces + 2 * LANES, on_second, weights[0][2] + weights[1][2]);
    }
    WIDE(chunk_respond)(space, chunk);
    if (cloth->stitch_count) seams_pull(space, chunk);
}

STAGE(fabric_load_seams) { seams_load(space, space->chunks.items[task]); }

#ifndef DEVICE

// Simpson's rule on each smooth part of a thread's law: it is exact but for the stiffening.
WIDE_INLINE Wide thread_energy(Wide strain, Wide buckling, float half_limit) {
    enum { PANELS = 8 };
    Wide linear = wide_clamp(strain, -buckling, wide_splat(half_limit)),
         width = (strain - linear) * (1.0F / PANELS);
    Wide sum = WIDE_ZERO;
    for (int i = 0; i <= PANELS; i++)
        sum += thread_response(linear + width * (float)i, buckling, half_limit, 1 / half_limit).stress *
               (i % PANELS == 0 ? 1.0F
                : i % 2         ? 4.0F
                                : 2.0F);
    return linear * linear * 0.5F + sum * width * (1.0F / 3);
}

double WIDE(fabric_elastic_energy)(const FabricCloth *cloth) {
    double sum = 0;
    for (size_t leaf = 0; leaf < cloth->layer.elements[ELEMENT_TRIANGLES].leaf_count; leaf++) {
        const MembraneLanes *own = &cloth->membranes[leaf];
        const Wide *strains = cloth->membrane_memories[leaf].strains;
        Wide jam = wide_max(wide_abs(strains[2]) - FABRIC_LOCKING, WIDE_ZERO);
        Wide energy = own->shear * strains[2] * strains[2] * 0.5F +
                      wide_min(own->stretch[0], own->stretch[1]) * jam * jam * jam * (1.0F / 6);
        for (int k = 0; k < 2; k++)
            energy +=
                own->stretch[k] * thread_energy(strains[k], own->buckling[k], cloth->law.strain_limit / 2);
        sum += (double)wide_sum(energy / (own->growth * cloth->state.shrunk + 1.0F) +
                                cloth->bending_memories[leaf].energy);
    }
    return sum;
}

#endif
