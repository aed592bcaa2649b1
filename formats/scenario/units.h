// Finds the units of the keys that are swept. Each key defines its own, but some depend on their joint's axis.
#pragma once

#include "formats/scenario/reader.h"

// Follows the path of each swept override through the checked tree.
void units_find_keys(Reader *reader, const Node *root, ScenarioOptions options);
// Building tells what axis a value, or each of a mapping's values, is for.
void units_note_axis(Reader *reader, const Node *node, bool angular);
// Gives the scenario its `swept_units`.
void units_settle(Reader *reader);
