//go:build cgo && unix

/* The library's entries. They are C because a forked child must not enter Go, whose threads it lacks. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

#include "_cgo_export.h"

static int forked;

static void note_fork(void) { forked = 1; }

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

static int32_t begin(gfqlc_call *call) {
  if (call == NULL) return GFQLC_ERROR_ARGUMENT;
  *call = (gfqlc_call){.flags = call->flags};
  return forked ? GFQLC_ERROR_FORKED : GFQLC_OK;
}

#define ENTER(function, ...)     \
  int32_t refusal = begin(call); \
  return refusal ? refusal : function(call, __VA_ARGS__)

int32_t gfqlc_abi_version(void) { return GFQLC_ABI_VERSION; }

int32_t gfqlc_device_open(gfqlc_call *call, const char *options) { ENTER(goDeviceOpen, (char *)options); }

int32_t gfqlc_device_stats(gfqlc_call *call, gfqlc_handle device) { ENTER(goDeviceStats, device); }

int32_t gfqlc_graph_new(gfqlc_call *call, gfqlc_handle device, const gfqlc_columns *columns, size_t count, const char *options) {
  ENTER(goGraphNew, device, (gfqlc_columns *)columns, count, (char *)options);
}

int32_t gfqlc_graph_open(gfqlc_call *call, gfqlc_handle device, const char *path) { ENTER(goGraphOpen, device, (char *)path); }

int32_t gfqlc_graph_save(gfqlc_call *call, gfqlc_handle graph, const char *path) { ENTER(goGraphSave, graph, (char *)path); }

int32_t gfqlc_graph_apply(gfqlc_call *call, gfqlc_handle graph, const gfqlc_columns *columns, size_t count) {
  ENTER(goGraphApply, graph, (gfqlc_columns *)columns, count);
}

int32_t gfqlc_graph_describe(gfqlc_call *call, gfqlc_handle graph) { ENTER(goGraphDescribe, graph); }

int32_t gfqlc_query(gfqlc_call *call, gfqlc_handle graph, const char *query, const char *params) {
  ENTER(goQuery, graph, (char *)query, (char *)params);
}

int32_t gfqlc_query_batch(gfqlc_call *call, gfqlc_handle graph, const char *query, const gfqlc_columns *columns, size_t count) {
  ENTER(goQueryBatch, graph, (char *)query, (gfqlc_columns *)columns, count);
}

int32_t gfqlc_explain(gfqlc_call *call, gfqlc_handle graph, const char *query, const char *params, const char *stage) {
  ENTER(goExplain, graph, (char *)query, (char *)params, (char *)stage);
}

int32_t gfqlc_prepare(gfqlc_call *call, gfqlc_handle graph, const char *query) { ENTER(goPrepare, graph, (char *)query); }

int32_t gfqlc_execute(gfqlc_call *call, gfqlc_handle statement, const int64_t *params, size_t count) {
  ENTER(goExecute, statement, (int64_t *)params, count);
}

int32_t gfqlc_gather_plan(gfqlc_call *call, gfqlc_handle graph, const char *query, const char *params) {
  ENTER(goGatherPlan, graph, (char *)query, (char *)params);
}

int32_t gfqlc_gather_round(gfqlc_call *call, gfqlc_handle graph, const char *query, const char *params, int32_t frontier,
                           const gfqlc_columns *columns, size_t count) {
  ENTER(goGatherRound, graph, (char *)query, (char *)params, frontier, (gfqlc_columns *)columns, count);
}

int32_t gfqlc_result_arrow(gfqlc_call *call, gfqlc_handle result, int32_t table, void *array, void *schema) {
  ENTER(goResultArrow, result, table, array, schema);
}

int32_t gfqlc_result_tensor(gfqlc_call *call, gfqlc_handle result, int32_t column, void **tensor) {
  ENTER(goResultTensor, result, column, tensor);
}

int32_t gfqlc_wait(gfqlc_call *call, gfqlc_handle job, int64_t microseconds) { ENTER(goWait, job, microseconds); }

int32_t gfqlc_release(gfqlc_handle handle) { return forked ? GFQLC_ERROR_FORKED : goRelease(handle); }

void gfqlc_free(char *text) { free(text); }

/* All arrays that Go exports have one release function. */
static void (*_Atomic release_in_go)(arrow_array *);

static void release_unless_forked(arrow_array *array) {
  if (!forked) atomic_load(&release_in_go)(array);
  array->release = NULL;
}

void guard_release(arrow_array *array) {
  atomic_store(&release_in_go, array->release);
  array->release = release_unless_forked;
}

/* The driver is loaded already wherever there is memory on a GPU, and stays loaded. */
static void *driver_function(const char *name) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (driver == NULL) return NULL;
  void *function = dlsym(driver, name);
  dlclose(driver);
  return function;
}

int wait_for_event(void *event) {
  int (*synchronize)(void *) = (int (*)(void *))driver_function("cuEventSynchronize");
  return synchronize ? synchronize(*(void **)event) : -1;
}

/* Kernels that read a tensor may still be queued when it is dropped, and the next query would overwrite it. The thread
 * that drops it need not have a context. */
static void wait_for_gpu(int gpu) {
  int (*retain)(void **, int) = (int (*)(void **, int))driver_function("cuDevicePrimaryCtxRetain");
  void *context;
  if (retain == NULL || retain(&context, gpu) != 0) return;
  if (((int (*)(void *))driver_function("cuCtxPushCurrent_v2"))(context) == 0) {
    ((int (*)(void))driver_function("cuCtxSynchronize"))();
    ((int (*)(void **))driver_function("cuCtxPopCurrent_v2"))(&context);
  }
  ((int (*)(int))driver_function("cuDevicePrimaryCtxRelease_v2"))(gpu);
}

static void delete_tensor(dl_managed *managed) {
  if (managed->owner == 0) {
    free((void *)managed->tensor.data);
  } else if (!forked) {
    wait_for_gpu(managed->tensor.device_id);
    goRelease(managed->owner);
  }
  free(managed);
}

dl_managed *new_tensor(int64_t length) {
  dl_managed *managed = malloc(sizeof *managed);
  if (managed == NULL) return NULL;
  *managed = (dl_managed){.deleter = delete_tensor, .length = length};
  managed->tensor = (dl_tensor){.device_type = DEVICE_CPU, .ndim = 1, .bits = 64, .lanes = 1, .shape = &managed->length};
  return managed;
}
