#!/usr/bin/python3
"""Time `berth simulate` on an hour of 10,000 nodes and 100,000 pods in which a rack is lost, and on a tenth of that.

Usage: simulate.py BERTH [NODES]. Prints a line of JSON for each size of deployment, with the wall time and the peak
memory of the whole command, its JSON output included.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

RACKS = 50
PODS_PER_NODE = 10


def scenario(nodes: int, replicas: int) -> dict[str, Any]:
    replicas = min(replicas, nodes * PODS_PER_NODE)
    return {
        "nodes": [{"name": f"r{rack}", "count": nodes // RACKS, "labels": {"rack": f"r{rack}"},
                   "resources": {"cpu": 32, "memory": "128g"}} for rack in range(RACKS)],
        "deployments": [{"name": f"d{i}", "replicas": replicas, "spreads": [{"attribute": "rack"}],
                         "resources": {"cpu": 0.5 + i % 4 / 2, "memory": f"{1 + i % 8}g"}}
                        for i in range(nodes * PODS_PER_NODE // replicas)],
        "events": [{"at": "10m", "kill": {"rack": "r7"}}],
        "until": "1h",
    }


def measure(berth: str, nodes: int, replicas: int) -> None:
    with tempfile.TemporaryDirectory() as directory:
        source, result = Path(directory, "scenario.json"), Path(directory, "result.json")
        source.write_text(json.dumps(scenario(nodes, replicas)))
        start = time.monotonic()
        with result.open("w") as output:
            process = subprocess.Popen([berth, "simulate", source, "--json"], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - start
        if status != 0:
            sys.exit(f"berth simulate ended with status {os.waitstatus_to_exitcode(status)}")
        stats = result.read_text().rpartition('"stats": ')[2].strip()[:-1]
    print(json.dumps({"nodes": nodes, "replicas": replicas, "seconds": round(seconds, 3),
                      "mib": round(usage.ru_maxrss / 1024), "stats": json.loads(stats)}))


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    for nodes in map(int, sys.argv[2:] or (1_000, 10_000)):
        for replicas in (10, 100, 10_000):
            measure(sys.argv[1], nodes, replicas)


if __name__ == "__main__":
    main()
