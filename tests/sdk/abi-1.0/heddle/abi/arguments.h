/* The arguments of kernel and capture steps: symbolic while planning, resolved when they run. */
#ifndef HEDDLE_ABI_ARGUMENTS_H
#define HEDDLE_ABI_ARGUMENTS_H

#include "host.h"
#include "types.h"

HEDDLE_BEGIN_C

enum {
  HEDDLE_ARGUMENT_READ = 0,  /* a pointer to `value`, which is only read */
  HEDDLE_ARGUMENT_WRITE = 1, /* a pointer; the step writes all of it and reads nothing old */
  /* A pointer; the step reads and changes it, and `value` then names the changed buffer. Other
   * blocks never see that: the engine copies first if anything still needs the old contents. */
  HEDDLE_ARGUMENT_UPDATE = 2,
  HEDDLE_ARGUMENT_DESTROY = 3, /* likewise, but `value` keeps naming the old contents */
  /* `value` itself, which must be one element that is known on the host. It is converted to
   * `type`, and it is an error if it does not fit. */
  HEDDLE_ARGUMENT_BY_VALUE = 4,
  HEDDLE_ARGUMENT_BYTES = 5 /* `size` constant bytes; NULL gives zeros */
};

enum {
  HEDDLE_ARGUMENT_MAY_BE_COUNTED = 1, /* without this, a counted buffer is an error */
  /* Not a parameter, but a field of the last one that is: a struct passed by value is BYTES,
   * followed by the fields that overwrite it, each at its `field_offset`. Kernels only. */
  HEDDLE_ARGUMENT_FIELD = 2
};

typedef struct heddle_argument {
  uint32_t struct_size;
  uint32_t kind;
  uint32_t flags;
  heddle_value value;
  heddle_type type;
  uint32_t alignment; /* of a pointer, up to 256; 0 means 16. A view that lacks it is copied */
  const void* bytes;
  size_t size;
  size_t field_offset;
} heddle_argument;

/* An argument when its step is prepared or run. */
typedef struct heddle_operand {
  uint32_t struct_size;
  /* A buffer's address on the device (NULL in `prepare`), or the host's copy of a value or bytes.
   */
  void* data;
  size_t size;
  const heddle_layout* layout; /* NULL for bytes */
} heddle_operand;

/* Makes, and later destroys, an object that the engine keeps for a plugin. */
typedef struct heddle_call heddle_call;
typedef heddle_status (*heddle_create_fn)(heddle_call* call, void* user, void** object);
typedef void (*heddle_destroy_fn)(void* object);

/* One call of a step's callback. It lasts until the callback returns. On the cuda device the
 * engine's context is current, and an engine makes one such call at a time, on any thread. */
struct heddle_call {
  uint32_t struct_size;
  const heddle_host* host;
  const heddle_operand* const* operands; /* one for each argument, in order */
  size_t operand_count;
  const void* config; /* the step's byte string, aligned for any type */
  size_t config_size;

  void* stream;          /* a CUstream, in `record` only */
  void* workspace;       /* in `record`: this step's own, aligned to 256 bytes */
  size_t workspace_size; /* `prepare` sets it */
  void* prepared;        /* `prepare` may set it; `record` and `release` get it back */

  void (*report)(heddle_call* call, const heddle_message* message);

  /* In `prepare`: the plugin's object with this key, such as a library handle or an FFT plan, made
   * now if there is none. It lives at least as long as the step, and goes before the plugin. */
  heddle_status (*object)(heddle_call* call, const void* key, size_t key_size,
                          heddle_create_fn create, void* user, heddle_destroy_fn destroy,
                          void** object);

  /* A function from a vendor's library, such as "libcublas.so.13", which the host finds and keeps
   * loaded. NULL if either is missing, which has then been reported. */
  void* (*symbol)(heddle_call* call, const char* library, const char* name);
};

typedef heddle_status (*heddle_call_fn)(heddle_call* call);

HEDDLE_END_C

#endif
