"""What follows when a pod's program ends."""

import pytest

from harness import wait_for


@pytest.fixture(autouse=True)
def one_worker(cluster):
    cluster.start(workers=1)


@pytest.mark.parametrize("restart, code", [("always", 0), ("always", 1), ("on_failure", 1)])
def test_the_policy_restarts_a_pod_in_place(cluster, journal, restart, code):
    ends_once = f"[ -e {journal.path}.ended ] || {{ touch {journal.path}.ended; exit {code}; }}"

    cluster.deploy(journal.service(first=ends_once, restart=restart), wait=False)

    [pod] = cluster.await_pods("web", 1, healthy=True, restarts=1)
    assert [entry.pod for entry in journal.starts("web")] == [pod["id"], pod["id"]]


@pytest.mark.parametrize("restart, code, state", [("on_failure", 0, "Succeeded"), ("never", 1, "Failed")])
def test_the_policy_lets_a_pod_end(cluster, journal, restart, code, state):
    cluster.deploy(journal.program("once", f"exit {code}", restart=restart), wait=False)
    cluster.await_pods("once", 1, state=state)

    # Were the pod restarted, that would happen after one second, which is before this pod's second restart.
    cluster.deploy(journal.program("clock", "exit 1"), wait=False)
    wait_for("two restarts of another pod", lambda: len(journal.starts("clock")) >= 3)

    assert len(journal.starts("once")) == 1


def test_a_service_that_keeps_crashing_backs_off_and_says_why(cluster, journal):
    cluster.deploy(journal.program("broken", "exit 7"), wait=False)

    [pod] = cluster.await_pods("broken", 1, state="CrashLoopBackoff")

    assert "7" in pod["reason"]


def test_a_finished_batch_never_runs_again(cluster, journal):
    cluster.deploy(journal.program("job", "exit 0", kind="batch", replicas=3))
    assert len(cluster.pods("job", state="Succeeded")) == 3

    cluster.agents["w1"].cut_power()
    cluster.restart_server()
    cluster.agents["w1"].start()
    cluster.deploy(journal.service("probe"))  # Once this is healthy, the agent has acted on the server's whole list.

    assert len(journal.starts("job")) == 3
    assert cluster.deployment("job")["succeeded"] == 3


def test_a_batch_replica_fails_for_good_after_its_retries(cluster, journal):
    cluster.deploy(journal.program("job", "exit 1", kind="batch", retries=1), status=1)

    assert len(cluster.pods("job", state="Failed")) == 1
    assert len(journal.starts("job")) == 2
