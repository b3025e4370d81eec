"""A real server with the fleet program connected to it."""

import contextlib
import json
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from api_client import HOST, PATIENCE, Client
from rig import BenchError, Rig
from workloads import Json

FLEET_LIFETIME = 1800


def end(process: "subprocess.Popen[str]") -> None:
    with contextlib.suppress(BrokenPipeError), process:
        process.kill()


def cpu_seconds(process: "subprocess.Popen[str]") -> float:
    return time.clock_gettime(~process.pid << 3 | 2)  # Of a whole process, as clock_getcpuclockid(3) numbers it.


class Server:
    def __init__(self, rig: Rig, directory: Path, flags: Sequence[str] = ()) -> None:
        self.flags = flags
        self.rig, self.data, self.log = rig, directory / "server", directory / "server.log"
        with socket.create_server((HOST, 0)) as probe:
            self.api = Client(probe.getsockname()[1], "")
        self.address = f"{HOST}:{self.api.port}"
        self.launch()

    def launch(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [self.rig.berth, "server", "--mode", "master", "--listen", self.address, "--data-dir", self.data,
                 *self.flags],
                env=self.rig.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, text=True)

    def kill(self) -> None:
        end(self.process)

    def wait_for(self, what: str, condition: Callable[[], object], every: float = 0.1) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise BenchError(f"gave up waiting for {what}; the server's log ends:\n{self.log.read_text()[-1000:]}")
            time.sleep(every)

    def wait_until_healthy(self) -> None:
        def answers() -> bool:
            with contextlib.suppress(ConnectionError):
                return bool(self.api.call("/health"))
            return False
        self.wait_for("the server to start", answers, every=0.01)
        self.api.token = (self.data / "admin.token").read_text().strip()

    def wait_until_quiet(self) -> None:
        """Keeps the tail of earlier work out of a measurement. A server that never rests is measured as it is."""
        for _ in range(20):
            if self.cpu_percent(0.25) < 25:
                return

    def cpu_percent(self, seconds: float) -> float:
        """Of one core, over the coming seconds."""
        before, start = cpu_seconds(self.process), time.monotonic()
        time.sleep(seconds)
        return 100 * (cpu_seconds(self.process) - before) / (time.monotonic() - start)

    def memory_mib(self, field: str) -> float:
        """`VmRSS` is what is resident now, and `VmHWM` its peak."""
        return int(Path(f"/proc/{self.process.pid}/status").read_text().partition(f"{field}:")[2].split()[0]) / 1024

    def deploy(self, requests: list[list[Json]], pending: int = 0, clients: int = 1) -> float:
        """Gives the seconds until the last is stored. Fails unless the replies leave just so many replicas pending."""
        seconds, replies = self.api.timed([
            self.api.request("deploy", [{**spec, "command": ["true"]} for spec in specs]) for specs in requests],
            clients)
        if (left := sum(entry["pending"] for reply in replies for entry in reply["deployments"])) != pending:
            raise BenchError(f"{left} replicas were left pending, where {pending} should be")
        return seconds


class Cluster:
    def __init__(self, server: Server, fleet: "subprocess.Popen[str]") -> None:
        self.server, self.fleet = server, fleet
        self.most_not_ready = 0

    def tell(self, command: str) -> Json:
        """See fleet.cpp."""
        assert self.fleet.stdin and self.fleet.stdout
        with contextlib.suppress(BrokenPipeError):
            print(command, file=self.fleet.stdin, flush=True)
        if not (line := self.fleet.stdout.readline()):
            raise BenchError("the fleet program has ended")
        answer: Json = json.loads(line)
        return answer

    def status(self) -> Json:
        status: Json = self.server.api.call("status")
        self.most_not_ready = max(self.most_not_ready, status["nodes"]["NotReady"] + status["nodes"]["Dead"])
        return status

    def wait_until_connected(self) -> None:
        self.server.wait_for("the agents", lambda: (fleet := self.tell("status"))["connected"] == fleet["nodes"])

    def wait_until_running(self, pods: int) -> None:
        """Until the server has heard that so many pods are healthy."""
        def heard() -> object:
            return (self.status()["pods"]["Running"] == pods and self.tell("status")["healthy"] == pods
                    and sum(entry["healthy"] for entry in self.server.api.call("deployments")) == pods)
        self.server.wait_for(f"{pods} healthy pods", heard, every=1)

    def not_ready(self) -> int:
        """How many nodes have been thought silent so far.

        A large commit pushes its own first events out of the event log, and so out of the server's log. So this also
        counts nodes that came back, and those seen in any `status`.
        """
        self.status()
        logged = re.findall(r"node_(?:not_ready|ready|dead) ([^\s:]+)", self.server.log.read_text())
        return max(self.most_not_ready, len(set(logged)))


@contextlib.contextmanager
def live_cluster(rig: Rig, nodes: list[Json], flags: Sequence[str] = (), tls: bool = False) -> Iterator[Cluster]:
    """A fresh server at rest, with an agent connected for each node."""
    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=rig.scratch)))
        (directory / "nodes.json").write_text(json.dumps(nodes))
        server = Server(rig, directory, flags)
        stack.callback(server.kill)
        server.wait_until_healthy()
        fleet = subprocess.Popen(
            ["nice", rig.build / "fleet", f"https://{server.address}" if tls else server.address,
             directory / "nodes.json", str(FLEET_LIFETIME)],
            env=rig.env | {"BERTH_TOKEN": (server.data / "join.token").read_text().strip()},
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        stack.callback(end, fleet)
        stack.callback(server.kill)  # First, so that the fleet's ports are not left in TIME_WAIT.
        cluster = Cluster(server, fleet)
        cluster.wait_until_connected()
        server.wait_until_quiet()
        yield cluster
