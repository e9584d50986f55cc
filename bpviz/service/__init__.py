"""Every question that the player can ask: plain arguments in, bytes out. Start with `service.py`."""
