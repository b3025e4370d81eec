"""What every group of rows works with: the programs, the workloads at one size, the floor and the peers."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import workloads
from figure import PeerValue
from workloads import Json

HERE = Path(__file__).resolve().parent
SLOW_FOR_PEERS = {"spread-10k", "singles-10k"}


class BenchError(Exception):
    """A measurement could not be made."""


def strategy_for(workload: str) -> list[str]:
    return ["--strategy", "binpack"] if workload == "pack" else []


@dataclass
class Rig:
    berth: Path
    build: Path
    # On a real disk, and removed after the run.
    scratch: Path
    peers: Path | None
    # "none", "slow" or "all".
    skip_peers: str
    runs: int
    # Divides the nodes and the pods of every workload.
    shrink: int
    peer_results: dict[tuple[str, str], Json | str] = field(default_factory=dict, init=False)

    @property
    def env(self) -> dict[str, str]:
        """Cuts a program off from the settings and the container engine of whoever runs the benchmark."""
        return {"PATH": os.defpath, "HOME": str(self.scratch), "TMPDIR": str(self.scratch),
                "DOCKER_HOST": f"unix://{self.scratch}/no-engine.sock", "BERTH_NAMES": "off"}

    def files(self, workload: str) -> tuple[Path, Path]:
        return workloads.write(self.scratch / "workloads", workload, self.shrink)

    def problem(self, workload: str) -> workloads.Problem:
        return workloads.PROBLEMS[workload](self.shrink)

    def output(self, *command: str | Path, statuses: tuple[int, ...] = (0,)) -> bytes:
        """If interrupted, it asks the program to end, so that one with servers of its own can end those."""
        with subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                output, errors = process.communicate()
            finally:
                process.terminate()
                process.wait()
        if process.returncode not in statuses:
            raise BenchError(f"{' '.join(map(str, command))}: status {process.returncode}: {errors.decode()[-1000:]}")
        return output

    def floor_ms(self, nodes: int, replicas: int) -> tuple[float, float]:
        """Of one pass over the nodes, and of spreading the replicas over racks."""
        floor = json.loads(self.output(self.build / "floor", str(nodes), str(replicas)))
        return floor["score_all_us"] / 1000, floor[f"spread_{replicas}_us"] / 1000

    def from_peers(self, workload: str, read: Callable[[Json], float]) -> tuple[PeerValue, PeerValue]:
        """Nomad's figure and Kubernetes's. Each peer runs a workload once, however many rows read the result."""
        def value(peer: str) -> PeerValue:
            if (peer, workload) not in self.peer_results:
                self.peer_results[peer, workload] = self.run_peer(peer, workload)
            result = self.peer_results[peer, workload]
            return result if isinstance(result, str) else read(result)
        return value("nomad"), value("kube")

    def run_peer(self, peer: str, workload: str) -> Json | str:
        if self.skip_peers == "all" or (self.skip_peers == "slow" and workload in SLOW_FOR_PEERS):
            return "skipped"
        if self.peers is None or not (programs := self.peers / peer / "bin").is_dir():
            return "not installed"
        flags = ["--nomad", f"{programs}/nomad", "--bare-nodes"] if peer == "nomad" else ["--bin", str(programs)]
        print(f"  {peer} on {workload}", file=sys.stderr)
        try:
            result: Json = json.loads(self.output(sys.executable, HERE / f"{peer}.py", *flags, *strategy_for(workload),
                                                  *self.files(workload)))
        except BenchError as error:
            print(f"  {error}", file=sys.stderr)
            return "failed"
        return result
