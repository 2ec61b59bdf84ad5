// Preloaded into a pool by PretendGpus, so that ranks which share one GPU pass for ranks with a GPU and a machine each.
// NCCL and XGBoost stay the real ones. PRETEND_GPUS names a folder, through which a test watches and disturbs them.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Enough for a job to have a checkpoint.
#define ALL_REDUCES_BEFORE_A_FAULT 100

// NCCL refuses two ranks on one GPU only within a host. Between hosts it uses its sockets.
__attribute__((constructor)) static void be_a_host(void) {
  char name[32];
  snprintf(name, sizeof name, "pretend-%d", getpid());
  setenv("NCCL_HOSTID", name, 1);
}

struct span {
  size_t size;
  unsigned char* data;
};

// Replaces xgboost::curt::GetUuid, whose answers XGBoost compares between ranks.
void get_uuid(struct span uuid, int device) __asm__("_ZN7xgboost4curt7GetUuidENS_6common4SpanIhLm18446744073709551615EEEi");

void get_uuid(struct span uuid, int device) {
  int identity[] = {getpid(), device};
  memset(uuid.data, 0, uuid.size);
  memcpy(uuid.data, identity, sizeof identity);
}

static void locate(const char* name, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "%s/%s", getenv("PRETEND_GPUS"), name);
}

// Adds a line to all-reduces: the process, and the bytes of its message.
static void record(size_t count, int type) {
  static const int widths[] = {1, 1, 4, 4, 8, 8, 2, 4, 8};  // By ncclDataType_t, as far as XGBoost uses it.
  char path[PATH_MAX];
  locate("all-reduces", path);
  int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
  dprintf(file, "%d %zu\n", getpid(), count * widths[type]);
  close(file);
}

// Counts all-reduces while a file of that name exists. The one rank that then deletes it takes the signal.
static void fail_if_asked(const char* name, int* counted, int signal) {
  char path[PATH_MAX];
  locate(name, path);
  if (access(path, F_OK) != 0) {
    *counted = 0;
  } else if (++*counted >= ALL_REDUCES_BEFORE_A_FAULT && unlink(path) == 0) {
    kill(getpid(), signal);
  }
}

// The real call returns once its kernel is queued, so a fault strikes while the other ranks wait for this one on the GPU.
int ncclAllReduce(const void* source, void* target, size_t count, int type, int operation, void* communicator, void* stream) {
  static __typeof__(ncclAllReduce)* real;
  static int before_kill, before_freeze;
  if (!real) real = dlsym(dlopen("libxgboost4j.so", RTLD_LAZY | RTLD_NOLOAD), "ncclAllReduce");
  record(count, type);
  int status = real(source, target, count, type, operation, communicator, stream);
  fail_if_asked("kill", &before_kill, SIGKILL);
  fail_if_asked("freeze", &before_freeze, SIGSTOP);
  return status;
}
