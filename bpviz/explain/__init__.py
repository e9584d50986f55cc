"""Words and symbols for the numbers of a run."""
