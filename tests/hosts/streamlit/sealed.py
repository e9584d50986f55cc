"""`python sealed.py MODULE ARGUMENTS...` is `python -m MODULE ARGUMENTS...` cut off from the network.

Whatever would reach beyond this machine is stopped before it happens, and printed with the word OUTSIDE.
"""

import os
import runpy
import sys
import webbrowser

from streamlit import net_util

LOOPBACK = {"127.0.0.1", "::1", "localhost"}


def report(*words):
    print(*words, flush=True)


def watch(event, arguments):
    if event in {"socket.bind", "socket.connect", "socket.sendto"} and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in {"socket.getaddrinfo", "socket.gethostbyname"}:
        host = arguments[0]
    else:
        return
    if host not in LOOPBACK:
        report("OUTSIDE", event, host)
        raise OSError(f"{event} is not allowed for {host!r}")
    if event == "socket.bind":
        report("BOUND", f"http://{host}:{arguments[1][1]}")


if __name__ == "__main__":
    os.environ["no_proxy"] = "*"  # a proxy on this machine would be a way out
    sys.addaudithook(watch)
    net_util.get_external_ip = lambda: report("OUTSIDE get_external_ip")
    net_util.get_internal_ip = lambda: report("OUTSIDE get_internal_ip")
    webbrowser.open = lambda url: report("BROWSER", url)
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
