"""`diagnose`: judges a gradient function by finite differences of its own cost. Start with `api.py`."""
