// OpenCL, loaded at run time, so that the program runs without it.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "sim/base/memory.h"

// clang-format off
#define EACH_OPENCL_CALL(does) \
    does(GetPlatformIDs) does(GetPlatformInfo) does(GetDeviceIDs) does(GetDeviceInfo) does(CreateContext) \
    does(CreateCommandQueue) does(CreateProgramWithSource) does(BuildProgram) does(GetProgramBuildInfo) \
    does(CreateKernel) does(SetKernelArg) does(CreateBuffer) does(EnqueueMapBuffer) does(EnqueueUnmapMemObject) \
    does(EnqueueReadBuffer) does(EnqueueWriteBuffer) does(EnqueueNDRangeKernel) does(Finish) \
    does(GetEventProfilingInfo) does(ReleaseEvent) does(ReleaseMemObject) does(ReleaseKernel) \
    does(ReleaseProgram) does(ReleaseCommandQueue) does(ReleaseContext)
// clang-format on

#define OPENCL_MEMBER(name) __typeof__(cl##name) *name;

typedef struct OpenCl {
    EACH_OPENCL_CALL(OPENCL_MEMBER)
} OpenCl;

// False if it is not installed. It stays loaded.
bool opencl_load(OpenCl *cl);
// What an error code means.
const char *opencl_describe(cl_int code);
