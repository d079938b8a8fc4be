kettle: {format: 1, name: affine, dialect: pmpp2}
description: Scale a vector, and shift it.
files:
  - {name: submission.py, source: "@SUBMISSION@"}
  - {name: reference.py, source: reference.py}
ranking_by: mean
seed: 7
test_timeout: 90
tests: [{size: 5, seed: 1}]
benchmarks: [{size: 10, seed: 2}, {size: 20, seed: 3}]
