"""HTTP to a server on loopback, with as little work as can be between a reply and the next request."""

import contextlib
import json
import socket
import time
from typing import Any, BinaryIO

from rig import BenchError

HOST = "127.0.0.1"
PATIENCE = 600


def read_chunks(stream: BinaryIO) -> bytes:
    chunks = []
    while size := int(stream.readline(), 16):
        chunks.append(stream.read(size))
        stream.readline()
    stream.readline()
    return b"".join(chunks)


def read_reply(stream: BinaryIO) -> bytes:
    """A long reply comes in chunks, and is the last on its connection."""
    status, length = stream.readline(), None
    if not status:
        raise ConnectionError("the server hung up")
    while (header := stream.readline().lower()).strip():
        if header.startswith(b"content-length:"):
            length = int(header.partition(b":")[2])
    body = read_chunks(stream) if length is None else stream.read(length)
    if not status.startswith(b"HTTP/1.1 2"):
        raise BenchError(f"{status.decode().strip()}: {body.decode()[:500]}")
    return body


class Client:
    def __init__(self, port: int, token: str) -> None:
        self.port, self.token = port, token

    def connect(self) -> socket.socket:
        connection = socket.create_connection((HOST, self.port), PATIENCE)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def request(self, path: str, body: object = None) -> bytes:
        """A POST if there is a body. A path without a leading slash is under /api/v1."""
        content = b"" if body is None else json.dumps(body).encode()
        return (f"{'POST' if content else 'GET'} {path if path[0] == '/' else '/api/v1/' + path} HTTP/1.1\r\n"
                f"Host: {HOST}:{self.port}\r\nAuthorization: Bearer {self.token}\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n").encode() + content

    def timed(self, requests: list[bytes], clients: int = 1) -> tuple[float, list[Any]]:
        """Each client has a connection, and sends the next request once it has its last one's reply. Gives the seconds
        from the first byte to the last, and the replies."""
        replies = []
        with contextlib.ExitStack() as stack:
            connections = [stack.enter_context(self.connect()) for _ in requests[:clients]]
            streams = [stack.enter_context(connection.makefile("rb")) for connection in connections]
            start = time.perf_counter()
            for connection, request in zip(connections, requests):
                connection.sendall(request)
            for number in range(len(requests)):
                replies.append(read_reply(streams[number % clients]))
                if number + clients < len(requests):
                    connections[number % clients].sendall(requests[number + clients])
            seconds = time.perf_counter() - start
        return seconds, [json.loads(reply) for reply in replies]

    def call(self, path: str, body: object = None) -> Any:
        return self.timed([self.request(path, body)])[1][0]
