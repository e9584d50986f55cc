"""Files made from a run: the page, CSV and the script."""
