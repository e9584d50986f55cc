"""The Streamlit dashboard: its pages, its routes and its launcher."""
