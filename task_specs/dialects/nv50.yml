# nvidia/eval_better_bench.py
format: 1
script_digest: 5559e728cfadded331838e67d94bb291
syntax_digest: dedb99474c5404acd929bbd6e9c8b321
like: nv1

environment: {CUTE_DSL_DISABLE_FILE_CACHING: "1"}
flush: {function: clear_l2_cache_large, mib: 64000, before_events: true}
batch: {max_inputs: 50, first_seed_step: 42, seed_step: 42}
outputs_freed: before_sample

leaderboard:
  warms_up_every_case: true
  recheck: last_output
