"""Backups, and restoring one while the agents run what came after it."""

import os

import pytest

from harness import NODE_CPU, NODE_MEMORY, wait_for


def await_all_reported(cluster, journal):
    """Runs a new pod on every node, which shows that each agent has acted on the restored server's assignment."""
    cluster.deploy(journal.service("witness", kind="system", cpu=0))


def test_a_restore_keeps_tokens_secrets_settings_and_pods(cluster, berth, journal, tmp_path):
    cluster.start(2)
    berth.run("secret", "set", "WORD=kept")
    berth.run("cluster", "config", "set", "scheduler", "binpack")
    berth.run("node", "label", "w1", "note=a b")
    made = berth.json("token", "create")["token"]
    cluster.deploy(journal.service(replicas=2, secrets=["WORD"], first=f"echo $WORD >{tmp_path}/$BERTH_REPLICA"))
    before, token = cluster.pods("web"), cluster.token("admin")
    berth.run("cluster", "backup", "backup")
    assert (tmp_path / "backup").stat().st_mode & 0o777 == 0o600

    cluster.restore("backup")
    assert cluster.token("admin") == token
    assert berth.json("cluster", "config", "get-scheduler", "--token", made)["strategy"] == "binpack"
    berth.run("scale", "web", 3, "--wait")
    assert (tmp_path / "2").read_text() == "kept\n"
    assert [pod["id"] for pod in cluster.pods("web")[:2]] == [pod["id"] for pod in before]
    assert len(journal.starts("web")) == len(journal.alive("web")) == 3


def test_pods_that_the_backup_does_not_know_run_on_until_deployed_again_or_removed(cluster, berth, journal):
    cluster.start(2)
    cluster.deploy(journal.service("updated", replicas=2, cpu=0), journal.service("scaled", cpu=0))
    berth.run("cluster", "backup", "backup")
    cluster.add_agent("w3")
    later = [journal.service("updated", replicas=2, release="b", cpu=0), journal.service("scaled", replicas=3, cpu=0),
             journal.service("new", replicas=3, cpu=0), journal.service("unwanted", cpu=0)]
    cluster.deploy(*later)
    names = [spec["name"] for spec in later]
    pods = {name: {pod["id"] for pod in cluster.await_rest(name)} for name in names}
    entries = {name: journal.entries(name) for name in names}

    for attempt in ("first", "second"):
        cluster.restore("backup", attempt)
        for name in names:
            wait_for(f"{name} to be listed", lambda: {pod["id"] for pod in cluster.pods(healthy=True)},
                     lambda seen: pods[name] <= seen)
    cluster.server.kill()
    cluster.start_server(name="second")
    await_all_reported(cluster, journal)
    assert {name: {pod["id"] for pod in cluster.pods(name)} for name in names} == pods
    assert "recovered" in berth.run("deployments").stdout
    assert "deploy it again" in berth.refusal("scale", "new", 1)

    cluster.deploy(*later[:3])
    assert {name: journal.entries(name) for name in names} == entries
    berth.run("rm", "unwanted")
    wait_for("the removed pod to stop", lambda: not journal.alive("unwanted"))
    cluster.deploy(journal.service("new", release="c", cpu=0))
    cluster.await_rest("new")
    assert [entry.release for entry in journal.alive("new")] == ["c"]


def test_a_restore_does_not_act_on_outdated_state(cluster, berth, journal):
    """Pods were pending, forbidden or being drained at the backup, and have been running well since."""
    def tiered(name, tier):
        return journal.service(name, cpu=0, constraints=[{"attribute": "tier", "value": tier}])

    cluster.start(3)
    berth.run("node", "label", "w2", "tier=b")
    cluster.deploy(tiered("waiting", "a"), tiered("moved", "b"),
                   journal.service("stuck", node_preference="w3", node_preference_strength="required"), status=2)
    berth.run("node", "drain", "w3", "--deadline", "10m")
    berth.run("cluster", "backup", "backup")
    berth.run("node", "uncordon", "w3")
    berth.run("node", "label", "w1", "tier=b")
    berth.run("node", "label", "w2", "tier=a")
    names = ("waiting", "moved", "stuck")
    wait_for("the pods to follow the labels", lambda: [cluster.layout(name) for name in names[:2]] == [["w2"], ["w1"]])
    pods = {pod["id"] for name in names for pod in cluster.await_rest(name)}
    entries = [journal.entries(name) for name in names]

    cluster.restore("backup")
    cluster.await_node("w3", scheduling="cordoned")
    wait_for("the pods to be found", lambda: {pod["id"] for pod in cluster.pods(healthy=True)} == pods)
    await_all_reported(cluster, journal)
    assert {pod["id"] for name in names for pod in cluster.pods(name)} == pods
    assert [journal.entries(name) for name in names] == entries


