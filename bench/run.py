"""Measure Berth against its targets, the floor and its peers. See bench/README.md.

The exit status is 1 where a measurement failed, and otherwise 2 where a target is missed.
"""

import argparse
import dataclasses
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import rows_cliffs
import rows_deciding
import rows_etcd
import rows_gpus
import rows_limits
import rows_live
import rows_quality
import rows_scripts
from chart import Chart
from figure import Figure
from rig import HERE, BenchError, Rig
from table import number, table

GROUPS: dict[str, Callable[[Rig], Iterator[Figure]]] = {
    "deciding": rows_deciding.deciding, "plain": rows_deciding.plain, "shapes": rows_deciding.shapes,
    "openb": rows_deciding.openb, "command": rows_deciding.command,
    "live": rows_live.stored, "clients": rows_live.clients, "million": rows_live.million,
    "agents": rows_live.agents, "deaths": rows_live.deaths, "pending": rows_live.pending,
    "quality": rows_quality.quality, "limits": rows_quality.node_limits,
    "simulate": rows_scripts.simulating, "worker": rows_scripts.worker, "names": rows_scripts.names,
    "gpus": rows_gpus.gpus, "etcd": rows_etcd.on_etcd, "growth": rows_cliffs.growth, "mixed": rows_cliffs.mixed,
    "tls": rows_limits.over_tls, "bigetcd": rows_limits.million_on_etcd, "timer": rows_limits.rebalancing,
    "most": rows_limits.most_agents,
}
OF_ONE_SIZE = {"quality", "limits", "worker", "names", "gpus", "openb", "growth", "mixed", "most"}
# These use what the first release does not have.
WITHOUT_BASELINE = {"names", "gpus", "mixed"}


def parse_options() -> argparse.Namespace:
    groups = "\n".join(f"  {name:10}{group.__doc__}" for name, group in GROUPS.items())
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__, epilog=f"groups:\n{groups}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False)
    add = parser.add_argument
    add("--only", type=lambda text: text.split(","), default=list(GROUPS), metavar="GROUP,...")
    add("--build", type=Path, default=HERE.parent / "build/release", metavar="DIR",
        help="holds berth, floor and fleet; with it, nothing is built")
    add("--berth", type=Path, metavar="PATH", help="another binary to measure")
    add("--baseline", type=Path, metavar="PATH", help="an earlier release's binary, to measure as one more peer")
    add("--peers", type=Path, default=os.environ.get("BERTH_PEERS") or None, metavar="DIR",
        help="holds nomad/ and kube/ (default $BERTH_PEERS)")
    add("--skip-peers", choices=["none", "slow", "all"], default="none", help="slow is spread-10k and singles-10k")
    add("--runs", type=int, default=7, metavar="N", help="for each median (default 7; at most 3 fresh servers)")
    add("--shrink", type=int, choices=[1, 10], default=1, help="divide every size, for a quick look")
    add("--no-tenth", action="store_true", help="leave out the runs at a tenth of the size")
    add("--scratch", type=Path, default=Path("/var/tmp"), metavar="DIR", help="on a real disk (default /var/tmp)")
    add("--json", type=Path, metavar="FILE", help="write the figures")
    add("--svg", type=Path, metavar="FILE", help="write the chart")
    options = parser.parse_args()
    if unknown := set(options.only) - GROUPS.keys():
        parser.error(f"no such group: {', '.join(sorted(unknown))}; there are {', '.join(GROUPS)}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    kind = subprocess.run(["stat", "-f", "-c", "%T", options.scratch], capture_output=True, text=True).stdout.strip()
    if kind in ("", "tmpfs", "ramfs"):
        parser.error(f"{options.scratch} is not a directory on a disk; give another with --scratch")
    return options


def of_baseline(name: str, rig: Rig, binary: Path | None) -> dict[str, float]:
    """The figures of the group, up to the first that the binary cannot give."""
    figures = {}
    if binary is not None and name not in WITHOUT_BASELINE:
        print(f"{name}, of the baseline", file=sys.stderr)
        try:
            for figure in GROUPS[name](dataclasses.replace(rig, berth=binary.resolve(), skip_peers="all")):
                figures[figure.name] = figure.berth
        except (BenchError, OSError) as error:
            print(f"  it stopped: {str(error)[-200:]}", file=sys.stderr)
    return figures


def measure(name: str, rig: Rig, with_tenth: bool, baseline: Path | None) -> Iterator[Figure]:
    earlier = of_baseline(name, rig, baseline)
    tenths = {}
    if with_tenth and name not in OF_ONE_SIZE:
        print(f"{name}, at a tenth", file=sys.stderr)
        small = dataclasses.replace(rig, shrink=10 * rig.shrink, skip_peers="all")
        tenths = {figure.name: figure.berth for figure in GROUPS[name](small)}
    print(name, file=sys.stderr)
    for figure in GROUPS[name](rig):
        figure.tenth = tenths.get(figure.name)
        figure.set_baseline(earlier.get(figure.name))
        print(f"  {figure.name}: {number(figure.berth)} {figure.unit}", file=sys.stderr)
        yield figure


def conditions(rig: Rig) -> str:
    processor = Path("/proc/cpuinfo").read_text().partition("model name")[2].partition("\n")[0].strip("\t :")
    peers = sorted({result["peer"] for result in rig.peer_results.values() if not isinstance(result, str)})
    shrunk = [f"EVERY SIZE DIVIDED BY {rig.shrink}"] if rig.shrink > 1 else []
    return "; ".join([f"{len(os.sched_getaffinity(0))} cores of {processor}", *peers, *shrunk])


def main() -> int:
    options = parse_options()
    signal.signal(signal.SIGTERM, lambda code, _: sys.exit(128 + code))
    figures: list[Figure] = []
    failed = []
    with tempfile.TemporaryDirectory(prefix="berth-bench-", dir=options.scratch.resolve()) as scratch:
        rig = Rig((options.berth or options.build / "berth").resolve(), options.build.resolve(), Path(scratch),
                  options.peers and options.peers.resolve(), options.skip_peers, options.runs, options.shrink)
        for name in options.only:
            try:
                for figure in measure(name, rig, not options.no_tenth, options.baseline):
                    figures.append(figure)
            except (BenchError, OSError) as error:
                print(f"{name} failed: {error}", file=sys.stderr)
                failed.append(name)
    chart = Chart(figures)
    print("\n\n".join(filter(None, [conditions(rig), table(figures), chart.text()])))
    if options.svg:
        options.svg.write_text(chart.svg())
    if options.json:
        rows = [dataclasses.asdict(f) | {"missed": f.missed, "outgrows_work": f.outgrows_work} for f in figures]
        report = {"conditions": conditions(rig), "figures": rows, "failed": failed}
        options.json.write_text(json.dumps(report, indent=1))
    if failed:
        print(f"\nNot measured in full: {', '.join(failed)}")
        return 1
    return 2 if any(figure.missed for figure in figures) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
