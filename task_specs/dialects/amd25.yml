# amd/eval.py
format: 1
script_digest: 486e49652a9dee04bf9bbf2647eaa1da
syntax_digest: 425c4b4cecdcee65b5c8ecca84ca1fc6
like: trimul

clock: host
