// A fabric as it runs.
//
// It takes explicit substeps, short enough for its stiffness. In each, every triangle and every contact leaves
// its forces in rows of its own, and then every vertex adds up its rows in a fixed order and moves. The slow
// forces, of bending, air and weight, are found once a period of some substeps. A stride is some
// periods.
#pragma once

#include "sim/cloth/contact/handover.h"
#include "sim/cloth/contact/space.h"
#include "sim/cloth/fabric/tuning.h"
#include "sim/cloth/sheet.h"

// Eight triangles. A thread's direction is the sum of the two edges from corner 0, times its slopes.
typedef struct MembraneLanes {
    Wide slopes[2][2];      // of the warp and of the weft
    Wide stretch[2], shear; // times the area
    Wide buckling[2];       // the strain at which a strip of the triangle's length would buckle
    Wide growth;            // 1 over the factor of the rest lengths, less 1
} MembraneLanes;

// Along the warp, along the weft, and in shear.
typedef struct MembraneMemory {
    Wide strains[3], stresses[3]; // the last, and those of late
} MembraneMemory;

// The same triangles, each with the three around it. Edge k is opposite corner k.
typedef struct BendingLanes {
    LaneNodes wings[3];  // the far corners; at a rim, the triangle's own
    WideInt partners[3]; // the same edges' moments in the other triangles
    Wide stiffness[6];   // a symmetric matrix: the diagonal, and then the entries without row k
    Wide others[3];      // the partners' own diagonal entries, negative if they are wound the other way
    Wide rest[3];        // angles
    Wide least_area;     // twice that under which a crushed triangle's levers grow no longer
    Wide outward;        // -1 if pressure is to push it backwards; else 1
} BendingLanes;

typedef struct BendingMemory {
    Wide tilts[3];      // of the normals at the middles of the edges
    Wide moments[2][3]; // of the even and the odd periods
    Wide means[3];      // of late
    Wide energy;
} BendingMemory;

// Both, as far as they are needed to take a stride again.
typedef struct TriangleMemory {
    MembraneMemory membrane;
    Wide tilts[3], means[3];
} TriangleMemory;

// For each vertex, the rows of forces that it adds up: `width` of them, padded with row 0, which stays zero.
typedef struct Gathering {
    uint32_t *rows;
    uint32_t (*extras)[2];  // a vertex and a further row, by vertex
    uint32_t *extra_starts; // for each chunk
} Gathering;

enum { MEMBRANE_WIDTH = 8, BENDING_WIDTH = 12, FIRST_FORCE_ROW = LANES };

typedef struct VertexLanes {
    Wide mass, stiffness; // the second is a bound on the membrane's at rest
    Wide exposure;        // its area, over the third that it has of each of its triangles
    WideMask free;
    Wide3 slow; // the forces of this period
} VertexLanes;

typedef struct VertexMemory {
    Wide3 residue; // of the place: what rounding has left out
    Wide peak;     // the stiffness that it is heavy enough for
} VertexMemory;

// Max distance and backstop.
typedef struct LimitLanes {
    Wide3 place, velocity, normal; // as the stride begins
    Wide distance, backstop;
} LimitLanes;

typedef struct HeldVertex {
    uint32_t node, mover;
    Vec3 arms[2]; // at the span's start and end
    Vec3 goal;    // at the stride's end
    bool pulls;   // on a body that yields
} HeldVertex;

typedef struct Stitch {
    uint32_t nodes[2];
    float length;  // at the start
    float impulse; // in this stride
    float load;    // of late
    uint32_t parted;
} Stitch;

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

// An acceleration of push + keep * velocity + pull * place.
typedef struct Field {
    Mat3 keep, pull;
    Vec3 push;
} Field;

// The matrix that crosses a vector with others.
static inline Mat3 crossing_with(Vec3 a) { return (Mat3){{0, a.z, -a.y}, {-a.z, 0, a.x}, {a.y, -a.x, 0}}; }

