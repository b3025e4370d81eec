"""Follows a server's events."""

import contextlib
import http.client
import json
import socket
import threading
from collections.abc import Iterator

from api_client import Client
from workloads import Json


@contextlib.contextmanager
def tapped_events(api: Client) -> Iterator[list[Json]]:
    """The list is filled on leaving, so that parsing delays nothing."""
    pieces: list[bytes] = []
    events: list[Json] = []

    def follow(response: http.client.HTTPResponse) -> None:
        with contextlib.suppress(OSError, http.client.HTTPException):
            while piece := response.read1(1 << 20):
                pieces.append(piece)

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
    *lines, _unfinished = b"".join(pieces).split(b"\n")
    events += [json.loads(line[5:]) for line in lines if line.startswith(b"data:")]
