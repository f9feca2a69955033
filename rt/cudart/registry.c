// The program's kernels and variables, found by their host addresses. A module is loaded on a
// device when something in it is first used there.
#include <search.h>
#include <stdio.h>

#include "rt/cudart/runtime.h"

typedef struct Module Module;
struct Module {
  const UnitImages *images;
  unsigned users; // units
  struct {
    DeviceModule *handle;
    const char *target;
    unsigned generation; // counts loads, so that what was found in an earlier one is known stale
  } loaded[MAX_DEVICES];
  Module *next;
};

// Several units may register one host address: that of an inline function or a template.
typedef struct Entry Entry;
struct Entry {
  const void *host;
  const Unit *unit;
  const UnitSymbol *symbol;
  Module *module;
  Entry *shadowed, *next;
  struct {
    DeviceKernel *handle;
    int ordinal;
    unsigned generation;
  } found;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Module *modules;
static Entry *entries;
static void *entries_by_host;

static int compare_entries(const void *a, const void *b) {
  uintptr_t left = (uintptr_t)((const Entry *)a)->host, right = (uintptr_t)((const Entry *)b)->host;
  return (left > right) - (left < right);
}

void *cudart_or_exit(void *allocated) {
  if (allocated) return allocated;
  fputs("heddle: out of memory\n", stderr);
  exit(1);
}

static void add_entry(const void *host, const Unit *unit, const UnitSymbol *symbol,
                      Module *module) {
  Entry *entry = cudart_or_exit(malloc(sizeof *entry));
  *entry = (Entry){host, unit, symbol, module, .next = entries};
  entries = entry;
  Entry **slot = cudart_or_exit(tsearch(entry, &entries_by_host, compare_entries));
  if (*slot != entry) entry->shadowed = (*slot)->shadowed, (*slot)->shadowed = entry;
}

static void remove_entry(Entry *entry) {
  Entry **slot = tfind(entry, &entries_by_host, compare_entries), **link = slot;
  while (*link != entry) link = &(*link)->shadowed;
  if (link == slot && !entry->shadowed)
    tdelete(entry, &entries_by_host, compare_entries);
  else
    *link = entry->shadowed;
  free(entry);
}

static Entry *find_entry(const void *host) {
  Entry **slot = tfind(&(Entry){.host = host}, &entries_by_host, compare_entries);
  return slot ? *slot : NULL;
}

static Module **module_link(const UnitImages *images) {
  Module **link = &modules;
  while (*link && (*link)->images != images) link = &(*link)->next;
  return link;
}

void __heddle_register(const Unit *unit) {
  if (unit->version != UNIT_VERSION) {
    fprintf(stderr, "heddle: this runtime reads objects of version %d, not %u; recompile them\n",
            UNIT_VERSION, unit->version);
    exit(1);
  }
  pthread_mutex_lock(&lock);
  Module **link = module_link(unit->images);
  if (!*link) *link = cudart_or_exit(calloc(1, sizeof **link));
  (*link)->images = unit->images;
  (*link)->users++;
  for (const UnitSymbol *symbol = unit->symbols; symbol < unit->symbols + unit->symbol_count;
       symbol++) {
    add_entry(symbol->host, unit, symbol, *link);
    if (symbol->signature) add_entry(symbol->signature, unit, symbol, *link);
  }
  pthread_mutex_unlock(&lock);
}

// The module stays on the device: at exit the driver may be gone, and kernels may still be running.
void __heddle_unregister(const Unit *unit) {
  pthread_mutex_lock(&lock);
  for (Entry **link = &entries, *entry; (entry = *link);) {
    if (entry->unit != unit) {
      link = &entry->next;
      continue;
    }
    *link = entry->next;
    remove_entry(entry);
  }
  Module **link = module_link(unit->images), *module = *link;
  if (module && --module->users == 0) {
    *link = module->next;
    free(module);
  }
  pthread_mutex_unlock(&lock);
}

const UnitImages *cudart_images_at(size_t index) {
  pthread_mutex_lock(&lock);
  const Module *module = modules;
  while (module && (cudart_is_fat_binary(module->images->list) || index--)) module = module->next;
  const UnitImages *images = module ? module->images : NULL;
  pthread_mutex_unlock(&lock);
  return images;
}

static cudaError_t load(Context *context, Module *module) {
  __typeof__(module->loaded[0]) *loaded = &module->loaded[context->ordinal];
  if (loaded->handle) return cudaSuccess;
  const UnitImage *image = cudart_choose_image(context, module->images);
  REQUIRE(image, cudaErrorNoKernelImageForDevice);
  DeviceModule *handle = NULL;
  TRY(ON_DEVICE(context, load, image->data, image->size, &handle));
  loaded->handle = handle;
  loaded->target = image->target;
  loaded->generation++;
  return cudaSuccess;
}

void cudart_unload_modules(Context *context) {
  pthread_mutex_lock(&lock);
  for (Module *module = modules; module; module = module->next) {
    DeviceModule **handle = &module->loaded[context->ordinal].handle;
    if (*handle) context->device->ops->unload(context->device, *handle);
    *handle = NULL;
  }
  pthread_mutex_unlock(&lock);
}

static cudaError_t resolve_kernel(Context *context, Entry *entry, Kernel *kernel) {
  REQUIRE(entry && entry->symbol->signature, cudaErrorInvalidDeviceFunction);
  TRY(load(context, entry->module));
  __typeof__(entry->module->loaded[0]) *loaded = &entry->module->loaded[context->ordinal];
  if (entry->found.ordinal != context->ordinal || entry->found.generation != loaded->generation) {
    DeviceKernel *handle = NULL;
    cudaError_t error =
        ON_DEVICE(context, find_kernel, loaded->handle, entry->symbol->name, &handle);
    TRY(error == cudaErrorSymbolNotFound ? cudaErrorInvalidDeviceFunction : error);
    entry->found.handle = handle;
    entry->found.ordinal = context->ordinal;
    entry->found.generation = loaded->generation;
  }
  *kernel = (Kernel){entry->symbol->name, loaded->target, entry->symbol->signature,
                     entry->found.handle, entry->symbol->host};
  return cudaSuccess;
}

cudaError_t cudart_find_kernel(Context *context, const void *host, Kernel *kernel) {
  pthread_mutex_lock(&lock);
  cudaError_t error = resolve_kernel(context, find_entry(host), kernel);
  pthread_mutex_unlock(&lock);
  return error;
}

static cudaError_t resolve_variable(Context *context, const Entry *entry, MemoryRange *range) {
  REQUIRE(entry && !entry->symbol->signature, cudaErrorInvalidSymbol);
  TRY(load(context, entry->module));
  cudaError_t error =
      ON_DEVICE(context, find_variable, entry->module->loaded[context->ordinal].handle,
                entry->symbol->name, range);
  return error == cudaErrorSymbolNotFound ? cudaErrorInvalidSymbol : error;
}

cudaError_t cudart_find_variable(Context *context, const void *host, MemoryRange *range) {
  pthread_mutex_lock(&lock);
  cudaError_t error = resolve_variable(context, find_entry(host), range);
  pthread_mutex_unlock(&lock);
  return error;
}

// On the host a __managed__ variable is a reference, bound to this before main. The API is given
// that address for the symbol, so it is registered too.
void *__heddle_managed_address(const volatile void *shadow) {
  Context *context;
  MemoryRange range = {0};
  if (cudart_enter(&context) || cudart_find_variable(context, (const void *)shadow, &range))
    return (void *)shadow; // every later call reports why there is no device
  pthread_mutex_lock(&lock);
  const Entry *entry = find_entry((const void *)shadow);
  add_entry(range.base, entry->unit, entry->symbol, entry->module);
  pthread_mutex_unlock(&lock);
  return range.base;
}

void __heddle_device_only(const char *function) {
  fprintf(stderr, "heddle: the host called '%s', which is a __device__ function\n", function);
  abort();
}
