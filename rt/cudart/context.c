// Chooses where the program runs, and keeps each thread's device and last error.
#include <stdio.h>

#include "base/arena.h"
#include "rt/cudart/runtime.h"
#include "rt/sim/systolic/entry.h"

#pragma weak __heddle_systolic_engine

typedef struct Family {
  const char *prefix; // of its targets' names
  Device *(*open_hardware)(int ordinal);
  const SimEngine *simulator; // null for a systolic array
  bool runs_older;            // hardware runs the images of earlier architectures too
} Family;

static Device *open_systolic(const char *target, bool wants_hardware) {
  const SimEngine *engine = __heddle_systolic_engine
                                ? __heddle_systolic_engine(&sim_ptx_engine, target, wants_hardware)
                                : NULL;
  return engine ? device_open_simulator(engine, target) : NULL;
}

static Device *open_tpu(int ordinal) { return ordinal ? NULL : open_systolic("tpu", true); }

static const Family families[] = {
    {"sm_", device_open_cuda, &sim_ptx_engine, true},
    {"gfx", device_open_hip, &sim_amdgcn_engine, false},
    {"tpu", open_tpu},
    {"gemmini"},
};

// Stands in for the images of a program that has no .cu file.
static const char *const default_architecture = "sm_75";

static pthread_once_t opened = PTHREAD_ONCE_INIT;
static Context contexts[MAX_DEVICES];
static int context_count;
static cudaError_t open_error;
static const char *wanted_target; // HEDDLE_TARGET

static _Thread_local int thread_ordinal;
static _Thread_local Context *thread_context;
static _Thread_local cudaError_t thread_error;

static const Family *family_of(const char *architecture) {
  for (size_t i = 0; i < COUNT_OF(families); i++)
    if (strncmp(architecture, families[i].prefix, strlen(families[i].prefix)) == 0)
      return &families[i];
  return NULL;
}

static bool is_wanted(const UnitImage *image) {
  return !wanted_target || strcmp(image->target, wanted_target) == 0;
}

// 0 if the device cannot run the image; otherwise, the more the better.
static long suitability(const Context *context, const UnitImage *image) {
  const Family *family = family_of(image->architecture);
  if (!family || family->prefix != context->family) return 0;
  if (context->simulated && cudart_is_fat_binary(image)) return 0;
  const char *own = context->device->architecture;
  if (strcmp(own, image->architecture) == 0) return is_wanted(image) ? 20000 : 10000;
  if (!family->runs_older) return 0;
  char *suffix;
  long version = strtol(image->architecture + strlen(family->prefix), &suffix, 10);
  long own_version = strtol(own + strlen(family->prefix), NULL, 10);
  // A simulator runs anything. sm_90a needs its own architecture, and sm_100f its own generation.
  bool runs = context->simulated ||
              (*suffix == 'a'   ? version == own_version
               : *suffix == 'f' ? version / 10 == own_version / 10 && version <= own_version
                                : version <= own_version);
  return runs ? version + (is_wanted(image) ? 10000 : 0) : 0;
}

const UnitImage *cudart_choose_image(const Context *context, const UnitImages *images) {
  const UnitImage *best = NULL;
  long best_score = 0;
  for (size_t i = 0; i < images->count; i++) {
    long score = suitability(context, &images->list[i]);
    if (score > best_score) best = &images->list[i], best_score = score;
  }
  return best;
}

static void add_context(Device *device, const Family *family, bool simulated) {
  contexts[context_count] = (Context){device, context_count, family->prefix, simulated};
  context_count++;
}

// Opens all the family's GPUs if one of them can run a wanted image, or there are no images.
static bool open_hardware(const Family *family, const UnitImages *images) {
  bool carried = !images, suits = !images;
  for (size_t i = 0; images && i < images->count; i++)
    carried |= is_wanted(&images->list[i]) && family_of(images->list[i].architecture) == family;
  if (!carried || !family->open_hardware || (!images && !family->simulator)) return false;
  for (Device *device;
       context_count < MAX_DEVICES && (device = family->open_hardware(context_count));) {
    add_context(device, family, false);
    const UnitImage *image = images ? cudart_choose_image(&contexts[context_count - 1], images) : 0;
    suits |= image && is_wanted(image);
  }
  if (!suits) context_count = 0;
  return context_count > 0;
}

static const UnitImage *first_wanted(const UnitImages *images) {
  for (size_t i = 0; i < images->count; i++)
    if (is_wanted(&images->list[i])) return &images->list[i];
  return NULL;
}

