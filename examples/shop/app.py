"""The shop: each request counts a visit in Redis, and is answered with the release that served it."""

import http.server
import os
import socket


def count_visit() -> int:
    host, _, port = os.environ["REDIS"].rpartition(":")
    with socket.create_connection((host, int(port)), timeout=5) as redis, redis.makefile() as replies:
        redis.sendall(b"INCR visits\r\n")
        return int(replies.readline().removeprefix(":"))


class Shop(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        count_visit()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"release {os.environ['RELEASE']}\n".encode())


http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Shop).serve_forever()
