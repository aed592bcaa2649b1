#include "sim/compute/opencl.h"

#include <dlfcn.h>
#include <string.h>

#include "sim/compute/device.h"

// Among all that is loaded, so that a preloaded checker or profiler comes first.
static bool find_call(const char *name, void *member) {
    void *call = dlsym(RTLD_DEFAULT, name);
    memcpy(member, &call, sizeof call);
    return call != NULL;
}

#define FIND_CALL(name) &&find_call("cl" #name, &cl->name)

bool opencl_load(OpenCl *cl) {
    return dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL) EACH_OPENCL_CALL(FIND_CALL);
}

const char *opencl_describe(cl_int code) {
    switch (code) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
        return "it ran out of memory";
    case CL_OUT_OF_HOST_MEMORY:
        return "its driver ran out of memory";
    case CL_DEVICE_NOT_AVAILABLE:
        return "it is busy or switched off";
    default:
        return "its driver reported a fault";
    }
}

// A processor or an emulator may claim to be of every type.
static bool is_gpu(cl_device_type type) { return (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU); }

static bool add_device(const OpenCl *cl, DeviceList *list, cl_platform_id platform, cl_device_id id) {
    size_t sizes[2] = {0};
    cl_device_type type = 0;
    cl_ulong memory = 0;
    cl_bool shared = CL_FALSE;
    if (cl->GetDeviceInfo(id, CL_DEVICE_NAME, 0, NULL, &sizes[0]) ||
        cl->GetPlatformInfo(platform, CL_PLATFORM_NAME, 0, NULL, &sizes[1]))
        return true;
    char *name = arena_allocate(&list->arena, sizes[0] + 1, 1),
         *driver = arena_allocate(&list->arena, sizes[1] + 1, 1);
    if (!name || !driver) return false;
    cl->GetDeviceInfo(id, CL_DEVICE_NAME, sizes[0], name, NULL);
    cl->GetPlatformInfo(platform, CL_PLATFORM_NAME, sizes[1], driver, NULL);
    cl->GetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    cl->GetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
    cl->GetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shared, &shared, NULL);
    return ARRAY_PUSH(list->devices, (DeviceInfo){name, driver, memory, is_gpu(type), !shared, id});
}

static bool add_platform(const OpenCl *cl, DeviceList *list, cl_platform_id platform) {
    cl_uint count = 0;
    if (cl->GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count)) return true;
    cl_device_id *ids = arena_allocate(&list->arena, count, sizeof *ids);
    if (!ids) return false;
    if (cl->GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids, NULL)) return true;
    for (cl_uint i = 0; i < count; i++)
        if (!add_device(cl, list, platform, ids[i])) return false;
    return true;
}

bool devices_list(DeviceList *list) {
    OpenCl cl;
    cl_uint count = 0;
    if (!opencl_load(&cl) || cl.GetPlatformIDs(0, NULL, &count)) return true;
    cl_platform_id *platforms = arena_allocate(&list->arena, count, sizeof *platforms);
    if (!platforms) return false;
    if (cl.GetPlatformIDs(count, platforms, NULL)) return true;
    for (cl_uint i = 0; i < count; i++)
        if (!add_platform(&cl, list, platforms[i])) return false;
    return true;
}

void devices_free(DeviceList *list) {
    ARRAY_FREE(list->devices);
    arena_free(&list->arena);
}
