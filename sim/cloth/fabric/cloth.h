// A fabric as it runs.
//
// It takes explicit substeps, short enough for its stiffness. In each, every triangle and every contact leaves
// its forces in rows of its own, and then every vertex adds up its rows in a fixed order and moves. The slow
// forces, of bending, air and weight, are found once a period of some substeps. A stride is some
// periods.
#pragma once

#include "sim/base/hash.h"
#include "sim/cloth/contact/space.h"
#include "sim/cloth/fabric/tuning.h"

// Eight triangles. A thread's direction is the sum of the two edges from corner 0, times its slopes.
typedef struct MembraneLanes {
    Lanes slopes[2][2];      // of the warp and of the weft
    Lanes stretch[2], shear; // times the area
    Lanes buckling[2];       // the strain at which a strip of the triangle's length would buckle
    Lanes growth;            // 1 over the factor of the rest lengths, less 1
} MembraneLanes;

// Along the warp, along the weft, and in shear.
typedef struct MembraneMemory {
    Lanes strains[3], stresses[3]; // the last, and those of late
} MembraneMemory;

// The same triangles, each with the three around it. Edge k is opposite corner k. Corners are counted as their
// elements have them: by leaf, by k and by lane.
typedef struct BendingLanes {
    LaneNodes partners[3]; // the far corners, across the edges; at a rim, the triangle's own
    Lanes stiffness[6];    // a symmetric matrix: the diagonal, and then the entries without row k
    Lanes others[3];       // the partners' own diagonal entries, negative if they are wound the other way
    Lanes rest[3];         // angles
    // Twice that under which a crushed triangle's levers grow no longer. Negative if pressure pushes it
    // backwards.
    Lanes least_area;
} BendingLanes;

typedef struct BendingMemory {
    Lanes tilts[3]; // of the normals at the middles of the edges
    Lanes means[3]; // the moments of late
    Lanes energy;
} BendingMemory;

// Both, as far as they are needed to take a stride again.
typedef struct TriangleMemory {
    MembraneMemory membrane;
    Lanes tilts[3], means[3];
} TriangleMemory;

// For each vertex, the rows of its corners' forces: GATHERING_WIDTH, padded with row 0, which stays zero.
typedef struct Gathering {
    GLOBAL uint32_t *rows;
    GLOBAL uint64_t *extras;       // a vertex in the upper half and a further row, in order
    GLOBAL uint32_t *extra_starts; // for each block
} Gathering;

enum { GATHERING_WIDTH = 8, FIRST_FORCE_ROW = LANES };

typedef struct VertexLanes {
    Lanes mass, stiffness; // the second is a bound on the membrane's at rest
    Lanes exposure;        // its area, over the third that it has of each of its triangles
    LaneInts free;
    Lanes3 slow; // the forces of this period
} VertexLanes;

typedef struct VertexMemory {
    Lanes3 residue; // of the place: what rounding has left out
    Lanes peak;     // the stiffness that it is heavy enough for
} VertexMemory;

// Max distance and backstop, as the sheet has them: in its frame, and for the whole step.
typedef struct LimitPlaces {
    Lanes3 first, last, normal;
    Lanes distance, backstop;
} LimitPlaces;

// The same as the stride begins.
typedef struct LimitLanes {
    Lanes3 place, velocity, normal;
} LimitLanes;

typedef struct Stitch {
    uint32_t nodes[2];
    float length;  // at the start
    float impulse; // in this stride
    float load;    // of late
    uint32_t parted;
} Stitch;

// An acceleration of push + keep * velocity + pull * place.
typedef struct Field {
    Mat3 keep, pull;
    Vec3 push;
} Field;

// A frame whose turning a cloth does not feel by that share.
typedef struct Carousel {
    Vec3 origin, velocity, spin; // the first as the stride begins
    float share;
} Carousel;

enum { EDDY_COUNT = 6 };

// A wave of velocity: amplitude * sin(2 pi (wave . place + phase)).
typedef struct Eddy {
    Vec3 wave, amplitude;
    float phase;
} Eddy;

typedef struct Air {
    Vec3 wind;
    float density;
    Eddy eddies[EDDY_COUNT];
    uint32_t eddy_count;
} Air;

// What its kernels need of its description.
typedef struct FabricLaw {
    float lightest; // the least density of its vertices, or its own
    float damping, strain_limit;
    float drag, lift;
    bool has_max_distance, has_backstop;
    float backstop_radius;
    float distance_rate, backstop_rate; // the squares of those limits' frequencies
    float limit_speed;                  // the most that they give
    float seam_duration, seam_strength;
} FabricLaw;

