"""A mistake is refused with its place and its cause, and changes nothing."""

import pytest

SOUND = "name: sound\ncommand: sleep 600\n---\n"


@pytest.fixture
def unchanged(cluster, journal):
    """Starts a server that holds a deployment, and returns a function that asserts that nothing has changed."""
    def state():
        return [cluster.get(route) for route in ("cluster/export", "cluster/config", "events?follow=false")]

    cluster.start(workers=0)
    cluster.deploy(journal.service(), wait=False, status=2)
    before = state()
    return lambda: state() == before


@pytest.mark.parametrize("line, words", [
    ("replcas: 2", ["replcas", '"replicas"']),
    ("resources: {memory: 512}", ["memory", "unit", "512m"]),
    ("strategy: tightest", ["strategy", "tightest", "binpack"]),
    ("replicas: -1", ["replicas", "-1"]),
    ("command: again", ["command"]),
])
def test_one_bad_line_keeps_a_whole_file_out(berth, unchanged, line, words):
    berth.write("specs.yaml", f"{SOUND}name: web\ncommand: sleep 600\n{line}\n")

    message = berth.refusal("deploy", "specs.yaml")

    assert "specs.yaml:6" in message
    assert all(word in message for word in words), message
    assert unchanged()


@pytest.mark.parametrize("route, body, words", [
    ("deploy", '{"name": "web",', ["request"]),
    ("deploy", [{"name": "sound", "command": "true"}, {"name": "web", "comand": "true"}], ["comand", '"command"']),
    ("deploy?dryrun=true", {"name": "sound", "command": "true"}, ["dryrun", '"dry_run"']),
    ("projects/default/deployments/web/scale", {"replicas": "many"}, ["replicas", "many"]),
    ("cluster/scheduler", {"strategy": "custom"}, ["strategy", "custom"]),
    ("cluster/scheduler", {"strategy": "binpack", "weights": {"colour": 1}}, ["weights", "colour"]),
    ("cluster/scheduler", {"weights": {"cpu": 0.5, "failure": -1}}, ["failure", "negative"]),
])
def test_a_bad_request_is_refused_whole(cluster, unchanged, route, body, words):
    response = cluster.request("POST", f"/api/v1/{route}", body)

    assert response.status == 400
    assert all(word in response.json()["error"]["message"] for word in words), response.text
    assert unchanged()


@pytest.mark.parametrize("command, words", [
    ("cluster config set scheduler tightest", ["tightest", "binpack"]),
    ("cluster config set scheduler.weights.cpu 101", ["weights.cpu", "100"]),
    ("cluster config set liveness.dead_after 1s", ["dead_after", "not_ready_after"]),
    ("create --memory 512 -- true", ["--memory", "unit"]),
    ("scale wbe 2", ["wbe"]),
    ("node drain nowhere", ["nowhere"]),
    ("pods --colour", ["--colour"]),
])
def test_a_bad_command_exits_with_1(berth, unchanged, command, words):
    message = berth.refusal(*command.split())

    assert all(word in message for word in words), message
    assert unchanged()


def test_a_server_does_not_start_on_a_bad_configuration(berth, cluster):
    berth.write("bad.yaml", "scheduling:\n  algoritm: binpack\n")

    message = berth.refusal("server", "--config", "bad.yaml", "--data-dir", "data", "--listen", cluster.address)

    assert "bad.yaml:2" in message and "algorithm" in message
    assert not (berth.directory / "data").exists()


def test_a_client_without_a_server_names_the_address(berth, cluster):
    assert cluster.address in berth.refusal("pods")
