# helion/eval.py
format: 1
script_digest: 6162565c07adcf80327e02f7a4de713e
syntax_digest: eefb047f2d6527157c29ed42892f115a
like: pmpp2

imports_submission_first: true
environment: {HELION_DISALLOW_AUTOTUNING: "1"}
cases: {words: identifiers, booleans: true}
clock: graph
flush: {function: "", mib: 256}
rest_seconds: 10
stop: {min_samples: 10}

benchmark:
  warm_up: {max_samples: 10, graph_seconds: 0.02}
  timed: {max_samples: 10, graph_seconds: 0.1}

leaderboard:
  warm_up: {max_samples: 10, graph_seconds: 0.02}
  timed: {max_samples: 10, graph_seconds: 0.2}
