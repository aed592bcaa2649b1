// The runs that --sweep asks for: every combination of its keys' values, the last key changing fastest.
#pragma once

#include "cli/console/print.h"

enum { MAX_RUNS = 1000000 };

typedef struct SweptKey {
    const char *path;
    TextArray values;
    const char **overrides; // "PATH=VALUE" for each value
    size_t stride;          // the combinations from one value to the next
} SweptKey;

// Starts zeroed.
typedef struct Sweep {
    SweptKey *keys;
    size_t key_count;
    size_t size; // its combinations: 1 when there are no keys
    Arena arena;
} Sweep;

// Each flag is "PATH=A,B,…", in which a value may be a range. Call sweep_free whatever it returns.
bool sweep_parse(Sweep *sweep, const TextArray *flags, Error *error);
void sweep_free(Sweep *sweep);

// Which of its values the key has in that combination.
static inline size_t sweep_choice(const SweptKey *key, size_t combination) {
    return combination / key->stride % key->values.count;
}

static inline const char *sweep_value(const Sweep *sweep, size_t key, size_t combination) {
    return sweep->keys[key].values.items[sweep_choice(&sweep->keys[key], combination)];
}
