"""Builds a submission for the board's GPU on any machine, by calling it on tensors without data.

docs/uploads.md says what that can prove. Nothing here blames a file for what was guessed.
"""
