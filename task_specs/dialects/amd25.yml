# amd/eval.py
format: 1
script_digest: 486e49652a9dee04bf9bbf2647eaa1da
like: trimul

clock: host
