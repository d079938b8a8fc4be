// Convolves by FFT, and writes NaN for each output that rounding could put beyond the tolerance.
//
// The image is cut into overlapping tiles of 64 × 64. At each frequency, the sum over channels is
// then one complex matrix product, of tiles by filters. Its partial sums are kept at a few
// checkpoints and transformed back too, since they tell how the reference rounds.
#pragma once

#include <cuda_pipeline.h>
#include <kettle/submission.h>

#include "fft.cuh"
#include "rounding.cuh"
#include "shape.cuh"

namespace spectral {

constexpr int checkpoints = 4;
constexpr int tile_size = 64;
constexpr int max_filter_size = 32;
// The outputs that a tile gives. One column is forgone, so that a row is a warp.
constexpr int out_rows = tile_size - max_filter_size + 1;
constexpr int out_columns = 32;
// Columns are transformed first, and are real, so a spectrum has half as many lines.
constexpr int lines = tile_size / 2;
constexpr int frequencies = lines * tile_size;
// Neighbouring planes are transformed together, so that they fill 64 bytes at each frequency.
constexpr int planes_per_block = 8;
constexpr int block_size = 32 * planes_per_block;

constexpr int tiles_per_warp = 7;
constexpr int tiles_per_pass = tiles_per_warp * block_size / 32;
constexpr int filters_per_block = 4 * 32;
constexpr int channels_per_stage = 8;
constexpr int stages = 3;

enum Slot : uint8_t { tile_slot, tile_power_slot, filter_slot, filter_power_slot, sum_slot };

struct Spectra {
  float2* values;  // [frequency][channel][plane]
  float* powers;   // [channel][plane]: a tile's mean square, or a filter's sum of squares
  int channels;
  int planes;

  __device__ int64_t index(int frequency, int channel, int plane) const {
    return (((int64_t{frequency} * channels) + channel) * planes) + plane;
  }
};

// What is transformed. It is zero beyond its height and width.
struct Plane {
  const float* values = nullptr;
  int stride = 0;
  int height = 0;
  int width = 0;
  float power_scale = 0;
};

struct Filters {
  static constexpr int extent = max_filter_size;
  const float* weights;
  Shape shape;

  __device__ Plane plane(int channel, int filter) const {
    if (channel >= shape.channels || filter >= shape.filters) return {};
    return {weights + (filter * shape.taps()) + (channel * shape.filter_area()), shape.filter_width,
            shape.filter_height, shape.filter_width, 1};
  }
};

// Those of one pass.
struct Tiles {
  static constexpr int extent = tile_size;
  const float* image;
  Shape shape;
  int first = 0;

  struct Corner {
    int item;
    int top;
    int left;
  };

  __host__ __device__ int across() const { return ceil_div(shape.out_width(), out_columns); }
  __host__ __device__ int down() const { return ceil_div(shape.out_height(), out_rows); }
  __host__ __device__ int count() const {
    const int left = (shape.batch * down() * across()) - first;
    return left < tiles_per_pass ? left : tiles_per_pass;
  }

  __device__ Corner corner(int tile) const {
    const int row = (first + tile) / across();
    return {row / down(), row % down() * out_rows, (first + tile) % across() * out_columns};
  }

  __device__ Plane plane(int channel, int tile) const {
    if (channel >= shape.channels || tile >= count()) return {};
    const auto [item, top, left] = corner(tile);
    const int height = min(tile_size, shape.height - top);
    const int width = min(tile_size, shape.width - left);
    return {image + shape.pixel(item, channel, top, left), shape.width, height, width,
            1.0F / static_cast<float>(height * width)};
  }
};

__device__ float sum_of_warp(float value) {
  for (int reach = 16; reach > 0; reach /= 2) value += __shfl_xor_sync(~0U, value, reach);
  return value;
}

extern __shared__ float4 memory[];

// Between the passes of a transform: [line][plane][x]. An odd length keeps lanes in different
// banks.
template <int length>
using Transposed = float2[block_size][length | 1];

// A warp takes a plane's columns. Then a thread takes a line.
template <typename Source>
__global__ void __launch_bounds__(block_size) transform(Source source, Spectra spectra) {
  auto& transposed = reinterpret_cast<Transposed<Source::extent>&>(memory);
  const int warp = threadIdx.x / 32;
  const int first_plane = blockIdx.x * planes_per_block;
  const int channel = blockIdx.y;

  const Plane plane = source.plane(channel, first_plane + warp);
  float power = 0;
#pragma unroll 1
  for (int x = threadIdx.x % 32; x < Source::extent; x += 32) {
    float column[tile_size] = {};
#pragma unroll
    for (int y = 0; y < Source::extent; ++y) {
      if (y < plane.height && x < plane.width) column[y] = plane.values[(y * plane.stride) + x];
      power += column[y] * column[y];
    }
    float2 spectrum[lines];
    real_fft<tile_size>(column, spectrum);
#pragma unroll
    for (int k = 0; k < lines; ++k) transposed[(k * planes_per_block) + warp][x] = spectrum[k];
  }
  power = sum_of_warp(power) * plane.power_scale;
  if (threadIdx.x % 32 == 0) spectra.powers[spectra.index(0, channel, first_plane + warp)] = power;
  __syncthreads();

  float2 in[tile_size] = {};
  float2 out[tile_size];
#pragma unroll
  for (int x = 0; x < Source::extent; ++x) in[x] = transposed[threadIdx.x][x];
  fft<tile_size>(in, out);
  float2* line = spectra.values + spectra.index(threadIdx.x / planes_per_block * tile_size, channel,
                                                first_plane + (threadIdx.x % planes_per_block));
  const int64_t stride = spectra.index(1, 0, 0);
#pragma unroll
  for (int k = 0; k < tile_size; ++k, line += stride) *line = out[k];
}

// The sums over channels so far: [checkpoint][frequency][tile][filter].
struct PartialSums {
  float2* values;
  int filters;

