# nvidia/eval.py
format: 1
script_digest: 6770554db6844f29d22170c99bc84660
syntax_digest: 33981e77a462efee2b4ec68ee2ac7641
like: pmpp2

caught_errors: [OpError]
clone: {in_first_check: true}
flush: {mib: 4096}
stop: {min_wall_seconds: 0.1}

benchmark:
  warm_up: {max_samples: 200}
  timed: {max_samples: 200}

leaderboard:
  warm_up: {max_samples: 1000, budget_seconds: 0.5}
  timed: {max_samples: 1000}
