# amd_202602/eval.py
format: 1
script_digest: 62698f528da74e5fd7310513eb300037
syntax_digest: cc0ad49ab45706b6b1c0a8be714830c2
like: pmpp2

cases: {words: identifiers, booleans: true}
checker: either
flush: {function: clear_l2_cache_large, mib: 64000, before_events: true}

benchmark:
  timed: {max_samples: 1000, budget_seconds: 50}
