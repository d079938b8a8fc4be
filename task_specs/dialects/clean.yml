# For a task of one's own. It stands for no eval script, and so has none of their bugs.
format: 1
script_digest: none
like: pmpp2

runs_in_pool: false
seeds_global_generators: true
cases: {words: identifiers, tuples: true, typed: true}
clone: {in_first_check: true}
checker: any

leaderboard:
  failure_exit_code: 112
