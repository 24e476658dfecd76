// NVRTC, whose machine code only says who made it and for what.
// Define MAJOR and MINOR, and CAPABILITIES, such as 70,80. With BROKEN, nothing compiles.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_OPTION = 5, COMPILATION = 6, CODE_BYTES = 32 };
static const int capabilities[] = {CAPABILITIES}, count = sizeof capabilities / sizeof(int);
static const char message[] = "the stand-in's log";

const char *nvrtcGetErrorString(int status) { return "NVRTC_ERROR"; }
int nvrtcVersion(int *major, int *minor) { *major = MAJOR, *minor = MINOR; return 0; }
int nvrtcGetNumSupportedArchs(int *number) { *number = count; return 0; }
int nvrtcGetSupportedArchs(int *list) { memcpy(list, capabilities, sizeof capabilities); return 0; }
int nvrtcCreateProgram(char **program) { *program = calloc(CODE_BYTES, 1); return 0; }
int nvrtcDestroyProgram(char **program) { free(*program); return 0; }
int nvrtcGetCUBINSize(char *program, size_t *bytes) { *bytes = CODE_BYTES; return 0; }
int nvrtcGetCUBIN(char *program, char *code) { memcpy(code, program, CODE_BYTES); return 0; }
int nvrtcGetProgramLogSize(char *program, size_t *bytes) { *bytes = sizeof message; return 0; }
int nvrtcGetProgramLog(char *program, char *text) { strcpy(text, message); return 0; }

int nvrtcCompileProgram(char *program, int option_count, const char **options) {
#ifdef BROKEN
    return COMPILATION;
#endif
    int wanted = 0;
    for (int n = 0; n < option_count; n++) sscanf(options[n], "--gpu-architecture=sm_%d", &wanted);
    snprintf(program, CODE_BYTES, "%d sm_%d", MAJOR, wanted);
    for (int n = 0; n < count; n++)
        if (capabilities[n] == wanted) return 0;
    return INVALID_OPTION;
}
