/* gfqlc.h: graph queries on two Arrow tables, each query one GPU kernel. docs/c-library.md has the manual.
 *
 * Any thread may call any function. A handle that has been released, or never was one, gives GFQLC_ERROR_CLOSED.
 * Text is UTF-8 and ends in a zero byte. */
#ifndef GFQLC_H
#define GFQLC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* This changes whenever a program that was compiled for an earlier header could break. */
#define GFQLC_ABI_VERSION 1
int32_t gfqlc_abi_version(void);

/* Statuses. With an error, the call's text is the message. */
enum {
  GFQLC_OK = 0,
  GFQLC_PENDING = 1, /* the handle is a job; see GFQLC_YIELD */
  GFQLC_INTEGER = 2, /* there is no handle; see GFQLC_INLINE */

  GFQLC_ERROR_ARGUMENT = -1,
  GFQLC_ERROR_CLOSED = -2,
  GFQLC_ERROR_QUERY = -3,       /* a mistake in the text of a query */
  GFQLC_ERROR_UNSUPPORTED = -4, /* valid, but beyond gfqlc or one of its limits */
  GFQLC_ERROR_EXECUTION = -5,   /* a query failed while it ran */
  GFQLC_ERROR_DATA = -6,        /* the rows make no graph */
  GFQLC_ERROR_MEMORY = -7,
  GFQLC_ERROR_DEVICE = -8,
  GFQLC_ERROR_FILE = -9,
  GFQLC_ERROR_INTERNAL = -10, /* a bug in gfqlc */
  GFQLC_ERROR_FORKED = -11    /* the library was loaded before fork; this one has no text */
};

/* Flags. */
enum {
  GFQLC_YIELD = 1,       /* return GFQLC_PENDING rather than take more than about 0.2 s, apart from compiling */
  GFQLC_BACKGROUND = 2,  /* return GFQLC_PENDING at once */
  GFQLC_JSON = 4,        /* the query is a chain as JSON */
  GFQLC_INLINE = 8,      /* give a result that is one integer as GFQLC_INTEGER */
  GFQLC_ON_DEVICE = 16,  /* leave the result on the device, for gfqlc_result_tensor */
  GFQLC_PROFILE = 32     /* add a profile to the text */
};

typedef uint64_t gfqlc_handle;

/* One call. The caller sets flags, and the function sets the rest. */
typedef struct gfqlc_call {
  uint64_t flags;
  gfqlc_handle handle; /* what was made; release it */
  char *text;          /* NULL, or for gfqlc_free */
  int64_t integer;
  int32_t line, column; /* of an error in a query, or 0 */
  char name[64];        /* the code of an error, or the column of GFQLC_INTEGER */
} gfqlc_call;

/* Where columns come from. */
enum {
  GFQLC_ARROW_STREAM = 1, /* data is an ArrowArrayStream of record batches, which the library takes over */
  GFQLC_ARROW_DEVICE = 2, /* data is an ArrowDeviceArray on the GPU, with its ArrowSchema: a record batch, or a column */
  GFQLC_DLPACK = 3        /* data is the DLTensor of one column on the GPU, written by the legacy default stream */
};

/* Some columns of a frame. What is on the GPU is only borrowed, until the call or its job has ended. */
typedef struct gfqlc_columns {
  int32_t frame; /* GFQLC_EDGES and so on */
  int32_t kind;
  const char *name; /* for a single column */
  void *schema;
  void *data;
} gfqlc_columns;

enum { GFQLC_EDGES = 0, GFQLC_NODES = 1, GFQLC_DELETED_EDGES = 2, GFQLC_DELETED_NODES = 3 };

/* Options are JSON: "mode" (auto, gpu or cpu), "gpu" (a number), "resident" and "memory_limit". The text describes the device. */
int32_t gfqlc_device_open(gfqlc_call *call, const char *options);
/* The text is JSON: the bytes of "memory" in use and its "capacity", and the calls that are "running" and "queued". */
int32_t gfqlc_device_stats(gfqlc_call *call, gfqlc_handle device);

/* Options are JSON: the columns "source", "destination" and "node"; "skip_dangling", "lazy" and "drop_in". */
int32_t gfqlc_graph_new(gfqlc_call *call, gfqlc_handle device, const gfqlc_columns *columns, size_t count, const char *options);
int32_t gfqlc_graph_open(gfqlc_call *call, gfqlc_handle device, const char *path);
int32_t gfqlc_graph_save(gfqlc_call *call, gfqlc_handle graph, const char *path);
/* Makes a new graph: first without the deleted edges and nodes, then with the others. */
int32_t gfqlc_graph_apply(gfqlc_call *call, gfqlc_handle graph, const gfqlc_columns *columns, size_t count);
/* The text is JSON. */
int32_t gfqlc_graph_describe(gfqlc_call *call, gfqlc_handle graph);

/* Params is a JSON object, or NULL. The handle is a result, and the text is JSON that describes it. */
int32_t gfqlc_query(gfqlc_call *call, gfqlc_handle graph, const char *query, const char *params);
/* Runs a query for each row of the frame 0, whose columns are its parameters. */
int32_t gfqlc_query_batch(gfqlc_call *call, gfqlc_handle graph, const char *query, const gfqlc_columns *columns, size_t count);
/* The text is a stage of the compiler, such as "plan" or "ptx". */
int32_t gfqlc_explain(gfqlc_call *call, gfqlc_handle graph, const char *query, const char *params, const char *stage);

/* Checks a query. The handle is a statement, and the text lists the names of its parameters as JSON. */
int32_t gfqlc_prepare(gfqlc_call *call, gfqlc_handle graph, const char *query);
/* Is gfqlc_query for parameters that are all integers, with nothing to parse. */
int32_t gfqlc_execute(gfqlc_call *call, gfqlc_handle statement, const int64_t *params, size_t count);

/* These two serve a graph that is one partition of a larger one. Its options are "partitioned": true, and as "owned" the
 * number of its first nodes that are its own. It has every edge at those, and the other nodes are only their ends.
 * The text is JSON that lists the frontiers which the query depends on; docs/c-library.md describes it. */
int32_t gfqlc_gather_plan(gfqlc_call *call, gfqlc_handle graph, const char *query, const char *params);
/* Runs a frontier for the keys in the one column of the frame 0, or for none if it is a start. The handle is a result. */
int32_t gfqlc_gather_round(gfqlc_call *call, gfqlc_handle graph, const char *query, const char *params, int32_t frontier,
                           const gfqlc_columns *columns, size_t count);

/* Fills an ArrowArray and an ArrowSchema with a record batch, which outlives the result. Table 0 has the rows, or the
 * nodes of a subgraph. Table 1 has its edges, or the row at which each set of a batch starts. */
int32_t gfqlc_result_arrow(gfqlc_call *call, gfqlc_handle result, int32_t table, void *array, void *schema);
/* Stores a DLManagedTensor for a column of a result on the device. It outlives the result. */
int32_t gfqlc_result_tensor(gfqlc_call *call, gfqlc_handle result, int32_t column, void **tensor);

/* Ends as the call that made the job would have, which releases the job; or with GFQLC_PENDING after some time. */
int32_t gfqlc_wait(gfqlc_call *call, gfqlc_handle job, int64_t microseconds);
/* Releasing a job stops it. Releasing a device closes its graphs. */
int32_t gfqlc_release(gfqlc_handle handle);
void gfqlc_free(char *text);

#ifdef __cplusplus
}
#endif
#endif
