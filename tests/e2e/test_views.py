"""What the API says of events, pods and nodes."""

import json
import re

import pytest

from harness import wait_for
from load import stored_records


def test_events_are_filtered_before_the_tail_is_taken(cluster):
    cluster.start_server()
    for project, name in [("shop", "app"), ("other", "app"), *(("default", f"noise{n}") for n in range(3))]:
        cluster.deploy({"project": project, "name": name, "command": "true"}, wait=False, status=2)
    own = cluster.events(project="shop")

    assert cluster.get("events?follow=false&deployment=shop/app&tail=2") == own[-2:]
    assert cluster.get("events?follow=false&about=app") == cluster.events(deployment="app")
    assert cluster.get(f"events?follow=false&pod={own[-1]['pod']}") == [own[-1]]
    assert cluster.get("events?follow=false&node=none") == []
    with cluster.stream("/api/v1/events?deployment=shop/app&tail=1", {}) as lines:
        cluster.berth.run("stop", "noise0")
        cluster.berth.run("stop", "shop/app")
        events = (json.loads(line.removeprefix(b"data:")) for line in lines if line.startswith(b"data:"))
        assert next(events) == own[-1]
        assert next(events).items() >= {"type": "deployment_stopped", "project": "shop"}.items()


def test_restarts_and_the_crash_loop_gauge_follow_the_replica(cluster, journal):
    def looping():
        return re.search(r"^berth_pods_crash_looping (\d+)", cluster.request("GET", "/metrics").text, re.M)[1]

    cluster.start(workers=2)
    assert looping() == "0"
    cluster.deploy(journal.program("web", "exit 1"), wait=False)
    [first] = cluster.pods("web")
    wait_for("the loop to show", looping, lambda count: count == "1")

    def starts():
        assert looping() == "1"
        return len(journal.starts("web"))

    wait_for("a start on the other node", starts, lambda count: count >= 4)

    [moved] = [pod for pod in cluster.pods("web") if pod["id"] != first["id"]]
    assert moved["restarts"] >= 3


def test_a_pods_age_counts_from_its_creation(cluster):
    cluster.start_server()
    cluster.deploy({"name": "web", "command": "true"}, wait=False, status=2)
    with stored_records(cluster) as records:
        [pod] = [record for key, record in records.items() if key.startswith("pod/")]
        pod["created"] = pod["since"] - 3_600_000
    cluster.restart_server()

    [pod] = cluster.pods()

    assert pod["age_seconds"] >= 3600 and pod["created"] < pod["since"]


@pytest.mark.parametrize("mode, takes_pods", [("master", False), ("single", True)])
def test_the_servers_own_node_says_whether_it_takes_pods(cluster, mode, takes_pods):
    cluster.start_server(mode)

    assert [node["takes_pods"] for node in cluster.nodes()] == [takes_pods]
    assert cluster.get("status")["nodes_taking_pods"] == int(takes_pods)


@pytest.mark.parametrize("path", ["/metrics", "/health", "/api/v1/agent"])
def test_a_wrong_method_is_named_as_such(cluster, path):
    cluster.start_server()

    response = cluster.request("POST", path)

    assert (response.status, response.headers["Allow"]) == (405, "GET")
