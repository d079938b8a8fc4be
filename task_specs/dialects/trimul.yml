# bioml/trimul/eval.py
format: 1
script_digest: b10348f0e905ba572a12e77b70f0be84
syntax_digest: 2bc2a69797e96d57fc918c1d5c18d377
like: pmpp2

checker: either
flush: {mib: 0}
