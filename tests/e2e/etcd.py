"""A real etcd cluster on loopback, and servers that share it."""

import base64
import contextlib
import http.client
import json
import shutil
import signal
import socket
import socketserver
import subprocess
import threading

from harness import PATIENCE, Cluster, wait_for


def why_no_etcd():
    return None if shutil.which("etcd") else "there is no etcd: run scripts/setup test"


def reserve_port(cleanup):
    """Binds a port without listening, so that no other test takes it while its owner is down."""
    reservation = cleanup.enter_context(socket.socket())
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation.getsockname()[1]


class Member:
    def __init__(self, directory, name, cleanup):
        self.directory, self.name = directory, name
        self.port, self.peer_port = reserve_port(cleanup), reserve_port(cleanup)
        self.words = []
        self.process = None

    def start(self):
        with (self.directory / f"{self.name}.log").open("ab") as log:
            self.process = subprocess.Popen(["etcd", *self.words], cwd=self.directory, env={"PATH": "/usr/bin:/bin"},
                                            executable=shutil.which("etcd"), stdout=log, stderr=log)

    def kill(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def call(self, path, body):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            connection.request("POST", f"/v3/{path}", json.dumps(body))
            return json.load(connection.getresponse())

    def leads(self):
        status = self.call("maintenance/status", {})
        return status["leader"] == status["header"]["member_id"]


class Etcd:
    def __init__(self, directory):
        self.directory = directory
        self.members = []
        self._cleanup = contextlib.ExitStack()

    def close(self):
        self._cleanup.close()

    def start(self, count, *flags, scheme="http"):
        self.members = [Member(self.directory, f"etcd{number}", self._cleanup) for number in range(count)]
        peers = ",".join(f"{member.name}=http://127.0.0.1:{member.peer_port}" for member in self.members)
        for member in self.members:
            client, peer = f"{scheme}://127.0.0.1:{member.port}", f"http://127.0.0.1:{member.peer_port}"
            member.words = ["--name", member.name, "--initial-cluster", peers, "--listen-client-urls", client,
                            "--advertise-client-urls", client, "--listen-peer-urls", peer,
                            "--initial-advertise-peer-urls", peer, *flags]
            self._cleanup.callback(member.kill)
            member.start()

    def await_leader(self):
        def has_leader():
            with contextlib.suppress(OSError, KeyError):
                return any(member.leads() for member in self.members)

        wait_for("etcd to elect a leader", has_leader)

    @property
    def url(self):
        return "etcd://" + ",".join(f"127.0.0.1:{member.port}" for member in self.members)

    def contents(self):
        found = self.members[0].call("kv/range", {"key": "AA==", "range_end": "AA=="}).get("kvs", [])
        return {base64.b64decode(entry["key"]).decode(): base64.b64decode(entry.get("value", "")) for entry in found}

    def put(self, key, value):
        key, value = (base64.b64encode(part).decode() for part in (key, value))
        self.members[0].call("kv/put", {"key": key, "value": value})


class Proxy(socketserver.ThreadingTCPServer):
    """Forwards TCP to a port. While `connected` is clear it holds bytes back, so they arrive late, as on a network."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.target = ("127.0.0.1", port)
        self.losing = None
        self.connected = threading.Event()
        self.connected.set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.connected.set()
        self.shutdown()
        self.server_close()

    def lose_next(self, mark, what):
        """Drops the next "request" that contains `mark`, or its "answer", and all that follows on that connection."""
        self.losing = mark, what

    def _forward(self, source, sink, lost):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self.connected.wait()
                if (losing := self.losing) and losing[0] in data:
                    self.losing = None
                    lost.set()
                    if losing[1] == "answer":
                        sink.sendall(data)
                if not lost.is_set():
                    sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def finish_request(self, request, client_address):
        with contextlib.suppress(OSError), socket.create_connection(self.target) as onward:
            for end in (request, onward):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            lost = threading.Event()
            back = threading.Thread(target=self._forward, args=(onward, request, lost), daemon=True)
            back.start()
            self._forward(request, onward, lost)
            back.join()


class Servers(Cluster):
    """Several servers, each reaching etcd through its own proxies. Requests go to `server`, and commands to any."""

    def __init__(self, berth, etcd):
        super().__init__(berth)
        self.etcd = etcd
        self.servers = []
        self._cleanup = contextlib.ExitStack()

    def close(self):
        with self._cleanup:
            super().close()

    def add_server(self, *flags, **config):
        proxies = [Proxy(member.port) for member in self.etcd.members]
        for proxy in proxies:
            self._cleanup.callback(proxy.close)
        store = "etcd://" + ",".join("{}:{}".format(*proxy.server_address) for proxy in proxies)
        self.address = f"127.0.0.1:{reserve_port(self._cleanup)}"
        self.start_server("master", "--store", store, *flags, name=f"s{len(self.servers) + 1}", **config)
        self.server.address, self.server.proxies = self.address, proxies
        self.servers.append(self.server)
        self.url = self.berth.env["BERTH_ADDR"] = ",".join(server.address for server in self.servers)
        return self.server

    def use(self, server):
        self.server, self.address = server, server.address

    def leader(self):
        url = self.berth.json("status")["leader"]
        return next(server for server in self.servers if url.endswith(server.address))

    def await_new_leader(self, leader):
        """Asks another server until it names a new leader, and goes on using it."""
        def named():
            with contextlib.suppress(OSError):
                return self.request("GET", "/api/v1/status").json().get("leader")

        self.use(next(server for server in self.servers if server is not leader))
        wait_for("a new leader", named, lambda url: url and not url.endswith(leader.address))

    @contextlib.contextmanager
    def paused(self, server):
        server.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            server.process.send_signal(signal.SIGCONT)

    @contextlib.contextmanager
    def cut_off(self, server):
        for proxy in server.proxies:
            proxy.connected.clear()
        try:
            yield
        finally:
            for proxy in server.proxies:
                proxy.connected.set()
