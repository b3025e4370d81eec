"""Builders of Kubernetes's objects, with as little in each as the tests need."""

ZONE, HOSTNAME = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def item(kind, name, labels=None, **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "labels": labels or {}}} | fields


def listed(*items):
    return {"apiVersion": "v1", "items": list(items), "kind": "List"}


def node(name, labels=None, spec=None, **allocatable):
    """Its zone is the first letter of its name."""
    return item("Node", name, {ZONE: name[0], HOSTNAME: name} | (labels or {}), spec=spec or {},
                status={"allocatable": {"cpu": "4", "memory": "8Gi", "pods": "110"} | allocatable})


def container(name="main", limits=None, **requests):
    return {"name": name, "image": "app:1", "resources": {"requests": requests, "limits": limits or {}}}


def pod(name, on=None, labels=None, owner=None, cpu="100m", **spec):
    made = item("Pod", name, labels, spec={"containers": [container(cpu=cpu)], "nodeName": on} | spec)
    if owner:
        made["metadata"]["ownerReferences"] = [{"kind": owner[0], "name": owner[1], "controller": True}]
    return made


def controller(kind, name, replicas=1, more=None, **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": pod(name, **spec)["spec"]}
    count = {} if kind in ("DaemonSet", "Job") else {"replicas": replicas}
    return item(kind, name, spec={"template": template} | count | (more or {}))


def running(kind, name, nodes, **spec):
    """A controller, with a pod on each of the nodes."""
    return [controller(kind, name, len(nodes), **spec),
            *(pod(f"{name}-{number}", on, {"app": name}, (kind, name), **spec) for number, on in enumerate(nodes))]


def term(app, key=HOSTNAME, **more):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key} | more
