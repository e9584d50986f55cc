"""Judges a user's own gradient function or training loop, written in any convention."""
