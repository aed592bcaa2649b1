// What is done for each vertex: adding up its forces, and moving it.
#include "sim/cloth/contact/rows_wide.h"
#include "sim/cloth/fabric/state.h"

#include "sim/math/functions.h"

// Contact is mostly across the threads: the lesser of the two stiffnesses counts by this share. Its damping
// takes some of the room for stability, which the weight makes up for.
#define SKEW_SHARE 0.35F
#define CONTACT_WEIGHT 1.25F
// A hard limit's stiffness and damping, in the mass over the longest substep squared, and over the substep.
#define LIMIT_HARDNESS 0.3F
#define LIMIT_DAMPING 0.5F
// In m/s. A limit that may give no speed at all would bear no load.
#define LIMIT_LEAST_SPEED 0.1F

// A sine to within 6%, of a number of turns.
WIDE_INLINE Wide rough_sine(Wide turns) {
    Wide part = turns - wide_floor(turns) - 0.5F;
    return part * (wide_abs(part) - 0.5F) * 16.0F;
}

void WIDE(fabric_look_ahead)(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    const FabricGroup *group = (const FabricGroup *)space;
    const FabricCloth *cloth = chunk_cloth(chunk);
    const Row *places = space->nodes->place + cloth->layer.first,
              *velocities = space->nodes->velocity + cloth->layer.first;
    size_t begin = (size_t)chunk->leaves[ELEMENT_POINTS].begin * LANES,
           end = (size_t)chunk->leaves[ELEMENT_POINTS].end * LANES;
    for (size_t i = begin; i < end; i++) {
        Row ahead = places[i] + velocities[i] * (FABRIC_LOOK_AHEAD * group->period);
        ahead[3] = (float)(space->nodes->marks[cloth->layer.first + i] & NODE_HELD);
        cloth->ahead[i] = ahead;
    }
    for (size_t i = begin; cloth->flows && i < end; i += LANES) {
        Wide3 place = wide3_from4(rows_load(places + i));
        Wide3 flow = wide3_sub(wide3_from4(rows_load(velocities + i)), wide3_splat(group->wind));
        for (const Eddy *eddy = group->eddies; eddy < group->eddies + group->eddy_count; eddy++)
            flow = wide3_sub_scaled(flow, wide3_splat(eddy->amplitude),
                                    rough_sine(wide3_dot(place, wide3_splat(eddy->wave)) + eddy->phase));
        rows_store(cloth->flows + i, flow, cloth->vertices[i / LANES].exposure);
    }
}

WIDE_INLINE void gather_forces(Row sums[CHUNK_VERTICES], const FabricCloth *cloth, const ContactChunk *chunk,
                               const Gathering *gathering, size_t width) {
    IndexSpan blocks = chunk->leaves[ELEMENT_POINTS];
    const Row *forces = cloth->forces;
    const uint32_t *rows = gathering->rows + (size_t)blocks.begin * LANES * width;
    for (size_t i = 0; i < (size_t)(blocks.end - blocks.begin) * LANES; i++, rows += width) {
        Row even = forces[rows[0]], odd = forces[rows[1]];
        EACH_OF_FEW
        for (size_t k = 2; k < width; k += 2) {
            even += forces[rows[k]];
            odd += forces[rows[k + 1]];
        }
        sums[i] = even + odd;
    }
    const uint32_t *starts = gathering->extra_starts + (chunk - cloth->layer.chunks);
    for (uint32_t i = starts[0]; i < starts[1]; i++)
        sums[gathering->extras[i][0] % CHUNK_VERTICES] += forces[gathering->extras[i][1]];
}

