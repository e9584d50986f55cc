"""Every chart, as a function that returns a Plotly figure in plain dictionaries and NumPy arrays.

The player shows these figures, and `bpviz.plot` wraps them. Nothing here imports Plotly.
"""
