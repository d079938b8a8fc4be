format: 1
machines:
  here: {command: [env, PLACE=one]}
  absent:
    command: [env]
    kettle: /no/such/kettle
