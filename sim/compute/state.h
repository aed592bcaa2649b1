// A device that is open.
#pragma once

#include "sim/compute/desk.h"
#include "sim/compute/device.h"
#include "sim/compute/opencl.h"

// The first slab starts with the desk, and then has room for a parcel: the bytes of many transfers, followed by
// the table of their pieces. The host has such room too, in memory that the device can reach.
enum { LARGEST_PARCEL = 16 << 20, PIECE_BYTES = 32 << 10 };

typedef struct DeviceSlab {
    cl_mem buffer;
    uint64_t address, size;
} DeviceSlab;

typedef struct DeviceKernel {
    cl_kernel kernel;
    uint32_t slabs; // that it has been given
} DeviceKernel;

typedef struct TimedLaunch {
    cl_event event;
    size_t kernel;
} TimedLaunch;

typedef struct Transfer {
    char *host;
    uint64_t address;
    uint32_t size, offset; // the second is in the parcel
} Transfer;

typedef ARRAY(Transfer) Transfers;

struct Device {
    OpenCl cl;
    DeviceOptions options;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    ARRAY(DeviceKernel) kernels; // as in `use`
    ARRAY(TimedLaunch) timings;
    DeviceUse use;
    const char *fault;
    char reason[96]; // for a fault that has a number

    DeviceSlab slabs[DEVICE_SLABS];
    uint32_t slab_count;
    uint64_t slab_sum;             // of their terms
    uint64_t used;                 // of the last
    uint64_t memory, largest_slab; // that it allows
    uint64_t launches;             // as the desk should count them
    DeviceDesk desk;               // as of the last wait

    Transfers sends, fetches;
    size_t parcel_bytes;
    cl_mem staging_buffer;
    char *staging;
    size_t staged; // what the device may still be reading of it
};

// Whether a call has succeeded, and the device still works.
bool device_check(Device *device, cl_int code);
// A launch that leaves the transfers as they are.
void device_enqueue(Device *device, const char *name, uint32_t teams, const void *argument, size_t size);
// Once the queue is empty.
void device_book_timings(Device *device);
// Makes the first slab, and the host's room for parcels.
bool device_prepare_memory(Device *device);
