"""The metrics of each deployment and node, and the alert rules that are shipped for them."""

import re

import yaml

from harness import NODE_CPU, ROOT, wait_for
from promtool import run_promtool

ALERTS = ROOT / "packaging/prometheus/alerts.yaml"
ALERT_TESTS = ROOT / "packaging/prometheus/alerts_test.yaml"
WEB = {"project": "shop", "name": "web", "command": ["sleep", "600"],
       "resources": {"cpu": 0.5, "memory": "64m", "gpu": 0.25}, "autoscale": {"min": 2, "max": 4, "cpu": "70%"}}
METRIC = re.compile(r"\b(berth_\w+)(?:\{(.*?)\})?")


def scrape(cluster):
    """The value of each series, by its name and labels as they are written."""
    lines = cluster.request("GET", "/metrics").text.splitlines()
    return {series: float(value) for series, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}


def values_of(cluster, prefix, label):
    """By the rest of their names, the series that have the label."""
    return {series.partition("{")[0].removeprefix(prefix): value for series, value in scrape(cluster).items()
            if series.startswith(prefix) and label in series}


def start_with_web(cluster):
    cluster.start_server()
    cluster.launch_agent("w1", "--cpu", NODE_CPU, "--memory", "1g", "--resource", "gpu=2")
    cluster.await_node("w1", status="Ready")
    cluster.deploy(WEB)


def test_each_deployment_has_series_until_it_is_removed(cluster):
    def of(name):
        return values_of(cluster, "berth_deployment_", f'deployment="{name}"')

    start_with_web(cluster)
    cluster.deploy({"name": "big", "command": "true", "replicas": 3, "resources": {"cpu": 99}}, wait=False, status=2)
    cluster.deploy({"name": "job", "kind": "batch", "command": "true"})

    assert of("web") == {"replicas_wanted": 2, "replicas_healthy": 2, "replicas_pending": 0, "replicas_max": 4,
                         "restarts_total": 0}
    assert of("big") == {"replicas_wanted": 3, "replicas_healthy": 0, "replicas_pending": 3, "restarts_total": 0}
    assert of("job")["replicas_wanted"] == 0
    cluster.berth.run("stop", "web")
    cluster.berth.run("rm", "big")
    assert (of("web")["replicas_wanted"], of("big")) == (0, {})


def test_restarts_stay_counted_when_their_pod_has_stopped(cluster):
    def restarts():
        return values_of(cluster, "berth_deployment_", 'deployment="web"')["restarts_total"]

    cluster.start(workers=1)
    cluster.deploy({"name": "web", "command": "[ -e ran ] && exec sleep 600; touch ran; exit 1"}, wait=False)
    wait_for("the restart", restarts, lambda count: count == 1)

    cluster.berth.run("stop", "web")
    cluster.await_pods("web", 1, state="Stopped")

    assert restarts() == 1


def test_each_node_has_series(cluster):
    start_with_web(cluster)

    assert values_of(cluster, "berth_node_", 'node="w1"') == {
        "ready": 1, "cpu_capacity_cores": NODE_CPU, "cpu_reserved_cores": 1, "cpu_unreserved_use_cores": 0,
        "memory_capacity_bytes": 1 << 30, "memory_reserved_bytes": 128 << 20, "memory_unreserved_use_bytes": 0,
        "gpus_capacity": 2, "gpus_reserved": 0.5}
    run_promtool("check", "metrics", stdin=cluster.request("GET", "/metrics").text)


def test_a_nodes_use_is_what_no_request_covers(cluster):
    cluster.start(workers=1)
    hold = ["/usr/bin/python3", "-c", "import time; held = b'x' * (100 << 20); time.sleep(600)"]
    cluster.deploy({"name": "holder", "command": hold})

    wait_for("its use", lambda: values_of(cluster, "berth_node_", 'node="w1"')["memory_unreserved_use_bytes"])


def test_each_kind_of_series_can_be_switched_off(cluster):
    def kinds():
        return {series.split("_")[1] for series in scrape(cluster)} & {"deployment", "node", "pods"}

    cluster.start_server(metrics={"per_node": False})
    cluster.deploy(WEB, wait=False, status=2)
    assert kinds() == {"deployment", "pods"}

    cluster.berth.run("cluster", "config", "set", "metrics.per_deployment", "false")
    cluster.berth.run("cluster", "config", "set", "metrics.per_node", "true")
    cluster.restart_server()

    assert kinds() == {"node", "pods"}


def test_the_alert_rules_pass_their_tests_and_each_is_seen_to_fire():
    alerts = {rule["alert"] for group in yaml.safe_load(ALERTS.read_text())["groups"] for rule in group["rules"]}
    cases = [case for test in yaml.safe_load(ALERT_TESTS.read_text())["tests"] for case in test["alert_rule_test"]]

    run_promtool("test", "rules", ALERT_TESTS)

    assert {case["alertname"] for case in cases if case["exp_alerts"]} == alerts
    assert set(re.findall(r"Berth[A-Z]\w+", (ROOT / "docs/metrics.md").read_text())) == alerts


def test_the_rules_and_their_tests_name_only_what_a_server_gives(cluster):
    def label_names(labels):
        return set(re.findall(r'(\w+)!?="', labels))

    start_with_web(cluster)
    given = {name: label_names(labels) for name, labels in METRIC.findall("\n".join(scrape(cluster)))}
    in_rules, in_tests = (METRIC.findall(file.read_text()) for file in (ALERTS, ALERT_TESTS))

    assert {name for name, _ in in_rules} == {name for name, _ in in_tests} != set()
    assert [name for name, labels in in_tests if label_names(labels) != given.get(name)] == []
