# pmpp/eval.py
format: 1
script_digest: cc448f11fbec51944990195d7b8f5763
syntax_digest: ab8c5e297da818c276aba5030f9911e6
like: pmpp2

runs_in_pool: false
imports_submission_first: true
seeds_global_generators: true
cases: {mixes_secret_seed: false}
clone: {depth: none}
checker: text
clock: host
flush: {mib: 0}
stop: {relative_error: 0.01, wall_seconds: never}

benchmark:
  spin_seconds: 0.2

leaderboard:
  spin_seconds: 0.2
  seed_step: 0
  only_last_case: true
