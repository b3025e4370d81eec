"""The rows that need etcd."""

import contextlib
import shutil
import socket
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from api_client import HOST
from figure import Figure
from live_cluster import Server, end, live_cluster
from rig import BenchError, Rig
from rows_live import NODES, small_pods
from workloads import fleet


@contextlib.contextmanager
def running_etcd(rig: Rig, members: int) -> Iterator[list[str]]:
    """Gives the flags by which a server uses it."""
    if (program := shutil.which("etcd")) is None:
        raise BenchError("there is no etcd: run scripts/setup bench")
    with contextlib.ExitStack() as stack:
        directory = stack.enter_context(tempfile.TemporaryDirectory(dir=rig.scratch))
        with contextlib.ExitStack() as probes:
            ends = [f"{HOST}:{probes.enter_context(socket.create_server((HOST, 0))).getsockname()[1]}"
                    for _ in range(2 * members)]
        clients, peers = ends[:members], ends[members:]
        everyone = ",".join(f"m{number}=http://{peer}" for number, peer in enumerate(peers))
        for number, (client, peer) in enumerate(zip(clients, peers)):
            stack.callback(end, subprocess.Popen(
                [program, f"--name=m{number}", f"--initial-cluster={everyone}",
                 f"--listen-client-urls=http://{client}", f"--advertise-client-urls=http://{client}",
                 f"--listen-peer-urls=http://{peer}", f"--initial-advertise-peer-urls=http://{peer}"],
                cwd=directory, env=rig.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, text=True))
        yield ["--store", "etcd://" + ",".join(clients)]


def stored_in_etcd(rig: Rig) -> Figure:
    """On one member, as Kubernetes has."""
    nodes, specs = rig.problem("plain-10k")
    spans = []
    for _ in range(min(rig.runs, 3)):
        with running_etcd(rig, 1) as store, live_cluster(rig, nodes, store) as cluster:
            spans.append(1000 * cluster.server.deploy([specs]))
    _, kube = rig.from_peers("plain-10k", lambda result: float(result["stats"]["submit_to_stored_ms"]))
    return Figure("etcd: stored plain-10k", "ms", statistics.median(spans), kube=kube,
                  note=f"{min(spans):.1f} to {max(spans):.1f}").against_peers(30)


def failover(rig: Rig) -> Figure:
    """From SIGKILL of the leader to the answer to a write, which is sent to another server at that moment."""
    nodes = fleet(NODES // rig.shrink)
    spans = []
    with contextlib.ExitStack() as stack:
        store = stack.enter_context(running_etcd(rig, 3))
        with live_cluster(rig, nodes, store) as cluster:
            cluster.server.deploy([small_pods(len(nodes) // 100, 1000)])
            cluster.wait_until_running(10 * len(nodes))
        pair = [Server(rig, Path(stack.enter_context(tempfile.TemporaryDirectory(dir=rig.scratch))), store)
                for _ in range(2)]
        for server in pair:
            stack.callback(server.kill)
            server.wait_until_healthy()
        for number in range(min(rig.runs, 5)):
            leading: str = pair[0].api.call("status")["leader"]
            other, leader = sorted(pair, key=lambda server: leading.endswith(server.address))
            leader.wait_until_quiet()
            leader.kill()
            spans.append(other.deploy([[{"name": f"probe{number}"}]]))
            leader.launch()
            leader.wait_until_healthy()
    return Figure("etcd: writes resume", "s", max(spans), target="5 s", limit=5,
                  note=f"the worst of {len(spans)}, the best {min(spans):.2f}; {10 * len(nodes):,} pods")


def on_etcd(rig: Rig) -> Iterator[Figure]:
    """Storing in etcd, and the loss of a leader."""
    yield stored_in_etcd(rig)
    yield failover(rig)
