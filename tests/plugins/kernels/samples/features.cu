// One kernel for each way of passing arguments and launching.

extern "C" __global__ void add(const float* a, const float* b, float* sum, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

// Its name is mangled.
__global__ void shift(const int* x, int* out, unsigned char by, long long n) {
  const long long i = blockIdx.x * 1LL * blockDim.x + threadIdx.x;
  if (i < n) out[i] = x[i] + by;
}

struct Line {
  unsigned char negate;
  double slope;
  float2 offset;
  const float* x;
  int n;
};

extern "C" __global__ void line(Line p, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < p.n) out[i] = (p.x[i] * p.slope + p.offset.x - p.offset.y) * (p.negate ? -1 : 1);
}

extern "C" __global__ void bump(float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] += 1;
}

extern "C" __global__ void positives(const float* x, float* kept, unsigned* counter, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && x[i] > 0) kept[atomicAdd(counter, 1)] = x[i];
}

extern "C" __global__ void twice(const float* x, const int* rows, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < *rows) out[i] = 2 * x[i];
}

extern "C" __global__ void total(const int* x, int* sum, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(sum, x[i]);
}

extern "C" __global__ void places(int* out, int width, int height, int depth) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < width && y < height && z < depth) {
    out[(z * height + y) * width + x] = z * 10000 + y * 100 + x;
  }
}

extern "C" __global__ void reverse(const float* x, float* out, int n) {
  extern __shared__ float staged[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = x[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = staged[n - 1 - i];
}

extern "C" __global__ void cluster_size(int* out) {
  int size = 1;
#if __CUDA_ARCH__ >= 900
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(size));
#endif
  out[blockIdx.x] = size;
}
