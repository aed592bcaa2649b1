// The constants of a fabric's material and of its step.
#pragma once

// Viscosity that every membrane has, in substeps. It stills the waves that are too short for the mesh.
#define FABRIC_VISCOSITY 0.1F
// A substep h is stable while h^2 stiffness / mass stays under 4 / (1 + 2 viscosity).
#define FABRIC_STABLE 3.2F
// The longest substep leaves room for this much more stiffness than the cloth has at rest.
#define FABRIC_HEADROOM 1.12F
// The same bound for bending, whose forces are held for a period, and are those of this many periods ahead.
#define FABRIC_BENDING_STABLE 2.0F
#define FABRIC_LOOK_AHEAD 0.6F
// A vertex that is too stiff for the substep moves as a heavier one; that fades by this factor each substep.
#define FABRIC_FADING 0.97F
// Of the tolerance, the share of the mass that a mesh's smallest triangles may add for good.
#define FABRIC_LASTING_SHARE 0.1F
// Substeps are shortened for the tolerance by at most this factor, since pins and what is animated can ask for
// any force; and under dynamic bodies, by this.
#define FABRIC_MOST_REFINEMENT 32.0F
#define FABRIC_UTMOST_REFINEMENT 1024.0F

// In seconds.
#define FABRIC_LONGEST_SUBSTEP 2.5e-4F
#define FABRIC_SHORTEST_SUBSTEP 1e-7F
#define FABRIC_LONGEST_PERIOD 2.1e-3F
#define FABRIC_LONGEST_STRIDE 4.2e-3F
#define FABRIC_SHORTEST_RETRY 1e-4F // a stride that fails at this length is mended, and not taken again
#define FABRIC_SHORTEST_STRIDE 4e-6F
#define FABRIC_SHRINKING 0.5F
#define FABRIC_BURDEN_MEMORY 5e-3F // cloth stays wedged for a moment after a body has left it
// Stress relaxes in these times, from 1 + damping times its lasting value, and a moment from 1 + 4 damping
// times.
#define FABRIC_STRESS_RELAXATION 0.01F
#define FABRIC_MOMENT_RELAXATION 0.04F
#define FABRIC_MOMENT_DAMPING 4.0F

// The stiffness at the strain limit is 1 / (1 - this)^2 times the linear one, and rises no further.
#define FABRIC_STIFFEST 0.9F
// The cosine between warp and weft at which the threads begin to jam.
#define FABRIC_LOCKING 0.5F
// A triangle is a sliver if it is this much lower than it is long, and than the cloth's triangles mostly are.
#define FABRIC_SLIVER 0.1F

// A hard limit's stiffness and damping, in the mass over the longest substep squared, and over the substep.
#define FABRIC_LIMIT_HARDNESS 0.3F
#define FABRIC_LIMIT_DAMPING 0.5F
// In m/s. A limit that may give no speed at all would bear no load.
#define FABRIC_LIMIT_LEAST_SPEED 0.1F

// Air: skin friction of both sides over the coefficient of drag, and the most of its speed through the air that
// a vertex loses in one period.
#define FABRIC_SKIN_FRICTION 0.02F
#define FABRIC_MOST_DRAG 0.5F
// Air feels at most this many times a triangle's area at rest, which keeps that loss under twice the speed.
#define FABRIC_MOST_SPREAD 3.0F

// Cloth sleeps once no vertex has moved by this share of an edge in this many seconds.
#define FABRIC_STILL_SHARE 0.005F
#define FABRIC_STILL_TIME 0.5F
