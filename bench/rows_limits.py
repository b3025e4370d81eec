"""The rows that show how far one cluster goes."""

import resource
import time
from collections.abc import Iterator

from figure import Figure
from live_cluster import live_cluster
from rig import Rig
from rows_etcd import running_etcd
from rows_live import IDLE_WINDOW, NODES, PODS_PER_NODE, reconnecting, settle_ten_pods_each, small_pods
from waits import longest_waits
from workloads import fleet

# The fleet program holds 20,000.
MOST_AGENTS = 19_900


def with_agents(rig: Rig, name: str, count: int, tls: bool) -> Iterator[Figure]:
    with live_cluster(rig, fleet(count), tls=tls) as cluster:
        settle_ten_pods_each(cluster, count)
        yield Figure(f"{name}: idle CPU", "%", cluster.server.cpu_percent(IDLE_WINDOW), note=f"{count:,} agents")
        yield Figure(f"{name}: memory", "MiB", cluster.server.memory_mib("VmRSS"))
        yield from reconnecting(rig, cluster, name)


def over_tls(rig: Rig) -> Iterator[Figure]:
    """10,000 agents of 10 pods each, over TLS."""
    return with_agents(rig, "agents over TLS", NODES // rig.shrink, tls=True)


def most_agents(rig: Rig) -> Iterator[Figure]:
    """As many agents as the limit on open files allows."""
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    return with_agents(rig, "most agents", min(MOST_AGENTS, files - 100) // rig.shrink, tls=False)


def million_on_etcd(rig: Rig) -> Iterator[Figure]:
    """A million pods on one member of etcd."""
    nodes = fleet(NODES // rig.shrink)
    pods = len(nodes) * PODS_PER_NODE
    with running_etcd(rig, 1) as store, live_cluster(rig, nodes, store) as cluster:
        server, start = cluster.server, time.monotonic()
        yield Figure("million on etcd: stored", "s", server.deploy([small_pods(pods // 1000, 1000)]))
        cluster.wait_until_running(pods)
        yield Figure("million on etcd: all healthy", "s", time.monotonic() - start)
        yield Figure("million on etcd: peak memory", "MiB", server.memory_mib("VmHWM"))
        server.kill()
        start = time.monotonic()
        server.launch()
        server.wait_until_healthy()
        server.deploy([[{"name": "probe"}]])
        yield Figure("million on etcd: a restart, to the first write", "s", time.monotonic() - start)


def rebalancing(rig: Rig) -> Iterator[Figure]:
    """The rebalancing timer under a million pods."""
    nodes = fleet(NODES // rig.shrink)
    pods = len(nodes) * PODS_PER_NODE
    with live_cluster(rig, nodes) as cluster:
        server = cluster.server
        server.deploy([small_pods(pods // 1000, 1000, spreads=[{"attribute": "rack"}])])
        cluster.wait_until_running(pods)
        server.wait_until_quiet()
        with longest_waits(server.api, "the timer") as waits:
            server.api.call("cluster/config", {"scheduling": {"rebalance_interval_seconds": 10}})
            busy = server.cpu_percent(2 * IDLE_WINDOW)
        yield Figure("the timer: CPU, at a round every 10 s", "%", busy)
        yield from waits
