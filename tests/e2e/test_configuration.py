"""The cluster's settings, and the two layouts that outside scripts read."""

import re


def test_get_scheduler_has_its_fixed_layout(berth, cluster):
    cluster.start(workers=0)

    assert berth.run("cluster", "config", "get-scheduler").stdout == """\
Scheduler configuration:
  Strategy: spread
  Weights:
    cpu: 0.35
    memory: 0.35
    load: 0.15
    failure: 0.15
"""


def test_a_weight_makes_the_strategy_custom_until_a_preset_is_chosen(berth, cluster):
    cluster.start(workers=0)
    original = berth.run("cluster", "config", "get-scheduler").stdout

    berth.run("cluster", "config", "set", "scheduler.weights.disk", "-0.3")
    custom = berth.run("cluster", "config", "get-scheduler").stdout
    berth.run("cluster", "config", "set", "scheduler", "spread")

    assert custom == original.replace("spread", "custom").replace("    load:", "    disk: -0.30\n    load:")
    assert berth.run("cluster", "config", "get-scheduler").stdout == original


def test_scheduler_status_has_its_fixed_layout(berth, cluster, journal):
    cluster.start(workers=2)
    cluster.deploy(journal.service(replicas=5, cpu=0.9), journal.service("huge", cpu=64), wait=False, status=2)

    text = berth.run("scheduler", "status").stdout

    assert re.sub(r"Time: [\d.]+(µs|ms)\n", "Time: 12µs\n", text) == """\
Scheduler Status: active
Pending Requests: 1
Average Placement Time: 12µs
Placements (24h): 5
Failed Placements: 1

Node Distribution:
  w1: 3 instances (60% load)
  w2: 2 instances (40% load)
"""


def test_a_file_seeds_the_cluster_and_later_sets_only_what_changed_in_it(berth, cluster):
    def settings():
        scheduling = berth.json("cluster", "config", "get")["scheduling"]
        return scheduling["algorithm"], scheduling["rebalance_threshold"]

    cluster.start_server(scheduling={"algorithm": "binpack", "rebalance_threshold": 0.7})
    assert settings() == ("binpack", 0.7)

    berth.run("cluster", "config", "set", "scheduler", "weighted_score")
    berth.run("cluster", "config", "set", "scheduler.rebalance-threshold", 0.6)
    cluster.restart_server()
    assert settings() == ("weighted_score", 0.6)

    cluster.server.stop()
    cluster.start_server(scheduling={"algorithm": "binpack", "rebalance_threshold": 0.9})
    assert settings() == ("weighted_score", 0.9)
