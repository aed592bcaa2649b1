// Checks a tree against the tables of keys.
#pragma once

#include "formats/scenario/reader.h"

// Reports every mistake, and leaves a tree that fits the tables, with shorthands for sections written out.
// What is refused is left out. An entry of a set stays, marked as damaged, so that its name is still known and
// later stages can find their own mistakes in the same run; it may then lack required keys.
void check_scenario(Reader *reader, Node *root);
