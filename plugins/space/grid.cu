// A counting sort of points by bucket, in five launches. Blocks have 256 threads.
#define HD_FN __device__ __forceinline__
#include "grid_format.h"
// It needs the format.
#include "grid_buckets.h"

using namespace grid;

constexpr unsigned whole_warp = 0xffffffff;

// What the threads before this one hold, and in `total` what they all do.
HD_FN int sum_before(int own, int& total) {
  __shared__ int of_warp[8];
  int running = own;
  for (int step = 1; step < 32; step *= 2) {
    const int earlier = __shfl_up_sync(whole_warp, running, step);
    if (threadIdx.x % 32 >= step) running += earlier;
  }
  __syncthreads();  // An earlier call may still be reading.
  if (threadIdx.x % 32 == 31) of_warp[threadIdx.x / 32] = running;
  __syncthreads();
  total = 0;
  for (int warp = 0; warp < 8; ++warp) {
    if (warp == threadIdx.x / 32) running += total;
    total += of_warp[warp];
  }
  return running - own;
}

HD_FN int sum_of_block(int own) {
  int total;
  sum_before(own, total);
  return total;
}

HD_FN int sum_of(int4 four) { return four.x + four.y + four.z + four.w; }
HD_FN int thread_index() { return blockIdx.x * 256 + threadIdx.x; }

// Block 0 chooses the cells, while each of the others clears a chunk of the counts.
HD_FN void lay_out_cells(const float* points, const long long* count, const float* radius,
                         const float* periods, Header* header, int4* counts, int* posted, int lanes,
                         int axes, int table) {
  if (threadIdx.x == 0) posted[blockIdx.x] = 0;
  if (blockIdx.x > 0) {
    for (int k = 0; k < 4; ++k) counts[(blockIdx.x - 1) * 1024 + k * 256 + threadIdx.x] = {};
    return;
  }
  const float first = sampled(points, int(*count), lanes, 0, 1);
  const float own = sampled(points, int(*count), lanes, 0, 2 * threadIdx.x + 1);
  int logs[3];
  for (int axis = 0; axis < 3; ++axis) {
    logs[axis] = log_reach(points, int(*count), lanes, axis < axes ? axis : 0, threadIdx.x,
                           scale_for(*radius));
  }
  for (int axis = 0; axis < 3; ++axis) {
    const int known = __syncthreads_count(logs[axis] >= 0);
    logs[axis] = sum_of_block(max(logs[axis], 0)) / max(known, 1);
  }
  __shared__ Header made;
  if (threadIdx.x == 0) lay_out(made, logs, int(*count), axes, table, *radius, periods);
  __syncthreads();
  const int apart = sum_of_block(cells_apart(made.axes[0], first, own));
  if (threadIdx.x != 0) return;
  made.turn = turn_for(made.axes[0], first, apart);
  *header = made;
}

extern "C" __global__ void lay_out_grid(const float* points, const long long* count,
                                        const float* radius, const float* periods, Header* header,
                                        int4* counts, int* posted, int lanes, int axes, int table) {
  lay_out_cells(points, count, radius, periods, header, counts, posted, lanes, axes, table);
}

// With numbers that the host knows, no launch has to put them in memory first.
extern "C" __global__ void lay_out_known_grid(const float* points, long long count, float radius,
                                              float3 period, Header* header, int4* counts,
                                              int* posted, int lanes, int axes, int table) {
  const float periods[] = {period.x, period.y, period.z};
  lay_out_cells(points, &count, &radius, periods, header, counts, posted, lanes, axes, table);
}

// A point's ticket says how many came to its bucket before it. Neighbouring threads with one bucket
// ask together, as points that were sorted a frame ago would otherwise queue at each counter.
extern "C" __global__ void count_points(const float* __restrict__ points,
                                        const Header* __restrict__ header, int* counts,
                                        int* tickets, int lanes, int axes, int table) {
  const int row = thread_index(), lane = threadIdx.x % 32;
  const bool is_point = row < header->count;
  const int bucket = is_point ? bucket_of(point_at(points, row, lanes, axes), *header, table) : -1;
  const int previous = __shfl_up_sync(whole_warp, bucket, 1);
  const unsigned leaders = __ballot_sync(whole_warp, lane == 0 || bucket != previous);
  const int leader = 31 - __clz(leaders << (31 - lane) >> (31 - lane));
  const unsigned later = leaders >> lane >> 1;
  int first = 0;
  if (is_point && lane == leader)
    first = atomicAdd(counts + bucket, later ? __ffs(later) : 32 - lane);
  first = __shfl_sync(whole_warp, first, leader);
  if (is_point) tickets[row] = first + lane - leader;
}

// Each block posts its chunk's total, plus one, and then waits for those before it. Chunks are
// taken in the order in which blocks start, so none waits for a block that is not running.
extern "C" __global__ void find_starts(const int4* __restrict__ header,
                                       const int4* __restrict__ counts, int* posted, int4* grid) {
  __shared__ int own_chunk;
  if (threadIdx.x == 0) own_chunk = atomicAdd(posted + gridDim.x, 1);
  if (thread_index() < first_start) grid[threadIdx.x] = header[threadIdx.x];
  __syncthreads();
  const int first = own_chunk * 1024 + threadIdx.x;
  int4 own[4];
  int before[4], total = 0;
#pragma unroll
  for (int k = 0; k < 4; ++k) own[k] = counts[first + k * 256];
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    int part;
    before[k] = total + sum_before(sum_of(own[k]), part);
    total += part;
  }
  volatile int* const totals = posted;
  if (threadIdx.x == 0) totals[own_chunk] = total + 1;
  int earlier = 0;
  for (int other = threadIdx.x; other < own_chunk; other += 256) {
    int seen = 0;
    while (seen == 0) seen = totals[other];
    earlier += seen - 1;
  }
  earlier = sum_of_block(earlier);
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const int start = earlier + before[k];
    grid[first_start + first + k * 256] = {start, start + own[k].x, start + own[k].x + own[k].y,
                                           start + sum_of(own[k]) - own[k].w};
  }
}

extern "C" __global__ void place_points(const float* __restrict__ points,
                                        const Header* __restrict__ grid,
                                        const int* __restrict__ tickets, Point* placed, int lanes,
                                        int axes, int table) {
  const int row = thread_index();
  if (row >= grid->count) return;
  const Point point = point_at(points, row, lanes, axes);
  const int* starts = reinterpret_cast<const int*>(grid + 1);
  placed[starts[bucket_of(point, *grid, table)] + tickets[row]] = point;
}

// Tickets go in any order, so this sorts each bucket by row: sums over neighbours then repeat.
extern "C" __global__ void order_points(const Point* __restrict__ placed, Header* grid,
                                        int capacity, int table) {
  const int place = thread_index();
  Point* const ordered = reinterpret_cast<Point*>(grid + 1) + table / 4;
  if (place >= grid->count) {
    if (place < capacity) ordered[place] = {};
    return;
  }
  const Point own = placed[place];
  const int* start = reinterpret_cast<const int*>(grid + 1) + bucket_of(own, *grid, table);
  const int begin = start[0], end = start[1];
  int rank = place;
  if (end - begin <= most_ordered) {
    rank = begin;
    for (int other = begin; other < end; ++other) rank += placed[other].row < own.row;
  }
  ordered[rank] = own;
}
