"""Follows a server's events."""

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
def tapped_events(api: Client) -> Iterator[list[Json]]:
    """The list is filled on leaving, so that parsing delays nothing. Each event says when it was `received`."""
    pieces: list[tuple[float, bytes]] = []
    events: list[Json] = []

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
    unfinished = b""
    for received, piece in pieces:
        *lines, unfinished = (unfinished + piece).split(b"\n")
        events += [json.loads(line[5:]) | {"received": received} for line in lines if line.startswith(b"data:")]
