#pragma once

#include <cstdint>

__host__ __device__ constexpr int ceil_div(int count, int size) {
  return (count + size - 1) / size;
}

struct Shape {
  int batch;
  int channels;
  int height;
  int width;
  int filters;
  int filter_height;
  int filter_width;

  __host__ __device__ int out_height() const { return height - filter_height + 1; }
  __host__ __device__ int out_width() const { return width - filter_width + 1; }
  __host__ __device__ int filter_area() const { return filter_height * filter_width; }
  __host__ __device__ int64_t taps() const { return int64_t{channels} * filter_area(); }

  // The indices of a pixel and of an output.
  __device__ int64_t pixel(int64_t item, int channel, int y, int x) const {
    return (((((item * channels) + channel) * height) + y) * width) + x;
  }
  __device__ int64_t output(int64_t item, int filter, int y, int x) const {
    return (((((item * filters) + filter) * out_height()) + y) * out_width()) + x;
  }
};
