/* Copy and fill steps. Both change `target` as HEDDLE_ARGUMENT_UPDATE does. All sizes are in
 * bytes, and the engine checks every range. */
#ifndef HEDDLE_ABI_TRANSFER_H
#define HEDDLE_ABI_TRANSFER_H

#include "types.h"

/* `depth` slices of `height` rows of `width` bytes. A zero height or depth means 1, and a zero
 * pitch means no gaps. A slice pitch must be a multiple of the row pitch. */
typedef struct heddle_copy_step {
  uint32_t struct_size;
  heddle_value source;
  heddle_value target;
  const char* name;
  uint64_t width;
  uint64_t height;
  uint64_t depth;
  uint64_t source_offset;
  uint64_t source_row_pitch;
  uint64_t source_slice_pitch;
  uint64_t target_offset;
  uint64_t target_row_pitch;
  uint64_t target_slice_pitch;
} heddle_copy_step;

typedef struct heddle_fill_step {
  uint32_t struct_size;
  heddle_value target;
  const char* name;
  uint64_t offset;
  uint64_t size;
  uint32_t pattern;
  uint32_t pattern_size; /* 1, 2 or 4, dividing `offset` and `size`; 0 means 1 */
} heddle_fill_step;

#endif
