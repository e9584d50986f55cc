"""Data sets: the rows that a network learns from, with their scaling, units and labels."""
