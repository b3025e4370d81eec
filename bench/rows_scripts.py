"""The rows that simulate.py, agent.py and names.py measure.

Each runs as a process of its own, because a child's peak memory starts at that of its parent.
"""

import json
import os
import statistics
import sys
from collections.abc import Iterator

from figure import Figure
from rig import HERE, Rig


def simulating(rig: Rig) -> Iterator[Figure]:
    """An hour of 10,000 nodes and 100,000 pods in `berth simulate`."""
    for line in rig.output(sys.executable, HERE / "simulate.py", rig.berth, str(10_000 // rig.shrink)).splitlines():
        run = json.loads(line)
        yield Figure(f"simulate, deployments of {run['replicas']:,}", "s", run["seconds"], note=f"{run['mib']} MiB")


def worker(rig: Rig) -> Iterator[Figure]:
    """A real agent with 100 idle pods."""
    run = json.loads(rig.output(sys.executable, HERE / "agent.py", rig.berth, "--json",
                                "--pods", str(100 // rig.shrink), "--window", str(60 // rig.shrink)))
    yield Figure("worker: memory", "MiB", run["memory_mib"], target="100 MiB", limit=100)
    yield Figure("worker: idle CPU", "%", run["cpu_percent"], target="2% of a core", limit=2)
    yield Figure("worker: slowest start of a pod", "ms", max(run["starts_ms"]), target="100 ms", limit=100,
                 note=f"median {statistics.median(run['starts_ms']):.0f}")


def names(rig: Rig) -> Iterator[Figure]:
    """Reaching a service by name, among 1,000 services of 10 pods. It needs root."""
    if os.geteuid() != 0:
        print("  skipped: it needs root", file=sys.stderr)
        return
    services = 1000 // rig.shrink
    run = json.loads(rig.output(sys.executable, HERE / "names.py", rig.berth, rig.build / "fleet",
                                "--services", str(services)))
    for name, key, unit, scale in (("a connection", "connection_s", "µs", 1e6),
                                   ("sending 256 MiB", "transfer_256_mib_s", "ms", 1e3)):
        direct, named = (seconds * scale for seconds in run[key])
        yield Figure(f"names: {name}", unit, named, floor=direct, target="direct + 5%", limit=direct * 1.05)
    yield Figure("names: looking up the last", "µs", run["lookup_s"] * 1e6)
    yield Figure("names: slowest change of rules", "ms", max(run["changes_ms"]), target="100 ms", limit=100,
                 note=f"median {statistics.median(run['changes_ms']):.0f}")
    yield Figure("names: services sent to a node", "", run["services_on_the_node"], target="its project's",
                 limit=services + 1)
