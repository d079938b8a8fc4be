kettle:
  format: 1
  name: softmax
  dialect: pmpp2

description: |
  Take the softmax of each row, at a temperature.

  In:     x, fp32 (rows, columns); temperature, a float
  Return: softmax(x / temperature) along each row, fp32 (rows, columns)
  Check:  against fp64; rtol 1e-4, atol 1e-7

files:
  - {name: submission.py, source: "@SUBMISSION@"}
  - {name: reference.py, source: reference.py}

ranking_by: geom

tests:
  - {rows: 3, columns: 37, seed: 1}
  - {rows: 64, columns: 256, seed: 2}

benchmarks:
  - {rows: 256, columns: 512, seed: 3}
  - {rows: 1024, columns: 1024, seed: 4}
