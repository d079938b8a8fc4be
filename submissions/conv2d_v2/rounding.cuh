// How far an output of the FFT can lie from the same sum taken term by term in fp32.
//
// Adding a term rounds the partial sum s by up to half its last place, which is between 2^-24 and
// 2^-23 of s. Such errors are independent, so their total is normal, with variance c² Σ s², where
// c = 2^-23 √(0.54 / 12), and 0.54 is the mean square of that place's position in its range.
//
// The FFT gives s at a few checkpoints. Between them s is a random walk with both ends tied, whose
// mean square is that of its ends plus a sixth of its variance. A larger share than a sixth stands
// for the walks that stray. The FFT's own error follows the size of the whole tile.
//
// With four checkpoints, the constants below leave about one ranked input in 100,000 with an
// output beyond the tolerance. tools/benchmarks/conv2d_risk.py measures that.
#pragma once

struct Rounding {
  static constexpr float of_a_sum = 2.53e-8F;
  static constexpr float of_the_fft = 2.7e-7F;
  static constexpr float share_of_walk = 0.4F;
  static constexpr float deviations = 6.3F;
  // Relative and absolute.
  static constexpr float tolerance = 1e-3F;

  float terms_per_checkpoint;
  // Of the whole sum, if its terms had random signs.
  float walk_variance;
  float mean_square_of_tile;

  // `squares` adds those of the partial sums at the checkpoints. What is not finite is not safe.
  __device__ bool is_safe(float output, float squares) const {
    const float path = terms_per_checkpoint * (squares + (share_of_walk * walk_variance));
    const float variance = (of_a_sum * of_a_sum * path) +
                           (of_the_fft * of_the_fft * (walk_variance + mean_square_of_tile));
    return deviations * sqrtf(variance) < tolerance * (1 + fabsf(output));
  }
};
