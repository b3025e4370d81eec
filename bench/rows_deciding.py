"""The rows that time `berth place`."""

import json
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from figure import Figure
from openb_trace import rows_of, trace_folder, write_rows
from rig import BenchError, Rig, strategy_for
from workloads import REPLICAS, SHAPES, SINGLES, SIZES, Json

# Seconds after which a slow workload is not run again.
ENOUGH = 10
TIME_JSON_LOAD = ("import json, sys, time; start = time.perf_counter(); nodes = json.load(open(sys.argv[1])); "
                  "print(time.perf_counter() - start)")


def place(rig: Rig, files: tuple[Path, Path], *flags: str | Path) -> tuple[float, Json]:
    """The median of `placement_us` in ms, each from a process of its own, and the plan."""
    spans: list[float] = []
    start = time.monotonic()
    while not spans or (len(spans) < rig.runs and time.monotonic() - start < ENOUGH):
        plan = json.loads(rig.output(rig.berth, "place", "--json", *flags, "--nodes", *files, statuses=(0, 2)))
        spans.append(plan["stats"]["placement_us"] / 1000)
    return statistics.median(spans), plan


def deciding_ms(rig: Rig, workload: str, *flags: str | Path) -> float:
    """For a workload in which everything fits."""
    span, plan = place(rig, rig.files(workload), *strategy_for(workload), *flags)
    if plan["pending"]:
        raise BenchError(f"{workload} left replicas pending: {plan['pending'][0]['message']}")
    return span


def peer_deciding_ms(result: Json) -> float:
    return float(result["stats"]["placement_us"] / 1000)


def deciding(rig: Rig) -> Iterator[Figure]:
    """Against the floor."""
    for kind in ("spread", "singles"):
        for size in ("10k", "100k"):
            one_pass, spread = rig.floor_ms(SIZES[size] // rig.shrink, REPLICAS // rig.shrink)
            floor, work = (spread, 10) if kind == "spread" else (one_pass * (SINGLES // rig.shrink), 100)
            span = deciding_ms(rig, f"{kind}-{size}")
            floors = 2 if (kind, size) == ("spread", "10k") else 4
            yield Figure(f"deciding {kind}-{size}", "ms", span, floor, target=f"{floors} x floor", limit=floors * floor,
                         work=work, note=f"{span / floor:.2f} x floor")


def plain(rig: Rig) -> Iterator[Figure]:
    """Deciding, against the peers."""
    for workload in ("plain-1k", "plain-10k"):
        span = deciding_ms(rig, workload)
        nomad, kube = rig.from_peers(workload, peer_deciding_ms)
        yield Figure(f"deciding {workload}", "ms", span, nomad=nomad, kube=kube).against_peers(300)


def shapes(rig: Rig) -> Iterator[Figure]:
    """Awkward rules, in large deployments and in deployments of one replica."""
    replicas = REPLICAS // rig.shrink
    floor = replicas * rig.floor_ms(SIZES["10k"] // rig.shrink, replicas)[0]
    for workload in (shape + variant for shape in SHAPES for variant in ("", "-singly")):
        span = deciding_ms(rig, workload)
        yield Figure(f"shape {workload}", "ms", span, floor, target="4 passes each", limit=4 * floor, work=100,
                     note=f"{span / floor:.2f} passes each")


def openb(rig: Rig) -> Iterator[Figure]:
    """A production trace, with the reasons for what is left pending. It needs BERTH_OPENB_DIR."""
    if not (folder := trace_folder()):
        return
    nodes, pods = Path(folder, "openb_node_list_all_node.csv"), rig.scratch / "pods.csv"
    rows = rows_of(Path(folder, "openb_pod_list_default.csv"))
    floor = len(rows) * rig.floor_ms(len(rows_of(nodes)), REPLICAS)[0]
    for name, left_out in (("whole GPUs", "gpu_milli"), ("shares", "")):
        write_rows(pods, [{column: text for column, text in row.items() if column != left_out} for row in rows])
        span, plan = place(rig, (nodes, pods))
        yield Figure(f"deciding openb, {name}", "ms", span, floor, target="4 x floor", limit=4 * floor,
                     note=f"{span / floor:.1f} x floor; {len(plan['pending'])} pending")


def command(rig: Rig) -> Iterator[Figure]:
    """The whole of `berth place --json`, against Python's reading of its nodes."""
    files = rig.files("plain-100k")
    whole, load = [], []
    for _ in range(rig.runs):
        start = time.perf_counter()
        rig.output(rig.berth, "place", "--json", "--nodes", *files)
        whole.append(1000 * (time.perf_counter() - start))
        load.append(1000 * float(rig.output(sys.executable, "-c", TIME_JSON_LOAD, files[0])))
    floor = statistics.median(load)
    yield Figure("whole command plain-100k", "ms", statistics.median(whole), floor, target="2 x json.load",
                 limit=2 * floor)
