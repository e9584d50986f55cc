"""Checks of a user's own code: a whole program, a gradient function, a training loop, or Ng's exercise.

Each has a folder that decides the verdict. They share the mistakes of `engine/mistakes.py`, the search for the wrong
line in `lines/`, and the `Report`.
"""
