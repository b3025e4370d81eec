"""Follows a server's events, and notes when each arrived. An event is sent only once its commit is stored."""

import contextlib
import http.client
import json
import socket
import threading
import time
from collections.abc import Iterator

from api_client import Client
from workloads import Json


@contextlib.contextmanager
def tapped_events(api: Client) -> Iterator[list[tuple[float, Json]]]:
    """The list is filled on leaving, so that parsing delays nothing. Arrivals are by the wall clock."""
    pieces: list[tuple[float, bytes]] = []
    events: list[tuple[float, Json]] = []

    def follow(response: http.client.HTTPResponse) -> None:
        with contextlib.suppress(OSError, http.client.HTTPException):
            while piece := response.read1(1 << 20):
                pieces.append((time.time(), piece))

    with api.connect() as connection, http.client.HTTPResponse(connection) as response:
        connection.sendall(api.request("events?tail=0"))
        response.begin()
        reader = threading.Thread(target=follow, args=[response])
        reader.start()
        try:
            yield events
        finally:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            reader.join()
    rest = b""
    for arrival, piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        events += [(arrival, json.loads(line[5:])) for line in lines if line.startswith(b"data:")]
