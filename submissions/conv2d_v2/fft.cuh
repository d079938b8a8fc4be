// A Fourier transform in one thread's registers. It unrolls whole, so its twiddles are constants.
#pragma once

// Taylor's series, for angles up to pi, since std::cos is not constexpr.
__host__ __device__ constexpr double cosine_of(double angle) {
  double sum = 1;
  for (int n = 30; n > 0; n -= 2) sum = 1 - (sum * angle * angle / (n * (n - 1)));
  return sum;
}

template <int size>
struct Twiddles {
  float cosines[size / 2] = {};
  float sines[size / 2] = {};

  __host__ __device__ constexpr Twiddles() {
    for (int k = 0; k < size / 2; ++k) {
      cosines[k] = static_cast<float>(cosine_of(2 * M_PI * k / size));
      sines[k] = static_cast<float>(cosine_of((2 * M_PI * k / size) - (M_PI / 2)));
    }
  }
};

// `value` times exp(-2 pi i k / size), for k below size / 2.
template <int size>
__device__ __forceinline__ float2 turn(float2 value, int k) {
  constexpr Twiddles<size> twiddles;
  if (k == 0) return value;
  if (4 * k == size) return {value.y, -value.x};
  return {(value.x * twiddles.cosines[k]) + (value.y * twiddles.sines[k]),
          (value.y * twiddles.cosines[k]) - (value.x * twiddles.sines[k])};
}

template <int size, int stride = 1>
__device__ __forceinline__ void fft(const float2* in, float2* out) {
  if constexpr (size == 1) {
    out[0] = in[0];
  } else {
    constexpr int half = size / 2;
    fft<half, 2 * stride>(in, out);
    fft<half, 2 * stride>(in + stride, out + half);
#pragma unroll
    for (int k = 0; k < half; ++k) {
      const float2 even = out[k];
      const float2 odd = turn<size>(out[half + k], k);
      out[k] = {even.x + odd.x, even.y + odd.y};
      out[half + k] = {even.x - odd.x, even.y - odd.y};
    }
  }
}

// The spectrum of real values, at the frequencies 2k + 1/2. The other half, 2k - 1/2, are their
// conjugates. The half step lets a transform of half the size do, and leaves no frequency unpaired.
// It only changes the sign of what wraps around in a convolution.
template <int size>
__device__ __forceinline__ void real_fft(const float* in, float2* out) {
  float2 folded[size / 2];
#pragma unroll
  for (int i = 0; i < size / 2; ++i) folded[i] = turn<2 * size>({in[i], -in[i + (size / 2)]}, i);
  fft<size / 2>(folded, out);
}

// The first `count` values of the forward transform of such a spectrum.
template <int size, int count>
__device__ __forceinline__ void fft_to_real(const float2* in, float* out) {
  float2 folded[size / 2];
  fft<size / 2>(in, folded);
#pragma unroll
  for (int i = 0; i < count; ++i) out[i] = 2 * turn<2 * size>(folded[i % (size / 2)], i).x;
}
