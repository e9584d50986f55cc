"""Data sets: the rows that a network learns from, and the way back to their own units and labels."""
