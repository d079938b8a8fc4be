"""Rebuilds a `load_inline` extension after an edit, without parsing torch's headers again.

`extension.py` is the way in, and docs/quick-builds.md has the argument for why it is safe.
"""
