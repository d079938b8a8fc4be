// Replaces each NaN among the outputs with the sum as cuDNN takes it: by channel, row and column.
//
// These outputs are scattered, so each multiply-add needs a pixel of its own from shared memory,
// whose 32 words a clock set the speed. To get all 32, lane L takes only outputs whose first pixel
// is in bank L. A block takes one filter over one region, so that its lanes share the weights.
#pragma once

#include <cuda_pipeline.h>
#include <kettle/submission.h>

#include "shape.cuh"

namespace recompute {

constexpr int warps = 4;
constexpr int max_outputs_per_thread = 5;
// In outputs. Two blocks fit an H100's SM, and one computes while the other loads.
constexpr int region_height = 57;
constexpr int region_width = 228;
constexpr int max_filter_size = 32;
constexpr int least_stride = region_width + max_filter_size;
constexpr int greatest_stride = least_stride + 28;

// One channel.
struct Patch {
  float pixels[(region_height + max_filter_size - 1) * greatest_stride];
  float weights[max_filter_size * max_filter_size];
};

// Bit j of [y][i] is set if the output at x = 32 j + i is to be recomputed.
struct Marks {
  uint8_t bits[region_height][32];

  // Those in row `y` that fall to this lane start at this x.
  __device__ static int first_x(int y, int stride) { return (threadIdx.x - (y * stride)) % 32; }

  __device__ int most_in_a_bank(int stride) const {
    int count = 0;
    for (int y = 0; y < region_height; ++y) count += __popc(bits[y][first_x(y, stride)]);
    return __reduce_max_sync(~0U, count);
  }

  // The fullest bank decides the time, and each stride deals the outputs to the banks anew.
  __device__ int best_stride() const {
    int best = least_stride;
    for (int stride = least_stride + 4; stride <= greatest_stride; stride += 4) {
      if (most_in_a_bank(stride) < most_in_a_bank(best)) best = stride;
    }
    return best;
  }

  // Where the pixels of this lane's output number `rank` start. Negative if it has no such output.
  __device__ int find(int rank, int stride) const {
    for (int y = 0; y < region_height; ++y) {
      for (unsigned row = bits[y][first_x(y, stride)]; row != 0; row &= row - 1) {
        if (rank-- == 0) return (y * stride) + first_x(y, stride) + (32 * (__ffs(row) - 1));
      }
    }
    return -1;
  }
};

struct Region {
  Shape shape;
  int filter;
  int item;
  int top;
  int left;

  // Filters count fastest, so the blocks that run together read the same pixels.
  __device__ static Region of_block(const Shape& shape) {
    const int across = ceil_div(shape.out_width(), region_width);
    const int down = ceil_div(shape.out_height(), region_height);
    const int block = blockIdx.x;
    const int region = block / shape.filters;
    return {shape, block % shape.filters, region / across / down,
            region / across % down * region_height, region % across * region_width};
  }

  __device__ int64_t output(int y, int x) const {
    return shape.output(item, filter, top + y, left + x);
  }

  __device__ void mark(const float* outputs, Marks& marks) const {
    for (int y = threadIdx.x / 32; y < region_height; y += warps) {
      unsigned bits = 0;
#pragma unroll
      for (int j = 0; j < ceil_div(region_width, 32); ++j) {
        const int x = (32 * j) + (threadIdx.x % 32);
        const bool exists =
            top + y < shape.out_height() && x < min(region_width, shape.out_width() - left);
        bits |= (exists && isnan(outputs[output(y, x)]) ? 1U : 0U) << j;
      }
      marks.bits[y][threadIdx.x % 32] = bits;
    }
  }

