"""The dashboard, for `streamlit run dashboard.py`."""

import os

import streamlit as st

# As the `bpviz` command does, and before NumPy is imported.
os.environ |= dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

from bpviz.hosts.streamlit.server.application import APP_ARGUMENTS

# Streamlit finds the app by parsing this file, so the call has to be written out here.
app = st.App(**APP_ARGUMENTS)
