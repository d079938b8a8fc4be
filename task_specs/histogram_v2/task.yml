kettle:
  format: 1
  name: histogram_v2
  reference: histogram
  dialect: pmpp2
  upstream_digest: 9cb490f82e5fd36551dfa4666f1ad756
  size_factors: [size]
  cpu_nanoseconds: 15

description: |
  Count how often each byte value occurs.

  In:     bytes, uint8 (size,), uniform, with `contention` percent of them set to one value
  Buffer: int64 (256,), uninitialised
  Return: the 256 counts
  Check:  exactly; any shape that broadcasts will do

gpus: [B200, H100, A100, L4]
ranking_by: last
test_timeout: 180
benchmark_timeout: 180
ranked_timeout: 420

tests:
  - {size: 5120, seed: 9991, contention: 10}
  - {size: 7840, seed: 2105, contention: 10}
  - {size: 30080, seed: 9999, contention: 10}
  - {size: 30080, seed: 4254, contention: 90}
  - {size: 100000, seed: 1212, contention: 10}

benchmarks:
  - {size: 1310720, seed: 6252, contention: 10}
  - {size: 2621440, seed: 8841, contention: 10}
  - {size: 2621440, seed: 3411, contention: 40}
  - {size: 2621440, seed: 8753, contention: 90}
  - {size: 5242880, seed: 6252, contention: 10}
  - {size: 10485760, seed: 8841, contention: 10}
