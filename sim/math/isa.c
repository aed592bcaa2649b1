#include "sim/math/isa.h"

const char *isa_name(Isa isa) {
    static const char *const names[ISA_COUNT] = {"portable", "avx2", "neon"};
    return names[isa];
}

Isa isa_fastest(void) {
#if defined(__x86_64__)
    bool wide =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    return wide ? ISA_AVX2 : ISA_PORTABLE;
#elif defined(__aarch64__)
    return ISA_NEON;
#else
    return ISA_PORTABLE;
#endif
}

bool isa_is_available(Isa isa) { return isa == ISA_PORTABLE || isa == isa_fastest(); }
