// Swaps the axes of a matrix, through a tile, so that both the reads and the writes are in runs.
extern "C" __global__ void transpose(const float* x, float* out, int rows, int columns) {
  __shared__ float tile[32][33];  // The spare column spreads a tile's columns over the banks.
  const int tiles_across = (columns + 31) / 32;
  const long long top = blockIdx.x / tiles_across * 32LL;
  const long long left = blockIdx.x % tiles_across * 32LL;
  const int lane = threadIdx.x;
  for (int k = threadIdx.y; k < 32; k += blockDim.y) {
    if (top + k < rows && left + lane < columns) {
      tile[k][lane] = x[(top + k) * columns + left + lane];
    }
  }
  __syncthreads();
  for (int k = threadIdx.y; k < 32; k += blockDim.y) {
    if (left + k < columns && top + lane < rows) {
      out[(left + k) * rows + top + lane] = tile[lane][k];
    }
  }
}
