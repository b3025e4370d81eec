"""Finding a service, and reading its output."""

import concurrent.futures
import contextlib
import http.client
import shutil
import threading
import time

import pytest

from harness import NODE_CPU, NODE_MEMORY, PATIENCE, wait_for

needs_busybox = pytest.mark.skipif(not shutil.which("busybox"), reason="there is no busybox: run scripts/setup test")


def web(release, host="127.0.0.1", **fields):
    script = f"mkdir -p www && echo {release} >www/index.html && exec busybox httpd -f -h www -p {host}:$PORT"
    return {"name": "web", "command": script, "replicas": 2, "ports": [8080], "stop_grace": "1s",
            "healthcheck": {"path": "/"}, "update": {"min_healthy": "100ms"}, **fields}


@contextlib.contextmanager
def client_of(cluster):
    """Asks every listed address in turn, from a list that may be half a second old. Yields what was answered."""
    answers = []
    done = threading.Event()

    def ask():
        while not done.is_set():
            [service] = cluster.get("services")
            assert service["addresses"]
            until = time.monotonic() + 0.5
            while time.monotonic() < until:
                for address in service["addresses"]:
                    with contextlib.closing(http.client.HTTPConnection(address, timeout=PATIENCE)) as connection:
                        connection.request("GET", "/")
                        answers.append(connection.getresponse().read().decode().strip())
                time.sleep(0.02)

    with concurrent.futures.ThreadPoolExecutor() as pool:
        asking = pool.submit(ask)
        try:
            wait_for("a first answer", lambda: answers or asking.done())
            yield answers
        finally:
            done.set()
        asking.result()


def update_and_drain(cluster, **fields):
    cluster.deploy(web("one", **fields))
    with client_of(cluster) as answers:
        cluster.deploy(web("two", **fields))
        cluster.await_rest("web")
        cluster.berth.run("node", "drain", cluster.layout("web")[0], "--wait")
    assert set(answers) == {"one", "two"}
    assert len(set(cluster.layout("web"))) == 1


@needs_busybox
def test_a_client_of_processes_sees_no_failure_through_an_update_and_a_drain(cluster):
    cluster.start(2)
    update_and_drain(cluster)


def test_a_client_of_containers_sees_no_failure_through_an_update_and_a_drain(engine, cluster):
    cluster.start_server()
    for name in ("w1", "w2"):
        cluster.launch_agent(name, "--cpu", NODE_CPU, "--memory", NODE_MEMORY, *engine.flags)
        cluster.await_node(name, runs_containers=True)
    update_and_drain(cluster, image=engine.image, host="0.0.0.0")


def test_only_healthy_pods_with_ports_are_listed_in_both_formats(cluster, berth, journal):
    cluster.start_server()
    cluster.launch_agent("w1", "--advertise", "w1.example.test")
    cluster.await_node("w1", status="Ready")
    cluster.deploy(journal.service(ports=[80, 81], cpu=0), journal.service("portless", cpu=0))
    cluster.deploy(journal.service("sick", ports=[80], healthcheck={"tcp": True}, cpu=0), wait=False)
    cluster.await_pods("sick", 1, state="Running")
    [pod] = cluster.pods("web")
    address = f"w1.example.test:{pod['ports']['80']}"
    assert {item["name"]: item["addresses"] for item in berth.json("services")} == {"sick": [], "web": [address]}
    assert address in berth.run("services", "web").stdout
    [group] = cluster.get("services?format=prometheus")
    assert group["targets"] == [address]
    assert group["labels"]["pod"] == pod["id"] and group["labels"]["__meta_berth_port_81"] == str(pod["ports"]["81"])


def test_logs_come_whole_by_their_tail_and_as_text(cluster, berth, journal):
    cluster.start(1)
    cluster.deploy(journal.service(first=r"seq 300000; printf '\033[31mred\tcell\r\nlast \377' >&2"))
    ending = ["\\x1b[31mred\tcell", "last \ufffd"]
    wait_for("the last line", lambda: berth.run("logs", "web", "--tail", 2).stdout.splitlines() == ending)
    [pod] = cluster.pods("web")
    assert berth.run("logs", pod["id"][:-2]).stdout.splitlines() == [*map(str, range(1, 300001)), *ending]
    assert "\033[31m" in berth.run("logs", "web", "--tail", 2, "--raw").stdout
    assert berth.json("logs", "web", "--tail", 1) == {"pod": pod["id"], "line": ending[1]}
    assert "no deployment or pod" in berth.refusal("logs", "nothing")

    cluster.agents["w1"].kill()
    assert "w1, whose agent" in berth.refusal("logs", "web")


def test_logs_of_pods_that_have_ended_are_kept(cluster, berth, journal):
    cluster.start(2)
    cluster.deploy(journal.program("job", "echo last words of $BERTH_REPLICA; exit 3", kind="batch", retries=0, cpu=0,
                                   replicas=24), wait=False)
    pods = cluster.await_pods("job", 24, state="Failed")
    assert berth.run("logs", "job").stdout.splitlines() == [f"{p['id']} | last words of {p['replica']}" for p in pods]
    assert berth.run("logs", "-f", pods[3]["id"]).stdout == "last words of 3\n"


def test_following_goes_on_through_an_agent_restart_and_an_update(cluster, journal, tmp_path):
    cluster.start(1)
    feed = tmp_path / "feed"
    feed.write_text("first\n")
    cluster.deploy(journal.program("web", f"exec tail -s 0.05 -f {feed}"))
    follower = cluster.in_background("logs", "-f", "web")

    def await_lines(*lines):
        wait_for(lines, lambda: [line.partition(" | ")[2] for line in follower.output().splitlines()],
                 lambda seen: seen == list(lines))

    await_lines("first")
    cluster.agents["w1"].kill()
    with feed.open("a") as file:
        file.write("second\n")
    cluster.agents["w1"].start()
    await_lines("first", "second")
    cluster.agents["w1"].kill()
    late = cluster.in_background("logs", "-f", "web", name="late")
    wait_for("a warning", lambda: "warning" in late.output())
    cluster.agents["w1"].start()
    wait_for("the late follower to catch up", lambda: "second" in late.output())
    cluster.deploy(journal.service(first="echo third"))
    await_lines("first", "second", "third")
    cluster.berth.run("rm", "web")
    assert follower.wait() == 0
