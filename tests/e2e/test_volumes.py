"""Host volumes, other deployments' volumes, and sticky directories."""

import os

import pytest

from harness import NODE_CPU, NODE_MEMORY, wait_for

QUICK = {"update": {"min_healthy": 0}}


def test_a_host_volume_is_required_with_the_access_that_is_asked_for(berth, cluster, tmp_path):
    (tmp_path / "certs").mkdir()
    (tmp_path / "certs/key").write_text("from the host\n")
    cluster.start(workers=1)
    cluster.launch_agent("w2", "--cpu", NODE_CPU, "--memory", NODE_MEMORY,
                         "--host-volume", f"certs={tmp_path}/certs:ro")
    cluster.await_node("w2", status="Ready")
    spec = {"kind": "batch", "command": "cat $VOLUME_CERTS/key tls/key"}

    cluster.deploy(spec | {"name": "reads", "volumes": [{"host_volume": "certs", "readonly": True, "link": "tls"}]})
    cluster.deploy(spec | {"name": "writes", "volumes": [{"host_volume": "certs"}]}, wait=False, status=2)

    assert berth.run("logs", "reads").stdout == "from the host\n" * 2
    assert '2 without the writable host volume "certs"' in cluster.pods("writes")[0]["reason"]


def test_a_pod_that_mounts_anothers_volume_waits_for_it_and_follows_it(berth, cluster):
    cluster.start(workers=3)
    cluster.deploy({"name": "reader", "command": "sleep 600", "volumes": [{"name": "data", "of": "db", "replica": 1}]}
                   | QUICK, wait=False, status=2)
    assert "which no node has yet" in cluster.pods("reader")[0]["reason"]

    cluster.deploy({"name": "db", "replicas": 2, "volumes": [{"name": "data"}],
                    "command": "echo $BERTH_REPLICA > $VOLUME_DATA/who; sleep 600"} | QUICK)
    [db] = cluster.pods("db", replica=1)
    cluster.await_pods("reader", 1, healthy=True, node=db["node"])
    assert berth.run("exec", "reader", "--", "sh", "-c", "cat $VOLUME_DATA/who").stdout == "1\n"

    target = berth.json("pod", "migrate", db["id"], "--discard-volumes")["to"]
    cluster.await_pods("reader", 1, healthy=True, node=target)


def test_a_pod_lets_go_of_a_deleted_volume_and_takes_the_new_one_on_the_same_node(berth, cluster):
    cluster.start(workers=1)
    reader = {"name": "reader", "command": "cat $VOLUME_DATA/who; sleep 600", "volumes": [{"name": "data", "of": "db"}]}
    for who in ("old", "new"):
        cluster.deploy({"name": "db", "volumes": [{"name": "data"}], "healthcheck": {"command": "cat $VOLUME_DATA/who"},
                        "command": f"echo {who} > $VOLUME_DATA/who; sleep 600"} | QUICK)
        cluster.deploy(reader | QUICK, wait=False)
        wait_for("the reader", lambda: berth.run("exec", "reader", "--", "sh", "-c", "cat $VOLUME_DATA/who",
                                                 status=None).stdout == who + "\n")
        berth.run("rm", "db", "--volumes", "--wait")
        wait_for("the volume to go", lambda: not cluster.get("volumes"))


def test_a_sticky_replica_keeps_its_node_and_its_files_through_an_update(berth, cluster):
    cluster.start(workers=3)
    for version in "123":
        cluster.deploy({"name": "app", "sticky": True, "volumes": [{"name": "cache", "scratch": True}],
                        "command": f"echo {version} | tee -a seen $VOLUME_CACHE/seen; sleep 600"} | QUICK)
        [pod] = cluster.await_rest("app")

    assert berth.run("exec", pod["id"], "--", "sh", "-c", "cat seen $VOLUME_CACHE/seen").stdout == "1\n2\n3\n" * 2


def test_a_new_deployment_does_not_get_the_sticky_files_of_a_removed_one(berth, cluster):
    cluster.start(workers=1)
    for _ in range(2):
        cluster.deploy({"name": "app", "sticky": True, "command": "echo x >> seen; cat seen; sleep 600"} | QUICK)
        assert wait_for("its output", lambda: berth.run("logs", "app").stdout) == "x\n"
        berth.run("rm", "app", "--wait")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount")
def test_a_process_with_its_own_mounts_sees_its_volumes_there_and_the_host_does_not(berth, cluster, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/page").write_text("page\n")
    cluster.start(workers=1)
    cluster.deploy({"name": "app", "kind": "batch", "own_mounts": True, "volumes": [
        {"name": "data", "mount": "/var/berth-test/data"},
        {"path": str(tmp_path / "site"), "mount": "/berth-test", "readonly": True}],
        "command": "cp /berth-test/page /var/berth-test/data; cat $VOLUME_DATA/page; "
                   "ls -d /var/lib; ! touch /berth-test/x"})

    assert berth.run("logs", "app").stdout.startswith("page\n/var/lib\n")
    assert not os.path.exists("/berth-test") and not os.path.exists("/var/berth-test")
