// Makes one tree of a scenario file, the files that it includes, its kits' files and the overrides.
#pragma once

#include "formats/asset/bytes.h"
#include "formats/scenario/reader.h"

// Takes the bytes over. The result is a mapping.
bool compose_scenario(Reader *reader, const char *path, Bytes *bytes, ScenarioOptions options, Node *root);
