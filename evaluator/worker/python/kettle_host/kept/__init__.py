"""Keeps a task's slow inputs and expected outputs between runs. `results.py` is the way in."""
