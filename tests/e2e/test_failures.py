"""Workers, agents and servers that die."""

import pytest

from harness import LIVENESS, wait_for

IMPATIENT = LIVENESS | {"not_ready_after": "2s", "dead_after": "4s"}


def test_a_killed_workers_pods_run_elsewhere_once_it_is_dead(cluster, journal):
    cluster.start(workers=3, liveness=IMPATIENT)
    cluster.deploy(journal.service(replicas=6, spreads=[{"attribute": "rack"}]))
    assert cluster.layout("web") == ["w1", "w1", "w2", "w2", "w3", "w3"]
    survivors = {entry for entry in journal.alive("web") if entry.node != "w2"}

    cluster.agents["w2"].cut_power()

    dead = cluster.await_event(type="node_dead", node="w2")
    [not_ready] = cluster.events(type="node_not_ready", node="w2")
    assert cluster.nodes(name="w2", status="Dead")
    cluster.await_rest("web")
    replacements = cluster.events(type="pod_placed")[6:]
    assert len(replacements) == 2
    assert not_ready["time"] < dead["time"] <= replacements[0]["time"]
    assert sorted(entry.node for entry in journal.alive("web")) == ["w1", "w1", "w1", "w3", "w3", "w3"]
    assert survivors < set(journal.alive("web"))


def test_a_worker_that_returns_while_not_ready_keeps_its_pods(cluster, journal):
    cluster.start(workers=2, liveness=LIVENESS | {"not_ready_after": "2s"})
    cluster.deploy(journal.service(replicas=2))
    before = journal.alive("web")

    cluster.agents["w1"].kill()
    cluster.await_node("w1", status="NotReady")
    cluster.deploy(journal.service("late", replicas=2))
    cluster.agents["w1"].start()
    cluster.await_node("w1", status="Ready")

    assert cluster.layout("late") == ["w2", "w2"]
    assert cluster.layout("web") == ["w1", "w2"]
    assert journal.alive("web") == journal.starts("web") == before


def test_a_killed_agent_adopts_its_pods_again(cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service(replicas=2))
    before = journal.alive("web")

    cluster.agents["w1"].kill()
    cluster.agents["w1"].start()
    cluster.deploy(journal.service("probe"))  # Once this is healthy, the agent has acted on the server's whole list.

    assert journal.alive("web") == journal.starts("web") == before
    assert len(cluster.pods("web", state="Running", restarts=0)) == 2
    cluster.berth.run("rm", "web")
    wait_for("the adopted pods to stop", lambda: not journal.alive("web"))


@pytest.mark.parametrize("mode", ["master", "single"])
def test_a_killed_server_has_every_acknowledged_change_and_restarts_no_pod(berth, cluster, journal, mode):
    cluster.start_server(mode)
    if mode == "master":
        cluster.add_agent("w1")
    cluster.deploy(journal.service(replicas=2), journal.service("doomed", replicas=0))
    processes = journal.alive("web")
    pods = [pod["id"] for pod in cluster.pods("web")]
    berth.run("rm", "doomed")
    berth.run("cluster", "config", "set", "scheduler", "binpack")
    names = [f"idle-{number:02}" for number in range(20)]
    for name in names:
        assert cluster.request("POST", "/api/v1/deploy", journal.service(name, replicas=0)).status == 200

    cluster.restart_server()

    assert sorted(view["name"] for view in berth.json("deployments")) == [*names, "web"]
    assert cluster.get("cluster/scheduler")["strategy"] == "binpack"
    cluster.deploy(journal.service("probe"))  # Once this is healthy, the agent has acted on the server's whole list.
    assert [pod["id"] for pod in cluster.pods("web", state="Running", restarts=0)] == pods
    assert journal.alive("web") == journal.starts("web") == processes


def test_history_survives_a_restart(berth, cluster, journal):
    cluster.start(workers=2)
    for name in ("first", "second", "third"):
        cluster.deploy(journal.service(name), wait=False)
    history = berth.json("scheduler", "history")
    assert [decision["deployment"] for decision in history] == ["third", "second", "first"]
    assert all(decision[field] for decision in history for field in ("time", "pod", "node", "score", "cause"))

    cluster.restart_server()

    assert berth.json("scheduler", "history") == history
    assert berth.json("scheduler", "history", "--limit", 2) == history[:2]
