"""What the browser gets: frames of a run, packed as bytes, and the player that draws them."""
