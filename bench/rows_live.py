"""The rows that need a real server and a fleet."""

import os
import statistics
import time
from collections.abc import Iterator
from datetime import datetime

from event_tap import tapped_events
from figure import Figure
from live_cluster import Cluster, Server, cpu_seconds, live_cluster
from rig import BenchError, Rig
from waits import longest_waits
from workloads import Json, fleet, resources, service

NODES = 10_000
PODS_PER_NODE = 100
SMALL_POD = resources(0.1, 128)
# Seconds. It holds three heartbeats of each node and at least one check of liveness.
IDLE_WINDOW = 15
# A node that a server has stopped hearing is NotReady after at most this many seconds.
SILENCE_SHOWS = 40
QUICK_DEATH = {"check": "5s", "not_ready_after": "15s", "dead_after": "20s"}


def small_pods(deployments: int, replicas: int, **rules: object) -> list[Json]:
    return [{"name": f"d{i}", "replicas": replicas, "resources": SMALL_POD, **rules} for i in range(deployments)]


def none_not_ready(name: str, count: int) -> Figure:
    return Figure(f"{name}: falsely NotReady", "nodes", count, target="none", limit=0, work=0)


def stored(rig: Rig) -> Iterator[Figure]:
    """Submitted to durably stored, and memory afterwards."""
    for workload, times in {"plain-10k": 200, "spread-10k": 100, "singles-10k": 10}.items():
        nodes, specs = rig.problem(workload)
        spans, memory = [], []
        for _ in range(min(rig.runs, 3)):
            with live_cluster(rig, nodes) as cluster:
                spans.append(1000 * cluster.server.deploy([[spec] for spec in specs]))
                if workload == "plain-10k":
                    cluster.wait_until_running(specs[0]["replicas"])
                    memory.append(cluster.server.memory_mib("VmRSS"))
        nomad, kube = rig.from_peers(workload, lambda result: float(result["stats"]["submit_to_stored_ms"]))
        yield Figure(f"stored {workload}", "ms", statistics.median(spans), nomad=nomad, kube=kube,
                     note=f"{min(spans):.1f} to {max(spans):.1f}").against_peers(times)
        if memory:
            nomad, kube = rig.from_peers(workload, lambda result: float(result["stats"]["server_rss_mib"]))
            yield Figure(f"memory after {workload}", "MiB", statistics.median(memory), nomad=nomad, kube=kube,
                         target="Nomad / 2", limit=None if isinstance(nomad, str) else nomad / 2)


def bare_commits_ms(rig: Rig, count: int) -> float:
    """Of appending a page to a file and waiting for the disk, so many times."""
    with (rig.scratch / "synced").open("wb", buffering=0) as file:
        start = time.perf_counter()
        for _ in range(count):
            file.write(bytes(4096))
            os.fdatasync(file.fileno())
        return 1000 * (time.perf_counter() - start)


def clients(rig: Rig) -> Iterator[Figure]:
    """Small deploys from one client against the disk's own pace, and from 16 clients at once."""
    nodes, specs = rig.problem("singles-10k")
    spans: dict[int, list[float]] = {1: [], 16: []}
    floors = []
    for _ in range(min(rig.runs, 3)):
        floors.append(bare_commits_ms(rig, len(specs)))
        for count, measured in spans.items():
            with live_cluster(rig, nodes) as cluster:
                measured.append(1000 * cluster.server.deploy([[spec] for spec in specs], clients=count))
    floor = statistics.median(floors)
    yield Figure("singles-10k, one client", "ms", statistics.median(spans[1]), floor, target="2 x bare commits",
                 limit=2 * floor)
    nomad, kube = rig.from_peers("singles-10k", lambda result: float(result["stats"]["submit_to_stored_ms"]))
    yield Figure("singles-10k, 16 clients", "ms", statistics.median(spans[16]), nomad=nomad,
                 kube=kube).against_peers(40)


