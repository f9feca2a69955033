// A client of the PJRT C API, major version 0. Every call takes one struct, which starts with its
// own size and a list of extensions, and returns an error or null. The layouts are those of 0.81.
#include "rt/device/pjrt.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// Places in the plugin's table.
typedef enum Function {
  ERROR_DESTROY = 0,
  ERROR_MESSAGE = 1,
  PLUGIN_INITIALIZE = 3,
  EVENT_DESTROY = 5,
  EVENT_AWAIT = 8,
  CLIENT_CREATE = 10,
  CLIENT_DEVICES = 16,
  CLIENT_COMPILE = 20,
  BUFFER_FROM_HOST = 22,
  EXECUTABLE_DESTROY = 50,
  EXECUTABLE_EXECUTE = 55,
  BUFFER_DESTROY = 58,
  BUFFER_TO_HOST = 70,
} Function;

typedef struct Header {
  size_t size;
  void *extensions;
} Header;

typedef struct Api {
  Header header, version_header;
  int major, minor;
  void *(*functions[BUFFER_TO_HOST + 1])(void *arguments);
} Api;

static pthread_once_t opened = PTHREAD_ONCE_INIT;
static const Api *api;
static void *client, *device;

#define CALL(arena, function, arguments)                                                           \
  call(arena, function, &(arguments).header, sizeof(arguments))

// With a null arena, an error is printed.
static const char *call(Arena *arena, Function function, Header *arguments, size_t size) {
  arguments->size = size;
  struct {
    Header header;
    void *error;
    const char *message;
    size_t length;
  } failure = {{sizeof failure}, api->functions[function](arguments)};
  if (!failure.error) return NULL;
  api->functions[ERROR_MESSAGE](&failure);
  if (!arena) fprintf(stderr, "heddle: PJRT: %.*s\n", (int)failure.length, failure.message);
  const char *text = arena ? arena_string(arena, failure.message, failure.length) : "";
  failure.header.size = sizeof(Header) + sizeof failure.error;
  api->functions[ERROR_DESTROY](&failure);
  return text;
}

static const char *call_on(Arena *arena, Function function, void *object) {
  struct {
    Header header;
    void *object;
  } arguments = {.object = object};
  return object ? CALL(arena, function, arguments) : NULL;
}

static const char *await(Arena *arena, void *event) {
  const char *error = call_on(arena, EVENT_AWAIT, event);
  call_on(arena, EVENT_DESTROY, event);
  return error;
}

static void open_once(void) {
  const char *path = getenv("HEDDLE_PJRT_PLUGIN");
  bool is_chosen = path && *path;
  void *library = dlopen(is_chosen ? path : "libtpu.so", RTLD_NOW | RTLD_LOCAL);
  const Api *(*get_api)(void) = library ? (const Api *(*)(void))dlsym(library, "GetPjrtApi") : NULL;
  if (!get_api) {
    if (is_chosen) fprintf(stderr, "heddle: cannot use HEDDLE_PJRT_PLUGIN: %s\n", dlerror());
    return;
  }
  api = get_api();
  if (!api || api->major != 0 || api->header.size < sizeof *api) {
    fputs("heddle: the PJRT plugin has an unknown version of the interface\n", stderr);
    return;
  }
  struct {
    Header header;
    void *options_and_store[6], *client, *more_store[2];
  } create = {0};
  if (call(NULL, PLUGIN_INITIALIZE, &(Header){0}, sizeof(Header)) ||
      CALL(NULL, CLIENT_CREATE, create))
    return;
  struct {
    Header header;
    void *client, **devices;
    size_t count;
  } list = {.client = client = create.client};
  if (!CALL(NULL, CLIENT_DEVICES, list) && list.count) device = list.devices[0];
}

bool pjrt_open(void) {
  pthread_once(&opened, open_once);
  return device;
}

const char *pjrt_compile(Arena *arena, const char *module, void **executable) {
  // A CompileOptionsProto whose build options (3) ask for one replica (4) and one partition (5).
  static const char options[] = {3 << 3 | 2, 4, 4 << 3, 1, 5 << 3, 1};
  typedef struct Bytes {
    const char *data;
    size_t size;
  } Bytes;
  struct {
    Header header;
    Bytes code, format;
  } program = {{sizeof program}, {module, strlen(module)}, {"mlir", 4}};
  struct {
    Header header;
    void *client, *program;
    Bytes options;
    void *executable;
  } compile = {.client = client, &program, {options, sizeof options}};
  const char *error = CALL(arena, CLIENT_COMPILE, compile);
  *executable = error ? NULL : compile.executable;
  return error;
}

static const char *upload(Arena *arena, const PjrtArray *array, void **buffer) {
  static const int types[] = {
      [IR_I1] = 1,   [IR_I8] = 2,   [IR_I16] = 3,  [IR_I32] = 4,  [IR_I64] = 5,
      [IR_F16] = 10, [IR_F32] = 11, [IR_F64] = 12, [IR_BF16] = 13};
  struct {
    Header header;
    void *client, *data;
    int type;
    const int64_t *dimensions;
    size_t rank, strides[2];
    int semantics; // 0: the data is read during the call
    void *device, *memory, *layout, *done, *buffer;
  } from = {.client = client,
            array->data,
            types[array->type],
            array->dimensions,
            array->rank,
            .device = device};
  const char *error = CALL(arena, BUFFER_FROM_HOST, from);
  if (error) return error;
  *buffer = from.buffer;
  return await(arena, from.done);
}

static const char *download(Arena *arena, void *buffer, const PjrtArray *array) {
  int64_t *minor_to_major = ARENA_ARRAY(arena, int64_t, array->rank);
  for (size_t i = 0; i < array->rank; i++) minor_to_major[i] = (int64_t)(array->rank - 1 - i);
  struct {
    Header header, tiled_header;
    const int64_t *minor_to_major;
    size_t rank, tiles[3];
    int kind; // 0: tiled
  } row_major = {
      {sizeof row_major}, {sizeof(Header) + 5 * sizeof(size_t)}, minor_to_major, array->rank};
  struct {
    Header header;
    void *buffer, *layout, *data;
    size_t size;
    void *done;
  } to = {.buffer = buffer, &row_major, array->data, array->size};
  const char *error = CALL(arena, BUFFER_TO_HOST, to);
  return error ? error : await(arena, to.done);
}

const char *pjrt_execute(Arena *arena, void *executable, const PjrtArray *inputs,
                         size_t input_count, const PjrtArray *outputs, size_t output_count) {
  void **buffers = ARENA_ARRAY(arena, void *, input_count + output_count);
  void **results = buffers + input_count, *done = NULL;
  const char *error = NULL;
  for (size_t i = 0; i < input_count && !error; i++) error = upload(arena, &inputs[i], &buffers[i]);
  struct {
    Header header;
    void *defaults[12];
  } options = {{sizeof options}};
  struct {
    Header header;
    void *executable, *options, ***inputs;
    size_t device_count, input_count;
    void ***outputs, **done, *device;
  } execute = {.executable = executable, &options, &buffers, 1, input_count, &results, &done};
  if (!error) error = CALL(arena, EXECUTABLE_EXECUTE, execute);
  if (!error) error = await(arena, done);
  for (size_t i = 0; i < output_count && !error; i++)
    error = download(arena, results[i], &outputs[i]);
  for (size_t i = 0; i < input_count + output_count; i++)
    call_on(arena, BUFFER_DESTROY, buffers[i]);
  return error;
}

void pjrt_destroy(void *executable) { call_on(NULL, EXECUTABLE_DESTROY, executable); }
