kettle:
  format: 1
  name: grayscale_v2
  reference: grayscale
  dialect: pmpp2
  upstream_digest: 8ab24d4ad4d1ce865884cd708e7e29c4
  size_factors: [size, size]
  cpu_nanoseconds: 50

description: |
  Turn a square RGB image into its luma.

  In:     image, fp32 (size, size, 3), uniform from 0 to 1
  Buffer: fp32 (size, size), uninitialised
  Return: 0.2989 R + 0.587 G + 0.114 B for each pixel
  Check:  rtol and atol 1e-4

gpus: [B200, H100, A100, L4]
ranking_by: last
test_timeout: 180
benchmark_timeout: 180
ranked_timeout: 420

tests:
  - {size: 128, seed: 1001}
  - {size: 256, seed: 5531}
  - {size: 512, seed: 9173}

benchmarks:
  - {size: 512, seed: 54352}
  - {size: 1024, seed: 93246}
  - {size: 2048, seed: 6256}
  - {size: 4096, seed: 8841}
  - {size: 8192, seed: 6252}
  - {size: 16384, seed: 54352}
