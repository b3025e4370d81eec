"""Pods reach services by name, through the kernels of hosts in network namespaces."""

import signal
import sys

import pytest

from engine import Engine
from harness import wait_for
from workers import IDLE, QUICK, web

BOTH_DRIVERS = pytest.mark.parametrize("driver", [{}, {"image": Engine.image}], ids=["processes", "containers"])
ECHO = """
import os, socket
port = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
port.bind(("", int(os.environ["PORT"])))
while True:
    port.sendto(os.environ["RELEASE"].encode(), port.recvfrom(100)[1])
"""
ASK_FROM_ONE_SOCKET = """
import socket, time
port = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
port.settimeout(0.2)
while True:
    try:
        port.sendto(b"?", ("echo", 53))
        print(port.recv(100).decode(), flush=True)
    except OSError:
        pass
    time.sleep(0.05)
"""


def client(name="client", **keys):
    return {"name": name, "command": IDLE} | QUICK | keys


def pinned(node):
    return {"node_preference": node, "node_preference_strength": "required"}


@BOTH_DRIVERS
def test_no_call_fails_through_an_update_a_drain_a_killed_agent_and_a_killed_server(workers, tmp_path, driver):
    cluster, calls = workers.cluster, tmp_path / "calls"
    calls.mkdir()
    workers.start(3, containers=bool(driver))
    cluster.deploy(web(replicas=3, **driver))
    call = f"(busybox timeout 9 busybox wget -qO- http://web/ || echo failed) >> {calls}/$BERTH_NODE"
    cluster.deploy(client(kind="system", command=f"trap exit TERM; while :; do {call}; sleep 0.02; done",
                          volumes=[{"path": str(calls), "mount": str(calls)}] if driver else [], **driver))

    def answers(node):
        return (calls / node).read_text().splitlines() if (calls / node).exists() else []

    def each_hears(clients, release, nodes):
        for node in clients:
            start = len(answers(node))
            wait_for(f"answers on {node}", lambda: set(answers(node)[start:]),
                     lambda seen: seen >= {f"web {release} {other}" for other in nodes})

    each_hears(workers.hosts, 1, workers.hosts)
    cluster.deploy(web(release="2", replicas=3, **driver))
    each_hears(workers.hosts, 2, {pod["node"] for pod in cluster.await_rest("web")})
    cluster.berth.run("node", "drain", "w3", "--wait")
    left = {pod["node"] for pod in cluster.await_rest("web")}
    cluster.agents["w1"].kill()
    each_hears(["w1", "w2"], 2, left)
    cluster.server.kill()
    each_hears(["w1", "w2"], 2, left)
    workers.restart_agent("w1")
    cluster.restart_server()
    wait_for("both agents",
             lambda: [workers.run_in(pod["id"], "echo here") for pod in cluster.pods("client", healthy=True)],
             lambda seen: seen == ["here"] * 2)
    each_hears(["w1", "w2"], 2, left)

    assert [line for node in workers.hosts for line in answers(node) if not line.startswith("web ")] == []


def test_processes_and_containers_reach_each_other_and_themselves(workers):
    workers.start(2, containers=True)
    specs = [web(f"{kind}-{node}", **pinned(node), **driver)
             for node in workers.hosts for kind, driver in [("process", {}), ("container", {"image": Engine.image})]]
    specs.append(web("tasks-w1", image=Engine.image, tasks=[{"name": "side", "command": IDLE}], **pinned("w1")))
    workers.cluster.deploy(*specs)

    for caller in specs:
        for name in (spec["name"] for spec in specs):
            assert workers.fetch(caller["name"], name) == f"{name} 1 {name[-2:]}", caller["name"]


def test_a_pod_reaches_its_project_and_what_it_uses_and_its_node_is_sent_no_more(workers):
    cluster = workers.cluster
    workers.start(2)
    cluster.deploy(web("db", project="shop", aliases=["my_db"], **pinned("w1")), client(project="shop", **pinned("w2")),
                   web("pay", project="bank", **pinned("w1")))
    addresses = {service["domain_name"]: service["service_address"] for service in cluster.get("services")}
    [pod] = cluster.pods("client")

    assert [workers.fetch("client", name) for name in ("db", "db.shop.berth", "my_db")] == ["db 1 w1"] * 3
    assert "bad address" in workers.fetch("client", "pay.bank.berth")
    assert addresses["db.shop.berth"] in workers.rules("w2")
    assert addresses["pay.bank.berth"] not in workers.rules("w2")

    cluster.deploy(client(project="shop", uses=["bank/pay"], **pinned("w2")), web("late", project="shop"))
    wait_for("the new names", lambda: workers.fetch(pod["id"], "pay.bank.berth"), "pay 1 w1".__eq__)
    wait_for("the new service", lambda: workers.fetch(pod["id"], "late").startswith("late 1"))
    assert "bad address" in workers.fetch("client", "pay")


def test_a_service_without_a_healthy_pod_refuses_at_once_and_keeps_its_address(workers):
    cluster = workers.cluster
    workers.start(1)
    cluster.deploy(web(), client())
    [before] = cluster.get("services")

    assert "refused" in workers.fetch("client", "web:81")
    cluster.berth.run("stop", "web")
    cluster.await_pods("web", 0, state="Stopping")
    assert "refused" in workers.fetch("client", "web")
    cluster.restart_server()
    cluster.deploy(web(release="2"))
    wait_for("the new release", lambda: workers.fetch("client", before["service_address"]), "web 2 w1".__eq__)


