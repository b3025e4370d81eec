"""Versions that wait, for another deployment or to be promoted, and deployments that start runs."""

from harness import wait_for

CANARY = {"canary": 1, "min_healthy": "100ms"}


def releases(journal):
    return sorted(entry.release for entry in journal.alive("web"))


def test_a_canary_waits_through_a_restart_of_the_server_until_it_is_promoted(berth, cluster, journal):
    cluster.start(workers=2)
    settings = {"replicas": 2, "ports": [80], "stop_delay": "0s", "update": CANARY}
    cluster.deploy(journal.service(**settings))
    assert "no version that waits" in berth.refusal("promote", "web")

    assert "berth promote web" in cluster.deploy(journal.service(release="b", **settings)).stderr
    cluster.restart_server()

    wait_for("the mark", lambda: sorted(one["canary"] for one in cluster.get("services")[0]["endpoints"]),
             lambda marks: marks == [False, False, True])
    assert releases(journal) == ["a", "a", "b"]
    berth.run("promote", "web", "--wait")
    assert [pod["canary"] for pod in cluster.await_rest("web")] == [False, False]
    assert releases(journal) == ["b", "b"]
    assert journal.extremes("web", replicas=2)[0] == 2


def test_a_rollback_stops_only_the_canary(berth, cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service(replicas=2, update=CANARY))
    before = journal.alive("web")
    cluster.deploy(journal.service(replicas=2, release="b", update=CANARY))

    berth.run("rollback", "web", "--wait")

    cluster.await_rest("web")
    assert journal.alive("web") == before


def test_a_version_starts_after_its_migration_and_a_cycle_is_refused(berth, cluster, journal):
    cluster.start(workers=1)
    go = berth.directory / "go"
    migrate = journal.program("migrate", f"until [ -e {go} ]; do sleep 0.05; done", kind="batch")
    cluster.deploy(journal.service(after=["migrate"]), migrate, wait=False)
    cluster.await_pods("migrate", 1, state="Running")
    assert cluster.deployment("web")["blocked"] == "version 1 waits for migrate, which has not finished"
    assert not journal.starts("web")

    go.touch()

    cluster.await_rest("web")
    assert "waits for it in turn" in cluster.deploy(migrate | {"after": ["web"]}, status=1).stderr


def test_a_schedule_starts_runs_and_keeps_few(berth, cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.program("tick", "true", schedule="* * * * * * *", keep_runs=1))

    wait_for("a fourth run", lambda: journal.starts("tick-run-4"))

    assert [len(journal.starts(f"tick-run-{number}")) for number in (1, 2, 3)] == [1, 1, 1]
    assert len(cluster.deployment("tick")["runs"]) == 2
    berth.run("rm", "tick")
    wait_for("its runs to go", lambda: cluster.get("deployments"), lambda left: not left)


def test_a_run_takes_only_what_its_deployment_declares(berth, cluster):
    cluster.start(workers=1)
    cluster.deploy({"name": "report", "command": 'echo "$DAY $FORMAT"; cat input',
                    "parameters": {"required": ["DAY"], "optional": {"FORMAT": "pdf"}, "payload": "input"}})
    assert "needs the parameter DAY" in berth.refusal("run", "report")
    assert 'no parameter "PATH"' in berth.refusal("run", "report", "--param", "DAY=1", "--param", "PATH=/tmp")

    berth.run("run", "report", "--param", "DAY=$(id)", "--payload", "-", "--wait", stdin="{{text}}\n")

    assert berth.run("logs", "report").stdout == "$(id) pdf\n{{text}}\n"


def test_one_pod_restarts_in_place(berth, cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service(replicas=2))
    first, _ = pods = [pod["id"] for pod in cluster.pods("web")]

    berth.run("pod", "restart", first)

    wait_for("the restart", lambda: len(journal.starts("web")) == 3)
    assert journal.starts("web")[-1].pod == first
    assert [pod["id"] for pod in cluster.await_rest("web")] == pods
    assert not cluster.events(type="pod_crashed")
