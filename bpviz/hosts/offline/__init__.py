"""One HTML file that plays a run with no server."""
