# linalg/qr_py/eval.py, and its copy in linalg/qr_v2
format: 1
script_digest: 4aae648ee9abe9d8abe7af2e0c5e68b0
syntax_digest: 9d0af5b631067a5b0c162d6f0b261ad8
like: nv1

caught_errors: []
flush: {mib: 256, before_events: true}
batch: {max_inputs: 50, matrices_mib: 256, first_seed_step: 42, seed_step: 42}
outputs_freed: when_replaced

benchmark:
  recheck: every_output

leaderboard:
  warms_up_every_case: true
  recheck: every_output
  logs_case_at_end: false
  failure_exit_code: 112
