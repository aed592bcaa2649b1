// Which device a run gives its fabrics to, and what came of that.
#pragma once

#include "formats/text.h"
#include "sim/world.h"

typedef struct DeviceWish {
    const char *name;    // as --device has it
    uint32_t team_items; // or 0
} DeviceWish;

// `name` may be NULL. Fails if a device is asked for that is not there.
bool device_wish_read(DeviceWish *wish, const char *name, uint32_t team_items, Error *error);

// Starts zeroed.
typedef struct RunDevice {
    DeviceList list;
    const DeviceInfo *info; // or NULL
    Device *device;         // NULL too if it could not be opened,
    Error refusal;          // and then why
    size_t idle_launches;   // that opening it took
    uint32_t failed_step;   // or 0
} RunDevice;

typedef struct DeviceRecord {
    const char *name; // NULL if no device had a part in the run
    bool failed;
    const KernelUse *kernels;
    size_t kernel_count;
    DeviceTraffic traffic;
} DeviceRecord;

// The first and the last return false when memory runs out. A device that cannot be used is no failure.
bool run_device_start(RunDevice *run, DeviceWish wish, DeviceOptions options, const Scene *scene, World *world);
// After each step.
void run_device_watch(RunDevice *run, uint32_t step);
// Once the world is gone: closes the device, and warns if it has failed. The arena owns the record.
bool run_device_end(RunDevice *run, const char *path, Text *messages, DeviceRecord *record, Arena *arena);
