// Loads scenarios in a COMMAND_SUITE's scratch folder, and looks at what is said of them.
#pragma once

#include "tests/support/assets.h"
#include "tests/support/command.h"
#include "tests/support/scenario.h"

// Every diagnostic as a line, until the test ends. Fails the test unless loading ends in `result`.
const char *loading_said(const char *yaml, ErrorKind result);
// Loads with overrides, of which the last is NULL. The result of loading must be `result`.
Scenario loading_with(const char *yaml, const char *const *overrides, ErrorKind result);
// Of a scenario that must load.
uint64_t loading_hash(const char *yaml);

// A scenario, and a part of the one line that must be said of it.
typedef struct Saying {
    const char *yaml, *said;
} Saying;

void loading_expect(const Saying *sayings, size_t count, ErrorKind result);

#define expect_near(a, b)                                                                                      \
    cr_expect_float_eq(a, b, 1e-5 * (1 + fabs((double)(b))), "%s is %g, not %g", #a, (double)(a), (double)(b))
#define expect_vector(vector, a, b, c)                                                                         \
    do {                                                                                                       \
        expect_near((vector).x, a);                                                                            \
        expect_near((vector).y, b);                                                                            \
        expect_near((vector).z, c);                                                                            \
    } while (0)
