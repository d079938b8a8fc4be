# linalg/eigh_py/eval.py
format: 1
script_digest: 01f00738d37aa1ae3d01d92511677259
syntax_digest: 7e62cb98f83e3675930f4f873a771bc0
like: qr

cases: {words: identifiers}
