/* The layouts that Arrow's C data and device interfaces and DLPack fix, as far as the library reads and writes them. */
#ifndef GFQLC_INTERCHANGE_H
#define GFQLC_INTERCHANGE_H

#include <stdint.h>
#include <stdlib.h>

#include "gfqlc.h"

typedef struct arrow_array {
  int64_t length, null_count, offset, n_buffers, n_children;
  const void **buffers;
  struct arrow_array **children, *dictionary;
  void (*release)(struct arrow_array *);
  void *private_data;
} arrow_array;

typedef struct arrow_schema {
  const char *format, *name, *metadata;
  int64_t flags, n_children;
  struct arrow_schema **children, *dictionary;
  void (*release)(struct arrow_schema *);
  void *private_data;
} arrow_schema;

typedef struct arrow_device_array {
  arrow_array array;
  int64_t device_id;
  int32_t device_type;
  void *sync_event;
  int64_t reserved[3];
} arrow_device_array;

/* Both standards number the kinds of device alike. */
enum { DEVICE_CPU = 1, DEVICE_CUDA = 2, DEVICE_CUDA_MANAGED = 13 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2 };

typedef struct dl_tensor {
  uintptr_t data;
  int32_t device_type, device_id, ndim;
  uint8_t code, bits;
  uint16_t lanes;
  int64_t *shape, *strides;
  uint64_t byte_offset;
} dl_tensor;

typedef struct dl_managed {
  dl_tensor tensor;
  gfqlc_handle owner; /* what keeps device memory, or 0 if the data is from malloc */
  void (*deleter)(struct dl_managed *);
  int64_t length; /* the library's own, for shape to point to */
} dl_managed;

/* Has the release of an exported array do nothing after fork, where it cannot enter Go. */
void guard_release(arrow_array *array);
dl_managed *new_tensor(int64_t length);
/* Returns CUDA's error code. */
int wait_for_event(void *event);

#endif
