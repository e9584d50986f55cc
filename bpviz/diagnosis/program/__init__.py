"""`debug`: judges one update of a program as it stands, by that program's own forward pass. Start with `api.py`."""
