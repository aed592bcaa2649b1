// A kit's file of pieces: a body for each, and the bonds of glue between those that touch.
#pragma once

#include "formats/scenario/build/builder.h"

typedef struct Piece {
    Entry entry;
    const void *plan;
    BodyKind kind;
    Vec3 center;
    float size, area; // the diagonal of its box, and of its faces
} Piece;

// Counter-clockwise seen from outside, in the kit's frame.
typedef struct PieceFace {
    Vec3 corners[3];
    uint32_t piece;
} PieceFace;

// The plan of a joint's copies.
typedef struct Bond {
    Entry entry;
    const char *pieces[2];
    WorldPose frame; // in the kit's
    Glue *glue;
    float duration;
} Bond;

// Starts zeroed. Its lists are in the reader's arena.
typedef struct Pieces {
    Piece *items;
    const Bond *bonds;
    uint32_t count, bond_count;
} Pieces;

bool build_pieces(Builder *builder, const TopSpec *kit, const char *name, const MaterialScope *materials,
                  Pieces *pieces);
bool build_bonds(Builder *builder, const GlueSpec *spec, const PieceFace *faces, uint32_t face_count,
                 Pieces *pieces);
void build_bond_joint(Builder *builder, const Copy *copy, SceneJoint *joint);
