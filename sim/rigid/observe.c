// What the rest of the program may see of the rigid bodies.
#include "sim/rigid/rigid.h"
#include "sim/rigid/state.h"

BodyState rigid_body_state(const Rigid *rigid, uint32_t body) {
    BodyState state;
    body_read_state(&rigid->bodies[body], &rigid->frames[body], &state);
    return state;
}

JointState rigid_joint_state(const Rigid *rigid, uint32_t joint) { return joints_state(rigid, joint); }

const Broad *rigid_broad_phase(const Rigid *rigid) { return rigid->proxies.broad; }

BodyView rigid_view(const Rigid *rigid, uint32_t index) {
    const Body *body = &rigid->bodies[index];
    BodyState state = rigid_body_state(rigid, index);
    return (BodyView){body->active ? world_pose_mul(body_start_pose(body), rigid->frames[index]) : state.pose,
                      state.pose,
                      body->center,
                      body->velocity,
                      body->angular_velocity,
                      body->inverse_mass,
                      body->kind == BODY_DYNAMIC ? body_inverse_inertia(body) : mat3_diagonal(vec3_splat(0)),
                      state.asleep,
                      state.disabled};
}

static void add_energy(const Rigid *rigid, uint32_t index, Totals *totals) {
    const Body *body = &rigid->bodies[index];
    if (body->kind != BODY_DYNAMIC || body->disabled) return;
    double mass = (double)body->mass;
    totals->potential -=
        mass * (double)body->gravity_scale * dvec3_dot(dvec3_from(rigid->gravity), body->center);
    if (!body->active) return;
    totals->kinetic +=
        0.5 * (mass * (double)vec3_length_squared(body->velocity) + (double)body_twice_spin_energy(body));
    totals->awake++;
}

// Adds the points of a pair that touch or that pushed, with the lower body first.
static bool list_pair(Rigid *rigid, Frame *frame, Pair *pair, uint32_t patch_count) {
    uint32_t a = rigid->parts[pair->part_a].body, b = rigid->parts[pair->part_b].body;
    const Patch *patches = pair_patches(pair);
    for (const Patch *patch = patches; patch < patches + patch_count; patch++) {
        for (uint32_t i = 0; i < patch->count; i++) {
            if (patch->separation[i] > patch->slop && patch->impulse[i] == 0) continue;
            ContactState contact = {a < b ? a : b,
                                    a < b ? b : a,
                                    dvec3_offset(rigid->bodies[a].center, patch_point(patch, i)),
                                    a < b ? patch->normal : vec3_negate(patch->normal),
                                    patch->separation[i],
                                    patch->impulse[i]};
            if (!ARRAY_PUSH(frame->contacts, contact)) return false;
        }
    }
    return true;
}

static bool list_contacts(Rigid *rigid, Frame *frame) {
    Pair *pool = rigid->pairs.pool.items;
    for (size_t i = 0; i < rigid->pairs.live.count; i++) {
        const LivePair *live = &rigid->pairs.live.items[i];
        if (live->patch_count && !list_pair(rigid, frame, &pool[live->pair], live->patch_count)) return false;
    }
    for (uint32_t i = rigid->scene->static_count; i < rigid->scene->bodies.count; i++)
        for (uint32_t pair = rigid->bodies[i].dormant_pairs; pair != NO_INDEX; pair = pool[pair].next)
            if (!list_pair(rigid, frame, &pool[pair], pool[pair].dormant_count)) return false;
    return true;
}

static uint32_t count_touching(Pair *pair, uint32_t patch_count) {
    const Patch *patches = pair_patches(pair);
    uint32_t count = 0;
    for (const Patch *patch = patches; patch < patches + patch_count; patch++)
        for (uint32_t i = 0; i < MANIFOLD_POINTS; i++) count += patch->separation[i] <= patch->slop;
    return count;
}

// Whether the live pairs that touch are still those that the solver had.
static bool solver_has_counted(const Rigid *rigid) { return rigid->islands.same_members; }

// Each task takes a range of the bodies, and an equal share of the live pairs.
enum { OBSERVED_BODIES = 256, BODIES_AHEAD = 6 };

typedef struct Observation {
    Rigid *rigid;
    Frame *frame;
    Totals *shares;
    uint32_t task_count;
} Observation;

static void observe_task(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Observation *observation = context;
    const Rigid *rigid = observation->rigid;
    Pair *pool = rigid->pairs.pool.items;
    Totals totals = {0};
    TaskRange bodies = tasks_range(task, rigid->scene->bodies.count, OBSERVED_BODIES);
    for (uint32_t i = bodies.begin; i < bodies.end; i++) {
        const Body *body = &rigid->bodies[i];
        if (i + BODIES_AHEAD < bodies.end) prefetch_bytes(body + BODIES_AHEAD, sizeof *body);
        if (i < rigid->scene->static_count) {
            observation->frame->bodies[i] = (BodyState){.pose = body_pose(body), .disabled = body->disabled};
            continue;
        }
        body_read_state(body, &rigid->frames[i], &observation->frame->bodies[i]);
        add_energy(rigid, i, &totals);
        for (uint32_t pair = body->dormant_pairs; pair != NO_INDEX; pair = pool[pair].next)
            totals.contacts += count_touching(&pool[pair], pool[pair].dormant_count);
    }
    const LivePair *live = rigid->pairs.live.items;
    size_t count = solver_has_counted(rigid) ? 0 : rigid->pairs.live.count,
           end = count * (task + 1) / observation->task_count;
    for (size_t i = count * task / observation->task_count; i < end; i++)
        if (live[i].patch_count) totals.contacts += count_touching(&pool[live[i].pair], live[i].patch_count);
    observation->shares[task] = totals;
}

bool rigid_observe(Rigid *rigid, Frame *frame) {
    const Scene *scene = rigid->scene;
    uint32_t task_count = tasks_needed(scene->bodies.count, OBSERVED_BODIES);
    Totals *shares = memory_allocate(task_count, sizeof *shares), *totals = &frame->totals;
    if (!shares) return false;
    tasks_run(rigid->tasks, task_count, observe_task, &(Observation){rigid, frame, shares, task_count});
    *totals = (Totals){0};
    for (const Totals *share = shares; share < shares + task_count; share++)
        *totals = (Totals){totals->kinetic + share->kinetic, totals->potential + share->potential,
                           totals->awake + share->awake, totals->contacts + share->contacts};
    free(shares);
    for (uint32_t i = 0; solver_has_counted(rigid) && i < rigid->worker_count; i++)
        totals->contacts += rigid->workers[i].touching;
    for (uint32_t i = 0; scene->record.joints && i < scene->joints.count; i++)
        frame->joints[i] = joints_state(rigid, i);
    frame->contacts.count = 0;
    return !scene->record.contacts || list_contacts(rigid, frame);
}
