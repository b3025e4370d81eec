"""`show`, `history`, `rollback --to`, confirming a plan, and commands with several names."""

import json

import pytest

from container_node import IDLE
from harness import ROOT

WEB = "/api/v1/projects/default/deployments/web"


def idle(name="web", release="a", **fields):
    return {"name": name, "command": IDLE, "env": {"RELEASE": release}, "stop_delay": 0, "resources": {"cpu": 0.1},
            "update": {"min_healthy": 0}} | fields


def release_of(berth):
    return berth.json("show", "web")["env"]["RELEASE"]


@pytest.mark.parametrize("file", ["examples/web.yaml", "examples/shop.nomad", "examples/shop/shop.yaml",
                                  "examples/proxies/nginx.yaml", None])
def test_what_show_prints_deploys_unchanged(berth, cluster, file):
    cluster.start(workers=0)
    awkward = idle(env={"A": "yes", "B": "1e3", "C": "two\nlines\n", "D": "${HOME} # \x1b[31m é", "E": ""},
                   ports=[80], services=[{"name": "front"}], files=[{"path": "f", "template": "{{ 1 }}\n\t"}])
    deployed = berth.json("deploy", ROOT / file if file else berth.write("awkward.json", awkward), status=None)
    names = ["{project}/{name}".format(**view) for view in deployed["deployments"]]

    shown = berth.run("show", *names).stdout

    again = berth.json("deploy", berth.write("shown.yaml", shown), status=None)
    assert [view["result"] for view in again["deployments"]] == ["unchanged"] * len(names)
    assert shown.startswith(cluster.request("GET", "/api/v1/projects/{}/deployments/{}/spec".format(
        *names[0].split("/"))).text)


def test_history_says_who_changed_what_and_rollback_goes_to_any_version(berth, cluster):
    cluster.start(workers=1)
    token = berth.json("token", "create", "--name", "release-bot")["token"]
    cluster.deploy(idle())
    berth.run("deploy", "-", "--wait", "--token", token, stdin=json.dumps(idle(release="b")))
    cluster.deploy(idle(release="c"))
    cluster.restart_server()

    history = berth.json("history", "web")
    assert [(v["version"], v["by"], v["current"]) for v in history] == [
        (3, "admin.token", True), (2, "release-bot", False), (1, "admin.token", False)]
    assert history[1]["changes"] == [{"key": "env.RELEASE", "from": "a", "to": "b"}]

    plan = berth.run("rollback", "web", "--to", "1", "--dry-run").stdout
    assert 'env.RELEASE: "c" -> "a"' in plan and "Nothing was changed" in plan
    assert release_of(berth) == "c"
    for version, release in [(1, "a"), (3, "c"), (2, "b")]:
        assert berth.json("rollback", "web", "--to", version, "--wait")["version"] == version
        assert release_of(berth) == release
    assert "is at version 2 already" in berth.refusal("rollback", "web", "--to", "2")
    assert "has no version 9; it keeps 1, 2, 3" in berth.refusal("rollback", "web", "--to", "9")


def test_a_version_that_a_rollback_has_left_comes_back_as_a_new_one(berth, cluster):
    cluster.start(workers=1)
    for release in "ab":
        cluster.deploy(idle(release=release))
    berth.run("rollback", "web", "--wait")

    assert berth.json("rollback", "web", "--to", "2", "--wait")["version"] == 3
    assert release_of(berth) == "b"


def test_history_is_bounded(berth, cluster):
    cluster.start(workers=0)
    for release in range(15):
        cluster.deploy(idle(release=str(release), replicas=0), wait=False)

    assert [version["version"] for version in berth.json("history", "web")] == list(range(15, 5, -1))


def test_a_request_is_refused_once_its_plan_is_stale(berth, cluster):
    cluster.start(workers=2)
    cluster.deploy(idle())

    def plan_of(path, body=None):
        return cluster.request("POST", f"{path}?dry_run", body).json()["plan"]

    scaling, draining = plan_of(f"{WEB}/scale", {"replicas": 2}), plan_of("/api/v1/nodes/w1/drain")
    berth.run("scale", "web", "6", "--wait")

    for path, body in [(f"{WEB}/scale?plan={scaling}", {"replicas": 2}),
                       (f"/api/v1/nodes/w1/drain?plan={draining}", None)]:
        assert cluster.request("POST", path, body).json()["error"]["code"] == "plan_changed"
    assert (cluster.deployment("web")["replicas"], cluster.nodes(name="w1")[0]["scheduling"]) == (6, "open")
    fresh = plan_of(f"{WEB}/scale", {"replicas": 2})
    assert cluster.request("POST", f"{WEB}/scale?plan={fresh}", {"replicas": 2}).json()["replicas"] == 2


def test_commands_take_several_names_and_a_slip_in_one_changes_nothing(berth, cluster):
    cluster.start(workers=1)
    cluster.deploy(idle("a"), idle("b"), idle("c"))

    assert {pod["deployment"] for pod in berth.json("pods", "a", "c")} == {"a", "c"}
    for command in ("stop", "rm", "restart"):
        assert 'nothing was changed: there is no deployment "x"' in berth.refusal(command, "a", "x")
    assert cluster.deployment("a")["state"] == "healthy"
    assert berth.run("stop", "a", "b").stdout == "a stopped\nb stopped\n"

    partly = berth.run("restart", "a", "c", status=1)
    assert "a is stopped" in partly.stderr and "c is restarting" in partly.stdout
    berth.run("rm", "a", "b", "c", "a", "--wait")
    assert berth.json("deployments") == []


def test_draining_several_nodes_moves_no_pod_from_one_to_the_next(berth, cluster):
    cluster.start(workers=3)
    cluster.deploy(idle(replicas=3))

    assert "nothing was changed" in berth.refusal("node", "drain", "w1", "w9")
    assert not cluster.events(type="node_cordoned")
    berth.run("node", "drain", "w1", "w2", "--wait")

    assert cluster.layout("web") == ["w3"] * 3
    assert len(cluster.events(type="pod_placed", cause="drain")) == 2
    assert [node["name"] for node in berth.json("nodes", "w2", "w1")] == ["w2", "w1"]
