/* Opens a saved graph, and prints the first column of a query's rows, which must be integers.
 *
 *   cc -I cmd/libgfqlc examples/c/friends.c -L. -lgfqlc -o friends
 *   ./friends social.graph 'MATCH ({id: $id})-->(friend) RETURN friend.id ORDER BY friend.id' '{"id": 1}' */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "gfqlc.h"

/* Arrow's C data interface asks programs to declare its two structures themselves. */
struct ArrowArray {
  int64_t length, null_count, offset, n_buffers, n_children;
  const void **buffers;
  struct ArrowArray **children, *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};

struct ArrowSchema {
  const char *format, *name, *metadata;
  int64_t flags, n_children;
  struct ArrowSchema **children, *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

static gfqlc_call call;

/* Returns the handle that the last call made, or ends the program. */
static gfqlc_handle check(int32_t status) {
  if (status < 0) {
    fprintf(stderr, "%s\n", call.text);
    exit(1);
  }
  gfqlc_free(call.text);
  return call.handle;
}

int main(int argc, char **argv) {
  if (argc != 4 || gfqlc_abi_version() != GFQLC_ABI_VERSION) {
    fprintf(stderr, "usage: friends GRAPH QUERY PARAMS, with version %d of the library\n", GFQLC_ABI_VERSION);
    return 2;
  }
  gfqlc_handle device = check(gfqlc_device_open(&call, NULL));
  gfqlc_handle graph = check(gfqlc_graph_open(&call, device, argv[1]));
  gfqlc_handle result = check(gfqlc_query(&call, graph, argv[2], argv[3]));

  struct ArrowArray rows;
  struct ArrowSchema schema;
  check(gfqlc_result_arrow(&call, result, 0, &rows, &schema));
  gfqlc_release(result);
  gfqlc_release(graph);
  gfqlc_release(device);

  const struct ArrowArray *column = rows.children[0];
  if (schema.children[0]->format[0] != 'l' || column->null_count != 0) {
    fprintf(stderr, "the first column must be INT64, without nulls\n");
    return 1;
  }
  for (int64_t row = 0; row < column->length; row++) {
    printf("%" PRId64 "\n", ((const int64_t *)column->buffers[1])[column->offset + row]);
  }
  rows.release(&rows);
  schema.release(&schema);
  return 0;
}
