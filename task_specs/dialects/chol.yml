# linalg/cholesky_py/eval.py
format: 1
script_digest: dd9c33129414e5c65f7033f700f1141c
syntax_digest: fcc6da36e46345204e469ae3c8f2d1ed
like: eigh

runs_in_pool: false
seeds_global_generators: true
clone: {depth: bare_tensor}
batch: {first_seed_step: 0}

benchmark:
  warm_up: {max_samples: 20}
  logs_case_at_end: true

leaderboard:
  warm_up: {max_samples: 20, budget_seconds: 0.1}
  warms_up_every_case: false
  logs_case_at_end: true
