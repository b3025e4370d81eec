"""Drains, removals, migrations and rebalancing."""

from harness import wait_for


def nodes_of_processes(journal):
    return sorted(entry.node for entry in journal.alive("web"))


def test_a_drain_starts_each_new_pod_before_it_stops_the_old(berth, cluster, journal):
    cluster.start(workers=2)
    cluster.deploy(journal.service(replicas=4))
    assert nodes_of_processes(journal) == ["w1", "w1", "w2", "w2"]

    berth.run("node", "drain", "w1", "--wait")

    assert cluster.nodes(name="w1", scheduling="drained", pods=0)
    assert nodes_of_processes(journal) == ["w2"] * 4
    assert journal.extremes("web", replicas=4) == (4, 5)


def test_a_drain_with_nowhere_to_go_names_the_pod_and_waits_for_room(berth, cluster, journal):
    cluster.start(workers=1)
    cluster.add_agent("tiny", cpu=0.5)
    cluster.deploy(journal.service())
    [pod] = cluster.pods("web")

    text = berth.run("node", "drain", "w1").stdout

    assert pod["id"] in text and "short of cpu" in text
    assert "not done" in berth.refusal("node", "drain", "w1", "--wait", "--timeout", "500ms")
    assert nodes_of_processes(journal) == ["w1"]

    cluster.add_agent("roomy")

    cluster.await_node("w1", scheduling="drained")
    assert nodes_of_processes(journal) == ["roomy"]
    assert journal.extremes("web", replicas=1) == (1, 2)


def test_a_forced_drain_stops_what_cannot_move(berth, cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service())

    berth.run("node", "drain", "w1", "--force", "--wait", status=2)

    assert not journal.alive("web")
    assert len(cluster.pods("web", state="Pending")) == 1


def test_a_removed_node_is_drained_and_forgotten_and_its_agent_exits(berth, cluster, journal):
    cluster.start(workers=2)
    cluster.deploy(journal.service(replicas=2))

    berth.run("node", "rm", "w1", "--wait")

    assert cluster.agents["w1"].wait() == 0
    assert sorted(node["name"] for node in cluster.nodes()) == ["master", "w2"]
    assert nodes_of_processes(journal) == ["w2", "w2"]
    assert journal.extremes("web", replicas=2) == (2, 3)


def test_a_migration_moves_a_pod_to_its_target_without_a_gap(berth, cluster, journal):
    cluster.start(workers=3)
    cluster.deploy(journal.service())
    [pod] = cluster.pods("web", node="w1")

    berth.run("pod", "migrate", pod["id"], "--target", "w3")

    wait_for("the pod to be on w3 alone", lambda: nodes_of_processes(journal) == ["w3"])
    assert journal.extremes("web", replicas=1) == (1, 2)


def test_a_migration_to_a_full_node_is_refused_and_harms_nothing(berth, cluster, journal):
    cluster.start(workers=1)
    cluster.add_agent("tiny", cpu=0.5)
    cluster.deploy(journal.service())
    [pod] = cluster.pods("web")

    message = berth.refusal("instance", "migrate", pod["id"], "--target", "tiny")

    assert pod["id"] in message and "tiny" in message and "cpu" in message
    assert [(after["id"], after["state"]) for after in cluster.pods("web")] == [(pod["id"], "Running")]
    assert cluster.deployment("web")["moving"] == 0


def test_a_rebalance_does_what_its_dry_run_showed_and_then_no_more(berth, cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service(replicas=4))
    cluster.add_agent("w2")

    plan = berth.json("cluster", "rebalance", "--dry-run")

    assert [(move["from"], move["to"]) for move in plan["moves"]] == [("w1", "w2")] * 2
    assert [pod["node"] for pod in cluster.pods("web")] == ["w1"] * 4
    assert cluster.deployment("web")["moving"] == 0

    assert berth.json("cluster", "rebalance")["moves"] == plan["moves"]

    wait_for("an even load", lambda: nodes_of_processes(journal) == ["w1", "w1", "w2", "w2"])
    cluster.await_rest("web")
    assert journal.extremes("web", replicas=4) == (4, 5)
    assert berth.json("cluster", "rebalance")["moves"] == []


def test_an_exported_cluster_tells_which_rack_it_cannot_lose(berth, cluster, journal):
    cluster.start(workers=3)
    cluster.deploy(journal.service(replicas=3, spreads=[{"attribute": "rack"}], release="not-for-export"),
                   journal.service("pinned", constraints=[{"attribute": "rack", "value": "r2"}]))

    scenario = berth.run("cluster", "export").stdout
    report = berth.json("simulate", "-", "--lose-each", "rack", stdin=scenario, status=2)

    assert "not-for-export" not in scenario
    assert {loss["value"]: loss["survives"] for loss in report["losses"]} == {"r1": True, "r2": False, "r3": True}
    down = [casualty for loss in report["losses"] for casualty in loss["deployments"] if casualty["down"]]
    assert [casualty["name"] for casualty in down] == ["pinned"]
    assert "rack" in down[0]["reason"]