// What changes for its kernels from period to period.
typedef struct FabricConditions {
    Field field;
    Carousel carousel;
    Mat3 drag; // if it is tied: the acceleration for a velocity within the frame
    Air air;
    Placement frames[2]; // at the stride's start and end,
    float shares[2];     // and the shares of the step that have then passed
    float age, pressure, shrunk;
    uint32_t parity;
} FabricConditions;

#ifndef DEVICE

#include "sim/cloth/sheet.h"

typedef struct HeldVertex {
    uint32_t node, mover;
    Vec3 arms[2]; // at the span's start and end
    Vec3 goal;    // at the stride's end
    bool pulls;   // on a body that yields
} HeldVertex;

// What a snapshot saves, beside the arrays.
typedef struct FabricState {
    DVec3 origin;
    uint64_t surroundings,
        touching; // hashes: of all that was about its group in the last step, and of what acted on it
    Vec3 frame_velocity, frame_spin;
    float age, pressure;
    float stride, horizon,
        ease; // where its group's control had got to; the ease is a share of the longest substep
    float still_time, burden; // the second is its group's
    uint32_t parity, asleep, unproved;
    uint32_t cuts; // that its spans are to have in the next step
    float shrunk;  // the share of its shrinking that is done
} FabricState;

#endif

// Kernels get it up to `sheet`.
typedef struct FabricCloth {
    ContactLayer layer; // first, so that a chunk leads here
    FabricLaw law;
    GLOBAL MembraneLanes *membranes;
    GLOBAL BendingLanes *bendings;
    Gathering gathering;
    GLOBAL VertexLanes *vertices;
    GLOBAL LimitPlaces *limit_places; // these two may be NULL
    GLOBAL LimitLanes *limits;
    GLOBAL uint64_t *tugs; // two for each stitch, in order

    GLOBAL MembraneMemory *membrane_memories;
    GLOBAL BendingMemory *bending_memories;
    GLOBAL Lanes *moments[2]; // three for each leaf, of the even and the odd periods
    GLOBAL VertexMemory *vertex_memories;
    GLOBAL Stitch *stitches;
    uint32_t stitch_count;

    GLOBAL Row *forces;        // of the triangles' corners
    GLOBAL Row *wing_forces;   // on the same, from the triangles across the edges
    GLOBAL Row *ahead, *flows; // for the slow forces: places, with 1 if held; and velocities through the air
    GLOBAL Row *pulls;         // the force and stiffness on each vertex, while a pin pulls on a body
    GLOBAL Row *ties;          // while it is tied: those of its limits and damping, as its frame feels them
    GLOBAL Row *first_velocities;
    GLOBAL VertexMemory *first_memories;
    GLOBAL TriangleMemory *first_triangles; // these three are from the stride's start
    bool pulling;
    bool tied; // its limits and damping pull on its frame's body, and so follow that in every substep
    FabricConditions conditions;

#ifndef DEVICE
    ClothSheet *sheet;
    uint32_t *particles, *vertex_of; // the sheet's particle of each vertex, and the other way
    float longest_substep, longest_period;
    float mass;
    bool open, sewn_shut; // it has a rim; its panels enclose a space but for the gaps of their seams

    FabricState state;
    Vec3 *anchors; // the places when it last moved
    ARRAY(HeldVertex) holds;
    uint32_t frame; // its mover
    bool rides;     // in this span it gets a share of its frame's motion
    // A device has it as the host has: its places and velocities; and all else that lasts.
    bool places_sent, memories_sent;

    Bounds reach;        // through the span
    float caution;       // multiplies the room in that
    IndexArray parts;    // that it may meet
    SnapshotCopy backup; // from the span's start, or empty
    uint32_t group;

    // In this step.
    uint32_t cuts, substeps;
    float error;   // the largest of its groups'
    Bounds roamed; // all that it may have met, in the world
#endif
} FabricCloth;

static inline GLOBAL FabricCloth *chunk_cloth(GLOBAL const ContactChunk *chunk) {
    return (GLOBAL FabricCloth *)chunk->layer;
}

// It differs if a device's compiler gives the records of mixed members other sizes than the host's does.
static inline uint64_t fabric_layout(void) {
    const uint64_t sizes[] = {offsetof(FabricCloth, conditions),
                              sizeof(FabricConditions),
                              offsetof(ContactSpace, sums),
                              sizeof(ContactChunk),
                              sizeof(ContactScratch),
                              sizeof(ContactObstacle),
                              sizeof(MoverPose),
                              sizeof(ContactLanes),
                              sizeof(ContactMemory),
                              sizeof(FailedPair),
                              sizeof(Reaction),
                              sizeof(BoxNode),
                              sizeof(Terms),
                              sizeof(Crossing),
                              sizeof(Untangler),
                              sizeof(ObstaclePoint),
                              sizeof(ObstacleChunk),
                              sizeof(Stitch),
                              sizeof(BendingLanes)};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) hash = hash_add(hash, sizes[i]);
    return hash;
}