def million(rig: Rig) -> Iterator[Figure]:
    """A million pods in one request, and a restart on that store."""
    nodes = fleet(NODES // rig.shrink)
    pods = len(nodes) * PODS_PER_NODE
    for name, specs in {"million, one deployment": small_pods(1, pods),
                        "million, 1,000 each": small_pods(pods // 1000, 1000)}.items():
        with live_cluster(rig, nodes) as cluster:
            server, start = cluster.server, time.monotonic()
            with longest_waits(server.api, f"{name}, storing") as while_storing:
                seconds = server.deploy([specs])
                cluster.status()  # It waits for the checkpoint that follows so large a commit.
            with longest_waits(server.api, f"{name}, starting") as while_starting:
                cluster.wait_until_running(pods)
            all_healthy = time.monotonic() - start
            yield Figure(f"{name}: stored", "s", seconds, target="50,000 a second", limit=pods / 50_000,
                         times_better=2, note=f"{pods / seconds:,.0f} a second")
            yield Figure(f"{name}: all healthy", "s", all_healthy, times_better=4,
                         note=f"CPU: server {cpu_seconds(server.process):.1f}, fleet {cpu_seconds(cluster.fleet):.1f}")
            yield Figure(f"{name}: peak memory", "MiB", server.memory_mib("VmHWM"), target="500 MiB", limit=500)
            yield from while_storing[:-1] + while_starting  # A deploy may wait behind a larger commit.
            yield none_not_ready(name, cluster.not_ready())

            server.kill()
            start = time.monotonic()
            server.launch()
            server.wait_until_healthy()
            healthy = time.monotonic() - start
            if (kept := cluster.status()["pods"]["Running"]) != pods:
                raise BenchError(f"{kept} of {pods} pods are Running after a restart")
            yield Figure(f"{name}: restart", "s", time.monotonic() - start, target="10 s", limit=10, times_better=3,
                         note=f"to the first answer; /health in {healthy:.2f}")
            cluster.wait_until_connected()
            yield Figure(f"{name}: agents back", "s", time.monotonic() - start,
                         note=f"peak {server.memory_mib('VmHWM'):.0f} MiB, {cluster.not_ready()} NotReady")


def settle_ten_pods_each(cluster: Cluster, nodes: int) -> None:
    cluster.server.deploy([small_pods(nodes // 100, 1000)])
    cluster.wait_until_running(nodes // 100 * 1000)
    cluster.server.wait_until_quiet()


def reconnecting(rig: Rig, cluster: Cluster, name: str) -> Iterator[Figure]:
    failures = cluster.tell("status")["failures"]
    with longest_waits(cluster.server.api, f"{name}, reconnecting") as waits:
        start = time.monotonic()
        cluster.tell("reconnect")
        cluster.wait_until_connected()
        seconds = time.monotonic() - start
    yield Figure(f"{name}: all reconnect", "s", seconds, target="3 s", limit=3)
    yield Figure(f"{name}: dials repeated", "", cluster.tell("status")["failures"] - failures, target="none", limit=0,
                 work=0)
    yield from waits
    time.sleep(max(0, start + SILENCE_SHOWS / rig.shrink - time.monotonic()))
    yield none_not_ready(name, cluster.not_ready())


def agents(rig: Rig) -> Iterator[Figure]:
    """Idle CPU with 10,000 agents of 10 pods each, and all of them reconnecting at once."""
    nodes = fleet(NODES // rig.shrink)
    with live_cluster(rig, nodes) as cluster:
        settle_ten_pods_each(cluster, len(nodes))
        yield Figure("agents: idle CPU", "%", cluster.server.cpu_percent(IDLE_WINDOW), target="20% of a core", limit=20)
        yield from reconnecting(rig, cluster, "agents")


def deaths(rig: Rig) -> Iterator[Figure]:
    """A tenth of the nodes die under a million pods."""
    # Nodes of one size hold equal shares, and these have room for the pods of the dead.
    nodes = [node | {"resources": resources(64, 131072), "max_pods": 120} for node in fleet(NODES // rig.shrink)]
    pods, dying = len(nodes) * PODS_PER_NODE, len(nodes) // 10
    with live_cluster(rig, nodes) as cluster:
        server = cluster.server
        server.deploy([small_pods(pods // 1000, 1000)])
        cluster.wait_until_running(pods)
        server.api.call("cluster/config", {"liveness": QUICK_DEATH})
        with tapped_events(server.api) as events:
            lost = pods - cluster.tell(f"silence {dying}")["pods"]
            server.wait_for("the replacements", lambda: cluster.tell("status")["pods"] >= pods, every=0.5)
            delivered = time.time()
            dead = cluster.status()["nodes"]["Dead"]
    # The node_dead events may be pushed out of the log by the rest of their commit, which bears the same time.
    times = [event["time"] for event in events if event["type"] in ("node_dead", "pod_failed", "pod_placed")]
    placed = [event for event in events if event["type"] == "pod_placed"]
    if dead != dying or not placed:
        raise BenchError(f"{dead} nodes died of {dying} silenced, and {len(placed)} placements were announced")
    declared = datetime.fromisoformat(min(times)).timestamp()
    committed = placed[0]["received"]
    if datetime.fromisoformat(placed[-1]["time"]).timestamp() > committed:
        raise BenchError("replacements were placed later than the commit that made them")
    yield Figure("deaths: replacements stored", "s", committed - declared, target="3 s", limit=3,
                 note=f"{lost:,} pods of {dead:,} nodes; dead after {QUICK_DEATH['dead_after']}")
    yield Figure("deaths: replacements at their agents", "s", delivered - declared)


def probe_ms(server: Server, name: str) -> float:
    """The median time of a small deploy that fits."""
    spans = []
    for number in range(21):
        spans.append(1000 * server.deploy([service(10, name=f"{name}-{number}")]))
        time.sleep(0.1)
    return statistics.median(spans)


def pending(rig: Rig) -> Iterator[Figure]:
    """100,000 replicas that fit nowhere."""
    nodes = fleet(NODES // rig.shrink)
    count, racks = 10 * len(nodes), len({node["labels"]["rack"] for node in nodes})
    for name, specs in {
        "pending, too large": small_pods(1, count, resources=resources(1000, 128)),
        "pending, constrained": small_pods(count // 100, 100, constraints=[{"attribute": "rack", "value": "none"}]),
        "pending, capped": small_pods(1, count + racks, max_per={"rack": 1}),
    }.items():
        with live_cluster(rig, nodes) as cluster:
            server = cluster.server
            idle, before = server.cpu_percent(IDLE_WINDOW), probe_ms(server, "before")
            server.deploy([specs], pending=count)
            time.sleep(2)  # The pods that did fit become healthy.
            server.wait_until_quiet()
            # Neither figure repeats exactly, so "no more than before" has a margin.
            yield Figure(f"{name}: idle CPU", "%", server.cpu_percent(IDLE_WINDOW), target="1.25 x before + 1",
                         limit=1.25 * idle + 1, note=f"{idle:.2f} before")
            yield Figure(f"{name}: another deploy", "ms", probe_ms(server, "after"), target="1.25 x before",
                         limit=1.25 * before, note=f"{before:.2f} before")
