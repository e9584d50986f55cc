"""The dashboard, for `streamlit run dashboard.py`."""

import streamlit as st

from bpviz.app.server.application import APP_ARGUMENTS

# Streamlit finds the app by parsing this file, so the call has to be written out here.
app = st.App(**APP_ARGUMENTS)
