#!/usr/bin/python3
"""Check that Berth and a real kube-scheduler agree on which pods fit, and on which nodes, in seeded clusters.

The scheduler tells an extender every node that passes its filters. The extender here notes them and refuses them all,
so no pod that is tried changes the cluster. Berth is given the cluster as the API server stores it, and the pod as it
was written. To learn whether it fits on one node, the others get no pod slots. Exits with 1 if the two ever differ.
"""

import argparse
import copy
import json
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from kube_cases import NAMESPACES, Case
from kube_servers import PATIENCE_S, Client, ControlPlane
from peer import HOST, Json, parse_problem

COLLECTIONS = {"Node": "nodes", "PersistentVolume": "persistentvolumes", "Pod": "namespaces/{}/pods",
               "PersistentVolumeClaim": "namespaces/{}/persistentvolumeclaims", "Namespace": "namespaces"}
# The scheduler learns of each kind of object by a watch of its own, so a verdict that differs is asked for again.
WAITS_FOR_THE_SCHEDULER_S = [0.05, 1.0]


def collection_of(item: Json) -> str:
    return "/api/v1/" + COLLECTIONS[item["kind"]].format(item["metadata"].get("namespace"))


def create(api: Client, item: Json) -> Json:
    stored: Json = json.loads(api.call(collection_of(item), item))
    return stored


def delete(api: Client, item: Json) -> None:
    api.call(f"{collection_of(item)}/{item['metadata']['name']}?gracePeriodSeconds=0", method="DELETE")


class Scheduler:
    def __init__(self, stack: ExitStack, programs: Path) -> None:
        passing: dict[str, list[str]] = {}

        class Extender(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                passing[asked["Pod"]["metadata"]["uid"]] = asked["NodeNames"]
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps({"NodeNames": [], "FailedAndUnresolvableNodes": dict.fromkeys(
                    asked["NodeNames"], "noted")}).encode())

            def log_message(self, *_: object) -> None:
                pass

        extender = stack.enter_context(ThreadingHTTPServer((HOST, 0), Extender))
        threading.Thread(target=extender.serve_forever, daemon=True).start()
        plane = ControlPlane(stack, programs, ",RuntimeClass,StorageObjectInUseProtection")
        plane.start_scheduler({
            "percentageOfNodesToScore": 100,
            "profiles": [{"plugins": {"postFilter": {"disabled": [{"name": "DefaultPreemption"}]}}}],
            "extenders": [{"urlPrefix": f"http://{HOST}:{extender.server_port}", "filterVerb": "filter",
                           "nodeCacheCapable": True}]})
        self.api, self.passing = plane.api, passing

    def nodes_for(self, pod: Json) -> set[str]:
        uid = create(self.api, pod)["metadata"]["uid"]
        deadline = time.monotonic() + PATIENCE_S
        path = f"{collection_of(pod)}/{pod['metadata']['name']}"
        while not json.loads(self.api.call(path))["status"].get("conditions"):
            if time.monotonic() > deadline:
                raise OSError(f"the scheduler did not try {pod['metadata']['name']}")
            time.sleep(0.002)
        delete(self.api, pod)
        return set(self.passing.pop(uid, []))


def fits_in_berth(berth: Path, file: Path, objects: list[Json], pod: Json, only_on: str | None = None) -> bool:
    objects = [copy.deepcopy(item) if item["kind"] == "Node" else item for item in objects]
    for item in objects:
        if only_on and item["kind"] == "Node" and item["metadata"]["name"] != only_on:
            item["status"]["allocatable"]["pods"] = "0"
    file.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
    done = subprocess.run([berth, "place", "--nodes", file, "-"], input=json.dumps(pod), capture_output=True, text=True)
    if done.returncode not in (0, 2):
        raise OSError(f"berth failed on {pod['metadata']['name']}: {done.stderr}")
    return done.returncode == 0


def compare(args: argparse.Namespace, scheduler: Scheduler, namespaces: list[Json], seed: int, totals: Json) -> None:
    case = Case(seed)
    stored = [create(scheduler.api, item) for item in case.objects]
    file = args.out / "cluster.json"
    time.sleep(WAITS_FOR_THE_SCHEDULER_S[0])
    for pod in case.probes:
        fits = fits_in_berth(args.berth, file, namespaces + stored, pod)
        sampled = case.nodes if seed % args.sample == 0 else []
        ours = {node for node in sampled if fits_in_berth(args.berth, file, namespaces + stored, pod, node)}
        for wait in [0, *WAITS_FOR_THE_SCHEDULER_S[1:]]:
            time.sleep(wait)
            theirs = scheduler.nodes_for(pod)
            if agrees := fits == bool(theirs) and (not sampled or ours == theirs):
                break
        for key, count in {"pods": 1, "pods_that_fit": bool(theirs), "nodes_compared": len(sampled),
                           "nodes_that_fit": len(theirs) if sampled else 0, "differences": not agrees}.items():
            totals[key] = totals.get(key, 0) + count
        if not agrees:
            name = pod["metadata"]["name"]
            print(f"{name}: Kubernetes {sorted(theirs)}, Berth {sorted(ours) if sampled else fits}", file=sys.stderr)
            (args.out / f"{name}.json").write_text(json.dumps({"cluster": namespaces + stored, "pod": pod}))
    for item in reversed(stored):
        delete(scheduler.api, item)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("berth", type=Path)
    parser.add_argument("--bin", required=True, type=lambda text: Path(text).absolute(), metavar="DIR",
                        help="the directory that holds etcd, kube-apiserver and kube-scheduler")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="where cases that differ are written")
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 500], metavar=("FIRST", "END"))
    parser.add_argument("--sample", type=int, default=1, metavar="N", help="compare each node in one cluster of N")
    args = parse_problem(parser)
    args.out.mkdir(parents=True, exist_ok=True)
    totals: Json = {"clusters": len(range(*args.seeds))}
    with ExitStack() as stack:
        scheduler = Scheduler(stack, args.bin)
        namespaces = []
        for name, labels in NAMESPACES.items():
            namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}
            exists = name == "default"
            namespaces.append(json.loads(scheduler.api.call("/api/v1/namespaces" + "/default" * exists, namespace,
                                                            "PUT" if exists else "POST")))
        for seed in range(*args.seeds):
            compare(args, scheduler, namespaces, seed, totals)
    print(json.dumps(totals))
    sys.exit(1 if totals["differences"] else 0)


if __name__ == "__main__":
    main()
