# nvidia/eval_better_bench_grouped_gemm.py
format: 1
script_digest: 4db7c73c074c4175845543d39b4da19c
syntax_digest: cd11c38cb5c4e85b3de39e1341fd4fd7
like: nv50

cases: {words: underscored, tuples: true}
caught_errors: [OpError, MLIRError]
batch: {max_inputs: 15}

benchmark:
  warm_up: {max_samples: 100}
  timed: {max_samples: 100}

leaderboard:
  warm_up: {max_samples: 50}
  timed: {max_samples: 100}
