// The constants that the rigid step is tuned by. All that sets accuracy is a multiple of `solver.tolerance`.
#pragma once

#include "sim/scene.h"

// Errors of position are shares of a size, in tolerances. A step with one over 1 is taken again.
#define TUNE_PLANNED_STRAIN 0.5F // of one constraint under its lasting load
#define TUNE_PLANNED_SAG 0.25F   // of an island's centre of mass: more would let a tower of 100 buckle
#define TUNE_SAG_OF_KINETIC 2.0F // in motion, this many kinetic energies count with its weight times its size
#define TUNE_TIPPING 5.0F        // a cube's weight times its size, over the energy that tips it
#define TUNE_LOOP_MARGIN 10.0F   // times less, of a loop that the direct solver could close
#define TUNE_JOINT_DRIFT 0.125F  // of a joint, beyond which it is put back without gaining speed
#define TUNE_RETURN_SPEED 0.25F  // each second: the fastest that a contact's spring parts its bodies
#define TUNE_RETURN_HOP 0.001F   // or, under gravity, the height to which it could throw them
#define TUNE_SUBSTEP_FALL 0.1F   // a h^2, of a body's reach
#define TUNE_LAST_BOUNCE 0.05F   // the height of the lowest bounce
#define TUNE_STRUCK 0.03F        // the change in a substep's travel at which a patch is solved again at once
#define TUNE_FOLLOWED 0.05F      // the motion in the longest step from which a contact follows its bodies
#define TUNE_OPEN_GAP 0.25F      // a patch with no narrower gap is watched, and not yet solved
#define TUNE_SLOWLY_PUSHED 0.75F // a deeper overlap is taken out at once, even under a fabric
#define TUNE_BURIED 5.0F         // no spring sees any of such an overlap: those of a trapped body would fight
#define TUNE_AT_REST 0.01F       // the most that a body may move while it waits to sleep

// Sweeps go on while the last one changed the energy by over these many tolerances of the first, plus the
// second.
#define TUNE_RESIDUAL_OF_KINETIC 0.1F
#define TUNE_RESIDUAL_OF_WEIGHT 5e-4F // of the weight times the size
#define TUNE_RESIDUAL_OF_IMPACT 1e-5F // for a bounce, of the kinetic energy
// Likewise for the energy that contacts may give back in a step. Sweeps hardly see a wave many bodies long.
#define TUNE_RETURN_OF_KINETIC 2.0F // that is left
#define TUNE_RETURN_OF_WEIGHT 0.02F
// An island rings if its contacts make over this many tolerances of the energy that they store, in a substep.
#define TUNE_RINGING 0.001F
#define TUNE_MOST_STILLING 5.5F    // doublings of its sweeps
#define TUNE_STILLING_FADING 0.25F // doublings in TUNE_LOAD_SUBSTEPS, at the least, once they are not needed
#define TUNE_SHIFT 4.0F            // times the strain energy, at which the leverage of a mechanism is in doubt
#define TUNE_ROLLING_TIME 4.0F     // seconds in which rolling may lose one tolerance of its energy
#define TUNE_PLANNED_DRIFT 0.5F    // tolerances of its energy that an island's joints may gain or lose in all
#define TUNE_DRIFT_SHARE 0.25F     // of what is left of that, in one stride

// Second-order errors go with the square of these, so they shrink with the root of the tolerance.
// They are given at the default one.
#define TUNE_LEAST_RATE 240.0F   // substeps a second, under any constraint
#define TUNE_SUBSTEP_TURN 0.2F   // radians, of a body
#define TUNE_SUBSTEP_PHASE 0.1F  // radians, of a spring's swing
#define TUNE_STEP_TURN 0.4F      // radians between two collision tests, of a body that touches
#define TUNE_STEP_FALL 0.12F     // a H^2 between two tests, in reaches of a body that touches
#define TUNE_STEP_TRAVEL 0.5F    // sizes between two tests, of a near pair: under 1 nothing can pass through
#define TUNE_IMPACT_TRAVEL 0.15F // sizes between a test and an impact that stops; a bounce has a tolerance

// A contact bears weight if its normal is within this cosine of the vertical.
#define TUNE_SUPPORT_COSINE 0.3F

// Seconds around a step in which the swings of a path or a table are counted. One alone then asks for about the
// least rate.
#define TUNE_VIBRATION_TIME 0.125

