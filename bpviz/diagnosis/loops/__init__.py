"""`Recorder`: judges a training loop from the weights that it logs. Start with `recorder.py`."""
