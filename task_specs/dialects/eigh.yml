# linalg/eigh_py/eval.py
format: 1
script_digest: 01f00738d37aa1ae3d01d92511677259
like: qr

cases: {words: identifiers}
