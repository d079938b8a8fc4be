# amd_distributed/eval.py
format: 1
script_digest: 30c13a1be1a88c0c933aa062c1e0d5e1
syntax_digest: 0fbf20351cb0178bacb2f17259694af4
like: pmpp2

official_only: it runs one process on each of several GPUs
cases: {words: underscored}
