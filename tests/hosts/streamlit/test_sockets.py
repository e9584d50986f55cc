import socket

from bpviz.hosts.streamlit.server.application import _send_at_once
from tests.harness import HOST


def test_connections_do_not_hold_back_short_answers():
    with socket.create_server((HOST, 0)) as listener:
        _send_at_once()
        with socket.create_connection(listener.getsockname()), listener.accept()[0] as accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
