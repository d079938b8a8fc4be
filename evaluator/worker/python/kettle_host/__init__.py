"""The glue between Kettle's C++ harness and a Python submission."""
