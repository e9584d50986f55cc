"""What others on the network call this computer. The operating system is asked, and nothing is sent."""

import socket
from ipaddress import IPv4Address

import psutil


def network_addresses() -> list[str]:
    """The IPv4 addresses of the interfaces that are up. Self-assigned ones, which seldom lead anywhere, come last."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        IPv4Address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
    ]
    found.sort(key=lambda address: address.is_link_local)
    return list(dict.fromkeys(str(address) for address in found if not address.is_loopback))


def machine_names() -> list[str]:
    """This computer's host name, and the forms in which local networks publish it."""
    name = socket.gethostname().lower()
    short = name.partition(".")[0]
    return list(dict.fromkeys([name, short, f"{short}.local"]))
