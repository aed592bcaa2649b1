#include "sim/solver/balance.h"

#include "sim/joints/kernels.h"
#include "sim/math/lane.h"
#include "sim/solver/contact.h"

// An island may gain this share of its kinetic energy, and what lifts its bodies by this share of their spans.
static const float KINETIC_SLACK = 0.005F, LIFT_SLACK = 0.004F;
// A gain is marked from the first share of that energy and of a lift by the last share of the spans, and gross
// from the third. The joints of a crowd give more and hand more back, so there it takes the second.
static const float MARKED_SHARE = 0.05F, CROWD_MARKED_SHARE = 0.25F, GROSS_SHARE = 0.5F, LIFT_SHARE = 0.5F;
// Metres a second squared, added to gravity so that a weightless island has some slack too.
static const float LEAST_GRAVITY = 0.1F;
// Energy that an island with joints has taken up may come back within about the first number of seconds. A gain
// within the slack is remembered for about the second.
static const float CREDIT_TIME = 0.05F, DEBT_TIME = 0.5F;
// A driver's work is taken to be at most this many times its speed times its impulse, as that turns in a step.
static const float DRIVER_MARGIN = 2;

typedef struct Account {
    float before, kinetic, gain, given;
    bool crushed;
} Account;

static BodyBatch *batch_of(const Solver *solver, uint32_t place) {
    return &solver->body_batches.items[place / LANES];
}

// The body at a place, if that is a moving kinematic one.
static const Body *driver_at(const Solver *solver, uint32_t place) {
    return place >= solver->dynamic_count && place != NO_INDEX
               ? &solver->rigid->bodies[solver->sources.items[place]]
               : NULL;
}

static float given_by_contact(const Solver *solver, const ContactBatch *batch, const Link *link, int lane) {
    if (batch->sprung[lane]) return INFINITY;
    const Body *driver = driver_at(solver, count_max(link->a, link->b));
    float speed = batch->special ? vec3_length(wide3_lane(batch->surface, lane)) : 0, impulse = 0;
    if (driver)
        speed += vec3_length(driver->velocity) +
                 vec3_length(driver->angular_velocity) *
                     (vec3_length(wide3_lane(link->a > link->b ? batch->arm_a : batch->arm_b, lane)) +
                      batch->extent[lane]);
    for (int i = 0; i < batch->count; i++) impulse += batch->total_impulse[i][lane];
    return impulse * speed * (1 + batch->static_friction[lane]);
}

static float given_by_joint(const Solver *solver, const JointBatch *batch, const Link *link, int lane) {
    const Body *driver = driver_at(solver, count_max(link->a, link->b));
    if (!driver) return 0;
    float substeps = (float)solver->effort.substeps;
    float impulse = float_max(vec3_length(wide3_lane(batch->total_impulse, lane)),
                              vec3_length(wide3_lane(batch->impulse, lane)) * substeps);
    Vec3 arm_b = wide3_lane(batch->arm_b, lane);
    float lever = vec3_length(link->a > link->b ? vec3_add(wide3_lane(batch->centers, lane), arm_b) : arm_b);
    return impulse * vec3_length(driver->velocity) +
           (impulse * lever + vec3_length(wide3_lane(batch->total_torque, lane))) *
               vec3_length(driver->angular_velocity);
}

static float given_by_coupling(const Solver *solver, const CouplingBatch *batch, const Link *link, int lane) {
    float rate = 0;
    for (int i = 0; i < COUPLING_BODIES; i++) {
        const Body *driver =
            driver_at(solver, solver->rigid->joints.couplings.items[link->item].solver_places[i]);
        if (driver)
            rate += vec3_dot(wide3_lane(batch->linear[i], lane), driver->velocity) +
                    vec3_dot(wide3_lane(batch->angular[i], lane), driver->angular_velocity);
    }
    return fabsf(rate * batch->total[lane]);
}