def test_what_was_removed_after_the_backup_runs_again(cluster, berth, journal):
    cluster.start(1)
    cluster.deploy(journal.service())
    berth.run("cluster", "backup", "backup")
    berth.run("rm", "web")
    wait_for("the pod to stop", lambda: not journal.alive("web"))
    cluster.restore("backup")
    wait_for("the pod to start", lambda: len(journal.alive("web")) == 1)


def test_a_containers_volume_lasts_through_an_update_an_agent_restart_and_a_restore(engine, cluster, berth):
    cluster.start_server()
    for name in ("w1", "w2"):
        cluster.launch_agent(name, "--cpu", NODE_CPU, "--memory", NODE_MEMORY, *engine.flags)
        cluster.await_node(name, runs_containers=True)

    def release(name):
        cluster.deploy({"name": "db", "image": engine.image, "volumes": [{"name": "data", "mount": "/data"}],
                        "command": f"echo {name} >>/data/rows; cat /data/rows; exec sleep 600", "stop_grace": "1s",
                        "update": {"min_healthy": "100ms"}})
        [pod] = cluster.await_rest("db")
        return pod

    first = release("a")
    berth.run("cluster", "backup", "backup")
    second = release("b")
    cluster.agents[first["node"]].kill()
    cluster.agents[first["node"]].start()
    cluster.restore("backup")
    cluster.await_pods("db", 1, id=second["id"], healthy=True, restarts=0)
    assert berth.run("logs", release("c")["id"]).stdout == "a\nb\nc\n"
    assert [(volume["node"], volume["state"]) for volume in berth.json("volumes")] == [(first["node"], "present")]


def test_a_bad_backup_or_a_used_directory_is_refused_and_nothing_changes(cluster, berth, tmp_path):
    cluster.start(1)
    backup = berth.run("cluster", "backup", "-").stdout
    cluster.server.stop()

    def refusal(text, directory="fresh", mode="master"):
        return berth.refusal("server", "--mode", mode, "--listen", cluster.address, "--data-dir", directory,
                             "--restore", berth.write("backup", text))

    assert "backup: not a backup" in refusal("")
    assert "cut short" in refusal(backup[:len(backup) // 2])
    assert "cut short or changed" in refusal(backup.replace("w1", "w2"))
    assert "later release" in refusal(backup.replace('"version":1', '"version":99', 1))
    assert "--mode master" in refusal(backup, mode="single")
    assert not (tmp_path / "fresh").exists()
    assert "holds a cluster already" in refusal(backup, directory=cluster.server.data)


@pytest.fixture
def small_disk(mount_small_disk):
    """Where the server keeps its data. Ask for it before `cluster`."""
    return mount_small_disk("server", "4m")


def test_on_a_full_disk_writes_are_refused_until_there_is_room(small_disk, cluster, berth, journal):
    cluster.start(1)
    cluster.deploy(journal.service())
    with pytest.raises(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    assert "disk is full" in berth.refusal("scale", "web", 2)
    assert "disk is full" in berth.refusal("token", "create")
    cluster.restart_server()
    assert cluster.deployment("web")["replicas"] == 1 and len(berth.json("token", "list")) == 2
    berth.run("cluster", "backup", "backup")

    os.remove(small_disk / "filler")
    berth.run("scale", "web", 2, "--wait")
    assert len(journal.starts("web")) == len(journal.alive("web")) == 2
