"""Replies that are streamed in slices."""

import contextlib
import http.client
import json
import socket

import pytest

from harness import PATIENCE, wait_for
from load import MIB, HealthWatch, resident_bytes, stored_records

# Their list is far longer than what the kernel buffers for a connection.
PODS = 40_000


def start_with_finished_pods(cluster):
    """A batch whose replicas have all succeeded, so that no agent is needed."""
    cluster.start_server()
    cluster.deploy({"name": "job", "kind": "batch", "replicas": 0, "command": "true"}, wait=False)
    with stored_records(cluster) as records:
        first = records["header"]["serial"] + 1
        records["header"]["serial"] += PODS
        records["deployment/default/job"]["spec"]["replicas"] = PODS
        for replica in range(PODS):
            records[f"pod/{first + replica:013}"] = {
                "id": first + replica, "deployment": "default/job", "replica": replica, "version": 1, "node": "w1",
                "state": "Succeeded", "conclusive": True, "reason": "x" * 500}
    cluster.restart_server()


@contextlib.contextmanager
def unread(cluster, route, token=None):
    """A reply of which only the head has been read."""
    with contextlib.closing(http.client.HTTPConnection(cluster.address, timeout=PATIENCE)) as connection:
        connection.sock = socket.socket()
        connection.sock.settimeout(PATIENCE)
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 << 10)
        connection.sock.connect((connection.host, connection.port))
        connection.request("GET", f"/api/v1/{route}",
                           headers={"Authorization": f"Bearer {token or cluster.token('admin')}"})
        with connection.getresponse() as response:
            yield response


def await_idleness(machine):
    """Returns once the process has used next to no processor time over ten looks."""
    ticks = []

    def look():
        with open(f"/proc/{machine.process.pid}/stat") as stat:
            ticks.append(sum(map(int, stat.read().rpartition(")")[2].split()[11:13])))
        return ticks[-10:]

    wait_for("the server to rest", look, lambda last: len(last) == 10 and last[-1] - last[0] <= 2)


def test_a_long_list_is_whole_and_health_answers_meanwhile(cluster):
    start_with_finished_pods(cluster)

    with HealthWatch(cluster) as health:
        response = cluster.request("GET", "/api/v1/pods")

    assert response.headers["Transfer-Encoding"] == "chunked"
    assert [pod["replica"] for pod in response.json()] == list(range(PODS))
    assert not health.failures and len(health.waits) > 1
    page = cluster.request("GET", "/api/v1/pods?limit=1000&offset=5")
    assert [pod["replica"] for pod in page.json()] == list(range(5, 1005))
    assert "offset=1005" in page.headers["Link"]
    assert "Content-Length" in cluster.request("GET", "/api/v1/pods?limit=10").headers


def test_a_list_waits_for_its_reader_and_leaves_out_what_has_gone(berth, cluster):
    start_with_finished_pods(cluster)
    token = berth.json("token", "create", "--role", "read", "--name", "wall")["token"]
    before = resident_bytes(cluster.server)

    with unread(cluster, "pods") as slow, unread(cluster, "pods", token) as revoked:
        await_idleness(cluster.server)
        grown = resident_bytes(cluster.server) - before
        berth.run("token", "revoke", "wall")
        berth.run("rm", "job")

        replicas = [pod["replica"] for pod in json.load(slow)]
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            revoked.read()

    assert 0 < len(replicas) < PODS and replicas == list(range(len(replicas)))
    assert grown < 20 * MIB or b"__asan_init" in berth.binary.read_bytes()


def test_a_follower_passes_a_long_reply_on_at_its_readers_pace(servers):
    servers.etcd.start(1)
    servers.etcd.await_leader()
    leader = servers.add_server()
    # An export has each command in full. Together they are more than a stream may fall behind.
    for number in range(24):
        spec = {"name": f"d{number}", "replicas": 0, "command": ["true", *["x" * 100_000] * 10]}
        assert servers.request("POST", "/api/v1/deploy", spec).status == 200
    whole = servers.request("GET", "/api/v1/cluster/export").text
    servers.add_server()
    assert servers.leader() is leader

    with unread(servers, "cluster/export") as slow, unread(servers, "cluster/export") as interrupted:
        await_idleness(leader)
        assert slow.read().decode() == whole

        with servers.cut_off(leader):
            servers.await_new_leader(leader)
        wait_for("the leader to step down", leader.output, lambda text: "no longer leads" in text)
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            interrupted.read()
    assert leader.is_running()
