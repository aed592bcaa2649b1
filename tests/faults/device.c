// Makes one call of an OpenCL driver go wrong. The linker sends the program's dlsym here.
//
// The kinds are `launch`, `read`, `write` and `buffer`, which fail that call; a kernel's name, which fails that
// launch of it; `dead`, after which launches do nothing and report no fault; and `sloppy`, which has the
// compiler flush tiny numbers to zero and cut other corners. Whatever the kind, buffers start full of rubbish,
// as a GPU's may.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/compute/opencl.h"
#include "tests/faults/faults.h"

static OpenCl driver;

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *all, const size_t *items, cl_uint waits, const cl_event *events,
                     cl_event *event) {
    static bool dead;
    dead = dead || fault_is_due("dead");
    if (dead) return CL_SUCCESS;
    char name[64] = "";
    __typeof__(clGetKernelInfo) *describe = dlsym(RTLD_DEFAULT, "clGetKernelInfo");
    describe(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (fault_is_due("launch") || fault_is_due(name)) return CL_OUT_OF_RESOURCES;
    return driver.EnqueueNDRangeKernel(queue, kernel, dimensions, offset, all, items, waits, events, event);
}

// It leaves rubbish, as a device that dies in a transfer may.
static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                          void *to, cl_uint waits, const cl_event *events, cl_event *event) {
    cl_int code = driver.EnqueueReadBuffer(queue, buffer, blocking, offset, size, to, waits, events, event);
    if (!fault_is_due("read")) return code;
    memset(to, 0xee, size);
    return CL_OUT_OF_RESOURCES;
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           const void *from, cl_uint waits, const cl_event *events, cl_event *event) {
    if (fault_is_due("write")) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return driver.EnqueueWriteBuffer(queue, buffer, blocking, offset, size, from, waits, events, event);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code) {
    host = fault_is_due("buffer") ? NULL : malloc(size);
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (!host) return NULL;
    cl_mem buffer =
        driver.CreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, size, memset(host, 0xff, size), code);
    free(host);
    return buffer;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *flags,
                    void (*done)(cl_program, void *), void *context) {
    char all[256];
    snprintf(all, sizeof all, "%s%s", flags,
             fault_is_due("sloppy") ? " -cl-denorms-are-zero -cl-fast-relaxed-math" : "");
    return driver.BuildProgram(program, count, devices, all, done, context);
}

#define STAND_IN(call, own)                                                                                    \
    if (found && strcmp(name, "cl" #call) == 0) return driver.call = found, own

static __attribute__((noinline)) void *stand_in(const char *name, void *found) {
    STAND_IN(EnqueueNDRangeKernel, launch);
    STAND_IN(EnqueueReadBuffer, read_buffer);
    STAND_IN(EnqueueWriteBuffer, write_buffer);
    STAND_IN(CreateBuffer, create_buffer);
    STAND_IN(BuildProgram, build);
    return found;
}

// A sanitizer's runtime calls this too, before it can check an access or a call of the C library.
__attribute__((no_sanitize("address", "undefined"))) void *
wrapped_dlsym(void *library, const char *name) __asm__("__wrap_dlsym");

WRAP(void *, dlsym, (void *library, const char *name)) {
    void *found = real_dlsym(library, name);
    return name[0] == 'c' && name[1] == 'l' && name[2] < 'a' && name[2] >= 'A' ? stand_in(name, found) : found;
}
