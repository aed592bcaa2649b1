// What every kind of obstacle does to the particles that meet it.
#pragma once

#include "sim/cloth/points_wide.h"
#include "sim/cloth/sheet.h"

// Cloth keeps at least this far from a surface with no inside, or it could not tell which side it is on.
#define CLOTH_LEAST_CLEARANCE 1e-4F

typedef struct WideContact {
    WideMask hit;
    Wide3 normal;
    Wide depth;   // how far the particle must move along the normal
    Wide3 travel; // of the particle against the surface, in this iteration
} WideContact;

// Coulomb's law on positions: the slip is undone, up to the friction coefficient times the push. The part of
// the depth that was there before the iteration is removed without giving any speed.
WIDE_INLINE void contact_respond(TileWork *work, size_t first, WideContact contact) {
    const ClothSheet *sheet = work->sheet;
    Wide depth = wide_keep(contact.hit, contact.depth), along = wide3_dot(contact.travel, contact.normal);
    Wide buried = wide_clamp(depth + wide_keep(contact.hit, along), WIDE_ZERO, depth);
    Wide3 slip = wide3_sub_scaled(contact.travel, contact.normal, along);
    Wide grip = wide_min(depth * sheet->source->friction * wide3_inverse_length(slip), wide_splat(1));
    Wide3 push = wide3_sub_scaled(wide3_scale(contact.normal, depth), slip, grip);
    points_store(sheet->position, first, wide3_add(points_load(sheet->position, first), push));
    points_store(sheet->previous, first,
                 wide3_add_scaled(points_load(sheet->previous, first), contact.normal, buried));
}

// A patch against the facets that have been found for it. Gives the deepest push.
WIDE_DECLARE(float, facets_collide, (TileWork * work, const Obstacle *obstacle, const MeshPatch *patch));
// Adds the particles of a block whose ways cross one of those facets.
WIDE_DECLARE(void, facets_add_crossing, (const TileWork *work, size_t first, WideMask *lanes));
