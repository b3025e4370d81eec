"""A server and agents on different hosts, over TLS."""

import contextlib
import http.client
import re
import shlex
import ssl

from harness import LIVENESS, NODE_CPU, NODE_MEMORY, wait_for

BRISK = LIVENESS | {"not_ready_after": "3s", "dead_after": "5s"}


def join(cluster, host, name):
    """Starts an agent with the command line that the server printed."""
    printed = wait_for("the line to join by", lambda: re.search(r"berth agent --join .*", cluster.server.output()))
    *_, url, _, token = shlex.split(printed.group())
    assert url.startswith("https://")
    with host.entered():
        cluster.launch_agent(name, "--cpu", NODE_CPU, "--memory", NODE_MEMORY, url=url, token=token)
    cluster.await_node(name, status="Ready", address=host.address)


def test_a_partitioned_worker_is_replaced_and_healing_leaves_exactly_the_wanted_pods(lan, cluster, journal):
    cluster.start_server(listen=f":{cluster.port}", liveness=BRISK)
    hosts = {name: lan.add_host() for name in ("w1", "w2", "w3")}
    for name, host in hosts.items():
        join(cluster, host, name)
    cluster.deploy(journal.service(replicas=6, ports=[80]))
    assert cluster.layout("web") == ["w1", "w1", "w2", "w2", "w3", "w3"]
    untouched = {entry for entry in journal.alive("web") if entry.node != "w2"}

    def listed_hosts():
        return {address.partition(":")[0] for address in cluster.get("services")[0]["addresses"]}

    assert listed_hosts() == {host.address for host in hosts.values()}
    hosts["w2"].cut_off()
    cluster.await_node("w2", status="Dead")
    cluster.await_pods("web", 6, healthy=True)
    assert hosts["w2"].address not in listed_hosts()
    assert len(journal.alive("web")) == 8  # The worker keeps its pods for as long as it hears nothing.

    hosts["w2"].heal()
    cluster.await_node("w2", status="Ready")
    alive = wait_for("the surplus pods to stop", lambda: journal.alive("web"), lambda seen: len(seen) == 6)
    assert {entry.pod for entry in alive} == {pod["id"] for pod in cluster.await_rest("web")}
    assert untouched < set(alive)
    assert len(journal.starts("web")) == 8


def test_off_loopback_there_is_only_tls(lan, cluster, berth):
    cluster.start_server(listen=f":{cluster.port}")
    address = f"{lan.here.address}:{cluster.port}"
    headers = {"Authorization": "Bearer " + cluster.token("admin")}
    trust = ssl.create_default_context(cafile=cluster.server.data / "ca.crt")

    def status_by(connection):
        with contextlib.closing(connection):
            connection.request("GET", "/api/v1/nodes", headers=headers)
            return connection.getresponse().status

    cluster.restart_server()  # A copy of ca.crt outlasts the start at which it was written.
    with lan.add_host().entered():
        assert berth.json("status", "--addr", address)["mode"] == "master"
        assert "without TLS" in berth.refusal("status", "--addr", f"http://{address}")
        assert status_by(http.client.HTTPConnection(address)) == 400
        assert status_by(http.client.HTTPSConnection(address, context=trust)) == 200


def test_a_server_on_one_address_runs_pods_and_lists_them_there(lan, cluster, berth, journal):
    address = f"{lan.here.address}:{cluster.port}"
    server = cluster.launch_server("--listen", address)
    wait_for("the server to listen", lambda: "listening on https://" + address in server.output())
    berth.env |= {"BERTH_ADDR": address, "BERTH_TOKEN": cluster.token("admin")}
    cluster.deploy(journal.service(ports=["8080:80"]))
    assert berth.json("services")[0]["addresses"] == [f"{lan.here.address}:8080"]


def test_traffic_counts_as_use_of_the_network(lan, cluster, journal):
    cluster.start_server(listen=f":{cluster.port}")
    hosts = {name: lan.add_host() for name in ("sender", "receiver", "idle")}
    for name, host in hosts.items():
        join(cluster, host, name)

    def on(node, script):
        return journal.program(node, script, node_preference=node, node_preference_strength="required")

    cluster.deploy(on("receiver", "busybox nc -ll -p 9000 -e sh -c 'cat >/dev/null'"))
    flow = f"while head -c 2000000 /dev/zero; do sleep 0.1; done | busybox nc {hosts['receiver'].address} 9000"
    cluster.deploy(on("sender", flow))

    def used():
        return {node["name"]: node["used"]["network"] for node in cluster.nodes(role="worker")}

    seen = wait_for("the traffic to show", used, lambda rates: min(rates["sender"], rates["receiver"]) >= 10e6)
    assert seen["idle"] == 0
