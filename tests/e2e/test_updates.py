"""New versions of a running deployment."""

from harness import wait_for


def releases(journal):
    return [entry.release for entry in journal.alive("web")]


def test_a_rolling_update_never_runs_fewer_than_the_replicas(cluster, journal):
    cluster.start(workers=2)
    cluster.deploy(journal.service(replicas=3))

    cluster.deploy(journal.service(replicas=3, release="b"))

    assert [pod["version"] for pod in cluster.await_rest("web")] == [2, 2, 2]
    assert releases(journal) == ["b", "b", "b"]
    assert journal.extremes("web", replicas=3) == (3, 4)


def test_the_same_spec_again_changes_nothing(cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service())
    events = cluster.events()

    cluster.deploy(journal.service())

    assert cluster.deployment("web")["version"] == 1
    assert cluster.events() == events


def test_an_update_that_crashes_is_reverted_and_the_old_pods_never_stop(cluster, journal):
    cluster.start(workers=2)
    cluster.deploy(journal.service(replicas=2))
    before = journal.alive("web")

    failed = cluster.deploy(journal.program("web", "exit 1", replicas=2, release="broken"), status=1)

    assert "version 1" in failed.stderr
    assert cluster.events(type="update_failed", deployment="web")
    assert [pod["version"] for pod in cluster.await_rest("web")] == [1, 1]
    assert journal.alive("web") == before


def test_rollback_returns_to_the_version_before(berth, cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service())
    assert "no earlier version" in berth.refusal("rollback", "web")
    cluster.deploy(journal.service(release="b"))
    cluster.await_rest("web")

    berth.run("rollback", "web", "--wait")

    cluster.await_rest("web")
    assert releases(journal) == ["a"]
    assert journal.extremes("web", replicas=1) == (1, 2)


def test_a_volume_keeps_its_data_through_an_update(berth, cluster, journal, tmp_path):
    seen = tmp_path / "seen"
    fields = {"first": f'echo $RELEASE >>"$VOLUME_DATA/releases"; cp "$VOLUME_DATA/releases" {seen}',
              "volumes": [{"name": "data", "mount": "/data"}]}
    cluster.start(workers=2)
    cluster.deploy(journal.service(**fields))
    [node] = cluster.layout("web")

    cluster.deploy(journal.service(release="b", **fields))

    wait_for("the new version to run", lambda: releases(journal) == ["b"])
    assert seen.read_text().split() == ["a", "b"]
    assert journal.extremes("web", replicas=1) == (0, 1)  # Two pods never share a volume.
    assert [(volume["deployment"], volume["node"]) for volume in berth.json("volumes")] == [("web", node)]