typedef struct FabricCloth {
    ContactLayer layer; // first, so that a chunk leads here
    ClothSheet *sheet;
    uint32_t *particles, *vertex_of; // the sheet's particle of each vertex, and the other way
    MembraneLanes *membranes;
    BendingLanes *bendings;
    Gathering membrane_rows, bending_rows;
    VertexLanes *vertices;
    LimitLanes *limits; // or NULL
    float longest_substep, longest_period;
    float mass;
    bool open, sewn_shut; // it has a rim; its panels enclose a space but for the gaps of their seams

    FabricState state;
    MembraneMemory *membrane_memories;
    BendingMemory *bending_memories;
    VertexMemory *vertex_memories;
    Vec3 *anchors; // the places when it last moved
    Stitch *stitches;
    uint32_t stitch_count;

    Row *forces;        // of the triangles' corners
    Row *ahead, *flows; // for the slow forces: places, with 1 if held; and velocities through the air
    Row *pulls;         // the force and stiffness on each vertex, while a pin pulls on a body
    Row *first_velocities;
    VertexMemory *first_memories;
    TriangleMemory *first_triangles; // these three are from the stride's start

    ARRAY(HeldVertex) holds;
    bool pulling;
    uint32_t frame; // its mover
    Field field;

    Bounds reach;        // through the span
    float caution;       // multiplies the room in that
    IndexArray parts;    // that it may meet
    SnapshotCopy backup; // from the span's start, or empty
    uint32_t group;

    // In this step.
    uint32_t cuts, substeps;
    float error;   // the largest of its groups'
    Bounds roamed; // all that it may have met, in the world
} FabricCloth;

static inline FabricCloth *chunk_cloth(const ContactChunk *chunk) { return (FabricCloth *)chunk->layer; }

enum { EDDY_COUNT = 6 };

// A wave of velocity: amplitude * sin(2 pi (wave . place + phase)).
typedef struct Eddy {
    Vec3 wave, amplitude;
    float phase;
} Eddy;

// Fabrics that may touch each other, or push one body, in this span.
typedef struct FabricGroup {
    ContactSpace space; // first, so that a stage leads here
    Row *pushes;        // for each vertex: forces and stiffness from seams and untanglers, until it takes them
    bool has_pushes, asleep;
    bool escaped, out_of_memory;
    bool unmet;    // a stride of this span was kept with a pair that could not be proved apart
    float period;  // of the slow forces
    float elapsed; // in this stride
    float stride, horizon, ease;
    Vec3 wind;
    Eddy eddies[EDDY_COUNT];
    uint32_t eddy_count;
    uint32_t substeps;
    float residual, overlap;
    float kinetic;     // energy, at the end of a span in which it may have pushed a body
    EnergyAudit audit; // of its loads on limits
    Worst error;       // of its exchange with the bodies, over the tolerance
} FabricGroup;

static inline FabricCloth *group_cloth(const FabricGroup *group, size_t rank) {
    return (FabricCloth *)group->space.layers.items[rank];
}

// cook.c. Its layer has its index and its first node already. False when memory runs out.
bool fabric_cloth_create(FabricCloth *cloth, ClothSheet *sheet, Nodes *nodes, Arena *arena);

// guides.c: what leads a cloth. The first returns false when memory runs out.
bool guides_begin_span(FabricGroup *group, FabricCloth *cloth);
void guides_begin_stride(FabricGroup *group);
// Once the period is known.
void guides_set_field(const FabricGroup *group, FabricCloth *cloth);
// After a substep, before and after the movers take their impulses.
void guides_pull(FabricGroup *group, FabricCloth *cloth);
void guides_follow(const FabricGroup *group, FabricCloth *cloth);
void guides_end_stride(const FabricGroup *group, FabricCloth *cloth);

// seams.c
void seams_pull(const FabricGroup *group, FabricCloth *cloth);
// Parts the stitches that bore too much in a stride that is kept.
void seams_end_stride(const FabricGroup *group, FabricCloth *cloth, bool kept);

// pressure.c. Once a period, when the field and the places ahead are set.
void pressure_balance(FabricCloth *cloth);

// air.c
void air_set_wind(FabricGroup *group);
float air_longest_period(const FabricGroup *group, const FabricCloth *cloth, float speed);

// stride.c. Takes a group through the span, or until a cloth leaves its reach.
void group_take_span(FabricGroup *group);

// The kernels. Each does one chunk's triangles or vertices.
WIDE_DECLARE(void, fabric_look_ahead, (const ContactSpace *space, ContactChunk *chunk, uint32_t worker));
WIDE_DECLARE(void, fabric_bend, (const ContactSpace *space, ContactChunk *chunk, uint32_t worker));
WIDE_DECLARE(void, fabric_sum_slow_forces, (const ContactSpace *space, ContactChunk *chunk, uint32_t worker));
// This one also has the chunk's contacts respond.
WIDE_DECLARE(void, fabric_stretch, (const ContactSpace *space, ContactChunk *chunk, uint32_t worker));
WIDE_DECLARE(void, fabric_move, (const ContactSpace *space, ContactChunk *chunk, uint32_t worker));
WIDE_DECLARE(double, fabric_elastic_energy, (const FabricCloth *cloth));
