"""The three ways in which the player reaches a browser: Streamlit, the static site and the offline page."""
