"""The static site: the same player and the same service, with Python in the browser."""