  __device__ void load(const float* image, const float* filters, int channel, int stride,
                       Patch& patch) const {
    const float* weights = filters + (filter * shape.taps()) + (channel * shape.filter_area());
    for (int i = 4 * threadIdx.x; i < shape.filter_area(); i += 4 * 32 * warps) {
      __pipeline_memcpy_async(&patch.weights[i], &weights[i], sizeof(float4));
    }
    const float* pixels = image + shape.pixel(item, channel, top, left);
    const int rows = min(region_height + shape.filter_height - 1, shape.height - top);
    for (int x = threadIdx.x % 32 * 4; x < min(least_stride, shape.width - left); x += 4 * 32) {
      for (int y = threadIdx.x / 32; y < rows; y += warps) {
        __pipeline_memcpy_async(&patch.pixels[(y * stride) + x], &pixels[(y * shape.width) + x],
                                sizeof(float4));
      }
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
  }
};

// Adds one channel to the first `wanted` sums, in code that is unrolled for that many.
template <int filter_width, int count = max_outputs_per_thread>
__device__ __forceinline__ void accumulate(const Patch& patch, int filter_height, int stride,
                                           int wanted, const int* starts, float* sums) {
  if (wanted < count) {
    if constexpr (count > 1) {
      accumulate<filter_width, count - 1>(patch, filter_height, stride, wanted, starts, sums);
    }
    return;
  }
#pragma unroll 1
  for (int row = 0; row < filter_height; ++row) {
    const auto* quads = reinterpret_cast<const float4*>(&patch.weights[row * filter_width]);
#pragma unroll
    for (int x = 0; x < filter_width; x += 4) {
      const float4 quad = quads[x / 4];
      const float weights[] = {quad.x, quad.y, quad.z, quad.w};
#pragma unroll
      for (int i = 0; i < 4 * count; ++i) {
        const float* pixels = &patch.pixels[starts[i % count] + (row * stride)];
        sums[i % count] = fmaf(pixels[x + (i / count)], weights[i / count], sums[i % count]);
      }
    }
  }
}

template <int filter_width>
__global__ void __launch_bounds__(32 * warps)
    sum_in_order(const float* image, const float* filters, float* outputs, Shape shape) {
  extern __shared__ float4 memory[];
  auto& patch = reinterpret_cast<Patch&>(memory);
  __shared__ Marks marks;
  const Region region = Region::of_block(shape);
  region.mark(outputs, marks);
  __syncthreads();
  const int stride = marks.best_stride();
  const int ranks = marks.most_in_a_bank(stride);
  // The first warps get the odd ranks. Rotating them spreads those over the SM's schedulers.
  const int warp = ((threadIdx.x / 32) + blockIdx.x) % warps;

  for (int first = 0; first < ranks; first += warps * max_outputs_per_thread) {
    int starts[max_outputs_per_thread];
    bool exists[max_outputs_per_thread];
#pragma unroll
    for (int i = 0; i < max_outputs_per_thread; ++i) {
      const int start = marks.find(first + warp + (i * warps), stride);
      exists[i] = start >= 0;
      starts[i] = exists[i] ? start : threadIdx.x % 32;  // An idle lane keeps to its own bank.
    }
    float sums[max_outputs_per_thread] = {};
    for (int channel = 0; channel < shape.channels; ++channel) {
      region.load(image, filters, channel, stride, patch);
      __syncthreads();
      accumulate<filter_width>(patch, shape.filter_height, stride,
                               ceil_div(ranks - first - warp, warps), starts, sums);
      __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < max_outputs_per_thread; ++i) {
      if (exists[i]) outputs[region.output(starts[i] / stride, starts[i] % stride)] = sums[i];
    }
  }
}

// Rows are copied 16 bytes at a time, so the image's width must be a multiple of 4.
template <int filter_width>
void replace_nans(const float* image, const float* filters, float* outputs, const Shape& shape) {
  kettle::check(cudaFuncSetAttribute(sum_in_order<filter_width>,
                                     cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Patch)));
  const int regions = shape.batch * ceil_div(shape.out_height(), region_height) *
                      ceil_div(shape.out_width(), region_width);
  sum_in_order<filter_width>
      <<<regions * shape.filters, 32 * warps, sizeof(Patch)>>>(image, filters, outputs, shape);
}

}  // namespace recompute
