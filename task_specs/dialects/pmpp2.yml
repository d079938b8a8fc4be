# The timing protocol of upstream's pmpp_v2/eval.py. docs/task-specs.md explains each key.
format: 1
script_digest: 7036f8ade19061f286af18a9f4d7d37b
flush_mib: 256

stop:
  min_samples: 3
  relative_error: 0.001
  wall_seconds: 120

benchmark:
  warm_up: {max_samples: 100, budget_seconds: 0.1}
  timed: {max_samples: 100, budget_seconds: 10}
  recheck: false
  stop_at_failure: false
  logs_case_at_end: false
  failure_exit_code: 112

leaderboard:
  warm_up: {max_samples: 100, budget_seconds: 0.01}
  timed: {max_samples: 100, budget_seconds: 30}
  recheck: true
  seed_step: 13
  stop_at_failure: true
  logs_case_at_end: true
  failure_exit_code: 0
