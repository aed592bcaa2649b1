// Opens a device, and launches its kernels.
#include "sim/compute/state.h"

#include <stdio.h>
#include <string.h>

#include "sim/base/hash.h"
#include "sim/compute/exact.h"

enum { EXACT_CASES = 4096 };

const char *device_fault(const Device *device) { return device->fault; }
const DeviceUse *device_use(const Device *device) { return &device->use; }

bool device_give_up(Device *device, const char *reason) {
    if (!device->fault) device->fault = reason;
    return false;
}

bool device_check(Device *device, cl_int code) {
    if (code == CL_SUCCESS || device->fault) return !device->fault;
    snprintf(device->reason, sizeof device->reason, "%s (OpenCL error %d)", opencl_describe(code), code);
    return device_give_up(device, device->reason);
}

static bool find_kernel(Device *device, const char *name, size_t *index) {
    DeviceUse *use = &device->use;
    for (*index = 0; *index < use->kernels.count; ++*index)
        if (strcmp(use->kernels.items[*index].name, name) == 0) return true;
    if (!ARRAY_RESERVE(device->kernels, *index + 1) || !ARRAY_RESERVE(use->kernels, *index + 1))
        return device_check(device, CL_OUT_OF_HOST_MEMORY);
    cl_int code;
    cl_kernel kernel = device->cl.CreateKernel(device->program, name, &code);
    return device_check(device, code) && ARRAY_PUSH(device->kernels, (DeviceKernel){kernel, 0}) &&
           ARRAY_PUSH(use->kernels, (KernelUse){.name = name});
}

// Those that are not there yet are null pointers.
static bool give_slabs(Device *device, DeviceKernel *kernel) {
    if (kernel->slabs == device->slab_count) return true;
    kernel->slabs = device->slab_count;
    for (uint32_t i = 0; i < DEVICE_SLABS; i++)
        device_check(device,
                     device->cl.SetKernelArg(kernel->kernel, 2 + i, sizeof(cl_mem), &device->slabs[i].buffer));
    return device_check(device,
                        device->cl.SetKernelArg(kernel->kernel, 1, sizeof device->slab_sum, &device->slab_sum));
}

void device_enqueue(Device *device, const char *name, uint32_t teams, const void *argument, size_t size) {
    size_t index, items = device->options.team_items, all = items * teams;
    if (device->fault || !teams || !find_kernel(device, name, &index)) return;
    DeviceKernel *kernel = &device->kernels.items[index];
    KernelArgument words = {0};
    assert(size <= sizeof words);
    memcpy(&words, argument, size);
    TimedLaunch launch = {.kernel = index};
    bool timed = device->options.timed && ARRAY_RESERVE(device->timings, device->timings.count + 1);
    if (!give_slabs(device, kernel) ||
        !device_check(device, device->cl.SetKernelArg(kernel->kernel, 0, sizeof words, &words)) ||
        !device_check(device, device->cl.EnqueueNDRangeKernel(device->queue, kernel->kernel, 1, NULL, &all,
                                                              &items, 0, NULL, timed ? &launch.event : NULL)))
        return;
    device->use.kernels.items[index].launches++;
    device->launches++;
    if (timed) device->timings.items[device->timings.count++] = launch;
}

