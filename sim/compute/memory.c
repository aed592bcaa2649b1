// A device's memory, and transfers to and from it.
//
// A transfer costs as much as a launch, however small it is. So many go as one parcel, which a kernel unpacks
// or packs on the device.
#include "sim/compute/state.h"

#include <string.h>

// A parcel takes at most this part of a device's memory, and the first pool that part of a parcel.
enum { MEMORY_PER_PARCEL = 1024, PARCEL_PER_POOL = 16, PARCEL_GRAIN = 16 };
// A parcel that is smaller than this is copied by one thread.
enum { LEAST_SHARED_BYTES = 1 << 20 };

#define MOVED "its driver moved its memory"

static uint64_t round_up(uint64_t size, uint64_t grain) { return (size + grain - 1) / grain * grain; }

static bool write_desk(Device *device) {
    device->launches = 0;
    return !device->fault && device_check(device, device->cl.EnqueueWriteBuffer(
                                                      device->queue, device->slabs[0].buffer, CL_TRUE, 0,
                                                      sizeof device->desk, &device->desk, 0, NULL, NULL));
}

// Waits for the start of the first slab. A driver need not report here that earlier kernels have died.
static bool read_from_desk(Device *device, void *to, size_t size) {
    const DeviceDesk *desk = to;
    if (device->fault ||
        !device_check(device, device->cl.EnqueueReadBuffer(device->queue, device->slabs[0].buffer, CL_TRUE, 0,
                                                           size, to, 0, NULL, NULL)))
        return false;
    if (desk->launches != device->launches) return device_give_up(device, "it has not run all its kernels");
    return !desk->moved || device_give_up(device, MOVED);
}

