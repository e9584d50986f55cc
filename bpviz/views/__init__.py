"""One module for each page: its scene, its actions and its requests. `pages.py` lists them."""
