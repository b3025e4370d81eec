"""Runs the berth binary as a user would: commands, servers and agents, as real processes on loopback."""

import contextlib
import errno
import http.client
import json
import os
import signal
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Seconds. Only a failing test waits this long, so it can be generous enough for a busy machine.
PATIENCE = 30
# Frequent heartbeats and long timeouts, so that a node is marked NotReady only in a test that shortens them.
LIVENESS = {"heartbeat": "200ms", "check": "200ms", "not_ready_after": "30s", "dead_after": "60s"}
# Budgets, so that other programs' use of this machine does not count.
NODE_CPU = 4.5
NODE_MEMORY = "7001m"


def wait_for(what, look, until=bool):
    """Returns the first result of `look()` that satisfies `until`."""
    deadline = time.monotonic() + PATIENCE
    while not until(seen := look()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}; last saw {seen!r}"
        time.sleep(0.05)
    return seen


def folder_from(variable):
    """The folder of outside data that an environment variable names, or None where it is not set."""
    return Path(os.environ[variable]).resolve() if os.environ.get(variable) else None


def nomad_json(path):
    """Nomad's own reading of a job, or nothing if it refuses it. It needs no server, and is given none to dial."""
    return subprocess.run(["nomad", "job", "run", "-output", path.name], cwd=path.parent, stdin=subprocess.DEVNULL,
                          env=os.environ | {"NOMAD_ADDR": "unix:///dev/null"}, capture_output=True, text=True).stdout


def is_alive(pid):
    """A zombie counts as dead, since in a container there may be no init process to reap it."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Berth:
    """The command line, cut off from the settings of whoever runs the tests."""

    def __init__(self, binary, directory):
        self.binary = binary
        self.directory = directory
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("BERTH_", "XDG_"))}
        self.env["HOME"] = str(directory)
        self.env["DOCKER_HOST"] = f"unix://{directory}/no-engine.sock"  # Never the engine of this machine.
        self.env["BERTH_NAMES"] = "off"  # Nor its firewall. A test with a network of its own turns them on.

    def run(self, *words, status=0, stdin="", env=None):
        """Runs a command to its end, and checks its exit status unless `status` is None."""
        done = subprocess.run([self.binary, *map(str, words)], input=stdin, capture_output=True, encoding="utf-8",
                              cwd=self.directory, env=self.env | (env or {}), timeout=PATIENCE)
        assert status in (None, done.returncode), f"{words} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
        return done

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--json", **options).stdout)

    def refusal(self, *words, **options):
        """The message of a command that must fail."""
        return self.run(*words, status=1, **options).stderr

    def write(self, name, content):
        """Makes a file for a command to read. Content that is not a string is written as JSON."""
        path = self.directory / name
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path


class Background:
    """A berth command that goes on running. It can be started again, and all its output goes to one log."""

    def __init__(self, berth, name, words, command=None):
        self.berth = berth
        self.command = command or [berth.binary]
        self.words = [str(word) for word in words]
        self.log = berth.directory / f"{name}.log"
        self.process = None

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen([*self.command, *self.words], stdin=subprocess.DEVNULL, stdout=log,
                                            stderr=log, cwd=self.berth.directory, env=self.berth.env)

    def output(self):
        return self.log.read_text(encoding="utf-8", errors="replace")

    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def wait(self):
        return self.process.wait(PATIENCE)

    def stop(self):
        self.process.terminate()
        assert self.wait() == 0, self.output()

    def kill(self):
        if self.is_running():
            self.process.kill()
            self.wait()


def _has_shim(pod):
    """A shim is the only reader of its FIFO. Checking for a reader is safer than a process id, which may be reused."""
    try:
        os.close(os.open(pod / "control", os.O_WRONLY | os.O_NONBLOCK))
        return True
    except OSError as error:
        if error.errno in (errno.ENXIO, errno.ENOENT):
            return False
        raise


def _kill_pod(pod):
    # A shim that has only just started has not yet written these.
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        shim, program = (int((pod / name).read_text()) for name in ("shim.pid", "pid"))
        os.kill(shim, signal.SIGKILL)  # First, so that it does not record the end of the program.
        os.killpg(program, signal.SIGKILL)


def cgroups_of(pod):
    """The directories that the agent has recorded for the pod's run."""
    try:
        return [Path(line) for line in (pod / "cgroups").read_text().splitlines()]
    except FileNotFoundError:
        return []


