# amd_202602/moe-mxfp4/eval.py
format: 1
script_digest: 41477153c5489765e85a0d211a36cbf9
syntax_digest: f2525eef47a04cd89b47f2a99c4f8bcf
like: amd26

clone: {depth: none}
