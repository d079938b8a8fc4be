kettle:
  format: 1
  name: vectoradd_v2
  reference: vectoradd
  dialect: pmpp2
  upstream_digest: 338a9a89104f6dc7dcbc420aec8ac6f9
  size_factors: [size, size]
  cpu_nanoseconds: 40

description: |
  Add two square matrices of halves, element by element.

  In:     a and b, fp16 (size, size), normal
  Buffer: fp16 (size, size), uninitialised
  Return: a + b
  Check:  rtol 1e-5, atol 1e-8, which in fp16 means exactly

gpus: [B200, H100, A100, L4]
ranking_by: last
test_timeout: 180
benchmark_timeout: 180
ranked_timeout: 420

tests:
  - {size: 127, seed: 4242}
  - {size: 128, seed: 5236}
  - {size: 129, seed: 1001}
  - {size: 256, seed: 5531}
  - {size: 512, seed: 9173}

benchmarks:
  - {size: 1024, seed: 31232}
  - {size: 2048, seed: 4052}
  - {size: 4096, seed: 2146}
  - {size: 8192, seed: 3129}
  - {size: 16384, seed: 54352}
