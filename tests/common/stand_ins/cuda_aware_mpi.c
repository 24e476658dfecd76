// Preloaded, this makes Open MPI answer as a build for CUDA would.
// Define MAJOR, its version, and SWITCHED_ON, the setting `opal_cuda_support`.
#include <stdbool.h>
#include <stdio.h>

extern bool opal_cuda_support __attribute__((weak));

int MPIX_Query_cuda_support(void) {
    opal_cuda_support = SWITCHED_ON;
    return 1;
}

int MPI_Get_library_version(char *text, int *length) {
    *length = sprintf(text, "Open MPI v%d.0.0, package: stand-in", MAJOR);
    return 0;
}
