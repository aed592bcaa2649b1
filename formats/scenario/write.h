// Writes a checked tree as YAML, in the order of the tables, with defaults filled in and shorthands widened.
#pragma once

#include "formats/scenario/reader.h"

typedef enum WriteStyle {
    WRITE_FOR_PEOPLE, // a scenario that gives the same scene from any folder
    WRITE_FOR_BINDING // what libcyaml reads rightly: flat rows, and choices and colours as numbers
} WriteStyle;

// Text for free(), or NULL when memory runs out.
char *write_scenario(Reader *reader, const Node *root, WriteStyle style);
