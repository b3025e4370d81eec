"""Pods with several tasks, as processes and as containers."""

import os
import urllib.request

import pytest

from container_node import IDLE, SERVE
from harness import wait_for

QUICK = {"update": {"min_healthy": 0}, "stop_delay": 0}


def output(cluster, name, text, *flags):
    return wait_for(f"{name} to print {text!r}", lambda: cluster.berth.run("logs", name, *flags, status=None).stdout,
                    lambda seen: text in seen)


def test_processes_run_in_order_share_a_directory_and_outlive_their_agent(berth, cluster, tmp_path):
    cluster.start(workers=1)
    order = tmp_path / "order"
    cluster.deploy({
        "name": "app", "env": {"ORDER": str(order)}, "files": [{"path": "greeting", "content": "hello"}],
        "command": "cat warmed $BERTH_SHARED_DIR/note; trap 'echo main >> $ORDER; exit' TERM; sleep 600 & wait",
        "resources": {"cpu": 0.5, "memory": "64m"},
        "tasks": [
            {"name": "warm", "when": "before", "resources": {"cpu": 2},
             "command": "sleep 0.3; cp greeting warmed; echo warm >> $ORDER; echo from warm"},
            {"name": "note", "when": "before", "inherit": False,
             "command": "echo $BERTH_TASK > $BERTH_SHARED_DIR/note"},
            {"name": "ship", "resources": {"memory": "32m"},
             "command": "trap 'echo ship >> $ORDER; exit' TERM; sleep 600 & wait"},
            {"name": "tidy", "when": "after", "command": "echo tidy >> $ORDER"}]} | QUICK)

    output(cluster, "app", "hellonote\n")
    assert berth.run("logs", "app", "--task", "warm").stdout == "from warm\n"
    assert "its tasks are warm, note, ship, tidy" in berth.refusal("logs", "app", "--task", "nope")
    reserved = cluster.nodes(name="w1")[0]["reserved"]
    assert (reserved["cpu"], reserved["memory"]) == (2, 96 << 20)

    cluster.agents["w1"].kill()
    cluster.agents["w1"].start()
    berth.run("exec", "app", "--task", "ship", "--", "true", status=None)
    [pod] = cluster.await_pods("app", 1, healthy=True, restarts=0)
    assert [task["state"] for task in pod["tasks"]] == ["Succeeded", "Succeeded", "Running", "Pending"]
    berth.run("rm", "app", "--wait")
    assert order.read_text().split() == ["warm", "main", "ship", "tidy"]
    assert not list(cluster.agents["w1"].pods.iterdir())


def test_a_task_that_crashes_says_so_and_fails_an_update(cluster):
    cluster.start(workers=1)
    spec = {"name": "app", "command": "sleep 600"} | QUICK
    cluster.deploy(spec)

    failed = cluster.deploy(spec | {"tasks": [{"name": "warm", "when": "before", "command": "exit 3"}]}, status=1)

    assert "task warm: exited with status 3" in failed.stderr
    assert [pod["version"] for pod in cluster.pods("app", healthy=True)] == [1]


def test_a_batch_ends_with_its_main_task_or_at_its_time_limit(cluster):
    cluster.start(workers=1)
    beside = [{"name": "ship", "command": "sleep 600"}]
    cluster.deploy({"name": "done", "kind": "batch", "command": "true", "tasks": beside},
                   {"name": "slow", "kind": "batch", "command": "sleep 600", "tasks": beside, "time_limit": "500ms"},
                   wait=False)

    [done] = cluster.await_pods("done", 1, state="Succeeded")
    assert [task["state"] for task in done["tasks"]] == ["Stopped"]
    [slow] = cluster.await_pods("slow", 1, state="Failed", restarts=0)
    assert slow["reason"] == "ran for longer than its time limit of 500ms"


def test_containers_and_a_process_share_localhost_through_restarts(node):
    node.start()
    cluster = node.cluster
    ask = "while :; do {} wget -qO- http://127.0.0.1:80/page; sleep 0.2; done"
    node.deploy("web", "httpd -p 80 -h /berth/shared; " + IDLE, ports=[80], hostname="shop", stop_grace=1,
                healthcheck={"path": "/page", "interval": "200ms", "retries": 100}, tasks=[
                    {"name": "write", "when": "before", "command": "echo hello > $BERTH_SHARED_DIR/page"},
                    {"name": "inside", "image": node.engine.image, "command": ask.format(""), "stop_grace": 0},
                    {"name": "outside", "inherit": False, "command": ask.format("busybox")}])
    pod = node.pod("web", healthy=True)

    for task in ("inside", "outside"):
        output(cluster, "web", "hello", "--task", task)
    assert urllib.request.urlopen(f"http://127.0.0.1:{pod['ports']['80']}/page").read() == b"hello\n"

    node.engine.podman("kill", node.engine.inspect(pod["id"] + ".pod-network")["Id"])
    node.pod("web", id=pod["id"], healthy=True, restarts=4)
    page = cluster.berth.run("exec", "web", "--task", "inside", "--", "wget", "-qO-", "http://127.0.0.1/page")
    assert page.stdout == "hello\n"
    cluster.berth.run("rm", "web", "--wait")
    assert node.engine.containers() == []


def test_a_container_beside_a_process_is_on_the_hosts_network(node):
    node.start()
    node.deploy("web", "sleep 600", image=None, ports=[80], healthcheck={"path": "/sh", "interval": "200ms"},
                tasks=[{"name": "server", "image": node.engine.image, "command": SERVE}])

    assert node.pod("web", healthy=True)["tasks"][0]["state"] == "Running"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can run a task as another user")
def test_tasks_of_different_users_can_all_write_the_shared_directory(cluster, tmp_path):
    for directory in (tmp_path, *tmp_path.parents[:-2]):
        directory.chmod(directory.stat().st_mode | 0o011)
    cluster.start(workers=1)
    write = "id -un > $BERTH_SHARED_DIR/$BERTH_TASK"
    cluster.deploy({"name": "app", "kind": "batch", "user": "daemon", "command": "cat $BERTH_SHARED_DIR/*", "tasks": [
        {"name": "a", "when": "before", "user": "nobody", "command": write},
        {"name": "b", "when": "before", "command": write}]})

    output(cluster, "app", "nobody\ndaemon\n")


@pytest.mark.parametrize("task, cause", [
    ({"name": "a"}, "needs an image or a command"),
    ({"name": "pod-network", "command": "x"}, "is taken"),
    ({"name": "a", "command": "x", "when": "before", "restart": "always"}, "runs to its end"),
    ({"name": "a", "command": "x", "ports": [80]}, "ports: unknown key"),
    ({"name": "a", "command": "x", "privileged": True}, "is for containers"),
])
def test_a_bad_task_is_refused(cluster, task, cause):
    assert cause in cluster.deploy({"name": "app", "command": "x", "tasks": [task]}, status=1).stderr
