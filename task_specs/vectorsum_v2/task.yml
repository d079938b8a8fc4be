kettle:
  format: 1
  name: vectorsum_v2
  reference: vectorsum
  dialect: pmpp2
  upstream_digest: 6fc355215acf78ed10dd6956af89d4ae
  size_factors: [size]
  cpu_nanoseconds: 15

description: |
  Add up a vector of floats.

  In:     x, fp32 (size,): normal values, scaled by 0.1 to 10 and shifted by up to 100
  Buffer: fp32 (1,), uninitialised
  Return: the sum, with shape (), not the buffer's (1,)
  Check:  against an fp64 sum rounded to fp32; rtol 1e-5, atol 1e-8

gpus: [B200, H100, A100, L4]
ranking_by: last
test_timeout: 180
benchmark_timeout: 180
ranked_timeout: 420

tests:
  - {size: 1023, seed: 4242}
  - {size: 1024, seed: 5236}
  - {size: 1025, seed: 1001}
  - {size: 2048, seed: 5531}
  - {size: 4096, seed: 9173}

benchmarks:
  - {size: 1638400, seed: 93246}
  - {size: 3276800, seed: 6256}
  - {size: 6553600, seed: 8841}
  - {size: 13107200, seed: 6252}
  - {size: 26214400, seed: 82135}
  - {size: 52428800, seed: 12345}
