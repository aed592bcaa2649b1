// Makes the scene from the bound structs: spreads kits and repeats, reads files and turns names into indices.
#pragma once

#include "formats/scenario/bind.h"
#include "formats/scenario/build/builder.h"

// Fills the reader's scene, or reports why not. Returns a hash of the files that it read.
uint64_t build_scene(Builder *builder, Reader *reader, const TopSpec *top);
// Harmless on a zeroed builder.
void build_free(Builder *builder);