def _remove_cgroup(cgroup):
    """Kills what is in it, and returns whether it is gone."""
    with contextlib.suppress(OSError):
        for pid in filter(None, map(int, (cgroup / "cgroup.procs").read_text().split())):
            os.kill(pid, signal.SIGKILL)
        cgroup.rmdir()
    return not cgroup.exists()


class Machine(Background):
    """A server or an agent, and the pods that it has started. `kill` and `stop` leave the pods running."""

    def __init__(self, berth, name, words, pods="pods", command=None, data=None):
        self.data = data or berth.directory / name
        self.pods = self.data / pods
        super().__init__(berth, name, [*words, "--data-dir", self.data], command)

    def cut_power(self):
        def kill_pods():
            living = list(filter(_has_shim, self.pods.glob("*")))
            for pod in living:
                _kill_pod(pod)
            return living

        self.kill()
        wait_for("the pods to die", kill_pods, lambda living: not living)
        cgroups = [cgroup for pod in self.pods.glob("*") for cgroup in cgroups_of(pod)]
        wait_for("their cgroups to go", lambda: all([_remove_cgroup(cgroup) for cgroup in cgroups]))


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self):
        return json.loads(self.text)


class Cluster:
    """One server and its agents. `close` ends every process that they or the test have started."""

    def __init__(self, berth):
        self.berth = berth
        self.server = None
        self.agents = {}
        self._started = []
        # Bound without listening, so that no other test takes the port while the server is down.
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind(("127.0.0.1", 0))
        self.address = "{}:{}".format(*self._reservation.getsockname())
        self.port = self._reservation.getsockname()[1]
        self.url = berth.env["BERTH_ADDR"] = f"http://{self.address}"

    def close(self):
        with contextlib.ExitStack() as cleanup:  # Each is run even if another fails.
            cleanup.callback(self._reservation.close)
            for process in self._started:
                cleanup.callback(process.cut_power if isinstance(process, Machine) else process.kill)

    def logs(self):
        return {process.log.name: process.output() for process in self._started}

    def _start(self, process):
        self._started.append(process)
        process.start()
        return process

    # Processes

    def start_server(self, mode="master", *flags, name="server", listen=None, **config):
        """Starts a server, on the data directory of the one before if there was one. `config` is its file."""
        file = self.berth.write("config.json", {"liveness": LIVENESS} | config)
        self.launch_server("--mode", mode, "--listen", listen or self.address, "--config", file, *flags, name=name)
        self.await_server()

    def launch_server(self, *flags, name="server", **options):
        """Starts a server without waiting for it to answer. `options` are those of a Machine."""
        words = ["server", *flags, "--cpu", NODE_CPU, "--memory", NODE_MEMORY]
        self.server = self._start(Machine(self.berth, name, words, pods="agent/pods", **options))
        return self.server

    def restart_server(self):
        """Kills the server with SIGKILL, if it is still running, and starts it as before."""
        self.server.kill()
        self.server.start()
        self.await_server()

    def restore(self, backup, name="restored", mode="master"):
        """Kills the server, and starts another at its address, from the backup, in a new data directory."""
        self.server.kill()
        self.start_server(mode, "--restore", backup, name=name)

    def await_server(self):
        def answers():
            assert self.server.is_running(), self.server.output()
            with contextlib.suppress(ConnectionError):
                return self.request("GET", "/health", token="").status == 200

        wait_for("the server to answer", answers)
        self.berth.env["BERTH_TOKEN"] = self.token("admin")

    def token(self, kind):
        return (self.server.data / f"{kind}.token").read_text().strip()

    def launch_agent(self, name, *flags, token=None, url=None, **options):
        """Starts an agent without waiting for it to be admitted. `options` are those of a Machine."""
        words = ["agent", "--join", url or self.url, "--token", token or self.token("join"), "--name", name, *flags]
        self.agents[name] = self._start(Machine(self.berth, name, words, **options))
        return self.agents[name]

    def add_agent(self, name, cpu=NODE_CPU, **labels):
        flags = [word for key, value in labels.items() for word in ("--label", f"{key}={value}")]
        agent = self.launch_agent(name, "--cpu", cpu, "--memory", NODE_MEMORY, *flags)
        self.await_node(name, status="Ready")
        return agent

    def start(self, workers, **config):
        """Starts a master, and the workers w1, w2... in the racks r1, r2..."""
        self.start_server(**config)
        for number in range(1, workers + 1):
            self.add_agent(f"w{number}", rack=f"r{number}")

    def in_background(self, *words, name=None):
        return self._start(Background(self.berth, name or words[0], words))

    # Requests

    def request(self, method, path, body=None, token=None, content_type="application/json"):
        """`token` is the admin's unless given; an empty one sends no header."""
        token = self.token("admin") if token is None else token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if body is not None:
            headers["Content-Type"] = content_type
            body = body if isinstance(body, str) else json.dumps(body)
        with contextlib.closing(http.client.HTTPConnection(self.address, timeout=PATIENCE)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read().decode())

    @contextlib.contextmanager
    def stream(self, path, headers):
        """The reply to an admin's GET, to be read as it arrives."""
        with contextlib.closing(http.client.HTTPConnection(self.address, timeout=PATIENCE)) as connection:
            connection.request("GET", path, headers=headers | {"Authorization": f"Bearer {self.token('admin')}"})
            yield connection.getresponse()

    def get(self, route):
        response = self.request("GET", f"/api/v1/{route}")
        assert response.status == 200, response.text
        return response.json()

    def deploy(self, *specs, wait=True, status=0):
        # The command times out before `run` does, so that it can report what it was waiting for.
        flags = ["--wait", "--timeout", PATIENCE - 5] if wait else []
        return self.berth.run("deploy", "-", *flags, stdin=json.dumps(specs), status=status)

    # Queries. Keyword arguments are fields that an item must have.

    def pods(self, deployment=None, **fields):
        return _matching(self.get(f"pods?deployment={deployment}" if deployment else "pods"), fields)

    def nodes(self, **fields):
        return _matching(self.get("nodes"), fields)

    def events(self, **fields):
        return _matching(self.get("events?follow=false"), fields)

    def deployment(self, name):
        return self.get(f"projects/default/deployments/{name}")

    def layout(self, deployment):
        """The node of each running pod, sorted."""
        return sorted(pod["node"] for pod in self.pods(deployment, state="Running"))

    def await_pods(self, deployment, count, **fields):
        """Waits until exactly `count` of its pods have the fields, and returns them."""
        pods = wait_for(f"{count} pods of {deployment} with {fields}", lambda: self.pods(deployment),
                        lambda seen: len(_matching(seen, fields)) == count)
        return _matching(pods, fields)

    def await_node(self, name, **fields):
        wait_for(f"{name} to have {fields}", lambda: self.nodes(name=name), lambda seen: _matching(seen, fields))

    def await_event(self, **fields):
        events = wait_for(f"an event with {fields}", self.events, lambda seen: _matching(seen, fields))
        return _matching(events, fields)[0]

    def await_rest(self, deployment):
        """Waits until each replica has one healthy pod, of the current version, and nothing is moving."""
        def is_settled(view):
            counts = {view["healthy"], view["updated"], len(view["pods"])}
            return counts == {view["replicas"]} and view["moving"] == 0

        def look():
            pods = [pod for pod in self.pods(deployment) if pod["state"] not in ("Failed", "Stopped")]
            return self.deployment(deployment) | {"pods": pods}

        return wait_for(f"{deployment} to settle", look, is_settled)["pods"]


def _matching(items, fields):
    return [item for item in items if all(item.get(name) == value for name, value in fields.items())]
