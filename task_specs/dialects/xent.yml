# princeton/cross_entropy_py/eval.py
format: 1
script_digest: b9f955579bf45e54a124a324c3f05503
syntax_digest: 3146b0875b0782dd3a7cfb082ea5b6c8
like: pmpp2

official_only: it has entry points and a timing loop of its own
cases: {words: underscored, mixes_secret_seed: false}
flush: {mib: 0}
