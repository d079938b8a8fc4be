# pmpp_v2/eval.py, which most other scripts are edits of. docs/task-specs.md explains each key.
format: 1
script_digest: 7036f8ade19061f286af18a9f4d7d37b
syntax_digest: deb39e3ba23ba1069c3868e8d32560bd

runs_in_pool: true
cases: {words: letters, mixes_secret_seed: true}
clone: {depth: deep}
checker: pair
clock: events
flush: {function: clear_l2_cache, mib: 256}
outputs_freed: after_sample
stop: {min_samples: 3, relative_error: 0.001, wall_seconds: 120}

benchmark:
  warm_up: {max_samples: 100, budget_seconds: 0.1}
  timed: {max_samples: 100, budget_seconds: 10}
  recheck: none
  failure_exit_code: 112

leaderboard:
  warm_up: {max_samples: 100, budget_seconds: 0.01}
  timed: {max_samples: 100, budget_seconds: 30}
  recheck: new_inputs
  seed_step: 13
  stop_at_failure: true
  logs_case_at_end: true
  failure_exit_code: 0
