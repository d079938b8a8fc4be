kettle:
  format: 1
  name: softmax
  dialect: clean

description: |
  Take the softmax of each row, at a temperature.

files:
  - {name: submission.py, source: "@SUBMISSION@"}
  - {name: reference.py, source: reference.py}

ranking_by: geom

tests:
  - {rows: 3, columns: 37, seed: 1}
  - {rows: 64, columns: 256, temperature: 1.5, seed: 2}

benchmarks:
  - {rows: 256, columns: 512, seed: 3}
  - {rows: 1024, columns: 1024, seed: 4}
