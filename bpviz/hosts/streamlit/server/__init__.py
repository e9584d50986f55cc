"""What runs beside Streamlit's pages: the HTTP routes, and the worker threads behind them."""
