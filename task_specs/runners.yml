# What the boards' runners have, for `kettle doctor` to compare this machine with.
format: 1
gpus: [B200, H100, A100, L4]
cuda: "13.3"
python: "3.13"
torch: "2.12.0"
