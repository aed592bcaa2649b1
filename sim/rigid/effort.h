// How many substeps an island gets, from its own state alone.
//
// Every contact and joint is a stiff spring, whose stiffness grows with the square of the number of substeps.
// Its `load` is how far its present force would squeeze it in a substep of one second, as a share of its size.
//
// The count comes chiefly from how the island is built, which does not change when the count does. Its bodies
// lie in layers, by the number of links between them and a support; a layer's strength is the sum of its
// bodies' masses times their spans. Measured loads catch what that cannot foresee.
#pragma once

#include "sim/scene.h"

typedef struct Demand {
    float burden;      // the most, over the layers, of the mass in and above one over its strength
    float slenderness; // the sum, over the layers, of twice the leverage of the mass above over the strength
    uint32_t depth;    // of the last layer
    uint32_t body_count, link_count, joint_count;
    uint32_t flat_count;    // contacts of three points or more
    uint32_t bearing_count; // those of them that carry a layer
    uint32_t thrust_count;  // and those that are steep, in an island with few
    uint32_t weld_count;    // joints that cannot turn

    float contact_load;
    float stretch_load; // of joints, along their locked directions
    float bend_load;    // of joints, about their locked axes
    float limit_load;   // of joints, about the axes that are at a hard limit
    float spin;         // radians a second, squared

    bool forced;                    // by the timeline, by cloth, or through a contact that has a largest force
    float heaviest, lightest;       // masses; the lightest among bodies that are held on two sides
    float lightest_span, thinnest;  // the second is the least span among those too
    float least_size;               // of any body
    float heaviest_jointed;         // the mass
    float frailty;                  // the most, among bodies that are held on two sides: see Body
    bool breakable;                 // some joint is
    bool bounces;                   // a contact is about to, or a limit may
    float impact_speed, jerk_speed; // at contacts and at joints; found only where they can matter

    float held_rate;   // substeps a second that it has needed of late
    float exact_time;  // seconds for which its joints are still to be solved exactly
    uint32_t substeps; // in the last step
    uint32_t position_iterations, velocity_iterations; // that its bodies ask for
} Demand;

typedef struct Effort {
    uint32_t substeps;
    uint32_t sweeps;         // in each substep
    uint32_t relaxing;       // sweeps at the end that correct velocities alone
    uint32_t exact_substeps; // in their place, if the exact solver can take the joints
    bool exact;
    bool rounded; // the last resort: no body's inertia depends on how it is turned
} Effort;

// From this many bodies on, an island's motion is ruled by its chaos rather than by the error of a substep.
enum { EFFORT_CROWD = 10 };

// The ratio of masses from which there is contrast.
#define EFFORT_CONTRAST 16.0F

// A load may only double from step to step, from what squeezes by about this share, so that an impact does not
// pass for a weight.
#define EFFORT_LOAD_STEP 0.0017F

// Above this many substeps a second, only a share of each further one goes to stiffness, and the rest to
// damping: an island that needs so many has a slow, heavy motion that would otherwise ring.
#define EFFORT_DAMPED_RATE 960.0F
#define EFFORT_STIFFENING_SHARE 0.62F

// Seconds for which an island stays with the exact solver once it has needed it.
#define EFFORT_EXACT_TIME 1.0F

// Whether the masses differ so much that an impact may crush a light body before any load can be measured.
bool effort_has_contrast(const Demand *demand);
// Whether an impact at a speed could need more than the least substeps, for the sake of a thin body.
bool effort_may_be_pierced(const Demand *demand, float speed);
// Whether a bounce has to go through the joints. The parts of a crowd bounce by themselves if it has no welds,
// or if it can break: exact joints would spread a blow over all of it.
static inline bool effort_bounces_whole(const Demand *demand) {
    return demand->joint_count > 0 &&
           (demand->body_count < EFFORT_CROWD || (demand->weld_count > 0 && !demand->breakable));
}
// Brings demand->held_rate up to date too. `gravity` is its size.
Effort effort_choose(const Scene *scene, Demand *demand, float gravity);
// The substeps that an island takes, if its joints are not too dense for the exact solver.
static inline uint32_t effort_substeps(Effort effort) {
    return effort.exact ? effort.exact_substeps : effort.substeps;
}
// Makes an effort exact, or if it is that gives it several times its substeps. False if it has the most
// already.
bool effort_refine(const Scene *scene, Effort *effort);
// The substeps a second that can follow a body when a joint jerks it to a speed.
float effort_rate_for_jerk(float speed, float gyration);
