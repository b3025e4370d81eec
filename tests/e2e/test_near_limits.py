"""Random specs near every limit, sent to a server that cannot have over 2 GiB. BERTH_SEED draws others."""

import contextlib
import json
import os
import random

from harness import wait_for
from load import MIB, HealthWatch, env_of, start_capped_server

SEED = int(os.environ.get("BERTH_SEED", 1))
ROUNDS = int(os.environ.get("BERTH_ROUNDS", 4))
# Seconds. It allows for a busy machine, and is still far less than a request that is not bounded takes.
LONGEST_WAIT = 10
PATTERNS = [r"\pL{400}0", r"(a|b){1000}", r"((a{30}){30}){30}", r"[\pL\pN]{100}", "(a*)*b", "a" * 100_000, "r[0-9]+"]


def near(draw, *limits):
    return max(0, draw.choice(limits) + draw.choice([-1, 0, 1]))


def size_near_a_limit(draw):
    return int(draw.choice([1, 1.5, 2, 4, 8, 16]) * MIB * draw.uniform(0.97, 1.03))


def rules(draw, rule):
    return [rule(number) for number in range(near(draw, 64))]


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


# Each gives the keys that bring a spec near one limit.
STRAINS = [
    lambda draw: {"env": env_of(size_near_a_limit(draw)), "replicas": draw.choice([1, 110])},
    lambda draw: {"env": {f"V{number}": "" for number in range(draw.choice([1000, 100_000]))}},
    lambda draw: {"args": ["x" * 1000] * (size_near_a_limit(draw) // 1000)},
    lambda draw: {"replicas": near(draw, 1000, 1_000_000, 10_000_000)},
    lambda draw: {"constraints": rules(draw, lambda n, pattern=draw.choice(PATTERNS): {
        "attribute": "rack", "operator": "regexp", "value": f"{pattern}{n}"})},
    lambda draw: {"affinities": rules(draw, lambda n: {"attribute": f"k{n}", "value": "v", "weight": 50})},
    lambda draw: {"spreads": rules(draw, lambda n: {"attribute": f"k{n}"})},
    lambda draw: {"max_per": dict(rules(draw, lambda n: (f"k{n}", 1)))},
    lambda draw: {"resources": {"memory": f"{near(draw, 1 << 30)}m", "gpu": near(draw, 1 << 50)}},
    lambda draw: {"resources": {f"r{number}": 1 for number in range(draw.choice([100, 130_000]))}},
    lambda draw: {"ports": list(range(1, near(draw, 100, 65_535)))},
    lambda draw: {"env": {"DEEP": nested(near(draw, 62))}},
]


def test_health_answers_whatever_is_deployed(cluster):
    draw = random.Random(SEED)
    start_capped_server(cluster)
    # No node is in the pool of these specs, so they are ranked and reported on, and start no program.
    cluster.add_agent("w1", rack="r1")
    statuses = set()

    def send(method, route, body=None):
        try:
            response = cluster.request(method, f"/api/v1/{route}", body)
        except ConnectionError:  # A body over the limit is refused unread.
            assert len(json.dumps(body)) > 16 * MIB, cluster.server.output()
            return False
        assert response.status in (200, 400, 409, 413), (route, response.text)
        statuses.add(response.status)
        return response.status == 200

    with HealthWatch(cluster) as health:
        for _ in range(ROUNDS):
            for strain in draw.sample(STRAINS, len(STRAINS)):
                spec = {"name": "w", "command": ["sleep", "600"], "node_pool": "elsewhere"}
                spec |= (draw.choice(STRAINS)(draw) if draw.random() < 0.3 else {}) | strain(draw)
                print({key: len(json.dumps(value)) for key, value in spec.items()}, spec.get("replicas"))
                dry_run = draw.choice(["true", "false"])
                if not send("POST", f"deploy?dry_run={dry_run}", spec) or dry_run == "true":
                    continue
                scale = f"projects/default/deployments/w/scale?dry_run={draw.choice(['true', 'false'])}"
                send("POST", scale, {"replicas": near(draw, 1000, 10_000_000)})
                assert send("GET", draw.choice(["pods", "deployments", "cluster/export"]))
                assert send("DELETE", "projects/default/deployments/w")

    assert statuses >= {200, 400}
    assert not health.failures and max(health.waits) < LONGEST_WAIT
    cluster.restart_server()
    assert cluster.get("deployments") == []


def test_many_deployments_that_wait_and_readers_that_stall_fit_in_memory(cluster):
    start_capped_server(cluster)

    def deploy(count, route="deploy", **keys):
        specs = [{"name": f"w{number}", "command": ["true"]} | keys for number in range(count)]
        return cluster.request("POST", f"/api/v1/{route}", specs)

    assert "limit of 50,000 deployments" in deploy(50_001).text
    assert deploy(10_000, "deploy?dry_run", replicas=1000).status == 200
    assert deploy(6, args=["a"] * 500_000).status == 200
    with contextlib.ExitStack() as stalled:
        replies = [stalled.enter_context(cluster.stream("/api/v1/cluster/export", {})) for _ in range(20)]
        statuses = [reply.status for reply in replies]
        for reply in replies:
            reply.close()
    assert statuses == [200] * 3 + [503] * 17
    wait_for("an export", lambda: cluster.request("GET", "/api/v1/cluster/export").status == 200)
