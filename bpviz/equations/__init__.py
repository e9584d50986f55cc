"""One update, written out: its equations with their numbers, and the textbook's tables."""
