kettle:
  format: 1
  name: sort_v2
  reference: sort
  dialect: pmpp2
  upstream_digest: 8d97d0ab33d9bed32f2305223a22130d
  size_factors: [size]
  cpu_nanoseconds: 100

description: |
  Sort a vector of floats into ascending order.

  In:     x, fp32 (size,): about sqrt(size) runs, where run i is normal around seed + i
  Buffer: fp32 (size,), uninitialised
  Return: the sorted values
  Check:  rtol 1e-5, atol 1e-8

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
  - {size: 100000, seed: 54352}
  - {size: 500000, seed: 93246}
  - {size: 1000000, seed: 6256}
  - {size: 10000000, seed: 8841}
  - {size: 100000000, seed: 6252}
