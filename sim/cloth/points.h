// Particles' coordinates as three arrays, read eight at a time in blocks.
#pragma once

#include <string.h>

#include "sim/base/memory.h"
#include "sim/math/isa.h"
#include "sim/math/vector.h"

// Particle i is lane i % 8 of block i / 8. A spare block follows the last, for loads that start between blocks.
typedef struct Points {
    float *x, *y, *z;
} Points;

static inline Vec3 points_get(Points points, uint32_t i) {
    return (Vec3){points.x[i], points.y[i], points.z[i]};
}

static inline void points_set(Points points, uint32_t i, Vec3 value) {
    points.x[i] = value.x;
    points.y[i] = value.y;
    points.z[i] = value.z;
}

static inline void points_move(Points points, uint32_t i, Vec3 by) {
    points_set(points, i, vec3_add(points_get(points, i), by));
}

static inline void points_copy(Points to, Points from, IndexSpan span) {
    size_t size = (span.end - span.begin) * sizeof(float);
    memcpy(to.x + span.begin, from.x + span.begin, size);
    memcpy(to.y + span.begin, from.y + span.begin, size);
    memcpy(to.z + span.begin, from.z + span.begin, size);
}

// One zeroed number for each particle, or NULL.
static inline float *points_allocate_numbers(Arena *arena, uint32_t blocks) {
    return arena_allocate(arena, (size_t)blocks + 1, sizeof(Wide));
}

static inline bool points_allocate(Points *points, Arena *arena, uint32_t blocks) {
    points->x = points_allocate_numbers(arena, blocks);
    points->y = points_allocate_numbers(arena, blocks);
    points->z = points_allocate_numbers(arena, blocks);
    return points->x && points->y && points->z;
}