static cudaError_t open_simulator(const UnitImage *image, bool announce) {
  const char *architecture = image           ? image->architecture
                             : wanted_target ? wanted_target
                                             : default_architecture;
  const Family *family = family_of(architecture);
  if (!family) return cudaErrorNoDevice;
  Device *device = family->simulator ? device_open_simulator(family->simulator, architecture)
                                     : open_systolic(architecture, false);
  if (!device) return family->simulator ? cudaErrorMemoryAllocation : cudaErrorNoDevice;
  add_context(device, family, true);
  if (announce)
    fprintf(stderr, "heddle: no %s for %s was found; running on the simulator\n",
            family->simulator ? "GPU" : "device", architecture);
  return cudaSuccess;
}

static const char *setting(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

static cudaError_t open_devices(void) {
  wanted_target = setting("HEDDLE_TARGET");
  const char *choice = setting("HEDDLE_DEVICE");
  bool hardware = !choice || strcmp(choice, "gpu") == 0;
  bool simulator = !choice || strcmp(choice, "sim") == 0;
  if (!hardware && !simulator) {
    fprintf(stderr, "heddle: HEDDLE_DEVICE is '%s', but must be 'gpu' or 'sim'\n", choice);
    return cudaErrorNoDevice;
  }
  const UnitImages *images = cudart_images_at(0);
  for (size_t i = 1; images && !first_wanted(images); i++) images = cudart_images_at(i);
  if (!images && cudart_images_at(0)) {
    fprintf(stderr, "heddle: HEDDLE_TARGET is '%s', for which this program was not compiled\n",
            wanted_target);
    return cudaErrorNoKernelImageForDevice;
  }
  for (size_t i = 0; hardware && i < COUNT_OF(families); i++)
    if (open_hardware(&families[i], images)) return cudaSuccess;
  if (!simulator) return cudaErrorNoDevice;
  return open_simulator(images ? first_wanted(images) : NULL, !choice);
}

static void open_once(void) { open_error = open_devices(); }

cudaError_t cudart_context_at(int ordinal, Context **context) {
  pthread_once(&opened, open_once);
  if (open_error) return open_error;
  if (ordinal < 0 || ordinal >= context_count) return cudaErrorInvalidDevice;
  *context = &contexts[ordinal];
  return cudaSuccess;
}

cudaError_t cudart_enter(Context **context) {
  if (!thread_context) {
    TRY(cudart_context_at(thread_ordinal, context));
    if ((*context)->device->ops->activate) TRY(ON_DEVICE(*context, activate));
    thread_context = *context;
  }
  *context = thread_context;
  return cudaSuccess;
}

Context *cudart_current(void) { return thread_context; }
void cudart_leave(void) { thread_context = NULL; }

const char *__heddle_architecture(int *is_simulated) {
  Context *context;
  if (cudart_enter(&context)) return NULL;
  *is_simulated = context->simulated;
  return context->device->architecture;
}

cudaError_t cudaGetDeviceCount(int *count) {
  REQUIRE_VALID(count);
  pthread_once(&opened, open_once);
  *count = context_count;
  return cudart_report(open_error);
}

cudaError_t cudaGetDevice(int *device) {
  Context *context;
  REQUIRE_VALID(device);
  TRY(cudart_context_at(thread_ordinal, &context));
  *device = thread_ordinal;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  Context *context;
  TRY(cudart_context_at(device, &context));
  thread_ordinal = device;
  cudart_leave();
  return cudart_enter(&context);
}

// ---- Errors ----

// Whether a kernel's failure has left the device unusable.
static bool is_sticky(cudaError_t error) {
  return error == cudaErrorIllegalAddress || error == cudaErrorLaunchTimeout ||
         error == cudaErrorAssert ||
         (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
}

cudaError_t cudart_report(cudaError_t error) {
  if (error == cudaSuccess || error == cudaErrorNotReady) return error;
  if (thread_context && is_sticky(error)) thread_context->fault = error;
  return thread_error = error;
}

cudaError_t cudart_exchange_error(cudaError_t error) {
  cudaError_t last = thread_error;
  thread_error = error;
  return last;
}

cudaError_t cudaPeekAtLastError(void) {
  return thread_error ? thread_error : thread_context ? thread_context->fault : cudaSuccess;
}

cudaError_t cudaGetLastError(void) {
  cudaError_t error = cudaPeekAtLastError();
  thread_error = cudaSuccess;
  return error;
}
