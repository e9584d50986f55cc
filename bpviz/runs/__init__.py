"""Runs: their settings, the training loop, and the history from which any moment can be replayed."""
