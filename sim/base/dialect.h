// What lets one text be both C17 and, where DEVICE is defined, OpenCL C 1.2.
#pragma once

#ifndef DEVICE

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Marks a pointer into memory that all the items of a kernel share. Any other is to an item's own variables.
#define GLOBAL
// A pointer that no kernel follows.
#define HOST(Type) Type *

#else

#pragma OPENCL FP_CONTRACT OFF

#define GLOBAL __global
#define HOST(Type) ulong

#define uint8_t uchar
#define int32_t int
#define uint32_t uint
#define uint64_t ulong
#define UINT32_MAX UINT_MAX
#define NULL 0
#define assert(condition) ((void)0)
#define fabsf fabs
#define floorf floor
#define fmaf fma
#define sqrtf sqrt
#define __builtin_popcount(bits) ((int)popcount((uint)(bits)))
#define __builtin_popcountll(bits) ((int)popcount((ulong)(bits)))
#define __builtin_ctz(bits) __builtin_popcount(((bits) & -(bits)) - 1)
#define __builtin_ctzll(bits) __builtin_popcountll(((bits) & -(bits)) - 1)
#define offsetof __builtin_offsetof

#endif
