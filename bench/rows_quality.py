"""The rows that show how good the placements are, beside what they cost."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from figure import Figure
from rig import Rig, strategy_for
from rows_deciding import deciding_ms, peer_deciding_ms, place
from workloads import Json


def rack_gap(nodes: list[Json], chosen: list[Json]) -> float:
    replicas: Counter[str] = Counter(node["labels"]["rack"] for node in chosen)
    counts = [replicas[node["labels"]["rack"]] for node in nodes]
    return max(counts) - min(counts)


def off_wanted_nodes(_: list[Json], chosen: list[Json]) -> float:
    return len([node for node in chosen if node["labels"]["class"] != "ssd"])


def cores_on(_: list[Json], chosen: list[Json]) -> float:
    return float(sum({node["name"]: node["resources"]["cpu"] for node in chosen}.values()))


# For each workload: what is counted, its unit, and the count, given all nodes and the node of each replica.
FLAWS: dict[str, tuple[str, str, Callable[[list[Json], list[Json]], float]]] = {
    "uneven-racks": ("fullest less emptiest", "pods", rack_gap),
    "rare-affinity": ("off the wanted nodes", "pods", off_wanted_nodes),
    "pack": ("switched on", "cores", cores_on),
    "spread-10k": ("fullest less emptiest", "pods", rack_gap),
}


def flaw(rig: Rig, workload: str, plan: Json) -> float:
    nodes = {node["name"]: node for node in rig.problem(workload)[0]}
    return FLAWS[workload][2](list(nodes.values()), [nodes[placed["node"]] for placed in plan["placed"]])


def quality(rig: Rig) -> Iterator[Figure]:
    """Beside the peers, and on a production trace."""
    for workload in ("uneven-racks", "rare-affinity", "pack"):
        what, unit, _ = FLAWS[workload]
        span, plan = place(rig, rig.files(workload), *strategy_for(workload))
        yield Figure(f"{workload}: {what}", unit, flaw(rig, workload, plan), None,
                     *rig.from_peers(workload, partial(flaw, rig, workload)))
        yield Figure(f"{workload}: deciding", "ms", span, None, *rig.from_peers(workload, peer_deciding_ms))
    if not (folder := os.environ.get("BERTH_OPENB_DIR")):
        print("  left out: BERTH_OPENB_DIR does not name the folder of the openb trace", file=sys.stderr)
        return
    files = Path(folder, "openb_node_list_all_node.csv"), Path(folder, "openb_pod_list_default.csv")
    for strategy in ("spread", "binpack"):
        span, plan = place(rig, files, "--strategy", strategy)
        yield Figure(f"openb, {strategy}: pending", "pods", plan["stats"]["pending"],
                     note=f"{plan['stats']['placed']:,} placed")
        yield Figure(f"openb, {strategy}: deciding", "ms", span)


def node_limits(rig: Rig) -> Iterator[Figure]:
    """Time and quality when 2, 10, 100 and all nodes are ranked."""
    config = rig.scratch / "limit.json"
    for workload in (*FLAWS, "plain-10k", "singles-10k"):
        for limit in (2, 10, 100, "all"):
            config.write_text(json.dumps({"scheduling": {"node_limit_for_feasibility_checks": limit}}))
            name = f"limit {limit}, {workload}"
            if workload not in FLAWS:
                yield Figure(f"{name}: deciding", "ms", deciding_ms(rig, workload, "--config", config))
                continue
            what, unit, _ = FLAWS[workload]
            span, plan = place(rig, rig.files(workload), *strategy_for(workload), "--config", config)
            yield Figure(f"{name}: deciding", "ms", span, note=f"{what}: {flaw(rig, workload, plan):g} {unit}")
