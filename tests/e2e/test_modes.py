"""A server on its own, and as a master."""

import threading
from concurrent.futures import ThreadPoolExecutor

from harness import wait_for


def test_single_mode_refuses_an_agent_and_names_the_flag(cluster):
    cluster.start_server("single")

    agent = cluster.launch_agent("w1")

    assert agent.wait() == 1
    assert "--mode master" in agent.output()
    assert [node["name"] for node in cluster.nodes()] == ["master"]


def test_a_master_runs_no_pods_itself(cluster, journal):
    cluster.start(workers=0)

    cluster.deploy(journal.service(), wait=False, status=2)

    assert [pod["state"] for pod in cluster.pods()] == ["Pending"]


def test_a_single_servers_pods_stay_under_a_master_until_it_is_drained(berth, cluster, journal):
    cluster.start_server("single")
    cluster.deploy(journal.service())
    before = journal.alive("web")

    cluster.server.stop()
    cluster.start_server("master")
    cluster.add_agent("w1")
    berth.run("scale", "web", 2, "--wait")

    assert cluster.layout("web") == ["master", "w1"]
    assert [entry for entry in journal.alive("web") if entry.node == "master"] == before

    berth.run("node", "drain", "master", "--wait")

    wait_for("both pods on w1", lambda: [entry.node for entry in journal.alive("web")] == ["w1", "w1"])


def test_a_single_server_keeps_answering_while_it_starts_pods(cluster):
    """The server and its agent share an event loop. A closed connection's event must not be taken for a pod's exit."""
    # Under ASan the process that watches each pod takes 140 MiB.
    pods = 20 if b"__asan_init" in cluster.berth.binary.read_bytes() else 200
    cluster.start_server("single", "--max-pods", pods)
    done = threading.Event()

    def keep_asking():
        while not done.is_set():
            cluster.get("status")

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(keep_asking) for _ in range(4)]
        try:
            for number in range(pods):
                spec = {"name": f"app-{number}", "command": ["sleep", "600"]}
                assert cluster.request("POST", "/api/v1/deploy", spec).status == 200
        finally:
            done.set()
    for client in clients:
        client.result()

    wait_for("every pod to run", lambda: len(cluster.pods(state="Running", restarts=0)), lambda count: count == pods)
