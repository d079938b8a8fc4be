"""What `custom_kernel` gets and returns on a board, for `kettle boards` and `kettle new`."""
