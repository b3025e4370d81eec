#!/usr/bin/python3
"""Write a snapshot as `kubectl get -o json` prints one, lose each of its three zones, and print the time and memory.

It has 30 pods for each node, in Deployments of 2 to 200 and in StatefulSets with volumes, beside two DaemonSets.
A third of the workloads keep their pods apart or spread them strictly, and there are three priorities.
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import textwrap
import time
from collections.abc import Iterator
from pathlib import Path

from peer import Json

ZONE, HOSTNAME = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
CREATED = "2024-01-01T00:00:00Z"
PODS_FOR_EACH_NODE = 30
MEAN_MILLICORES = 400


def named(kind: str, name: str, namespace: str | None, **more: object) -> Json:
    metadata = {"name": name, "creationTimestamp": CREATED, "resourceVersion": "1234567",
                "uid": "3f1c8e0a-5b7d-4c2e-9a6f-0d4b8e2c7a91"} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata} | more


def node(index: int, fullness: float) -> Json:
    amounts = {"cpu": f"{round(PODS_FOR_EACH_NODE * MEAN_MILLICORES / fullness)}m", "memory": "64Gi", "pods": "110",
               "ephemeral-storage": "100G"}
    item = named("Node", f"node-{index}", None, spec={}, status={
        "allocatable": amounts, "capacity": amounts, "conditions": [{"type": "Ready", "status": "True"}],
        "images": [{"names": [f"app-{image}@sha256:{'0' * 64}"], "sizeBytes": 1 << 28} for image in range(30)]})
    item["metadata"]["labels"] = {ZONE: f"zone-{index % 3}", HOSTNAME: f"node-{index}", "kubernetes.io/os": "linux"}
    return item


def pod_spec(name: str, millicores: int, priority: int, rules: Json) -> Json:
    probe = {"httpGet": {"path": "/health", "port": 8080, "scheme": "HTTP"}, "periodSeconds": 10, "timeoutSeconds": 1}
    container = {"name": "app", "image": f"{name}:1", "imagePullPolicy": "IfNotPresent",
                 "env": [{"name": f"SETTING_{number}", "value": "some value"} for number in range(8)],
                 "ports": [{"containerPort": 8080, "protocol": "TCP"}], "livenessProbe": probe, "readinessProbe": probe,
                 "resources": {"requests": {"cpu": f"{millicores}m", "memory": "512Mi"}, "limits": {"memory": "1Gi"}},
                 "volumeMounts": [{"name": "token", "mountPath": "/var/run/secrets", "readOnly": True}]}
    tolerations = [{"key": f"node.kubernetes.io/{state}", "operator": "Exists", "effect": "NoExecute",
                    "tolerationSeconds": 300} for state in ("not-ready", "unreachable")]
    return {"containers": [container], "priority": priority, "tolerations": tolerations, "restartPolicy": "Always",
            "nodeSelector": {"kubernetes.io/os": "linux"}, "schedulerName": "default-scheduler",
            "dnsPolicy": "ClusterFirst",
            "volumes": [{"name": "token", "projected": {"sources": [{"serviceAccountToken": {"path": "a"}}]}}]} | rules


def rules_of(draw: random.Random, selector: Json) -> Json:
    apart = {"labelSelector": selector, "topologyKey": HOSTNAME}
    spread = {"labelSelector": selector, "topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
    choices: list[Json] = [
        {}, {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}}},
        {"affinity": {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [
            {"weight": 100, "podAffinityTerm": apart}]}}}, {"topologySpreadConstraints": [spread]}]
    return draw.choices(choices, [6, 1, 1, 1])[0]


def workload(kind: str, name: str, namespace: str, spec: Json, nodes: list[int]) -> Iterator[Json]:
    labels = {"app": name, "pod-template-hash": "5d9c7b8f6"}
    controller = {"replicas": len(nodes), "template": {"metadata": {"labels": labels}, "spec": spec}}
    yield named(kind, name, namespace, spec=controller)
    owner = {"kind": kind, "name": name, "controller": True}
    if kind == "Deployment":
        yield named("PodDisruptionBudget", name, namespace,
                    spec={"selector": {"matchLabels": labels}, "maxUnavailable": 1})
        replica_set = named("ReplicaSet", f"{name}-5d9c7b8f6", namespace, spec=controller)
        replica_set["metadata"]["ownerReferences"] = [owner]
        yield replica_set
        owner = {"kind": "ReplicaSet", "name": f"{name}-5d9c7b8f6", "controller": True}
    status = {"phase": "Running", "podIP": "10.0.0.1", "qosClass": "Burstable", "conditions": [
        {"type": step, "status": "True", "lastProbeTime": None, "lastTransitionTime": CREATED}
        for step in ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")],
        "containerStatuses": [{"name": "app", "containerID": "0" * 77, "imageID": "0" * 100, "ready": True,
                               "restartCount": 0, "state": {"running": {"startedAt": CREATED}}}]}
    for replica, index in enumerate(nodes):
        pod = named("Pod", f"{name}-{replica}", namespace, spec=spec | {"nodeName": f"node-{index}"}, status=status)
        pod["metadata"] |= {"labels": labels, "ownerReferences": [owner]}
        if kind == "StatefulSet":
            claim = f"data-{name}-{replica}"
            pod["spec"]["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]
            yield named("PersistentVolumeClaim", claim, namespace, spec={"volumeName": claim})
            yield named("PersistentVolume", claim, None, spec={"nodeAffinity": {"required": {"nodeSelectorTerms": [
                {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [f"zone-{index % 3}"]}]}]}}})
        yield pod


def objects(nodes: int, fullness: float) -> Iterator[Json]:
    draw = random.Random(0)
    yield from (node(index, fullness) for index in range(nodes))
    for name in ("network", "logs"):
        yield from workload("DaemonSet", name, "kube-system", pod_spec(name, 100, 2_000_001_000, {}),
                            list(range(nodes)))
    placed, wanted = 0, (PODS_FOR_EACH_NODE - 2) * nodes
    while placed < wanted:
        kind, name = "StatefulSet" if draw.random() < 0.1 else "Deployment", f"app-{placed}"
        size = 3 if kind == "StatefulSet" else draw.choice([2, 3, 3, 3, 6, 6, 12, 30, 200])
        replicas = min(wanted - placed, nodes, size)
        spec = pod_spec(name, draw.choice([100, 250, 500, 850]), draw.choices([0, 1000, -10], [8, 1, 1])[0],
                        rules_of(draw, {"matchLabels": {"app": name}}))
        yield from workload(kind, name, f"team-{draw.randrange(200)}", spec,
                            [(placed + i) % nodes for i in range(replicas)])
        placed += replicas


def write_snapshot(path: Path, nodes: int, fullness: float) -> None:
    with path.open("w") as file:
        file.write('{\n    "apiVersion": "v1",\n    "items": [\n')
        for index, item in enumerate(objects(nodes, fullness)):
            file.write((",\n" if index else "") + textwrap.indent(json.dumps(item, indent=4, sort_keys=True), " " * 8))
        file.write('\n    ],\n    "kind": "List",\n    "metadata": {\n        "resourceVersion": ""\n    }\n}\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("berth", type=Path)
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--fullness", type=float, default=0.6, help="the share of the CPU that is asked for")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="write the snapshot there")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="berth-snapshot-") as scratch:
        path: Path = args.keep or Path(scratch, "cluster.json")
        write_snapshot(path, args.nodes, args.fullness)
        start = time.monotonic()
        done = subprocess.run([args.berth, "simulate", path, "--lose-each", ZONE, "--json"], stdout=subprocess.PIPE)
        seconds = time.monotonic() - start
        print(json.dumps({
            "file_mib": path.stat().st_size >> 20, "seconds": round(seconds, 1),
            "peak_mib": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10,
            "pods_not_replaced": [sum(each["before"] - each["running"] for each in loss["deployments"]
                                      if not each["recovered"]) for loss in json.loads(done.stdout)["losses"]]}))


if __name__ == "__main__":
    main()
