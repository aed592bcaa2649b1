// Runs a scene's raycasts, sweeps and overlaps against the rigid bodies.
#pragma once

#include "sim/rigid/view.h"

typedef struct Queries Queries;

// NULL when memory runs out.
Queries *queries_create(const Scene *scene, Isa isa, Tasks *tasks);
void queries_destroy(Queries *queries);

// Replaces `hits` with those of the queries that are due at `step`: in the queries' order, then by distance and
// body. A body is hit once, and a query that hits none gives a miss. Triggers and disabled bodies are never
// hit. False when memory runs out.
bool queries_run(Queries *queries, const Rigid *rigid, uint32_t step, QueryHitArray *hits);
