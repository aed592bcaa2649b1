// Lines of scenarios and readings that the cloth tests share.
#pragma once

#include "tests/support/command.h"
#include "tests/support/trial.h"

// A metre square of 11 by 11 vertices, as the start of an entry.
#define SHEET "{name: sheet, grid: {size: [1, 1], cells: [10, 10]}, "
#define LINK_SHEET SHEET "model: links, "
#define LEVEL "rotation: [-90, 0, 0], "
#define CALM "damping: 0.3, "
#define RIM "pins: [{edge: top}, {edge: bottom}, {edge: left}, {edge: right}], "

enum { TOP_MIDDLE = 5, SHEET_MIDDLE = 60, HEM_MIDDLE = 115, SHEET_VERTICES = 121 };

// Cloths are numbered in the order of their names. A state lasts until the next step.
ClothState cloth_state(Trial *trial, uint32_t cloth);
DVec3 cloth_point(ClothState state, uint32_t vertex);
// Of the first cloth.
DVec3 cloth_vertex(Trial *trial, uint32_t vertex);
ClothSummary cloth_summary(const Trial *trial);
// Of all bodies and cloths: kinetic, potential and elastic.
double whole_energy(Trial *trial);

// Where a mesh's vertex is, given its shares of the way across and down.
typedef Vec3 MeshShape(float across, float down);
Vec3 mesh_square(float across, float down);

typedef struct MeshPlan {
    uint32_t columns, rows; // of cells
    MeshShape *shape;
    bool triangles;
    bool turned_texture; // v runs along the rows; otherwise there are no UVs
} MeshPlan;

// An OBJ file whose vertices are in the order of a grid's.
void mesh_write(const char *path, MeshPlan plan);
