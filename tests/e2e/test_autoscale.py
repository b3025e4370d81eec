"""Each pod's measured use, and the count of replicas that follows it."""

import json
import re

import pytest

from harness import LIVENESS, wait_for

POLICY = {"min": 2, "max": 5, "cpu": "70%"}
WEB = {"name": "web", "command": ["sleep", "600"], "resources": {"cpu": 0.1}, "autoscale": POLICY}
# An agent measures at most twice a second, so with this each heartbeat has a new measurement.
EACH_HEARTBEAT_MEASURES = LIVENESS | {"heartbeat": "600ms"}


def burner(switch, **keys):
    """A deployment whose pods burn CPU while the file exists. They get what they request even on a loaded machine."""
    switch.touch()
    return {"name": "burn", "command": f"while [ -e {switch} ]; do :; done; exec sleep 600",
            "resources": {"cpu": "20m"}, "limits": {"cpu": "200m"}} | keys


def test_pods_and_top_show_what_each_pod_uses(cluster, berth, tmp_path):
    def use_by_deployment():
        return {pod["deployment"]: pod["use"] for pod in cluster.pods()}

    cluster.start(workers=1, liveness=EACH_HEARTBEAT_MEASURES)
    hold = ["/usr/bin/python3", "-c", "import time; held = b'x' * (50 << 20); time.sleep(600)"]
    cluster.deploy({"name": "a-holder", "command": hold}, burner(tmp_path / "busy"))
    cluster.deploy({"name": "big", "command": "true", "resources": {"cpu": 99}}, wait=False, status=2)

    use = wait_for("both to be measured", use_by_deployment,
                   lambda seen: seen["burn"] and seen["burn"]["cpu"] > 0.02 and seen["a-holder"]
                   and seen["a-holder"]["cpu"] == 0 and seen["a-holder"]["memory"] > 50 << 20)

    assert use["big"] is None and use["burn"]["cpu"] < 1.5 and use["a-holder"]["memory"] < 100 << 20
    listing = berth.run("pods").stdout
    assert re.search(r"^POD .* CPU +MEMORY ", listing)
    assert re.search(r"^a-holder-.* 0\.00 +[5-9]\d(\.\d+)? MiB", listing, re.M)
    assert re.search(r"^big-.* - +- ", listing, re.M)
    wait_for("the busiest pod to come first", lambda: berth.run("top").stdout,
             lambda seen: re.search(r"^POD .* CPU +MEMORY\nburn-.*\na-holder-.* MiB\n\n", seen, re.M))
    assert cluster.request("GET", "/api/v1/pods?sort=age").status == 400


def test_the_pods_of_a_silent_node_have_no_use(cluster):
    cluster.start(workers=1)
    cluster.deploy({"name": "web", "command": ["sleep", "600"]})
    wait_for("its use", lambda: cluster.pods("web")[0]["use"])

    cluster.agents["w1"].kill()
    cluster.berth.run("cluster", "config", "set", "liveness.not_ready_after", "1s")
    cluster.await_node("w1", status="NotReady")

    assert [(pod["state"], pod["use"]) for pod in cluster.pods("web")] == [("Running", None)]


def test_a_process_that_burns_cpu_scales_up_and_then_down_when_it_rests(cluster, berth, tmp_path):
    def await_note(words):
        return wait_for(words, lambda: cluster.deployment("burn"), lambda seen: words in seen["autoscale"]["note"])

    def deploy(spec, *flags):
        return berth.json("deploy", "-", *flags, stdin=json.dumps(spec))["deployments"][0]

    cluster.start(workers=1, liveness=EACH_HEARTBEAT_MEASURES)
    spec = burner(tmp_path / "busy", autoscale={"max": 2, "cpu": "50%", "warm_up": 0, "down_after": "2s"})
    cluster.deploy(spec)
    view = await_note("at its maximum of 2 replicas")
    assert view["replicas"] == 2 and view["autoscale"]["measured"] > 55
    assert view["autoscale"].items() >= {"min": 1, "max": 2, "cpu": 50}.items()

    assert deploy(spec, "--dry-run")["changes"] == []
    for same in (spec, view["spec"]):
        assert deploy(same).items() >= {"result": "unchanged", "replicas": 2}.items()
    assert "has autoscale, which keeps it between 1 and 2" in berth.refusal("scale", "burn", "1")
    cluster.restart_server()
    assert cluster.deployment("burn")["spec"] == view["spec"]

    (tmp_path / "busy").unlink()
    assert await_note("at its minimum of 1 replica")["replicas"] == 1
    up, down = (event["message"] for event in cluster.events(type="deployment_scaled"))
    assert re.fullmatch(r"from 1 to 2 replicas, by autoscale: its pods use \d+% of their CPU request against a "
                        r"target of 50%", up)
    assert down.startswith("from 2 to 1 replica,") and down.endswith("1 would have been enough for the last 2s")


def test_a_deployment_says_why_nothing_is_measured(cluster, berth):
    cluster.start(workers=1)
    cluster.deploy(WEB | {"autoscale": POLICY | {"warm_up": "1h"}}, {"name": "fixed", "command": ["sleep", "600"]})
    wait_for("its use", lambda: cluster.pods("web")[0]["use"])

    assert cluster.deployment("fixed")["autoscale"] is None
    assert cluster.deployment("web")["autoscale"]["measured"] is None
    assert "until a pod has been healthy for 1h" in berth.run("deployments").stdout
    berth.run("stop", "web")
    assert "paused" in cluster.deployment("web")["autoscale"]["note"]


@pytest.mark.parametrize("keys, message", [
    ({"kind": "batch"}, "autoscale: is only for a service"),
    ({"kind": "system"}, "autoscale: is only for a service"),
    ({"schedule": "@daily"}, "autoscale: is only for a service"),
    ({"gang": True}, "autoscale: is not for a gang"),
    ({"resources": {"memory": "1g"}}, "it needs resources.cpu"),
    ({"replicas": 6}, "replicas: is the count that autoscale starts with, so it must be from 2 to 5"),
    ({"autoscale": POLICY | {"min": 6}}, "min: is 6, which is above max (5)"),
    ({"autoscale": POLICY | {"min": 0}}, "autoscale.min: must be at least 1"),
    ({"autoscale": POLICY | {"max": 1001}}, "is above the limit of 1000"),
    ({"autoscale": POLICY | {"cpu": 0.7}}, "must be a whole percent"),
    ({"autoscale": POLICY | {"cpu": "95%"}}, "over 104.5% of their CPU request, and they are limited to 100%"),
    ({"autoscale": POLICY | {"down_after": 0}}, "down_after: must be above 0"),
    ({"autoscale": POLICY | {"memory": "70%"}}, "memory"),
    ({"autoscale": {"min": 2, "cpu": 70}}, "max"),
    ({"autoscale": {"max": 2}}, "cpu"),
    ({"autoscale": True}, "autoscale"),
], ids=str)
def test_a_senseless_autoscale_is_refused_once_with_its_place(berth, keys, message):
    [problem] = berth.refusal("convert", berth.write("web.json", WEB | keys)).splitlines()

    assert re.search(r"web\.json:1:\d+: ", problem) and message in problem


def test_a_target_may_pass_the_request_where_the_limit_does(berth):
    file = berth.write("web.json", WEB | {"limits": {"cpu": 1}, "autoscale": POLICY | {"cpu": 150}})

    assert "150%" in berth.run("convert", file).stdout
