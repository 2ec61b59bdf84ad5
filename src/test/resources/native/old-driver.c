// Stands in for libcuda.so.1 and libnvidia-ml.so.1 on a machine that Coppice must refuse. It can only describe itself:
//   OLD_DRIVER  what cuInit answers, the CUDA version and the release, as in "0 12020 535.104.05"
//   OLD_GPUS    each GPU's compute capability and name, as in "70 Tesla V100,90 NVIDIA H100"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOT_SUPPORTED 801
#define CAPABILITY_MAJOR 75

static const char* gpu(int ordinal) {
  const char* entry = getenv("OLD_GPUS");
  while (entry && ordinal-- > 0) {
    entry = strchr(entry, ',');
    if (entry) entry++;
  }
  return entry;
}

int cuInit(void) { return atoi(getenv("OLD_DRIVER")); }
int cuDriverGetVersion(int* version) { return sscanf(getenv("OLD_DRIVER"), "%*d %d", version) != 1; }
int nvmlInit_v2(void) { return 0; }
int nvmlSystemGetDriverVersion(char* release) { return sscanf(getenv("OLD_DRIVER"), "%*d %*d %79s", release) != 1; }
int cuDeviceGetName(char* name, int room, int device) { return sscanf(gpu(device), "%*d %200[^,]", name) != 1; }

int cuDeviceGetCount(int* count) {
  for (*count = 0; gpu(*count); ++*count) continue;
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  *value = attribute == CAPABILITY_MAJOR ? atoi(gpu(device)) / 10 : atoi(gpu(device)) % 10;
  return 0;
}

// The test links every other function of the driver to this one.
int unsupported(void) { return NOT_SUPPORTED; }
