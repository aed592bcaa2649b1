// What the rest of the program may see of the rigid bodies.
#include "sim/rigid/rigid.h"
#include "sim/rigid/state.h"

// A frame has the velocity of its origin.
BodyState rigid_body_state(const Rigid *rigid, uint32_t body) {
    const Body *carrier = &rigid->bodies[rigid_carrier(rigid, body)];
    BodyState state;
    body_read_state(carrier, &rigid->frames[body], &state);
    if (carrier != &rigid->bodies[body])
        state.velocity = body_velocity_at(carrier, dvec3_difference(state.pose.position, carrier->center));
    return state;
}

JointState rigid_joint_state(const Rigid *rigid, uint32_t joint) { return joints_state(rigid, joint); }

const Broad *rigid_broad_phase(const Rigid *rigid) { return rigid->proxies.broad; }

BodyView rigid_view(const Rigid *rigid, uint32_t index) {
    uint32_t carrier = rigid_carrier(rigid, index);
    const Body *body = &rigid->bodies[carrier], *own = &rigid->bodies[index];
    BodyState state = rigid_body_state(rigid, index);
    return (BodyView){
        body->active ? world_pose_mul(record_start_pose(&rigid->records[carrier], body), rigid->frames[index])
                     : state.pose,
        state.pose,
        body->center,
        body->velocity,
        body->angular_velocity,
        own->inverse_mass,
        own->kind == BODY_DYNAMIC ? body_inverse_inertia(body) : mat3_diagonal(vec3_splat(0)),
        body->size,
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
    Vec3 spin = quat_unrotate(body->orientation, body->angular_velocity), inverse = body->inverse_inertia;
    DVec3 momentum = dvec3_scale(dvec3_from(body->velocity), mass);
    DVec3 own = dvec3_from(
        quat_rotate(body->orientation, (Vec3){spin.x / inverse.x, spin.y / inverse.y, spin.z / inverse.z}));
    totals->momentum = dvec3_add(totals->momentum, momentum);
    totals->angular_momentum =
        dvec3_add(totals->angular_momentum, dvec3_add(own, dvec3_cross(body->center, momentum)));
    totals->awake++;
}

// Adds the points of a pair that touch or that pushed. They share what it gave earlier in the step.
static bool list_pair(Rigid *rigid, Frame *frame, Pair *pair, uint32_t patch_count) {
    uint32_t a = rigid->parts[pair->part_a].body, b = rigid->parts[pair->part_b].body;
    const Patch *patches = pair_patches(pair);
    size_t first = frame->contacts.count;
    float sum = 0;
    for (const Patch *patch = patches; patch < patches + patch_count; patch++) {
        for (uint32_t i = 0; i < patch->count; i++) {
            if (patch->separation[i] > patch->slop && patch->impulse[i] == 0) continue;
            if (!ARRAY_PUSH(frame->contacts, contacts_describe_point(rigid, a, b, patch, i))) return false;
            sum += patch->impulse[i];
        }
    }
    if (rigid->touches.spent.count == 0 || first == frame->contacts.count) return true;
    BroadPair key = broad_pair(pair->part_a, pair->part_b);
    SpentContact *spent =
        sort_find_key(rigid->touches.spent.items, rigid->touches.spent.count, sizeof *spent, key);
    for (size_t i = first; spent && i < frame->contacts.count; i++) {
        float *impulse = &frame->contacts.items[i].impulse;
        *impulse +=
            spent->contact.impulse * (sum > 0 ? *impulse / sum : 1 / (float)(frame->contacts.count - first));
        spent->listed = true;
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
        for (uint32_t pair = rigid->records[i].dormant_pairs; pair != NO_INDEX; pair = pool[pair].next)
            if (!list_pair(rigid, frame, &pool[pair], pool[pair].dormant_count)) return false;
    for (size_t i = 0; i < rigid->touches.spent.count; i++)
        if (!rigid->touches.spent.items[i].listed &&
            !ARRAY_PUSH(frame->contacts, rigid->touches.spent.items[i].contact))
            return false;
    return true;
}

static uint32_t count_touching(Pair *pair, uint32_t patch_count) {
    const Patch *patches = pair_patches(pair);
    uint32_t count = 0;
    for (const Patch *patch = patches; patch < patches + patch_count; patch++)
        for (uint32_t i = 0; i < MANIFOLD_POINTS; i++) count += patch->separation[i] <= patch->slop;
    return count;
}

// Whether the last round had all awake bodies, and the live pairs that touch are still those that it had.
static bool solver_has_counted(const Rigid *rigid) {
    return rigid->islands.same_members && rigid->islands.are_all;
}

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
        if (rigid_carrier(rigid, i) != i) observation->frame->bodies[i] = rigid_body_state(rigid, i);
        add_energy(rigid, i, &totals);
        for (uint32_t pair = rigid->records[i].dormant_pairs; pair != NO_INDEX; pair = pool[pair].next)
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
        *totals = (Totals){totals->kinetic + share->kinetic,
                           totals->potential + share->potential,
                           0,
                           dvec3_add(totals->momentum, share->momentum),
                           dvec3_add(totals->angular_momentum, share->angular_momentum),
                           totals->awake + share->awake,
                           totals->contacts + share->contacts};
    free(shares);
    for (size_t i = 0; solver_has_counted(rigid) && i < rigid->islands.list.count; i++)
        totals->contacts += (uint32_t)rigid->islands.list.items[i].outcome.touching;
    totals->kinetic += joints_armature_energy(rigid);
    for (size_t i = 0; i < rigid->joint_records.sprung.count; i++)
        if (joints_is_in_use(rigid, rigid->joint_records.sprung.items[i]))
            totals->elastic += joints_spring_energy(&rigid->joints, rigid->joint_records.sprung.items[i]);
    for (uint32_t i = 0; scene->record.joints && i < scene->joints.count; i++)
        frame->joints[i] = joints_state(rigid, i);
    frame->contacts.count = 0;
    return !scene->record.contacts || list_contacts(rigid, frame);
}
