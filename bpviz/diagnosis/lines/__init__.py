"""Finds the line of a user's program at which the first wrong value is made. Start with `locate.py`."""
