"""The pages. Streamlit runs `main.py` for every viewer."""
