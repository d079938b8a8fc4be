//!POPCORN leaderboard prefixsum_v2
// Each block scans one tile. The tiles' totals are scanned the same way, and then added back.

#include <kettle/submission.h>

constexpr int tile_size = 1024;

__global__ void scan_tiles(const float* values, float* scanned, int64_t count, float* totals) {
  __shared__ float tile[tile_size];
  const int64_t i = int64_t{blockIdx.x} * tile_size + threadIdx.x;
  float sum = i < count ? values[i] : 0;
  for (unsigned reach = 1; reach < tile_size; reach *= 2) {
    tile[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x >= reach) sum += tile[threadIdx.x - reach];
    __syncthreads();
  }
  if (i < count) scanned[i] = sum;
  if (threadIdx.x == tile_size - 1) totals[blockIdx.x] = sum;
}

__global__ void add_earlier_tiles(float* scanned, int64_t count, const float* scanned_totals) {
  const int64_t i = int64_t{blockIdx.x} * tile_size + threadIdx.x;
  if (blockIdx.x > 0 && i < count) scanned[i] += scanned_totals[blockIdx.x - 1];
}

// Each level of the recursion keeps its totals in a scratch slot of its own.
void scan(kettle::Call& call, const float* values, float* scanned, int64_t count, uint32_t level) {
  const auto tiles = static_cast<unsigned>((count + tile_size - 1) / tile_size);
  auto* totals = call.scratch<float>(tiles, level);
  scan_tiles<<<tiles, tile_size>>>(values, scanned, count, totals);
  if (tiles == 1) return;
  scan(call, totals, totals, tiles, level + 1);
  add_earlier_tiles<<<tiles, tile_size>>>(scanned, count, totals);
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  if (input.numel() > 0) scan(call, input.data<float>(), output.data<float>(), input.numel(), 0);
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
