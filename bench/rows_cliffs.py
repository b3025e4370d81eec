"""The rows that look for costs which grow faster than their work."""

import json
import time
from collections.abc import Iterator

import scenarios
from figure import Figure
from rig import Rig
from workloads import Json

MOST_GROWTH = 13
MIXED_SEEDS = 20


def seconds_to_simulate(rig: Rig, scenario: Json) -> float:
    """The least of up to three runs."""
    file = rig.scratch / "scenario.json"
    file.write_text(json.dumps(scenario))
    spans: list[float] = []
    while len(spans) < min(rig.runs, 3) and sum(spans) < 1:
        start = time.perf_counter()
        rig.output(rig.berth, "simulate", file, statuses=(0, 2))
        spans.append(time.perf_counter() - start)
    return min(spans)


def at_two_sizes(name: str, small: float, large: float) -> Iterator[Figure]:
    yield Figure(name, "s", large, note=f"{small:.3f} at a tenth")
    yield Figure(f"{name}: growth", "times", large / small, target=f"{MOST_GROWTH} for 10", limit=MOST_GROWTH)


def growth(rig: Rig) -> Iterator[Figure]:
    """Evictions, volumes, small deployments, an update and a queue in `berth simulate`, each at two sizes."""
    for name, (make, nodes) in scenarios.SHAPED.items():
        sizes = (max(scenarios.RACKS, nodes // rig.shrink // divisor) for divisor in (10, 1))
        yield from at_two_sizes(f"simulate {name}", *(seconds_to_simulate(rig, make(size)) for size in sizes))


def mixed(rig: Rig) -> Iterator[Figure]:
    """Seeded mixes of features on nearly full clusters, of 100 nodes and of 1,000."""
    for seed in range(MIXED_SEEDS // rig.shrink):
        yield from at_two_sizes(f"simulate mix {seed}",
                                *(seconds_to_simulate(rig, scenarios.mixed(seed, nodes)) for nodes in (100, 1000)))
