// Cues: entries of the timeline that come while a scenario runs, from a controller.
//
// They are checked and built as the scenario's own entries were, so what loading knew is kept for them.
#pragma once

#include "formats/scenario/scenario.h"

// Gives the scene, which is a shallow copy of the scenario's, a timeline with room for cues. Call it before a
// world is made of that copy, which must then stay where it is. False when memory runs out.
bool cues_attach(Cues *cues, Scene *scene);

// Takes a JSON list of entries without `at`, for each step in turn, and gives the indices of their actions in
// the timeline. These are valid until the next call. A list that is wrong is ERROR_INPUT.
bool cues_take(Cues *cues, const char *json, size_t size, uint32_t step, IndexSet *actions, Error *error);
// The first warning that any has had, or NULL.
const char *cues_warning(const Cues *cues);

// Whether the text is a JSON list of nothing but objects.
bool cues_look_like(const char *json, size_t size);