// Books the work of a batch's motors, springs and drivers on a body of each link. A body's links come in the
// order of their colours, whatever else is in the group.
static void book_batch(const Solver *solver, uint32_t index) {
    const Batch *header = &solver->batches.items[index];
    const void *batch = solver_batch_data(solver, index);
    const JointBatch *joints = header->kind >= LINK_FIRST_JOINT ? batch : NULL;
    bool works = joints && (joints->powered || joints->sprung), driven = balance_has_drivers(solver);
    if (joints && joints->sprung) WIDE_PICK(solver->rigid->isa, joint_book_springs)(solver, index, -1);
    for (int lane = 0; (works || driven) && lane < (int)header->count; lane++) {
        const Link *link = &solver->links.items[header->first_link + (uint32_t)lane];
        uint32_t place = count_min(link->a, link->b);
        BodyBatch *bodies = batch_of(solver, place);
        if (works) bodies->gain[place % LANES] -= joints->work[lane];
        if (!driven) continue;
        bodies->given[place % LANES] +=
            DRIVER_MARGIN * (joints                          ? given_by_joint(solver, joints, link, lane)
                             : header->kind == LINK_COUPLING ? given_by_coupling(solver, batch, link, lane)
                                                             : given_by_contact(solver, batch, link, lane));
    }
}

// The islands of a group follow each other in the solver. One that has been halved is alone there.
static TaskRange next_places(const Solver *solver, const Island *island, TaskRange last) {
    return (TaskRange){last.end, solver->levels ? solver->dynamic_count : last.end + island->body_count};
}

static Account add_up(const Solver *solver, TaskRange places) {
    Account sum = {0, 0, 0, 0, false};
    for (uint32_t i = places.begin; i < places.end; i++) {
        const BodyBatch *batch = batch_of(solver, i);
        sum.before += batch->before[i % LANES];
        sum.gain += batch->gain[i % LANES];
        sum.given += batch->given[i % LANES];
        sum.kinetic += batch->kinetic[i % LANES];
        sum.crushed |= batch->crushed >> i % LANES & 1;
    }
    return sum;
}

static void check_island(const Rigid *rigid, Island *island, Account account, float gravity) {
    Ledger *ledger = &island->ledger;
    float fading = 1 + rigid->step_time / (ledger->credit > 0 ? CREDIT_TIME : DEBT_TIME);
    float before = account.before, lift = gravity * ledger->strength;
    // Only what was motion can come back as such; a damped spring may lose far more.
    float loss = float_min(before + lift, float_clamp(account.gain, 0, account.given) - account.gain);
    float credit = ledger->credit / fading + loss;
    ledger->excess = !(account.kinetic + fabsf(credit) < INFINITY)          ? INFINITY
                     : -credit > KINETIC_SLACK * before + LIFT_SLACK * lift ? -credit
                                                                            : 0;
    float scale = before + LIFT_SHARE * lift,
          marked = island->body_count < EFFORT_CROWD ? MARKED_SHARE : CROWD_MARKED_SHARE;
    ledger->gain = ledger->excess <= marked * scale        ? GAIN_SLIGHT
                   : ledger->excess <= GROSS_SHARE * scale ? GAIN_MARKED
                                                           : GAIN_GROSS;
    // What contacts alone hand back in a later step is a bounce that no restitution asked for.
    if (!ledger->jointed) credit = float_min(credit, 0);
    ledger->new_credit = ledger->excess == 0 ? credit : 0;
    ledger->crushed = ledger->crushable && account.crushed;
}

static void find_crushed(Solver *solver, const Group *group) {
    const Island *list = solver->rigid->islands.list.items;
    bool crushable = false;
    for (uint32_t i = group->first_island; i != NO_INDEX; i = list[i].next)
        crushable |= list[i].ledger.crushable;
    for (uint32_t i = 0; crushable && i < solver->batches.count; i++) {
        const Batch *header = &solver->batches.items[i];
        uint32_t lanes =
            header->kind < LINK_COUPLING ? WIDE_PICK(solver->rigid->isa, contact_find_crushed)(solver, i) : 0;
        for (uint32_t lane = 0; lane < header->count; lane++) {
            const Link *link = &solver->links.items[header->first_link + lane];
            if (count_max(link->a, link->b) < solver->dynamic_count)
                batch_of(solver, link->a)->crushed |= (lanes >> lane & 1) << link->a % LANES;
        }
    }
}

