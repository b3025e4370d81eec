#!/usr/bin/python3
"""Measure what reaching a service by name costs, and how soon a pod's change is in a node's rules.

It needs root, and works in network namespaces of its own. It prints its figures as JSON.
"""

import argparse
import contextlib
import ctypes
import json
import os
import select
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from agent import PATIENCE, Berth, wait_for
from api_client import Client

HERE, THERE = "192.0.2.1", "192.0.2.2"
CLONE_NEWNET = 0x40000000
NETLINK_NETFILTER = 12
NFTABLES_CHANGES = 1 << 6
ROUNDS = 41
CHANGES = 30
SINK = """
import os, socket
with socket.create_server(("", int(os.environ["PORT"]))) as server:
    block = bytearray(1 << 20)
    while True:
        with server.accept()[0] as client:
            while client.recv_into(block):
                pass
"""


@contextlib.contextmanager
def running(berth: Berth, *words: str | Path, token: str = "") -> Iterator[int]:
    with (berth.directory / "log").open("a") as log:
        process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=log, stderr=log,
                                   env=berth.env | {"BERTH_TOKEN": token})
    with process:
        try:
            yield process.pid
        finally:
            process.terminate()


def join_hosts(other: int) -> None:
    wait_for("its namespace", lambda: os.readlink(f"/proc/{other}/ns/net") != os.readlink("/proc/self/ns/net"))
    subprocess.run(["ip", "link", "add", "eth0", "type", "veth", "peer", "name", "eth0", "netns", str(other)],
                   check=True)
    for pid, address in ((os.getpid(), HERE), (other, THERE)):
        subprocess.run(["nsenter", "-t", str(pid), "-n", "ip", "-batch", "-"], text=True, check=True,
                       input=f"link set lo up\naddress add {address}/24 dev eth0\nlink set eth0 up\n")


def transfer(address: tuple[str, int], connections: int, mebibytes: int) -> float:
    """The seconds that each connection takes, until the other end has closed it."""
    block = bytes(1 << 20)
    start = time.perf_counter()
    for _ in range(connections):
        with socket.socket() as connection:
            connection.connect(address)
            for _ in range(mebibytes):
                connection.sendall(block)
            connection.shutdown(socket.SHUT_WR)
            connection.recv(1)
    return (time.perf_counter() - start) / connections


def compare(measure: Callable[[tuple[str, int]], float], direct: tuple[str, int],
            named: tuple[str, int]) -> list[float]:
    """The medians of each, taken in turns."""
    rounds = [(measure(direct), measure(named)) for _ in range(ROUNDS)]
    return [statistics.median(column) for column in zip(*rounds)]


def change_ms(api: Client, name: str, replicas: int) -> float:
    """From sending the request that stops one pod until the kernel announces new rules."""
    time.sleep(0.3)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_NETFILTER) as notices:
        notices.bind((0, NFTABLES_CHANGES))
        start = time.perf_counter()
        api.call(f"projects/default/deployments/{name}/scale", {"replicas": replicas})
        if not select.select([notices], [], [], PATIENCE)[0]:
            sys.exit("the rules did not change")
        return (time.perf_counter() - start) * 1000


def rule_count() -> int:
    return subprocess.run(["nft", "list", "ruleset"], capture_output=True, text=True, check=True).stdout.count("dnat")


def measure(berth: Berth, api: Client, services: int) -> dict[str, object]:
    on_the_fleet = {"command": "true", "replicas": 10, "ports": [80], "node_pool": "fleet"}
    api.call("deploy", [{"name": f"s{number}", "project": project} | on_the_fleet
                        for project, count in (("default", services), ("other", services // 10))
                        for number in range(count)])
    berth.run("deploy", "-", "--wait", "--json", stdin=json.dumps([
        {"name": "sink", "command": [sys.executable, "-c", SINK], "ports": [80], "healthcheck": {"tcp": True},
         "node_preference": "there", "node_preference_strength": "required", "stop_delay": 0},
        {"name": "client", "command": "exec sleep 3600", "node_preference": "here",
         "node_preference_strength": "required"}]))
    wait_for("the rules", lambda: rule_count() > services)
    [sink] = api.call("services?deployment=sink")
    direct, named = (THERE, sink["endpoints"][0]["ports"]["80"]), (sink["service_address"], 80)
    lookup = "import socket, timeit; print(timeit.timeit(lambda: socket.gethostbyname('sink'), number=200) / 200)"
    return {"connection_s": compare(lambda address: transfer(address, 200, 0), direct, named),
            "transfer_256_mib_s": compare(lambda address: transfer(address, 1, 256), direct, named),
            "lookup_s": float(berth.run("exec", "client", "--", sys.executable, "-c", lookup)),
            "services_on_the_node": len(json.loads((berth.directory / "here/names.json").read_text())["services"]),
            "changes_ms": [change_ms(api, f"s{number}", 9) for number in range(CHANGES)]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("berth", type=Path)
    parser.add_argument("fleet", type=Path)
    parser.add_argument("--services", type=int, default=1000, help="of 10 pods each (default 1000)")
    options = parser.parse_args()
    if ctypes.CDLL(None).unshare(CLONE_NEWNET) != 0:
        sys.exit("a network namespace cannot be made; run this as root")
    os.environ["PATH"] += ":/usr/sbin"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with contextlib.ExitStack() as stack:
        berth = Berth(options.berth.resolve(), Path(stack.enter_context(tempfile.TemporaryDirectory())))
        other = stack.enter_context(running(berth, "unshare", "-n", "cat"))
        join_hosts(other)
        port = int(berth.address.partition(":")[2])
        stack.enter_context(berth.daemon("server", "--mode", "master", "--listen", f":{port}"))
        wait_for("the server", (berth.directory / "server/address").exists)
        admin, join = ((berth.directory / f"server/{role}.token").read_text().strip() for role in ("admin", "join"))
        berth.env["BERTH_TOKEN"] = admin
        nodes = berth.directory / "nodes.json"
        nodes.write_text(json.dumps([{"name": "f", "count": 200, "pool": "fleet",
                                      "resources": {"cpu": 8, "memory": "8g"}}]))
        stack.enter_context(running(berth, options.fleet, berth.address, nodes, "3600", token=join))
        for name, pid in (("here", os.getpid()), ("there", other)):
            stack.enter_context(running(berth, "nsenter", "-t", str(pid), "-n", berth.binary, "agent", "--name", name,
                                        "--join", f"https://{HERE}:{port}", "--data-dir", berth.directory / name,
                                        "--names", "on", "--docker-host", "none", token=join))
        api = Client(port, admin)
        wait_for("the nodes", lambda: len(api.call("nodes")) == 203)
        for name in ("sink", "client"):
            stack.callback(berth.run, "rm", name, "--wait", "--json")
        print(json.dumps(measure(berth, api, options.services)))


if __name__ == "__main__":
    main()
