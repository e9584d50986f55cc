"""What runs beside Streamlit's pages: the routes, and the threads that answer them."""
