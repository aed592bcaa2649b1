// A GPU, or any other device of OpenCL, that runs teams (see team.h).
//
// A pointer that it gives is an address on the device, which the host may add to but never follow. After a
// fault every call does nothing, and those that can fail do.
#pragma once

#include "sim/base/error.h"
#include "sim/tasks/tasks.h"

#include "sim/base/memory.h"

typedef struct DeviceInfo {
    const char *name, *driver;
    uint64_t memory; // bytes
    bool gpu;
    bool discrete; // its memory is its own
    void *id;
} DeviceInfo;

// Starts zeroed.
typedef struct DeviceList {
    ARRAY(DeviceInfo) devices;
    Arena arena;
} DeviceList;

// Without a driver there are none. False when memory runs out.
bool devices_list(DeviceList *list);
void devices_free(DeviceList *list);

typedef struct Device Device;

typedef struct DeviceOptions {
    const char *program; // OpenCL C, which includes kernels.cl
    uint32_t team_items; // a power of two from DEVICE_LEAST_ITEMS to DEVICE_MOST_ITEMS, or 0 for its best
    bool timed;          // its kernels are
    Tasks *tasks;        // for large transfers; may be NULL
} DeviceOptions;

enum { DEVICE_LEAST_ITEMS = 16, DEVICE_MOST_ITEMS = 256 };

// Builds the program, and tests the device's arithmetic. NULL, with the reason, if it cannot be used.
Device *device_open(const DeviceInfo *info, DeviceOptions options, Error *error);
// NULL is allowed.
void device_close(Device *device);
// Why it has stopped working, or NULL.
const char *device_fault(const Device *device);
// Stops it, for a reason whose text outlasts it. Returns false.
bool device_give_up(Device *device, const char *reason);

// Room that lasts as long as the device, and is not zeroed; or NULL.
void *device_allocate(Device *device, size_t size);
// Transfers are gathered, and made together. What is sent is read at the next launch or wait, and must last
// until then. What is fetched is there after the next wait, and no launch may come between.
void device_send(Device *device, const void *to, const void *from, size_t size);
void device_fetch(Device *device, void *to, const void *from, size_t size);
bool device_wait(Device *device);
// `kernel` is a constant text.
void device_launch(Device *device, const char *kernel, uint32_t teams, const void *argument, size_t size);
// After a wait: whether a kernel has lacked room for its lists. There is then more, and it can be run again.
bool device_ran_short(Device *device);

typedef struct KernelUse {
    const char *name;
    uint64_t launches;
    double seconds; // if it is timed
} KernelUse;

typedef struct DeviceTraffic {
    uint64_t sent, fetched, memory; // bytes
    uint64_t waits;
} DeviceTraffic;

typedef struct DeviceUse {
    ARRAY(KernelUse) kernels;
    DeviceTraffic traffic;
} DeviceUse;

const DeviceUse *device_use(const Device *device);
