#!/usr/bin/python3
"""Measure what an agent with 100 idle process pods costs, and how soon after `berth deploy` a pod's program runs.

Memory and CPU are those of the agent and all of its shims, without the pods' own programs. Run it as root to include
the cost of cgroups. The exit status is 1 where a target is missed.
"""

import argparse
import contextlib
import json
import os
import select
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

PATIENCE = 60
STARTS = 20
RESOURCES = {"cpu": "100m", "memory": "32m"}


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting for {what}")
        time.sleep(0.05)


class Berth:
    """The command line, cut off from the settings and the container engine of whoever runs it."""

    def __init__(self, binary: Path, directory: Path) -> None:
        self.binary = binary
        self.directory = directory
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.env = {"PATH": os.defpath, "HOME": str(directory), "BERTH_ADDR": f"http://{self.address}",
                    "DOCKER_HOST": f"unix://{directory}/no-engine.sock", "BERTH_NAMES": "off"}

    def run(self, *words: str, stdin: str = "") -> str:
        return subprocess.run([self.binary, *words], input=stdin, stdout=subprocess.PIPE, text=True, env=self.env,
                              check=True, timeout=PATIENCE).stdout

    @contextlib.contextmanager
    def daemon(self, command: str, *flags: str) -> Iterator[int]:
        with (self.directory / f"{command}.log").open("w") as log:
            process = subprocess.Popen([self.binary, command, "--data-dir", self.directory / command, *flags],
                                       stdout=log, stderr=log, env=self.env, start_new_session=True)
        try:
            yield process.pid
        finally:
            process.terminate()
            process.wait()

    @contextlib.contextmanager
    def deployed(self, name: str, command: list[str], *flags: str, replicas: int = 1) -> Iterator[None]:
        spec = {"name": name, "command": command, "replicas": replicas, "resources": RESOURCES}
        try:
            self.run("deploy", "-", *flags, stdin=json.dumps(spec))
            yield
        finally:
            self.run("rm", name)
            wait_for(f"{name} to stop", lambda: not list(self.directory.glob(f"agent/pods/{name}-*")))


@contextlib.contextmanager
def cluster(berth: Berth, pods: int) -> Iterator[int]:
    """Gives the agent's process id."""
    server = berth.directory / "server"
    with berth.daemon("server", "--mode", "master", "--listen", berth.address):
        wait_for("the server", (server / "address").exists)
        berth.env["BERTH_TOKEN"] = (server / "admin.token").read_text().strip()
        with berth.daemon("agent", "--join", berth.env["BERTH_ADDR"], "--name", "bench", "--cpu", "1000",
                          "--memory", "1000g", "--max-pods", str(pods + 1),
                          "--token", (server / "join.token").read_text().strip()) as agent:
            wait_for("the agent", lambda: "bench" in berth.run("nodes"))
            yield agent


def watchers(agent: int) -> list[Path]:
    """The directories in /proc of the agent, and of its descendants that run the same program."""
    program = os.readlink(f"/proc/{agent}/exe")
    children: dict[int, list[int]] = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(process / "exe") == program:
                parent = int((process / "stat").read_text().rpartition(")")[2].split()[1])
                children.setdefault(parent, []).append(int(process.name))
    found = [agent]
    for pid in found:
        found += children.get(pid, [])
    return [Path(f"/proc/{pid}") for pid in found]


def pss_mib(processes: list[Path]) -> float:
    lines = (line for process in processes for line in (process / "smaps_rollup").read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024


def cpu_seconds(processes: list[Path]) -> float:
    # The clock of a whole process, as clock_getcpuclockid(3) numbers it. Ticks would be too coarse.
    return sum(time.clock_gettime(~int(process.name) << 3 | 2) for process in processes)


def start_ms(berth: Berth, name: str) -> float:
    """From before the command is started until the time that the pod's program reads from the clock."""
    fifo = berth.directory / name
    os.mkfifo(fifo)
    with fifo.open("r+b", buffering=0) as pipe:
        begun = time.time()
        with berth.deployed(name, ["/bin/sh", "-c", f"date +%s.%N >'{fifo}'; exec sleep 600"]):
            if not select.select([pipe], [], [], PATIENCE)[0]:
                sys.exit(f"{name} did not start")
            return (float(pipe.read(64)) - begun) * 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("berth", type=Path)
    parser.add_argument("--pods", type=int, default=100)
    parser.add_argument("--window", type=float, default=60, help="seconds over which CPU is measured (default 60)")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON, and judge nothing")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with tempfile.TemporaryDirectory() as directory:
        berth = Berth(options.berth.resolve(), Path(directory))
        with cluster(berth, options.pods) as agent, \
                berth.deployed("idle", ["sleep", "3600"], "--wait", replicas=options.pods):
            processes = watchers(agent)
            before = cpu_seconds(processes)
            time.sleep(options.window)
            share = (cpu_seconds(processes) - before) / options.window * 100
            memory, own = pss_mib(processes), pss_mib(processes[:1])
            starts = [start_ms(berth, f"start{number}") for number in range(STARTS)]
    if options.json:
        print(json.dumps({"memory_mib": memory, "cpu_percent": share, "starts_ms": starts}))
        return 0
    print(f"memory: {memory:.1f} MiB (PSS) in {len(processes)} processes, {own:.1f} MiB of it the agent's; target 100")
    print(f"cpu:    {share:.2f}% of a core over {options.window:g} s; target 2")
    print(f"start:  median {statistics.median(starts):.0f} ms, worst {max(starts):.0f} ms of {STARTS}; target 100")
    return 0 if memory < 100 and share < 2 and max(starts) < 100 else 1


if __name__ == "__main__":
    sys.exit(main())
