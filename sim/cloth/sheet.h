// A sheet: one cloth as it runs. Particles are floats along the world's axes, about an origin that follows it.
// Links are solved in it. A fabric takes its pins, places and colliders from it, and leaves each step's result.
#pragma once

#include "sim/base/snapshot.h"
#include "sim/cloth/links/obstacles.h"
#include "sim/cloth/links/pairs.h"
#include "sim/cloth/links/rates.h"
#include "sim/cloth/links/tethers.h"
#include "sim/cloth/mesh.h"
#include "sim/frame.h"

// What one task keeps for one tile.
struct TileWork {
    _Alignas(MEMORY_ALIGNMENT) ClothSheet *sheet;
    const Tile *tile;
    bool out_of_memory;

    Obstacles obstacles;
    float blow;  // the deepest push by a collider's own motion, in this iteration
    bool caught; // a rod moved its particles, or the next tile's

    Bounds travel, drift; // of the particles' moves, in this iteration and since the pairs were listed
    PairList pairs, close_pairs, foreign_pairs;
    PairContactArray contacts;
    IndexArray contact_ends; // for each of the sheet's pairs with later sheets
    IndexArray found;

    // At the end of a step.
    uint64_t hash;
    Bounds bounds;
    bool finite;
};

typedef struct PinState {
    bool active;
    // For each vertex, at the start and end of the step: its place in the body's frame, or else its offset
    // from its place in the cloth's frame.
    Vec3 *start, *end;
} PinState;

typedef struct ParticleHold {
    uint32_t particle;
    uint32_t pin, slot; // NO_INDEX where a max distance of 0 holds it

} ParticleHold;

// A particle's next move is keep * its last + pull * its place + push.
typedef struct Stride {
    bool simple; // `keep` is one number and `pull` is zero
    Mat3 keep, pull;
    Vec3 push;
} Stride;

// A step has `iterations`, each divided into `refinement`, a power of two.
typedef struct Subdivision {
    uint32_t iterations, refinement;
} Subdivision;

// What a snapshot saves, beside the arrays.
typedef struct SheetState {
    DVec3 origin;
    WorldPose frame, earlier_frame; // after the last iteration, and the one before
    Subdivision subdivision, wanted;

    bool pairs_listed, disabled;
} SheetState;

// Where the body that carries a sheet was, before it was teleported in this step.
typedef struct Teleport {
    uint32_t body; // or NO_INDEX
    WorldPose from;
    bool felt;
} Teleport;

struct ClothSheet {
    const SceneCloth *source;
    const ClothMesh *mesh;
    const Surroundings *around;
    bool coupled; // it steps in time with the other coupled sheets
    SheetState state;
    Rates rates;
    uint32_t needed_refinement; // in this step, for its own sake
    TileWork *tiles;
    uint32_t band_tiles; // that may make one task; it changes no result

    Points position, previous;
    Points starts;                  // `previous` before any obstacle has shifted it
    float *masses, *inverse_masses; // the inverse is 0 for a held particle or a spare lane
    float *records, *old_records;   // four floats a particle, for a mesh's links and for pairs

    double mass;
    Vec3 acceleration; // from the timeline, in this step

    // The present iteration.
    uint32_t iteration;
    float share_before, share_now; // of the step
    Stride stride;
    Placement frame;
    Vec3 wind;

    Pose attachment; // the frame, in its body's
    Teleport teleport;

    PinState *pins;
    ARRAY(ParticleHold) holds;
    Placement *pin_frames;
    Points targets;     // of the holds
    bool holds_changed; // the list and the tethers are out of date
    bool holds_move;    // with a body or a guide
    bool holds_shift;   // a pin was set in this step

    Tethers *tethers;

    // The places at the step's start and end, and their normals, in the frame.
    Points places[2], normals;
    float *max_distances, *backstop_distances;

    Skin *skins; // one a collider
    Bounds *patch_boxes;
    float widest_hole; // its longest edge: a collider of less than this half width could slip between particles

    ParticleTree listed, current; // when its own pairs were listed, and now
    SheetPair self;
    const SheetPair *sheet_pairs; // with later sheets
    size_t sheet_pair_count;
    Bounds travel;

    float *vertices[3]; // as last observed
};

// `twin` is an earlier sheet whose tethers may be shared, or NULL. Free the sheet even when this fails.
bool sheet_create(ClothSheet *sheet, const SceneCloth *source, const ClothMesh *mesh,
                  const Surroundings *around, const ClothSheet *twin, Arena *arena);
void sheet_free(ClothSheet *sheet);
bool sheet_snapshot(ClothSheet *sheet, Snapshot *snapshot);

ClothState sheet_observe(ClothSheet *sheet);
ClothSummary sheet_summarize(const ClothSheet *sheet);

// The share of the bodies' ways that has passed. They wait for a fabric at the end of each of its spans.
static inline float sheet_body_share(const ClothSheet *sheet) {
    return sheet->source->model == MODEL_FABRIC ? 1 : sheet->share_now;
}

static inline IndexSpan tile_particles(const Tile *tile) {
    return (IndexSpan){tile->blocks.begin * LANES, tile->blocks.end * LANES};
}

// A particle that is wedged is pushed in every iteration, however short, so only the obstacle's travel counts.
static inline void tile_note_blow(TileWork *work, const Obstacle *obstacle, float push) {
    work->blow = float_max(float_min(push, obstacle->travel), work->blow);
}
