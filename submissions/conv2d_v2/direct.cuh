// A direct convolution of any shape, in which nearly every instruction is a fused multiply-add.
// It rounds as cuDNN does: one fp32 accumulator, summed by channel, row and column.
//
// - A warp computes a strip of 25 pixels for 128 output channels, four to a lane. So the image is
//   the same for every lane, and one broadcast load feeds up to 64 multiply-adds.
// - The filters are first transposed, so that a lane's four weights are one 16-byte load.
// - The next filter row is copied to shared memory while this one is used.
#pragma once

#include <cuda_pipeline.h>
#include <kettle/submission.h>

#include "shape.cuh"

namespace direct {

constexpr int strip_width = 25;
constexpr int strips_per_block = 8;
constexpr int blocks_per_sm = 1;
constexpr int block_size = 32 * strips_per_block;
constexpr int channels_per_block = 4 * 32;
constexpr int taps_per_stage = 32;
constexpr int taps_per_step = 16;

__host__ __device__ int strips_per_row(const Shape& shape) {
  return ceil_div(shape.out_width(), strip_width);
}

__host__ __device__ int strips(const Shape& shape) {
  return shape.batch * shape.out_height() * strips_per_row(shape);
}

// From [filter][tap] to [block of filters][tap][filter in the block], padded with zeros.
__global__ void transpose_filters(const float* filters, float* transposed, Shape shape) {
  __shared__ float tile[channels_per_block][32 + 1];
  const int64_t first_tap = int64_t{blockIdx.x} * 32;
  for (int i = threadIdx.x; i < 32 * channels_per_block; i += block_size) {
    const int filter = (blockIdx.y * channels_per_block) + (i / 32);
    const int64_t tap = first_tap + (i % 32);
    const bool exists = filter < shape.filters && tap < shape.taps();
    tile[i / 32][i % 32] = exists ? filters[(filter * shape.taps()) + tap] : 0;
  }
  __syncthreads();
  float* block = transposed + (((blockIdx.y * shape.taps()) + first_tap) * channels_per_block);
  for (int i = threadIdx.x; i < 32 * channels_per_block; i += block_size) {
    const int tap = i / channels_per_block;
    if (first_tap + tap < shape.taps()) block[i] = tile[i % channels_per_block][tap];
  }
}

// Part of one filter row, and the pixels under it.
struct Stage {
  float4 weights[taps_per_stage][32];
  alignas(16) float pixels[strips_per_block][(strip_width + taps_per_stage + 2) / 4 * 4];
};

// Walks a strip's stages in the order of the sum.
struct Cursor {
  const float4* weights;
  const float* strip;
  int channel = 0;
  int row = 0;
  int column = 0;

  // Starts copying the next stage, and returns how many taps it has: none after the last.
  __device__ int fetch(Stage& stage, const Shape& shape, int pixels_to_edge) {
    if (channel == shape.channels) return 0;
    const int taps = min(taps_per_stage, shape.filter_width - column);
    for (int i = threadIdx.x; i < 32 * taps; i += block_size) {
      __pipeline_memcpy_async(&stage.weights[i / 32][i % 32], &weights[i], sizeof(float4));
    }
    const float* pixels =
        strip + (((int64_t{channel} * shape.height) + row) * shape.width) + column;
    for (int i = threadIdx.x % 32; i < min(strip_width + taps - 1, pixels_to_edge - column);
         i += 32) {
      __pipeline_memcpy_async(&stage.pixels[threadIdx.x / 32][i], &pixels[i], sizeof(float));
    }
    __pipeline_commit();

    weights += 32 * taps;
    column += taps;
    if (column == shape.filter_width) {
      column = 0;
      row = row + 1 < shape.filter_height ? row + 1 : 0;
      channel += row == 0 ? 1 : 0;
    }
    return taps;
  }
};

template <int taps>
__device__ void accumulate(float4 (&sums)[strip_width], const Stage& stage, int first_tap) {
  const auto* pixels = static_cast<const float*>(
      __builtin_assume_aligned(&stage.pixels[threadIdx.x / 32][first_tap], taps % 4 == 0 ? 16 : 4));
#pragma unroll
  for (int tap = 0; tap < taps; ++tap) {
    const float4 weight = stage.weights[first_tap + tap][threadIdx.x % 32];
#pragma unroll
    for (int x = 0; x < strip_width; ++x) {
      const float pixel = pixels[x + tap];
      float4& sum = sums[x];
      sum = {fmaf(pixel, weight.x, sum.x), fmaf(pixel, weight.y, sum.y),
             fmaf(pixel, weight.z, sum.z), fmaf(pixel, weight.w, sum.w)};
    }
  }
}

__global__ void __launch_bounds__(block_size, blocks_per_sm)
    convolve_strips(const float* image, const float4* weights, float* output, Shape shape) {
  __shared__ Stage stages[2];
  // A warp beyond the last strip repeats it, to keep in step with its block.
  const int own_strip = (blockIdx.x * strips_per_block) + (threadIdx.x / 32);
  const int strip = min(own_strip, strips(shape) - 1);
  const int left = strip % strips_per_row(shape) * strip_width;
  const int top = strip / strips_per_row(shape) % shape.out_height();
  const int64_t item = strip / strips_per_row(shape) / shape.out_height();

  Cursor cursor = {weights + (blockIdx.y * shape.taps() * 32),
                   image + (((item * shape.channels * shape.height) + top) * shape.width) + left};
  float4 sums[strip_width] = {};
  int next_taps = cursor.fetch(stages[0], shape, shape.width - left);
  for (int current = 0; next_taps > 0; current ^= 1) {
    const int taps = next_taps;
    __pipeline_wait_prior(0);
    __syncthreads();
    next_taps = cursor.fetch(stages[current ^ 1], shape, shape.width - left);
    int tap = 0;
#pragma unroll 1
    for (; tap + taps_per_step <= taps; tap += taps_per_step) {
      accumulate<taps_per_step>(sums, stages[current], tap);
    }
#pragma unroll 1
    for (; tap < taps; ++tap) accumulate<1>(sums, stages[current], tap);
  }

  if (own_strip != strip) return;
  const int filter = (blockIdx.y * channels_per_block) + (threadIdx.x % 32 * 4);
  const int64_t plane = int64_t{shape.out_height()} * shape.out_width();
  float* first = output + (((item * shape.filters) + filter) * plane) +
                 (int64_t{top} * shape.out_width()) + left;
#pragma unroll
  for (int x = 0; x < strip_width; ++x) {
    const float of_filter[] = {sums[x].x, sums[x].y, sums[x].z, sums[x].w};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (left + x < shape.out_width() && filter + i < shape.filters)
        first[(i * plane) + x] = of_filter[i];
    }
  }
}

void convolve(kettle::Call& call, const float* image, const float* filters, float* output,
              const Shape& shape) {
  const int filter_blocks = ceil_div(shape.filters, channels_per_block);
  auto* weights = call.scratch<float>(filter_blocks * shape.taps() * channels_per_block);
  transpose_filters<<<dim3((shape.taps() + 31) / 32, filter_blocks), block_size>>>(filters, weights,
                                                                                   shape);
  convolve_strips<<<dim3(ceil_div(strips(shape), strips_per_block), filter_blocks), block_size>>>(
      image, reinterpret_cast<const float4*>(weights), output, shape);
}

}  // namespace direct