static bool add_slab(Device *device, uint64_t size) {
    if (device->slab_count == DEVICE_SLABS) return device_check(device, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    cl_int code;
    cl_mem buffer = device->cl.CreateBuffer(device->context, CL_MEM_READ_WRITE, size, NULL, &code);
    if (!device_check(device, code)) return false;
    uint32_t last = device->slab_count++;
    device->slabs[last] = (DeviceSlab){buffer, 0, size};
    if (last == 0) write_desk(device);
    DeviceDesk desk = {0};
    device_enqueue(device, "locate", 1, &desk, 0);
    if (!read_from_desk(device, &desk, sizeof desk)) return false;
    for (uint32_t i = 0; i < last; i++)
        if (desk.slabs[i] != device->slabs[i].address) return device_give_up(device, MOVED);
    device->slabs[last].address = desk.slabs[last];
    device->slab_sum += slab_term(last, desk.slabs[last]);
    device->used = 0;
    device->use.traffic.memory += size;
    return true;
}

// Each slab is as large as all before it, so few are needed; but it leaves half of what the device has left.
void *device_allocate(Device *device, size_t size) {
    uint64_t bytes = round_up(size, POOL_UNIT), held = device->use.traffic.memory,
             spare = device->memory > held ? (device->memory - held) / 2 : 0,
             usual = held < spare ? held : spare;
    if (usual > device->largest_slab) usual = device->largest_slab;
    if (device->fault || (device->used + bytes > device->slabs[device->slab_count - 1].size &&
                          !add_slab(device, bytes > usual ? bytes : usual)))
        return NULL;
    uint64_t address = device->slabs[device->slab_count - 1].address + device->used;
    device->used += bytes;
    void *pointer;
    memcpy(&pointer, &address, sizeof pointer);
    return pointer;
}

// What is left of the old one stays unused.
static bool replace_pool(Device *device, uint64_t bytes) {
    if (bytes / POOL_UNIT > UINT32_MAX / 4) return device_check(device, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    device->desk =
        (DeviceDesk){.pool = (uintptr_t)device_allocate(device, bytes), .size = (uint32_t)(bytes / POOL_UNIT)};
    return write_desk(device);
}

bool device_ran_short(Device *device) {
    uint64_t bytes = 2 * (uint64_t)device->desk.size * POOL_UNIT;
    return device->desk.ran_short &&
           replace_pool(device, bytes < device->largest_slab ? bytes : device->largest_slab);
}

bool device_prepare_memory(Device *device) {
    for (device->parcel_bytes = LARGEST_PARCEL; device->parcel_bytes > 2 * (size_t)PIECE_BYTES &&
                                                device->parcel_bytes * MEMORY_PER_PARCEL > device->memory;)
        device->parcel_bytes /= 2;
    size_t size = sizeof(DeviceDesk) + device->parcel_bytes;
    cl_int code;
    device->staging_buffer = device->cl.CreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
    if (!device_check(device, code)) return false;
    device->staging = device->cl.EnqueueMapBuffer(device->queue, device->staging_buffer, CL_TRUE,
                                                  CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &code);
    if (!device_check(device, code) || !add_slab(device, 2 * size)) return false;
    device->used = size;
    return replace_pool(device, device->parcel_bytes / PARCEL_PER_POOL);
}

static void add_transfer(Device *device, Transfers *transfers, char *host, const void *address, size_t size) {
    for (size_t done = 0; !device->fault && done < size; done += PIECE_BYTES) {
        uint32_t piece = size - done < PIECE_BYTES ? (uint32_t)(size - done) : PIECE_BYTES;
        if (!ARRAY_PUSH(*transfers, (Transfer){host + done, (uintptr_t)address + done, piece, 0}))
            device_check(device, CL_OUT_OF_HOST_MEMORY);
    }
}

void device_send(Device *device, const void *to, const void *from, size_t size) {
    device->use.traffic.sent += size;
    add_transfer(device, &device->sends, (char *)from, to, size);
}

void device_fetch(Device *device, void *to, const void *from, size_t size) {
    device->use.traffic.fetched += size;
    add_transfer(device, &device->fetches, to, from, size);
}

typedef struct Parcel {
    Transfer *pieces;
    uint32_t count;
    size_t bytes; // without the table
    char *staged;
    bool sent;
} Parcel;

// Of as many of the pieces as fit.
static Parcel plan_parcel(const Device *device, Transfer *pieces, const Transfer *end, bool sent) {
    Parcel parcel = {.pieces = pieces, .sent = sent};
    for (Transfer *next = pieces; next < end; next++, parcel.count++) {
        size_t bytes = parcel.bytes + round_up(next->size, PARCEL_GRAIN);
        if (bytes + (parcel.count + 1) * sizeof(DeviceCopy) > device->parcel_bytes) break;
        next->offset = (uint32_t)parcel.bytes;
        parcel.bytes = bytes;
    }
    return parcel;
}

static void copy_piece(void *context, uint32_t task, uint32_t worker) {
    (void)worker;
    const Parcel *parcel = context;
    const Transfer *piece = &parcel->pieces[task];
    char *staged = parcel->staged + piece->offset;
    memcpy(parcel->sent ? staged : piece->host, parcel->sent ? piece->host : staged, piece->size);
}

static void copy_pieces(const Device *device, Parcel *parcel) {
    tasks_run(parcel->bytes < LEAST_SHARED_BYTES ? NULL : device->options.tasks, parcel->count, copy_piece,
              parcel);
}

// Room on the host that no earlier write is still read from.
static char *stage(Device *device, size_t size) {
    if (device->staged + size > device->parcel_bytes) {
        device_check(device, device->cl.Finish(device->queue));
        device->staged = 0;
    }
    char *room = device->staging + device->staged;
    device->staged += round_up(size, PARCEL_GRAIN);
    return room;
}

static void write_staged(Device *device, uint64_t address, const char *staged, size_t size) {
    const DeviceSlab *slab = device->slabs;
    while (address - slab->address >= slab->size) slab++;
    assert(slab < device->slabs + device->slab_count);
    if (!device->fault)
        device_check(device,
                     device->cl.EnqueueWriteBuffer(device->queue, slab->buffer, CL_FALSE,
                                                   address - slab->address, size, staged, 0, NULL, NULL));
}

// Has the device unpack the parcel, or pack it.
static void hand_over(Device *device, Parcel *parcel) {
    uint64_t room = device->slabs[0].address + sizeof(DeviceDesk), table = room + parcel->bytes;
    size_t bytes = parcel->sent ? parcel->bytes : 0, size = bytes + parcel->count * sizeof(DeviceCopy);
    parcel->staged = stage(device, size);
    if (parcel->sent) copy_pieces(device, parcel);
    if (parcel->sent && parcel->count == 1) {
        write_staged(device, parcel->pieces->address, parcel->staged, parcel->pieces->size);
        return;
    }
    for (uint32_t i = 0; i < parcel->count; i++) {
        const Transfer *piece = &parcel->pieces[i];
        uint64_t packed = room + piece->offset;
        DeviceCopy copy = {parcel->sent ? piece->address : packed, parcel->sent ? packed : piece->address,
                           piece->size};
        memcpy(parcel->staged + bytes + i * sizeof copy, &copy, sizeof copy);
    }
    write_staged(device, table - bytes, parcel->staged, size);
    device_enqueue(device, "transfer", parcel->count, &table, sizeof table);
}

static void send_all(Device *device) {
    for (Transfer *next = device->sends.items, *end = ARRAY_END(device->sends); next < end && !device->fault;) {
        Parcel parcel = plan_parcel(device, next, end, true);
        hand_over(device, &parcel);
        next += parcel.count;
    }
    device->sends.count = 0;
}

void device_launch(Device *device, const char *kernel, uint32_t teams, const void *argument, size_t size) {
    assert(device->fault || !device->fetches.count);
    send_all(device);
    device_enqueue(device, kernel, teams, argument, size);
}

// The desk comes with each parcel.
static void receive(Device *device, Parcel *parcel) {
    if (!read_from_desk(device, device->staging, sizeof(DeviceDesk) + parcel->bytes)) return;
    device->staged = 0;
    device->use.traffic.waits++;
    memcpy(&device->desk, device->staging, sizeof device->desk);
    parcel->staged = device->staging + sizeof device->desk;
    copy_pieces(device, parcel);
}

bool device_wait(Device *device) {
    send_all(device);
    Transfer *next = device->fetches.items, *end = ARRAY_END(device->fetches);
    do {
        Parcel parcel = plan_parcel(device, next, end, false);
        if (parcel.count && !device->fault) hand_over(device, &parcel);
        receive(device, &parcel);
        if (parcel.count) next += parcel.count;
    } while (next < end && !device->fault);
    device->fetches.count = 0;
    device_book_timings(device);
    return !device->fault;
}
