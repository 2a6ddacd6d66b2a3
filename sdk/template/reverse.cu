extern "C" __global__ void reverse(const float* x, float* out, long long n) {
  const long long i = blockIdx.x * static_cast<long long>(blockDim.x) + threadIdx.x;
  if (i < n) out[i] = x[n - 1 - i];
}