bool balance_check(Solver *solver, const Group *group) {
    if (!balance_is_kept(solver)) return true;
    Rigid *rigid = solver->rigid;
    Island *list = rigid->islands.list.items;
    float gravity = vec3_length(rigid->gravity) + LEAST_GRAVITY;
    bool sound = true;
    for (uint32_t i = 0; (solver->has_joints || balance_has_drivers(solver)) && i < solver->batches.count; i++)
        book_batch(solver, i);
    find_crushed(solver, group);
    TaskRange places = {0, 0};
    for (uint32_t i = group->first_island; i != NO_INDEX; i = list[i].next) {
        places = next_places(solver, &list[i], places);
        if (list[i].link_count == 0) continue;
        check_island(rigid, &list[i], add_up(solver, places), gravity);
        sound &= !ledger_is_suspect(&list[i].ledger);
    }
    return sound;
}

// The part of an island's motion that its contacts and joints cannot have given it by themselves: that of its
// centre of mass, or on a support as much of that as is across gravity.
static Vec3 find_drift(const Solver *solver, const Island *island, TaskRange places) {
    Vec3 drift = {0, 0, 0}, free = {1, 1, 1};
    for (uint32_t i = places.begin; i < places.end; i++) {
        if (solver->sources.items[i] == rigid_world_body(solver->rigid)) continue;
        const Body *body = &solver->rigid->bodies[solver->sources.items[i]];
        free = vec3_min(free, (Vec3){(float)(body->inverse_mass.x > 0), (float)(body->inverse_mass.y > 0),
                                     (float)(body->inverse_mass.z > 0)});
        drift = vec3_add_scaled(drift, wide3_lane(batch_of(solver, i)->free_velocity, (int)(i % LANES)),
                                body->mass / island->ledger.mass);
    }
    Vec3 down = vec3_normalize_or(solver->rigid->gravity, (Vec3){0, 0, 0});
    return vec3_mul(free, island->supported ? vec3_add_scaled(drift, down, -vec3_dot(drift, down)) : drift);
}

static float share_left(float energy, float taken) { return energy > taken ? sqrtf(1 - taken / energy) : 0; }

// The drift is slowed last, and only that of joints on a support. Returns whether there was as much to take.
static bool slow_down(Solver *solver, const Island *island, TaskRange places) {
    Vec3 drift = find_drift(solver, island, places);
    float outer = island->ledger.mass * vec3_length_squared(drift) / 2,
          inner = float_max(add_up(solver, places).kinetic - outer, 0);
    float share = share_left(inner, island->ledger.excess);
    bool braked = island->supported && share == 0 && island->ledger.jointed;
    Vec3 kept = braked ? vec3_scale(drift, share_left(outer, island->ledger.excess - inner)) : drift;
    for (uint32_t i = places.begin; i < places.end; i++) {
        BodyBatch *batch = batch_of(solver, i);
        int lane = (int)(i % LANES);
        wide3_set_lane(&batch->free_velocity, lane,
                       vec3_add_scaled(kept, vec3_sub(wide3_lane(batch->free_velocity, lane), drift), share));
        wide3_set_lane(&batch->free_spin, lane, vec3_scale(wide3_lane(batch->free_spin, lane), share));
    }
    return share > 0 || (braked && !vec3_is_zero(kept));
}

// What is more than slight, or more than the motion holds, may lie in springs, which are calmed. A state that
// has overflowed is left for the run to report.
void balance_enforce(Solver *solver, const Group *group) {
    Island *list = solver->rigid->islands.list.items;
    TaskRange places = {0, 0};
    for (uint32_t i = group->first_island; i != NO_INDEX; i = list[i].next) {
        Ledger *ledger = &list[i].ledger;
        places = next_places(solver, &list[i], places);
        if (ledger->excess > 0 && ledger->excess < INFINITY)
            ledger->jolted = !slow_down(solver, &list[i], places) || ledger->gain != GAIN_SLIGHT;
    }
}

void balance_close(Rigid *rigid, const Group *group) {
    const Island *list = rigid->islands.list.items;
    for (uint32_t i = group->first_island; i != NO_INDEX; i = list[i].next) {
        const Ledger *ledger = &list[i].ledger;
        const uint32_t *bodies = rigid->islands.bodies.items + list[i].first_body;
        for (uint32_t k = 0; ledger->new_credit != 0 && k < list[i].body_count; k++)
            rigid->bodies[bodies[k]].credit = ledger->new_credit / ledger->mass;
        for (uint32_t k = 0; ledger->jolted && k < list[i].body_count; k++)
            joints_note_jolt(&rigid->joints, bodies[k]);
    }
}