  __device__ int64_t index(int64_t checkpoint, int frequency, int tile, int filter) const {
    return (((((checkpoint * frequencies) + frequency) * tiles_per_pass) + tile) * filters) +
           filter;
  }
};

struct Stage {
  float4 filter_pairs[channels_per_stage][filters_per_block / 2];
  float2 tiles[channels_per_stage][tiles_per_pass];

  template <typename Row>
  __device__ static void fetch(Row (&rows)[channels_per_stage], const Spectra& spectra,
                               int first_channel, int first_plane) {
    constexpr int chunk_bytes = sizeof(float4);
    constexpr int chunks = sizeof(Row) / chunk_bytes;
#pragma unroll
    for (int i = threadIdx.x; i < channels_per_stage * chunks; i += block_size) {
      const int64_t from =
          spectra.index(blockIdx.x, first_channel + (i / chunks), first_plane + (i % chunks * 2));
      __pipeline_memcpy_async(reinterpret_cast<float4*>(rows) + i, spectra.values + from,
                              chunk_bytes);
    }
  }
};

// Adds the conjugate of `tile` times each of a pair. That makes the convolution a correlation, and
// the way back another forward transform.
__device__ void multiply_add(float2 tile, float4 pair, float4& sums) {
  sums = {fmaf(tile.x, pair.x, fmaf(tile.y, pair.y, sums.x)),
          fmaf(tile.x, pair.y, fmaf(-tile.y, pair.x, sums.y)),
          fmaf(tile.x, pair.z, fmaf(tile.y, pair.w, sums.z)),
          fmaf(tile.x, pair.w, fmaf(-tile.y, pair.z, sums.w))};
}

// A block takes one frequency. A warp has 7 tiles, and each of its lanes two pairs of filters.
__global__ void __launch_bounds__(block_size, 2)
    multiply(Spectra tiles, Spectra filters, PartialSums partial) {
  __shared__ Stage ring[stages];
  const int lane = threadIdx.x % 32;
  const int first_tile = threadIdx.x / 32 * tiles_per_warp;
  const int first_filter = blockIdx.y * filters_per_block;
  const int steps = tiles.channels / channels_per_stage;
  const auto fetch = [&](int step) {
    if (step < steps) {
      Stage& stage = ring[step % stages];
      Stage::fetch(stage.filter_pairs, filters, step * channels_per_stage, first_filter);
      Stage::fetch(stage.tiles, tiles, step * channels_per_stage, 0);
    }
    __pipeline_commit();
  };
  for (int step = 0; step < stages - 1; ++step) fetch(step);

  float4 sums[tiles_per_warp][2] = {};
  for (int checkpoint = 0, step = 0; checkpoint < checkpoints; ++checkpoint) {
    for (; step < (checkpoint + 1) * steps / checkpoints; ++step) {
      __pipeline_wait_prior(stages - 2);
      __syncthreads();
      fetch(step + stages - 1);
      const Stage& stage = ring[step % stages];
#pragma unroll
      for (int channel = 0; channel < channels_per_stage; ++channel) {
#pragma unroll
        for (int i = 0; i < 2 * tiles_per_warp; ++i) {
          multiply_add(stage.tiles[channel][first_tile + (i / 2)],
                       stage.filter_pairs[channel][(i % 2 * 32) + lane], sums[i / 2][i % 2]);
        }
      }
    }
    auto* pairs = reinterpret_cast<float4*>(
        partial.values + partial.index(checkpoint, blockIdx.x, first_tile, first_filter));
#pragma unroll
    for (int i = 0; i < 2 * tiles_per_warp; ++i) {
      pairs[(i / 2 * partial.filters / 2) + (i % 2 * 32) + lane] = sums[i / 2][i % 2];
    }
  }
}

constexpr float inverse_scale = 1.0F / (tile_size * tile_size);

// The first pass back, along one line of a spectrum. Returns its part in the tile's mean square.
__device__ __forceinline__ float invert_line(const float2* line, int64_t stride, float2* result) {
  float2 in[tile_size];
  float2 out[tile_size];
  float power = 0;
#pragma unroll
  for (int k = 0; k < tile_size; ++k, line += stride) {
    in[k] = __ldcs(line);
    power = fmaf(in[k].x, in[k].x, fmaf(in[k].y, in[k].y, power));
  }
  fft<tile_size>(in, out);
#pragma unroll
  for (int x = 0; x < out_columns; ++x) result[x] = out[x];
  return 2 * power * inverse_scale * inverse_scale;
}

// A block takes one tile and 8 filters. A thread takes a line, and then a column of outputs.
__global__ void __launch_bounds__(block_size)
    transform_back(PartialSums partial, Tiles source, Spectra tiles, Spectra filters,
                   float* output) {
  auto& transposed = reinterpret_cast<Transposed<out_columns>&>(memory);
  __shared__ float line_powers[block_size];
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const int first_filter = blockIdx.x * planes_per_block;
  const int tile = blockIdx.y;

  float sums[out_rows];
  float squares[out_rows] = {};
#pragma unroll 1
  for (int checkpoint = 0; checkpoint < checkpoints; ++checkpoint) {
    const int64_t line = partial.index(checkpoint, threadIdx.x / planes_per_block * tile_size, tile,
                                       first_filter + (threadIdx.x % planes_per_block));
    __syncthreads();
    line_powers[threadIdx.x] =
        invert_line(partial.values + line, partial.index(0, 1, 0, 0), transposed[threadIdx.x]);
    __syncthreads();
    float2 spectrum[lines];
#pragma unroll
    for (int k = 0; k < lines; ++k) spectrum[k] = transposed[(k * planes_per_block) + warp][lane];
    fft_to_real<tile_size, out_rows>(spectrum, sums);
#pragma unroll
    for (int y = 0; y < out_rows; ++y) {
      sums[y] *= inverse_scale;
      squares[y] += sums[y] * sums[y];
    }
  }

  const Shape& shape = source.shape;
  const int filter = first_filter + warp;
  float variance = 0;
  for (int channel = lane; channel < tiles.channels; channel += 32) {
    variance += tiles.powers[tiles.index(0, channel, tile)] *
                filters.powers[filters.index(0, channel, filter)];
  }
  const int terms_per_checkpoint = tiles.channels / checkpoints * shape.filter_area();
  const Rounding rounding = {static_cast<float>(terms_per_checkpoint), sum_of_warp(variance),
                             sum_of_warp(line_powers[(lane * planes_per_block) + warp])};
  const auto [item, top, left] = source.corner(tile);
  if (filter >= shape.filters || left + lane >= shape.out_width()) return;
  float* column = output + shape.output(item, filter, top, left + lane);
#pragma unroll
  for (int y = 0; y < out_rows; ++y) {
    if (top + y >= shape.out_height()) break;
    column[y * shape.out_width()] = rounding.is_safe(sums[y], squares[y]) ? sums[y] : NAN;
  }
}

template <typename Source>
Spectra transform_all(kettle::Call& call, const Source& source, int planes, Slot slot,
                      Slot power_slot) {
  constexpr int multiple = checkpoints * channels_per_stage;
  const int channels = ceil_div(source.shape.channels, multiple) * multiple;
  const Spectra spectra = {call.scratch<float2>(int64_t{frequencies} * channels * planes, slot),
                           call.scratch<float>(channels * planes, power_slot), channels, planes};
  constexpr int bytes = sizeof(Transposed<Source::extent>);
  kettle::check(
      cudaFuncSetAttribute(transform<Source>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  transform<<<dim3(planes / planes_per_block, channels), block_size, bytes>>>(source, spectra);
  return spectra;
}

void convolve(kettle::Call& call, const float* image, const float* weights, float* output,
              const Shape& shape) {
  const int filter_blocks = ceil_div(shape.filters, filters_per_block);
  const Spectra filters =
      transform_all(call, Filters{weights, shape}, filter_blocks * filters_per_block, filter_slot,
                    filter_power_slot);
  const int64_t sum_count = int64_t{checkpoints} * frequencies * tiles_per_pass * filters.planes;
  const PartialSums partial = {call.scratch<float2>(sum_count, sum_slot), filters.planes};
  constexpr int bytes = sizeof(Transposed<out_columns>);
  kettle::check(
      cudaFuncSetAttribute(transform_back, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));

  for (Tiles source = {image, shape}; source.count() > 0; source.first += tiles_per_pass) {
    const Spectra tiles = transform_all(call, source, tiles_per_pass, tile_slot, tile_power_slot);
    multiply<<<dim3(frequencies, filter_blocks), block_size>>>(tiles, filters, partial);
    transform_back<<<dim3(ceil_div(shape.filters, planes_per_block), source.count()), block_size,
                     bytes>>>(partial, source, tiles, filters, output);
  }
}

}  // namespace spectral
