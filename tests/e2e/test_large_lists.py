"""What a node is sent when its pods' templates are large."""

import pytest

from harness import wait_for
from load import env_of, start_capped_server, stored_records
from scripted_agent import ScriptedAgent


def sleeper(name="big", **fields):
    return {"name": name, "command": ["sleep", "600"], "stop_grace": "100ms", **fields}


def test_seventy_replicas_with_a_megabyte_of_env_run_and_stop(berth, cluster, tmp_path):
    cluster.start_server()
    agent = cluster.add_agent("w1", rack="r1")
    berth.run("secret", "set", "WORD", stdin="open")
    seen = tmp_path / "seen"
    env = env_of(1_000_000) | {"RACK": "${meta.rack}"}
    spec = sleeper(replicas=70, env=env, secrets=["WORD"], expand=True,
                   command=["sh", "-c", f"echo $WORD $RACK $(printenv V0 | wc -c) >>{seen}; exec sleep 600"])
    cluster.deploy(spec, wait=False)
    for count in range(10, 71, 10):
        wait_for(f"{count} pods", lambda: len(cluster.pods(state="Running")) >= count)

    # The next agent is not sent the template, and starts a further pod from the one that it has stored.
    agent.stop()
    agent.start()
    berth.run("scale", "big", 71)

    wait_for("every pod's line", lambda: seen.read_text().splitlines(), lambda lines: lines == ["open r1 100001"] * 71)
    berth.run("rm", "big")
    wait_for("the pods to go", cluster.pods, lambda pods: not pods)
    assert not cluster.events(type="node_not_ready")


def test_a_template_is_sent_once(berth, cluster):
    cluster.start_server()
    with ScriptedAgent(cluster, templates=[]) as agent:
        agent.follow(lambda orders: True)
        cluster.deploy(sleeper(replicas=70, env=env_of(1_000_000)), wait=False)
        agent.follow(lambda orders: len(orders) == 70)
        berth.run("scale", "big", 110)
        agent.follow(lambda orders: len(orders) == 110)

    assert 1_000_000 < sum(agent.sizes) < 1_100_000


def test_only_the_orders_that_have_changed_are_sent(berth, cluster):
    cluster.start_server()
    berth.run("secret", "set", "WORD", stdin="open")
    with ScriptedAgent(cluster, agent_level=1, templates=[], takes_kept=True) as agent:
        agent.follow(lambda orders: True)
        cluster.deploy(sleeper(replicas=3, env=env_of(100_000)), sleeper("told", secrets=["WORD"]), wait=False)
        first = [order["id"] for order in agent.follow(lambda orders: len(orders) == 4) if "big" in order["name"]]

        berth.run("scale", "big", 4)

        orders = agent.follow(lambda orders: any(order.get("replica") == 3 for order in orders))
        assert agent.kept == first and agent.sizes[-1] < 2000
        assert [order.get("secrets") for order in orders] == [{"WORD": "open"}, None]

        berth.run("pod", "restart", next(pod["id"] for pod in cluster.pods("big") if pod["replica"] == 0))

        agent.follow(lambda orders: any(order["id"] == first[0] and order["restarts_asked"] for order in orders))
        assert first[0] not in agent.kept and len(agent.kept) == 3


def test_templates_that_fill_a_message_follow_in_the_next(cluster):
    cluster.start_server()
    for first in range(0, 50, 10):
        specs = [sleeper(f"big{number}", env=env_of(1_400_000)) for number in range(first, first + 10)]
        assert cluster.request("POST", "/api/v1/deploy", specs).status == 200

    with ScriptedAgent(cluster, templates=[]) as agent:
        agent.follow(lambda orders: len(orders) == 50)
        cluster.await_pods(None, 50, state="Running")

    assert sum(agent.sizes) < 51 * 1_400_000
    assert not cluster.events(type="node_not_ready")


def test_a_node_whose_list_does_not_fit_is_not_ready_until_it_does(berth, cluster):
    start_capped_server(cluster)
    with ScriptedAgent(cluster) as agent:
        agent.follow(lambda orders: True)
        cluster.deploy(sleeper("small", ports=[80]), wait=False)
        cluster.deploy(sleeper(replicas=70, env=env_of(1_000_000)), wait=False)

        orders = agent.follow(lambda orders: len(orders) > 1)

        assert orders[0]["deployment"] == "default/small" and all("pod" in order for order in orders)
        assert "over the limit of 64 MiB" in cluster.await_event(type="node_not_ready", node="w1")["message"]
        cluster.await_pods("big", 71 - len(orders), reason="waits for room in the list that its node is sent")
        cluster.deploy(sleeper("later"), wait=False, status=2)
        assert cluster.nodes(name="w1", status="NotReady", takes_pods=False)
        assert [len(each["addresses"]) for each in cluster.get("services") if each["name"] == "small"] == [1]
        assert not cluster.events(type="node_ready")

        berth.run("rm", "big")
        agent.follow(lambda orders: [order["deployment"] for order in orders] == ["default/small", "default/later"])
        cluster.await_node("w1", status="Ready")


@pytest.mark.parametrize("mode", ["single", "master"])
def test_a_stored_deployment_of_any_size_opens_and_can_be_removed(berth, cluster, mode):
    start_capped_server(cluster, mode)
    cluster.deploy(sleeper(replicas=0), wait=False)
    with stored_records(cluster) as records:
        deployment = records["deployment/default/big"]
        deployment["spec"]["replicas"] = 110
        deployment["spec"]["pod"]["env"] = deployment["templates"]["1"]["env"] = env_of(16_000_000)
    cluster.restart_server()
    if mode == "master":
        cluster.add_agent("w1")

    cluster.await_pods("big", 110, reason="its command and env are over 8 MiB, with which no program can start")
    berth.run("rm", "big", "--wait")
    cluster.deploy(sleeper("small"))


def test_an_agent_of_the_first_release_is_given_no_files_and_no_restart(cluster):
    cluster.start_server()
    with ScriptedAgent(cluster) as agent:
        cluster.await_node("w1", status="Ready")
        cluster.deploy(sleeper("plain"), sleeper("filed", files=[{"path": "a", "content": "a"}]), wait=False, status=2)

        [order] = agent.follow(lambda orders: orders)

        assert order["deployment"] == "default/plain"
        assert "an agent that is too old" in cluster.pods("filed")[0]["reason"]
        assert "too old" in cluster.berth.refusal("pod", "restart", order["name"])
