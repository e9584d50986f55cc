"""Files made from a run: CSV, and a script that predicts."""
