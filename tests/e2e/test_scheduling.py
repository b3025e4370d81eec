"""Where pods go on a live cluster, and what it says of those that go nowhere."""

import json

from harness import wait_for


def test_a_pending_replica_is_placed_as_soon_as_a_node_joins(cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service(replicas=2, cpu=3), wait=False, status=2)
    [pending] = cluster.pods("web", state="Pending")
    assert "short of cpu" in pending["reason"]

    cluster.add_agent("w2")

    assert not cluster.pods("web", state="Pending")  # No waiting: the join itself must have placed it.
    cluster.await_rest("web")
    assert cluster.layout("web") == ["w1", "w2"]


def test_a_pending_replica_takes_the_room_that_another_leaves(berth, cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service("old", cpu=3))
    cluster.deploy(journal.service("new", cpu=3), wait=False, status=2)

    berth.run("rm", "old")

    cluster.await_pods("new", 1, state="Running")
    assert not journal.alive("old")


def test_a_cordoned_node_keeps_its_pods_and_takes_no_more(berth, cluster, journal):
    cluster.start(workers=2)
    cluster.deploy(journal.service(replicas=2))

    berth.run("node", "cordon", "w1")
    berth.run("scale", "web", 6, "--wait", status=2)
    assert cluster.layout("web") == ["w1", "w2", "w2", "w2", "w2"]

    berth.run("node", "uncordon", "w1")
    cluster.await_rest("web")
    assert cluster.layout("web") == ["w1", "w1", "w2", "w2", "w2", "w2"]


def test_create_scale_stop_and_start_reach_the_processes(berth, cluster, journal):
    def await_processes(count):
        wait_for(f"{count} processes", lambda: journal.alive("web"), lambda alive: len(alive) == count)

    cluster.start(workers=1)
    script = "RELEASE=a; " + journal.service()["command"]

    berth.run("create", "--name", "web", "--replicas", 3, "--", "sh", "-c", script)
    await_processes(3)
    berth.run("scale", "web", 2)
    await_processes(2)
    berth.run("stop", "web")
    await_processes(0)
    berth.run("start", "web")
    await_processes(2)


def test_all_or_nothing_stores_nothing_when_a_replica_would_wait(berth, cluster, journal):
    cluster.start(workers=1)
    specs = [journal.service("fits"), journal.service("huge", cpu=64)]

    message = berth.refusal("deploy", "-", "--all-or-nothing", stdin=json.dumps(specs))

    assert "huge" in message and "short of cpu" in message
    assert berth.json("deployments") == []


def test_preemption_evicts_no_more_than_makes_room(cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service("low", replicas=4, priority=10))

    cluster.deploy(journal.service("high", cpu=2, priority=90), wait=False, status=0)

    cluster.await_pods("high", 1, healthy=True)
    assert len(cluster.events(type="pod_preempted")) == 2
    assert len(journal.alive("low")) == 2
    cluster.await_pods("low", 2, state="Pending")


def test_explain_gives_the_winner_and_the_runner_up(berth, cluster, journal):
    cluster.start(workers=2)
    cluster.deploy(journal.service(affinities=[{"attribute": "rack", "value": "r2"}]), wait=False)
    [pod] = cluster.pods("web")

    explanation = berth.json("explain", pod["id"])["explanation"]
    text = berth.run("explain", "web").stdout

    assert [standing["node"] for standing in explanation["ranked"]] == ["w2", "w1"]
    assert "rule score" in explanation["decided_by"]
    assert pod["id"] in text and "w1" in text and 'It prefers rack = "r2"' in text


def test_explain_says_why_a_replica_is_pending(berth, cluster, journal):
    cluster.start(workers=2)
    cluster.deploy(journal.service(cpu=64), wait=False, status=2)

    text = berth.run("explain", "web").stdout

    assert "0 of 2 nodes fit" in text and "w1 and w2 are short of cpu" in text