def test_a_canary_gets_its_share(workers):
    workers.start(1)
    for release in "12":
        workers.cluster.deploy(web(release=release, replicas=3, update={"canary": 1, "min_healthy": 0}), client())

    answers = workers.run_in("client", "for i in $(seq 400); do busybox wget -qO- http://web/; done").splitlines()

    assert 50 < answers.count("web 2 w1") < 160 and len(answers) == 400  # A quarter, within six standard deviations.


def test_a_udp_client_with_one_socket_follows_an_update(workers):
    cluster = workers.cluster
    workers.start(2)
    echo = {"name": "echo", "command": [sys.executable, "-c", ECHO], "ports": ["53/udp"], "stop_delay": 0} | QUICK
    cluster.deploy(client(command=[sys.executable, "-c", ASK_FROM_ONE_SOCKET], **pinned("w1")))

    for release, node in [("one", "w2"), ("two", "w1"), ("three", "w2")]:
        cluster.deploy(echo | {"env": {"RELEASE": release}} | pinned(node))
        wait_for(release, lambda: cluster.berth.run("logs", "client").stdout, lambda seen: release in seen)


def test_a_pod_is_signalled_only_after_the_nodes_have_stopped_forwarding_to_it(workers, tmp_path):
    cluster = workers.cluster
    workers.start(2)
    list_rules = f"nsenter -t {cluster.agents['w2'].process.pid} -n /usr/sbin/nft list ruleset"
    command = f"trap '{list_rules} > {tmp_path}/rules; exit' TERM; sleep 600 & wait"
    cluster.deploy(client("db", command=command, ports=[80], stop_delay=0, **pinned("w1")), client(**pinned("w2")))
    wait_for("its rule", lambda: workers.hosts["w1"].address in workers.rules("w2"))

    cluster.agents["w2"].process.send_signal(signal.SIGSTOP)
    cluster.berth.run("stop", "db")
    cluster.berth.run("pods")
    cluster.agents["w2"].process.send_signal(signal.SIGCONT)
    cluster.await_pods("db", 0, state="Stopping")

    at_the_signal = (tmp_path / "rules").read_text()
    assert "table ip berth_" in at_the_signal and workers.hosts["w1"].address not in at_the_signal


def test_flushed_rules_come_back_without_a_server_and_a_removed_node_keeps_none(workers):
    cluster = workers.cluster
    workers.start(1)
    cluster.deploy(web(), client())
    assert workers.fetch("client", "web") == "web 1 w1"
    rules = workers.rules("w1")
    stored = cluster.agents["w1"].data / "names.json"
    wait_for("the names to be stored", lambda: stored.exists() and "targets" in stored.read_text())
    cluster.server.kill()

    workers.on_host("w1", "nft", "flush", "ruleset")
    wait_for("the rules", lambda: workers.rules("w1"), rules.__eq__)
    cluster.agents["w1"].kill()
    workers.on_host("w1", "nft", "flush", "ruleset")
    workers.restart_agent("w1")
    wait_for("the rules", lambda: workers.rules("w1"), rules.__eq__)

    cluster.restart_server()
    wait_for("the agent", lambda: workers.fetch("client", "web"), "web 1 w1".__eq__)
    cluster.berth.run("node", "rm", "w1", "--force")
    cluster.agents["w1"].wait()
    assert workers.rules("w1") == ""
    assert "198.19" not in workers.on_host("w1", "ip", "route")


def test_an_agent_that_is_removed_leaves_the_route_to_another_on_its_machine(workers):
    workers.start(1)
    workers.hosts["w2"] = workers.hosts["w1"]
    workers.add("w2")
    workers.cluster.deploy(web(**pinned("w1")), client(**pinned("w2")))
    workers.cluster.agents["w1"].kill()

    workers.berth.run("node", "rm", "w2", "--force")
    workers.cluster.agents["w2"].wait()

    assert workers.rules("w1").count("ip berth_") == 1
    assert "198.19.0.0/16" in workers.on_host("w1", "ip", "route")


def test_a_range_that_collides_is_refused_and_another_is_taken_up(workers):
    cluster = workers.cluster
    workers.start(1)
    workers.hosts["w1"].ip("route add 198.19.7.0/24 dev eth0")
    cluster.deploy(web(), client())

    assert "collides with the route to 198.19.7.0/24 by eth0" in cluster.await_event(type="node_warning")["message"]
    assert workers.rules("w1") == ""
    assert "collides with the route to 192.0.2.0/24" in cluster.berth.refusal(
        "cluster", "config", "set", "network.service_range", "192.0.0.0/16")

    cluster.berth.run("cluster", "config", "set", "network.service_range", "10.96.0.0/29")
    wait_for("the name", lambda: workers.fetch("client", "web"), "web 1 w1".__eq__)
    assert cluster.get("services")[0]["service_address"].startswith("10.96.0.")
    refusal = cluster.deploy(*(web(f"more{number}") for number in range(6)), status=1).stderr
    assert "every address of 10.96.0.0/29 is taken" in refusal


def test_an_agent_that_may_not_change_the_network_says_so_once_and_templates_work(workers):
    cluster = workers.cluster
    workers.start(0)
    workers.add("w1", command=["setpriv", "--bounding-set=-net_admin", cluster.berth.binary])
    cluster.deploy(web(), client(files=[{"path": "peers", "template": '{{range service "web"}}{{.Address}}{{end}}'}]))

    assert cluster.agents["w1"].output().count("cannot reach services by name") == 1
    assert cluster.nodes(name="w1")[0]["has_names"] is False
    wait_for("the template", lambda: workers.run_in("client", "cat peers"), workers.hosts["w1"].address.__eq__)