// Stability. A joint under a force F at r from a centre of mass swings the body at sqrt(F r / I).
#define TUNE_SWING_PHASE 0.5F         // radians of that in a substep
#define TUNE_SWEPT_PHASE 0.7F         // of a spring that is swept beside other joints: see step_review.c
#define TUNE_SWING_DAMPING 0.1F       // of the shiver of such a joint: see joint_laws.h
#define TUNE_LONGEST_STEP (1.0 / 45)  // seconds
#define TUNE_USUAL_RATE 60.0F         // steps a second, for which the narrow phase's motions are given
#define TUNE_HIGHEST_RATE 250000.0F   // substeps a second, at the default tolerance
#define TUNE_HIGHEST_SPRING_RATE 2e4F // likewise, for springs and those swings; a faster spring is damped
// A load passes one body in a substep. It need go no faster than the first, which is sound in steel, plus the
// second times the fastest body.
#define TUNE_SOUND_SPEED 5000.0F
#define TUNE_SOUND_OF_SPEED 100.0F
#define TUNE_TREE_ROUNDING 5e-4F  // the share of a force that rounding may take in a tree of joints
enum { TUNE_MOST_SUBSTEPS = 64 }; // in one step, whose motion is summed in floats

// A swept constraint is a spring of stiffness TUNE_STIFFNESS / (w h^2), for an inverse mass w and a substep h
// (Catto, "Soft Constraints", 2011). Its compliance is a share of w. With one sweep a substep, a
// vibration loses TUNE_COMPLIANCE (1 - TUNE_STIFFNESS) / 2 in each at most, and walls shiver on much less.
#define TUNE_STIFFNESS 0.8F
#define TUNE_RATE_RISE 2.6F // from one step to the next: a spring that stiffens faster throws its load
#define TUNE_COMPLIANCE 0.08F
// An overlap or a preload is the spring's while it is under this many times what the spring's force explains,
// and under the second, in tolerances. The rest came from elsewhere, and would throw the bodies apart if the
// spring had it.
#define TUNE_SAG_ALLOWANCE 2.5F
#define TUNE_DEEPEST_SAG 0.6F
// A rigid row of the direct solver yields by this share of what its impulse would do to its whole island, so
// that rows which repeat each other can share a load.
#define TUNE_DIRECT_COMPLIANCE 1e-4
#define TUNE_DIRECT_CONTACT_COMPLIANCE 1e-2 // a stiffer one makes Newton's method slow

// Costs, in sweeps over one contact in a full batch. They are the kernels' times, as a profile gives them.
#define TUNE_DIRECT_COST 65.0F   // of a constraint in the direct solver
#define TUNE_JOINT_ROW_COST 5.0F // of one row of a batch of swept joints, however many lanes it fills
#define TUNE_FACTOR_COST 4.0F    // of a product of two blocks in the direct solver's factoring
#define TUNE_DIRECT_TRIAL 5e4F   // constraints factored, in a stride that is tried on troubled contacts
#define TUNE_LEAST_COST 32.0F    // of a sweep, however few constraints it has
#define TUNE_DOUBT_SHARE 0.125F // of an island's cost, for strides that are taken again to measure its leverage
#define TUNE_MOST_DEBT 32.0F    // strides' worth of those, that it may have in advance
#define TUNE_HYSTERESIS 1.6F    // an island keeps its effort while that costs under this many times the least
#define TUNE_LOOP_HYSTERESIS 8.0F // likewise for loops that are solved directly, as swept ones give

// Seconds in which what is past falls to a third.
#define TUNE_DRIFT_MEMORY 60.0F  // a drift of energy
#define TUNE_COST_MEMORY 1.0F    // the direct solver's trouble
#define TUNE_IMPACT_MEMORY 0.05F // an impact, whose wave may be yet to come back
#define TUNE_LOAD_MEMORY 0.2F    // a load
#define TUNE_TRAP_MEMORY 0.25F   // an overlap that no effort could lessen; it is tried again after this
#define TUNE_LOAD_RISE 0.02F     // the lack of one, in the strain energy
// Or substeps, if those are over sooner.
#define TUNE_LOAD_SUBSTEPS 384.0F // a load: it has to pass through a stack in them
#define TUNE_NEED_SUBSTEPS 96.0F  // any other need for substeps
// A stride that was too long wasted its substeps, so the more they were, the longer that is remembered.
#define TUNE_RETRY_SUBSTEPS 0.75F // a memory falls by this over a stride's substeps

// What is left after a stride of a load, or of a need for substeps. A blow asks for many of those, and so is
// soon forgotten.
static inline float tune_remembered(float time, uint32_t substeps, float memory_in_substeps) {
    return 1 / (1 + float_max(time / TUNE_LOAD_MEMORY, (float)substeps / memory_in_substeps));
}

// 1 at the default tolerance.
static inline float tune_coarseness(const SolverSettings *settings) {
    return sqrtf(settings->tolerance / DEFAULT_TOLERANCE);
}

// A coarser tolerance may not lengthen a step beyond what keeps bodies from passing through each other.
static inline float tune_safe_coarseness(const SolverSettings *settings) {
    return float_min(tune_coarseness(settings), 1);
}
