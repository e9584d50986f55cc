import time


def until(condition):
    """Wait for another thread or process. Only a failing test waits long."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
