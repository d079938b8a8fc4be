# amd/mla-decode/eval.py. Its input is a config that holds the weights, a tensor and a cache module.
format: 1
script_digest: 809d900233a1dad4b42ebb327df3b0b5
syntax_digest: a55cd352548f17863590f63e071d70ea
like: pmpp1

times_without_autograd: true
clone:
  test_parts: ["2"]
  timed_parts:
    - "2"
    - 0.Q_proj_down_weight
    - 0.Q_proj_up_weight
    - 0.KV_proj_down_weight
    - 0.KV_proj_up_weight
