// NVIDIA's driver, with only functions that CUDA 12.0 has. Its memory is the host's, and its kernels do nothing.
// Define VERSION, such as 12000, and CAPABILITY, such as 90.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, INVALID_IMAGE = 200, NO_BINARY_FOR_GPU = 209, NOT_SUPPORTED = 801 };

#define SUCCEEDS(name) int name() { return 0; }
#define MAKES_HANDLE(name) int name(void **handle) { *handle = (void *)8; return 0; }
#define GIVES(name, value) int name(int *number) { *number = value; return 0; }

SUCCEEDS(cuInit) SUCCEEDS(cuCtxSetCurrent) SUCCEEDS(cuCtxSynchronize) SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(cuEventDestroy_v2) SUCCEEDS(cuEventRecord) SUCCEEDS(cuEventSynchronize) SUCCEEDS(cuGraphDestroy)
SUCCEEDS(cuGraphExecDestroy) SUCCEEDS(cuGraphLaunch) SUCCEEDS(cuLaunchKernel) SUCCEEDS(cuMemHostRegister_v2)
SUCCEEDS(cuMemHostUnregister) SUCCEEDS(cuModuleUnload) SUCCEEDS(cuStreamBeginCapture_v2) SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuStreamWaitEvent) SUCCEEDS(cuTexObjectDestroy)

MAKES_HANDLE(cuCtxGetCurrent) MAKES_HANDLE(cuDevicePrimaryCtxRetain) MAKES_HANDLE(cuEventCreate)
MAKES_HANDLE(cuGraphInstantiateWithFlags) MAKES_HANDLE(cuModuleGetFunction) MAKES_HANDLE(cuStreamCreate)
MAKES_HANDLE(cuStreamCreateWithPriority) MAKES_HANDLE(cuTexObjectCreate)

GIVES(cuDriverGetVersion, VERSION) GIVES(cuDeviceGetCount, 1) GIVES(cuDeviceGet, 0) GIVES(cuFuncGetAttribute, 256)
GIVES(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, 2)

int cuGetErrorString(int status, const char **text) { *text = "the stand-in refuses"; return 0; }
int cuDeviceGetName(char *name, int length) { snprintf(name, length, "Stand-in"); return 0; }
int cuDeviceGetUuid_v2(char *uuid) { memset(uuid, 1, 16); return 0; }
int cuStreamEndCapture(void *stream, void **graph) { *graph = (void *)8; return 0; }

int cuDeviceGetAttribute(int *value, int attribute) {
    enum { TEXTURE_ALIGNMENT = 14, MULTIPROCESSORS = 16, MAJOR = 75, MINOR = 76, FIRST_AFTER_12_0 = 130 };
    *value = attribute == MAJOR ? CAPABILITY / 10 : attribute == MINOR ? CAPABILITY % 10
           : attribute == MULTIPROCESSORS || attribute == TEXTURE_ALIGNMENT ? 8 : 0;
    return attribute < FIRST_AFTER_12_0 ? 0 : INVALID_VALUE;
}

// The code is what nvrtc.c gives.
int cuModuleLoadData(void **module, const char *code) {
    int major, capability;
    *module = (void *)8;
    if (sscanf(code, "%d sm_%d", &major, &capability) != 2 || major > VERSION / 1000) return INVALID_IMAGE;
    return capability == CAPABILITY ? 0 : NO_BINARY_FOR_GPU;
}

int cuEventElapsedTime(float *milliseconds) {
    *milliseconds = 1;
    fputs("the stand-in has timed a launch\n", stderr);
    return 0;
}

int cuMemGetInfo_v2(size_t *available, size_t *all) { *available = *all = 16ull << 30; return 0; }
int cuMemAlloc_v2(void **memory, size_t bytes) { *memory = calloc(bytes, 1); return 0; }
int cuMemFree_v2(void *memory) { free(memory); return 0; }
int cuMemsetD8Async(void *memory, unsigned char value, size_t bytes) { memset(memory, value, bytes); return 0; }
int cuMemHostGetDevicePointer_v2(void **on_gpu, void *on_host) { *on_gpu = on_host; return 0; }
int cuMemcpyAsync(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); return 0; }
int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes) { return cuMemcpyAsync(to, from, bytes); }
int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes) { return cuMemcpyAsync(to, from, bytes); }
int cuIpcGetMemHandle() { return NOT_SUPPORTED; }
