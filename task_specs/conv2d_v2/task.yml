kettle:
  format: 1
  name: conv2d_v2
  reference: conv2d
  dialect: pmpp2
  upstream_digest: 3f7786468939b16f51c5754bed618540
  size_factors: [batch, size, size, channels, channels, kernelsize, kernelsize]
  cpu_nanoseconds: 0.03

description: |
  Convolve a batch of images, with stride 1 and no padding.

  In:     images, fp32 (batch, channels, size, size), and
          weights, fp32 (channels, channels, kernelsize, kernelsize), both normal
  Buffer: fp32 (batch, channels, n, n) with n = size - kernelsize + 1, uninitialised
  Return: what torch.nn.functional.conv2d gives
  Check:  against cuDNN in full fp32; rtol and atol 1e-3. At the ranked size cuDNN's own
          rounding exceeds that, so a more exact result can fail

gpus: [B200, H100, A100, L4]
ranking_by: last
test_timeout: 180
benchmark_timeout: 180
ranked_timeout: 420

tests:
  - {size: 32, kernelsize: 4, channels: 16, batch: 1, seed: 4242}
  - {size: 32, kernelsize: 4, channels: 16, batch: 2, seed: 5236}
  - {size: 64, kernelsize: 4, channels: 32, batch: 1, seed: 1001}
  - {size: 64, kernelsize: 8, channels: 32, batch: 2, seed: 5531}
  - {size: 128, kernelsize: 8, channels: 64, batch: 1, seed: 9173}

benchmarks:
  - {size: 128, kernelsize: 8, channels: 64, batch: 4, seed: 54352}
  - {size: 128, kernelsize: 16, channels: 64, batch: 4, seed: 93246}
  - {size: 256, kernelsize: 16, channels: 128, batch: 2, seed: 6256}
  - {size: 256, kernelsize: 16, channels: 128, batch: 2, seed: 8841}
  - {size: 256, kernelsize: 32, channels: 128, batch: 1, seed: 6252}
