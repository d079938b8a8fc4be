kettle:
  format: 1
  name: matmul_v2
  reference: matmul
  dialect: pmpp2
  upstream_digest: 99bb94482aa9205031b8d5eceb4ebc63
  size_factors: [m, n, k]
  cpu_nanoseconds: 0.2

description: |
  Multiply two matrices of halves.

  In:     a, fp16 (m, k), and b, fp16 (k, n), uniform from 0 to 1
  Buffer: fp16 (m, n), uninitialised
  Return: a @ b
  Check:  rtol 1e-5, atol 1e-8, which in fp16 means cuBLAS's result bit for bit

gpus: [B200, H100, A100, L4]
ranking_by: last
test_timeout: 180
benchmark_timeout: 180
ranked_timeout: 420

tests:
  - {m: 64, n: 64, k: 64, seed: 53124}
  - {m: 128, n: 128, k: 128, seed: 3321}
  - {m: 256, n: 256, k: 256, seed: 1200}
  - {m: 32, n: 512, k: 32, seed: 32523}
  - {m: 64, n: 1024, k: 64, seed: 4327}

benchmarks:
  - {m: 128, n: 128, k: 128, seed: 43214}
  - {m: 256, n: 256, k: 256, seed: 423011}
  - {m: 512, n: 512, k: 512, seed: 123456}
  - {m: 1024, n: 1024, k: 1024, seed: 1029}
  - {m: 2048, n: 2048, k: 2048, seed: 75342}
  - {m: 1024, n: 1536, k: 1024, seed: 321}
  - {m: 2048, n: 3072, k: 2048, seed: 32412}
  - {m: 4096, n: 5120, k: 4096, seed: 123456}
