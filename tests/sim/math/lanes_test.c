#include <criterion/criterion.h>

#include "tests/sim/math/lanes.h"

Test(math_lanes, every_back_end_agrees_with_scalars) {
    cr_assert(isa_is_available(ISA_PORTABLE) && isa_is_available(isa_fastest()));
    for (Isa isa = 0; isa < ISA_COUNT; isa++) {
        const char *difference = NULL;
        for (uint64_t seed = 0; isa_is_available(isa) && !difference && seed < 500; seed++)
            difference = WIDE_PICK(isa, lanes_first_difference)(seed);
        cr_expect_null(difference, "%s: %s", isa_name(isa), difference);
    }
}
