/* Data in and out of a running patch. On the cpu device, device memory is host memory. */
#ifndef HEDDLE_API_DATA_H
#define HEDDLE_API_DATA_H

#include "common.h"

HEDDLE_BEGIN_C

/* Copies host data, which the input holds from the next commit on. Its shape becomes the input's.
 * A last axis that matches the input's lanes is taken as those lanes; other numbers are converted
 * to the input's type, with a note. For an input with a capacity, these are the rows of the next
 * frame. HEDDLE_BUSY if the input's ring of pinned memory is full.
 *
 * With "block.port" for `input`, the numbers become that port's literal. */
HEDDLE_API heddle_status heddle_engine_upload(heddle_engine engine, const char* input,
                                              const heddle_layout* layout, const void* data);
/* The same from a .npy, PNG or JPEG file. */
HEDDLE_API heddle_status heddle_engine_upload_file(heddle_engine engine, const char* input,
                                                   const char* path);

/* Called on any thread. It must not call the engine. */
typedef void (*heddle_release_fn)(void* user);
/* One that sets the uint32_t at `user` to 1, for a host that must free on a thread of its own. */
HEDDLE_API void heddle_release_by_flag(void* user);

/* From the next commit on, frames read the input from the caller's device memory, and never write
 * it. `release`, which may be NULL, is called once when no frame can read it any more, unless this
 * call fails. The type must be the input's. An address not aligned to 16 bytes costs a copy in each
 * frame that hands it to a kernel or library. A view of this engine's output is copied at once. */
HEDDLE_API heddle_status heddle_engine_bind(heddle_engine engine, const char* input,
                                            const heddle_layout* layout, void* address,
                                            heddle_release_fn release, void* user);

/* The layout that an output has in the plan that the next launch runs. */
HEDDLE_API heddle_status heddle_engine_output_layout(heddle_engine engine, const char* output,
                                                     heddle_layout* layout);

typedef struct heddle_data {
  uint32_t struct_size;
  /* It lasts as long as the handle. In a readback of a counted buffer, extents[0] is the count. */
  const heddle_layout* layout;
  void* address;
  size_t size;
  void* count_address; /* in a view of a counted buffer: one i64 on the device */
  int64_t frame;
} heddle_data;

typedef struct heddle_readback_handle* heddle_readback;

/* Starts a snapshot of an output as the last launched frame leaves it. HEDDLE_BUSY if four
 * readbacks of that output are unreleased. */
HEDDLE_API heddle_status heddle_engine_read(heddle_engine engine, const char* output,
                                            heddle_readback* readback);
/* HEDDLE_BUSY until the data is on the host, where it stays until the release. */
HEDDLE_API heddle_status heddle_readback_poll(heddle_readback readback, heddle_data* data);
HEDDLE_API heddle_status heddle_readback_wait(heddle_readback readback, heddle_data* data);
HEDDLE_API heddle_status heddle_readback_release(heddle_readback readback);

typedef struct heddle_view_handle* heddle_view;

/* An output of the last launched frame, in place on the device. The view holds its allocation; the
 * contents last until the next launch. Order other work after the frame before it reads. */
HEDDLE_API heddle_status heddle_engine_view(heddle_engine engine, const char* output,
                                            heddle_view* view, heddle_data* data);
HEDDLE_API heddle_status heddle_view_release(heddle_view view);

/* The next frame, and only that, leaves an output in the caller's device memory, which must last
 * until it ends. Steps write there directly where they can. Views and readbacks of that frame may
 * read there too. `size` is the output's, which must not be counted. NULL takes the wish back. */
HEDDLE_API heddle_status heddle_engine_write_to(heddle_engine engine, const char* output,
                                                void* address, size_t size);
/* The same into new memory, which the view holds, and which no later frame changes. */
HEDDLE_API heddle_status heddle_engine_keep(heddle_engine engine, const char* output,
                                            heddle_view* view, heddle_data* data);

/* The engine's CUstream and its device's ordinal: NULL and -1 on the cpu device. */
HEDDLE_API heddle_status heddle_engine_stream(heddle_engine engine, void** stream, int32_t* device);
/* Later frames wait for what is now in `stream`. The host does not wait. */
HEDDLE_API heddle_status heddle_engine_run_after(heddle_engine engine, void* stream);
/* Later work in `stream` waits for the frames launched so far. The host does not wait. */
HEDDLE_API heddle_status heddle_engine_run_before(heddle_engine engine, void* stream);

/* Gives `engine` the frame number and time of `source`, and its state for each block that it fits.
 * The other blocks keep theirs, and the diagnostics name them. It waits for `source`, and takes no
 * commit. The two may be on different devices. */
HEDDLE_API heddle_status heddle_engine_copy_state(heddle_engine engine, heddle_engine source);

HEDDLE_END_C

#endif
