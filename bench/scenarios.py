"""Scenarios for `berth simulate`, each at any size, whose cost should grow as that size does."""

import random
from collections.abc import Callable
from functools import partial

from workloads import Json

RACKS = 20


def racks(nodes: int, cpu: int, **resources: int) -> list[Json]:
    return [{"name": f"r{rack}", "count": nodes // RACKS, "labels": {"rack": f"r{rack}", "zone": f"z{rack % 4}"},
             "resources": {"cpu": cpu, "memory": "256g", **resources}} for rack in range(RACKS)]


def service(name: str, replicas: int, cpu: float, **more: object) -> Json:
    return {"name": name, "replicas": replicas, "resources": {"cpu": cpu}, **more}


def eviction(nodes: int) -> Json:
    """Each new replica evicts four pods, on one node at a time. `until` leaves time for all."""
    return {"nodes": racks(nodes, 8), "deployments": [service("low", 8 * nodes, 1, priority=10)], "until": "2h",
            "events": [{"at": "1m", "deploy": service("high", nodes, 4, priority=90)},
                       {"at": "2h", "expect": {"running": {"high": nodes}}}]}


def volumes(nodes: int) -> Json:
    return {"nodes": racks(nodes, 8), "deployments": [service("db", 4 * nodes, 1, volumes=[{"name": "data"}])],
            "events": [{"at": "1m", "kill": {"zone": "z0"}}, {"at": "10m", "revive": {"zone": "z0"}},
                       {"at": "20m", "expect": {"running": {"db": 4 * nodes}}}]}


def small_deployments(nodes: int) -> Json:
    return {"nodes": racks(nodes, 32), "until": "1h", "events": [{"at": "10m", "kill": {"rack": "r7"}}],
            "deployments": [service(f"d{i}", 10, 0.5 + i % 4 / 2, spreads=[{"attribute": "rack"}])
                            for i in range(nodes)]}


def rolling_update(at_once: Callable[[int], int], nodes: int) -> Json:
    web = service("web", nodes, 1, update={"max_surge": at_once(nodes)})
    return {"nodes": racks(nodes, 8), "deployments": [web], "config": {"liveness": {"heartbeat": "10s"}},
            "events": [{"at": "1m", "deploy": web | {"env": {"VERSION": "2"}}},
                       {"at": "12h", "expect": {"events": {"update_completed": 1}}}]}


def awkward_update(obstacle: str, nodes: int) -> Json:
    """One replica at a time, with something in the way of each step."""
    rules: Json = {"max_per": {"node": 2}} if obstacle == "max_per" else {}
    web = service("web", nodes, 8 if obstacle == "no room" else 1, **rules)
    scenario: Json = {"nodes": racks(nodes, 8), "deployments": [web], "config": {"liveness": {"heartbeat": "10s"}},
                      "events": [{"at": "1m", "deploy": web | {"env": {"VERSION": "2"}}},
                                 {"at": "12h", "expect": {"events": {"update_completed": 1}}}]}
    if obstacle == "a drain":  # It never ends, since a volume holds a pod there.
        scenario["nodes"].append({"name": "held", "pool": "held", "resources": {"cpu": 1, "memory": "1g"}})
        scenario["deployments"].append(service("db", 1, 1, node_pool="held", volumes=[{"name": "data"}]))
        scenario["events"].insert(0, {"at": "30s", "drain": "held"})
    return scenario


def batch_queue(nodes: int) -> Json:
    """Ten times as many pods as fit, in small jobs."""
    return {"nodes": racks(nodes, 8), "until": "2h",
            "deployments": [service(f"j{i}", 10, 1 + i % 3, kind="batch") for i in range(4 * nodes)]}


# With the larger of their two sizes, in nodes.
SHAPED: dict[str, tuple[Callable[[int], Json], int]] = {
    "eviction": (eviction, 400), "volumes": (volumes, 2000), "small deployments": (small_deployments, 10_000),
    "update by tenths": (partial(rolling_update, lambda nodes: nodes // 10), 2000),
    "update one by one": (partial(rolling_update, lambda _: 1), 2000), "batch queue": (batch_queue, 1000),
    "eviction on many nodes": (eviction, 4000),
    **{f"update with {obstacle}": (partial(awkward_update, obstacle), 2000)
       for obstacle in ("max_per", "a drain", "no room")}}


def features(number: int) -> list[Json]:
    own = {"labels": {"app": f"a{number}"}}
    return [
        {}, {"spreads": [{"attribute": "rack"}]}, {"spreads": [{"attribute": "zone", "max_skew": 2}]},
        {"max_per": {"node": 1}}, {"affinities": [{"attribute": "zone", "value": f"z{number % 4}"}]},
        {"constraints": [{"attribute": "zone", "operator": "!=", "value": f"z{number % 4}"}]},
        {"anti_affinity_group": f"g{number // 4}"}, {"volumes": [{"name": "data"}]}, {"ports": [{"port": 80}]},
        {"priority": 20}, {"priority": 80}, {"kind": "batch"}, {"kind": "batch", "gang": True},
        {"project": f"p{number % 5}"}, {"strategy": "binpack"}, {"update": {"max_unavailable": 2}},
        {"pod_labels": own["labels"], "neighbours": [{"away_from": own}]},
        {"pod_labels": own["labels"], "neighbours": [{"even_with": own, "attribute": "rack"}]},
        {"any_of": [{"attribute": "zone", "value": "z1"}, {"attribute": "rack", "value": "r2"}]},
        {"resources": {"cpu": 1, "gpu": 0.5}}]


def mixed(seed: int, nodes: int) -> Json:
    """A few features that the seed picks, on a cluster that is 95% full, through a few faults and requests."""
    draw = random.Random(seed)
    picked = draw.sample(range(len(features(0))), 5)
    happenings = draw.sample(["kill", "drain", "update", "urgent", "scale", "restart_server", "rebalance"], 3)
    cluster = racks(nodes, 16, gpu=4)
    deployments: list[Json] = []
    asked = 0.0
    while asked < 0.95 * 16 * nodes:
        number = len(deployments)
        deployments.append(service(f"d{number}", (2, 5, 10, 20)[number % 4], (0.5, 1, 4)[number % 3])
                           | features(number)[picked[number % len(picked)]])
        asked += deployments[-1]["replicas"] * deployments[-1]["resources"]["cpu"]
    some = deployments[::7]
    actions: dict[str, Json] = {
        "kill": {"kill": {"rack": "r3"}}, "drain": {"drain": {"rack": "r5"}},
        "restart_server": {"restart_server": "20s"},
        "update": {"deploy": [each | {"env": {"VERSION": "2"}} for each in some]}, "rebalance": {"rebalance": {}},
        "scale": {"deploy": [each | {"replicas": 2 * each["replicas"]} for each in some]},
        "urgent": {"deploy": [service(f"urgent{i}", 5, 8, priority=95) for i in range(nodes // 20)]}}
    return {"nodes": cluster, "deployments": deployments, "until": "30m",
            "events": [{"at": f"{1 + 6 * turn}m"} | actions[name] for turn, name in enumerate(happenings)]}
