"""The cache of runs, the response to each of the player's requests, and one viewer's session."""