void device_book_timings(Device *device) {
    const OpenCl *cl = &device->cl;
    for (const TimedLaunch *next = device->timings.items; next < ARRAY_END(device->timings); next++) {
        cl_ulong start, end;
        if (!cl->GetEventProfilingInfo(next->event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) &&
            !cl->GetEventProfilingInfo(next->event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
            device->use.kernels.items[next->kernel].seconds += (double)(end - start) * 1e-9;
        cl->ReleaseEvent(next->event);
    }
    device->timings.count = 0;
}

static bool read_limits(Device *device, cl_device_id id) {
    const OpenCl *cl = &device->cl;
    cl_uint bits = 0;
    size_t most_items = 0;
    cl->GetDeviceInfo(id, CL_DEVICE_ADDRESS_BITS, sizeof bits, &bits, NULL);
    cl->GetDeviceInfo(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof most_items, &most_items, NULL);
    cl->GetDeviceInfo(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof device->largest_slab, &device->largest_slab,
                      NULL);
    uint32_t *items = &device->options.team_items;
    if (!*items)
        for (*items = DEVICE_MOST_ITEMS; *items > most_items && *items > DEVICE_LEAST_ITEMS;) *items /= 2;
    if (bits != 8 * sizeof(void *)) return device_give_up(device, "its addresses are not of 64 bits");
    snprintf(device->reason, sizeof device->reason, "a work group has at most %zu items there, not %u",
             most_items, *items);
    return *items <= most_items || device_give_up(device, device->reason);
}

static bool connect(Device *device, cl_device_id id) {
    cl_int code;
    device->context = device->cl.CreateContext(NULL, 1, &id, NULL, NULL, &code);
    if (!device_check(device, code)) return false;
    device->queue = device->cl.CreateCommandQueue(device->context, id,
                                                  device->options.timed ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    return device_check(device, code);
}

static bool build(Device *device, const DeviceInfo *info, Error *error) {
    cl_device_id id = info->id;
    const OpenCl *cl = &device->cl;
    cl_int code;
    device->program = cl->CreateProgramWithSource(device->context, 1, &device->options.program, NULL, &code);
    if (!device_check(device, code)) return false;
    // A driver that does not promise exact quotients and roots may give them when it is asked, or unasked if it
    // refuses that. The test of arithmetic decides.
    const char *const wishes[] = {"-cl-fp32-correctly-rounded-divide-sqrt", ""};
    for (size_t i = 0; i < COUNT_OF(wishes) && (i == 0 || code != CL_SUCCESS); i++) {
        char flags[128];
        snprintf(flags, sizeof flags, "-w -cl-std=CL1.2 -DTEAM_ITEMS=%u -DON_GPU=%d %s",
                 device->options.team_items, info->gpu, wishes[i]);
        code = cl->BuildProgram(device->program, 1, &id, flags, NULL, NULL);
    }
    if (code != CL_BUILD_PROGRAM_FAILURE) return device_check(device, code);
    size_t size = 0;
    cl->GetProgramBuildInfo(device->program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = memory_allocate(size + 1, 1);
    if (log) cl->GetProgramBuildInfo(device->program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set(error, ERROR_RUN, "its compiler refused the kernels: %s", log ? log : "");
    free(log);
    return false;
}

// Any bits, numbers near 1, and the few that have rules of their own.
static float awkward_float(uint64_t *random) {
    const float odd[] = {0.0F, -0.0F, 1, -1, INFINITY, NAN, 0x1p-126F, 0x1p-149F};
    uint64_t bits = random_next(random);
    float any;
    memcpy(&any, &bits, sizeof any);
    return bits >> 62 == 0   ? odd[bits % COUNT_OF(odd)]
           : bits >> 62 == 1 ? any
                             : (float)random_between(random, -2, 2);
}

static bool is_same(float a, float b) { return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b); }

static bool test_arithmetic(Device *device) {
    size_t size = EXACT_CASES * sizeof(ExactCase);
    ExactCase *cases = memory_allocate(1, size);
    ExactTest test = {device_allocate(device, size), EXACT_CASES};
    if (!cases) return device_check(device, CL_OUT_OF_HOST_MEMORY);
    uint64_t random = 0;
    for (ExactCase *next = cases; next < cases + EXACT_CASES; next++) {
        next->a = awkward_float(&random);
        next->b = awkward_float(&random);
        next->c = awkward_float(&random);
    }
    device_send(device, test.cases, cases, size);
    device_launch(device, "test_arithmetic", 1, &test, sizeof test);
    device_fetch(device, cases, test.cases, size);
    bool same = device_wait(device);
    for (const ExactCase *next = cases; same && next < cases + EXACT_CASES; next++) {
        ExactCase own = *next;
        exact_work_out(&own);
        for (int i = 0; i < EXACT_RESULTS; i++) same &= is_same(own.results[i], next->results[i]);
    }
    free(cases);
    return same || device_give_up(device, "its arithmetic is not exact");
}

Device *device_open(const DeviceInfo *info, DeviceOptions options, Error *error) {
    Device *device = memory_allocate(1, sizeof *device);
    if (!device) {
        error_no_memory(error);
        return NULL;
    }
    device->options = options;
    device->memory = info->memory;
    if ((opencl_load(&device->cl) || device_give_up(device, "its driver cannot be loaded")) &&
        read_limits(device, info->id) && connect(device, info->id) && build(device, info, error) &&
        device_prepare_memory(device) && test_arithmetic(device))
        return device;
    if (device->fault) error_set(error, ERROR_RUN, "%s", device->fault);
    device_close(device);
    return NULL;
}

void device_close(Device *device) {
    if (!device) return;
    const OpenCl *cl = &device->cl;
    if (device->staging)
        cl->EnqueueUnmapMemObject(device->queue, device->staging_buffer, device->staging, 0, NULL, NULL);
    if (device->queue) cl->Finish(device->queue);
    device_book_timings(device);
    for (size_t i = 0; i < device->kernels.count; i++) cl->ReleaseKernel(device->kernels.items[i].kernel);
    for (uint32_t i = 0; i < device->slab_count; i++) cl->ReleaseMemObject(device->slabs[i].buffer);
    if (device->staging_buffer) cl->ReleaseMemObject(device->staging_buffer);
    if (device->program) cl->ReleaseProgram(device->program);
    if (device->queue) cl->ReleaseCommandQueue(device->queue);
    if (device->context) cl->ReleaseContext(device->context);
    ARRAY_FREE(device->kernels);
    ARRAY_FREE(device->timings);
    ARRAY_FREE(device->use.kernels);
    ARRAY_FREE(device->sends);
    ARRAY_FREE(device->fetches);
    free(device);
}
