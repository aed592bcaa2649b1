// Applies overrides, each "PATH=YAML", to a scenario's tree.
#pragma once

#include "formats/scenario/key.h"
#include "formats/scenario/reader.h"

// An override that names a file acts before such files are read; the others after, so as to reach into them.
// `up` is early too, as defaults depend on it.
typedef enum OverrideStage { OVERRIDE_INCLUDE, OVERRIDE_KIT_FILE, OVERRIDE_VALUE } OverrideStage;

bool override_apply(Reader *reader, Node *root, ScenarioOptions options, OverrideStage stage);
// The key of the mapping that `key` excludes, as `steps` does `duration`; or NULL.
const char *override_rival(const Section *section, const Key *key, const Node *mapping);
// The entry whose name starts the path, or else the one at the index that does; or NULL. A name may hold dots.
// `length` is that of the name or the index.
Node *override_find_entry(const Node *list, const char *path, size_t *length);
