"""The experiment of "Beware of Fragmentation" (Weng and others, USENIX ATC 2023), on the openb trace."""

import json
import random
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from figure import Figure
from openb_trace import Row, rows_of, trace_folder, write_rows
from rig import Rig
from workloads import Json

# The percentage of all GPUs that the paper's policy, FGD, allocates on each list of pods.
PUBLISHED = {"default": 95.39, "cpu100": 95.35, "cpu250": 93.41, "gpushare60": 91.40, "gpushare100": 86.90,
             "gpuspec33": 94.55, "multigpu20": 95.65, "multigpu50": 97.18}


def gpus_of(pod: Row) -> float:
    return int(pod["num_gpu"]) * int(pod["gpu_milli"]) / 1000


def arrivals(pods: list[Row], gpus: int, seed: int) -> list[Row]:
    """The pods shuffled, with random copies added or some dropped until they ask for 130% of the GPUs."""
    chance = random.Random(seed)
    chosen = chance.sample(pods, len(pods))
    asked = sum(map(gpus_of, chosen))
    while asked > 1.3 * gpus:
        asked -= gpus_of(chosen.pop())
    while asked + gpus_of(copy := chance.choice(pods)) <= 1.3 * gpus:
        chosen.append(copy)
        asked += gpus_of(copy)
    return [pod | {"name": f"p{number}"} for number, pod in enumerate(chosen)]


def plan_of(rig: Rig, nodes: Path, pods: list[Row], strategy: str) -> Json:
    path = rig.scratch / "arrivals.csv"
    write_rows(path, pods)
    done = subprocess.run([rig.berth, "place", "--nodes", nodes, path, "--strategy", strategy, "--json"],
                          capture_output=True, env=rig.env)
    plan: Json = json.loads(done.stdout)
    return plan


def large_pods_refused(pods: list[Row], placed: set[str], gpus: int) -> Iterator[bool]:
    """For each pod of 8 GPUs that arrives before 90% of the GPUs have been asked for."""
    asked = 0.0
    for pod in pods:
        if gpus_of(pod) == 8 and asked < 0.9 * gpus:
            yield pod["name"] not in placed
        asked += gpus_of(pod)


def gpus(rig: Rig) -> Iterator[Figure]:
    """GPUs that least_waste leaves idle, against FGD's, over 10 seeds. It needs BERTH_OPENB_DIR."""
    if not (folder := trace_folder()):
        return
    nodes = Path(folder, "openb_node_list_gpu_node.csv")
    total = sum(int(node["gpu"]) for node in rows_of(nodes))
    idle = {}
    refused: list[bool] = []
    for name, published in PUBLISHED.items():
        allocated = []
        for seed in range(10 // rig.shrink):
            pods = arrivals(rows_of(Path(folder, f"openb_pod_list_{name}.csv")), total, seed)
            placed = {pod["deployment"] for pod in plan_of(rig, nodes, pods, "least_waste")["placed"]}
            allocated.append(100 * sum(gpus_of(pod) for pod in pods if pod["name"] in placed) / total)
            refused += large_pods_refused(pods, placed, total) if name == "default" else []
        idle[name] = 100 - statistics.mean(allocated)
        yield Figure(f"gpus, {name}: left idle", "%", idle[name], target="FGD's", limit=100 - published,
                     note=f"{100 - idle[name]:.2f} allocated")
    yield Figure("gpus: left idle, on average", "%", statistics.mean(idle.values()), target="FGD's - 0.5",
                 limit=99.5 - statistics.mean(PUBLISHED.values()))
    yield Figure("gpus: early pods of 8 refused", "%", 100 * statistics.mean(refused), target="5%", limit=5)
    pods = arrivals(rows_of(Path(folder, "openb_pod_list_default.csv")), total, 0)
    usual, own = (statistics.median(plan_of(rig, nodes, pods, strategy)["stats"]["placement_us"]
                                    for _ in range(3)) / 1000
                  for strategy in ("binpack", "least_waste"))
    yield Figure("gpus: deciding the default list", "ms", own, target="3 times binpack", limit=3 * usual,
                 note=f"binpack {usual:.0f}")