void WIDE(fabric_sum_slow_forces)(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    const FabricCloth *cloth = chunk_cloth(chunk);
    IndexSpan blocks = chunk->leaves[ELEMENT_POINTS];
    Row sums[CHUNK_VERTICES];
    gather_forces(sums, cloth, chunk, &cloth->bending_rows, BENDING_WIDTH);
    WideMat3 keep = wide_mat3_splat(cloth->field.keep), pull = wide_mat3_splat(cloth->field.pull);
    for (size_t block = blocks.begin; block < blocks.end; block++) {
        size_t first = cloth->layer.first + block * LANES;
        Wide3 field = wide3_add(wide_mat3_apply(keep, wide3_from4(rows_load(space->nodes->velocity + first))),
                                wide_mat3_apply(pull, wide3_from4(rows_load(space->nodes->place + first))));
        cloth->vertices[block].slow =
            wide3_add_scaled(wide3_from4(rows_load(sums + (block - blocks.begin) * LANES)),
                             wide3_add(field, wide3_splat(cloth->field.push)), cloth->vertices[block].mass);
    }
}

// The square of the frequency of a spring that gives way as much as a limit of links with that setting.
static float limit_rate(const FabricCloth *cloth, float setting) {
    const SceneCloth *source = cloth->layer.source;
    float hard = LIMIT_HARDNESS / (cloth->longest_substep * cloth->longest_substep),
          frequency = source->solver_frequency;
    if (setting >= 1) return hard;
    float kept = (float)math_power(1 - (double)setting, (double)(source->stiffness_frequency / frequency));
    return float_min(hard, frequency * frequency * (1 - kept) / kept);
}

// The acceleration along the normal of a vertex that is `depth` past a limit. It leaves no faster than `most`.
WIDE_INLINE Wide3 limit_push(Wide3 normal, Wide depth, Wide3 velocity, float rate, float most, float duration) {
    float damping = float_min(LIMIT_DAMPING / duration, 1.5F * sqrtf(rate));
    Wide push = wide_fnma(wide3_dot(velocity, normal), wide_splat(damping),
                          wide_min(depth * rate, wide_splat(most * LIMIT_DAMPING / duration)));
    return wide3_scale(normal, wide_keep(wide_greater(depth, WIDE_ZERO), wide_max(push, WIDE_ZERO)));
}

static void add_limits(const FabricGroup *group, const FabricCloth *cloth, IndexSpan blocks, Row *sums) {
    const SceneCloth *source = cloth->layer.source;
    const Nodes *nodes = group->space.nodes;
    float duration = group->space.substep,
          most = float_max(cloth->sheet->around->scene->solver.max_depenetration_velocity, LIMIT_LEAST_SPEED);
    float soft = source->max_distance.enabled ? limit_rate(cloth, source->max_distance.stiffness) : 0;
    for (size_t block = blocks.begin; block < blocks.end; block++, sums += LANES) {
        const LimitLanes *limit = &cloth->limits[block];
        size_t first = cloth->layer.first + block * LANES;
        Wide3 way = wide3_sub(wide3_add_scaled(limit->place, limit->velocity, wide_splat(group->elapsed)),
                              wide3_from4(rows_load(nodes->place + first)));
        Wide3 velocity = wide3_sub(wide3_from4(rows_load(nodes->velocity + first)), limit->velocity),
              push = WIDE3_ZERO;
        if (source->max_distance.enabled) {
            Wide length = wide_sqrt(wide3_dot(way, way) + CLOTH_TINY);
            push = limit_push(wide3_scale(way, 1.0F / length), length - limit->distance, velocity, soft, most,
                              duration);
        }
        if (source->backstop.enabled) {
            Wide3 out = wide3_sub(wide3_scale(limit->normal, limit->backstop + source->backstop.radius), way);
            Wide length = wide_sqrt(wide3_dot(out, out) + CLOTH_TINY);
            push = wide3_add(push, limit_push(wide3_scale(out, 1.0F / length), source->backstop.radius - length,
                                              velocity, limit_rate(cloth, 1), most, duration));
        }
        Wide4 sum = rows_load(sums);
        Wide mass = wide_keep(cloth->vertices[block].free, cloth->vertices[block].mass);
        Wide stiffness =
            wide_keep(wide_greater(wide3_dot(push, push), WIDE_ZERO), mass * (0.5F / (duration * duration)));
        rows_store(sums, wide3_add_scaled(wide3_from4(sum), push, mass), sum.w + stiffness);
    }
}

