// The instruction sets that the 8-lane kernels are compiled for, and the choice among them at run time.
#pragma once

#include "sim/base/dialect.h"

typedef enum Isa { ISA_PORTABLE, ISA_AVX2, ISA_NEON, ISA_COUNT } Isa;

const char *isa_name(Isa isa);
// Whether this build has the back end and this processor can run it.
bool isa_is_available(Isa isa);
Isa isa_fastest(void);

enum { LANES = 8 };

#ifndef DEVICE
// Eight floats. + - * / work lane by lane, also with a plain float on one side, and [i] is one lane.
// Any file may store these; only a *_wide.c file computes with them (sim/math/wide.h).
typedef float Wide __attribute__((vector_size(32), aligned(32), may_alias));
// Eight integers, with C's operators. As a mask, each lane is all ones or all zeros.
typedef int32_t WideInt __attribute__((vector_size(32), aligned(32), may_alias));
typedef uint32_t WideBits __attribute__((vector_size(32), aligned(32), may_alias));
#else
typedef float Wide;
typedef int32_t WideInt;
#endif
typedef WideInt WideMask;

typedef struct Wide3 {
    Wide x, y, z;
} Wide3;
typedef struct Wide4 {
    Wide x, y, z, w;
} Wide4;

// The three columns.
typedef struct WideMat3 {
    Wide3 x, y, z;
} WideMat3;
typedef struct WideSymmetric {
    Wide xx, yy, zz, xy, xz, yz;
} WideSymmetric;

// A kernel that also runs on a device computes with WIDE_WIDTH of a batch's eight lanes, from FIRST_LANE on.
// What it stores are Lanes, of which OWN gives those. WIDE_LANE is one of them, by its number in the batch.
#ifndef DEVICE
enum { WIDE_WIDTH = LANES, FIRST_LANE = 0 };
typedef Wide Lanes;
typedef WideInt LaneInts;
typedef Wide3 Lanes3;
#define LANES_FROM(lanes, first) (*((void)(first), &(lanes)))
#define WIDE_LANE(wide, lane) ((wide)[lane])
#else
enum { WIDE_WIDTH = 1 };
#define FIRST_LANE ((int)get_local_id(0) & (LANES - 1))
typedef float Lanes[LANES] __attribute__((aligned(32)));
typedef int32_t LaneInts[LANES] __attribute__((aligned(32)));
typedef struct Lanes3 {
    Lanes x, y, z;
} Lanes3;
#define LANES_FROM(lanes, first) ((lanes)[first])
#define WIDE_LANE(wide, lane) (wide)
#endif
#define OWN(lanes) LANES_FROM(lanes, FIRST_LANE)

// A kernel is declared with WIDE_DECLARE(void, name, (int count)), defined in a *_wide.c file as
// `void WIDE(name)(int count)`, and called as WIDE_PICK(isa, name)(8), or as WIDE(name)(8) from another kernel.
#define WIDE_DECLARE(Result, name, parameters)                                                                 \
    Result name##_portable parameters;                                                                         \
    Result name##_avx2 parameters;                                                                             \
    Result name##_neon parameters

#if defined(__x86_64__)
#define WIDE_PICK(isa, name) ((isa) == ISA_AVX2 ? name##_avx2 : name##_portable)
#elif defined(__aarch64__)
#define WIDE_PICK(isa, name) ((isa) == ISA_NEON ? name##_neon : name##_portable)
#else
#define WIDE_PICK(isa, name) ((void)(isa), name##_portable)
#endif