// Leapfrog. A vertex whose stiffness is too great for the substep is given the mass that keeps it stable, which
// changes no rest shape. The substep is chosen so that all such mass is within the tolerance.
void WIDE(fabric_move)(const ContactSpace *space, ContactChunk *chunk, uint32_t worker) {
    (void)worker;
    const FabricGroup *group = (const FabricGroup *)space;
    const FabricCloth *cloth = chunk_cloth(chunk);
    IndexSpan blocks = chunk->leaves[ELEMENT_POINTS];
    size_t count = (size_t)(blocks.end - blocks.begin) * LANES, first = chunk_first_node(chunk);
    Row sums[CHUNK_VERTICES], contacts[CHUNK_VERTICES];
    gather_forces(sums, cloth, chunk, &cloth->membrane_rows, MEMBRANE_WIDTH);
    for (size_t i = 0; group->has_pushes && i < count; i++) {
        sums[i] += group->pushes[first + i];
        group->pushes[first + i] = (Row){0};
    }
    if (cloth->limits) add_limits(group, cloth, blocks, sums);
    uint32_t touched = 0;
    for (const Delivery *next = chunk->deliveries.items; next < ARRAY_END(chunk->deliveries); next++) {
        float *to = (float *)(contacts + next->block * LANES);
        WideMask earlier = wide_int_splat(-(int32_t)(touched >> next->block & 1));
        EACH_OF_FEW
        for (int k = 0; k < 4 * LANES; k += LANES)
            wide_store(to + k,
                       wide_keep(earlier, wide_load(to + k)) + wide_load((const float *)next->rows + k));
        touched |= 1U << next->block;
    }
    float duration = space->substep, heavy = duration * duration / FABRIC_STABLE;
    Wide added = WIDE_ZERO, stretched = WIDE_ZERO;
    for (size_t i = 0; i < count; i += LANES) {
        const VertexLanes *own = &cloth->vertices[blocks.begin + i / LANES];
        VertexMemory *memory = &cloth->vertex_memories[blocks.begin + i / LANES];
        Row *places = space->nodes->place + first + i, *velocities = space->nodes->velocity + first + i;
        Wide4 elastic = rows_load(sums + i),
              contact = touched >> (i / LANES) & 1 ? rows_load(contacts + i) : (Wide4){0};
        Wide3 force = wide3_add(wide3_add(wide3_from4(elastic), own->slow), wide3_from4(contact));
        Wide along = own->stiffness + elastic.w, across = contact.w * CONTACT_WEIGHT;
        Wide stiffness = wide_fma(wide_min(along, across), wide_splat(SKEW_SHARE), wide_max(along, across));
        if (cloth->pulling) rows_store(cloth->pulls + (size_t)blocks.begin * LANES + i, force, stiffness);
        memory->peak = wide_max(stiffness, memory->peak * FABRIC_FADING);
        Wide mass = wide_max(own->mass, memory->peak * heavy), inverse = wide_keep(own->free, 1.0F / mass);
        added += wide_keep(own->free, mass - own->mass);
        stretched += wide_keep(own->free, wide_max(wide_fma(along, wide_splat(heavy), -own->mass), WIDE_ZERO));
        Wide3 velocity = wide3_add_scaled(wide3_from4(rows_load(velocities)), force, inverse * duration);
        rows_store(velocities, velocity, contact.w * inverse);
        // Kahan's sum, or a slow vertex would not move at all.
        Wide3 move = wide3_add_scaled(memory->residue, velocity, wide_splat(duration));
        Wide3 before = wide3_from4(rows_load(places)), place = wide3_add(before, move);
        memory->residue = wide3_sub(move, wide3_sub(place, before));
        rows_store(places, place, WIDE_ZERO);
    }
    chunk->added_mass = float_max(chunk->added_mass, wide_sum(added));
    if (space->has_yielding) chunk->stretched_mass = float_max(chunk->stretched_mass, wide_sum(stretched));
}
