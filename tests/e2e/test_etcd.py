"""Servers that share etcd: what they have in common, what they keep there, and moving in and out."""

import base64
import os
import select
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import LIVENESS, wait_for
from scripted_agent import ScriptedAgent


def test_a_follower_serves_every_kind_of_request(servers, berth, journal):
    servers.etcd.start(1)
    leader, follower = servers.add_server(), servers.add_server()
    for name in ("admin.token", "join.token"):
        assert (leader.data / name).read_text() == (follower.data / name).read_text()
    servers.url = berth.env["BERTH_ADDR"] = f"https://{follower.address}"
    wait_for("both to be listed", lambda: len(berth.json("status")["servers"]) == 2)
    assert f"Leader:       http://{leader.address}" in berth.run("status").stdout

    assert servers.launch_agent("stranger", token="berth_join_" + "0" * 48, url=follower.address).wait() == 1
    servers.add_agent("w1")
    events = servers.in_background("events", "-f")
    servers.deploy(journal.service(first="echo hello"))
    assert berth.run("logs", "web").stdout == "hello\n"
    wait_for("the stream of events", lambda: "pod_healthy" in events.output())
    assert servers.request("GET", "/api/v1/pods?limit=1").status == 200
    assert servers.request("GET", "/api/v1/pods", token="wrong").status == 401

    joining = berth.json("token", "create", "--role", "join")["token"]
    wait_for("the follower's file", lambda: servers.token("join") == joining)
    leader.stop()
    assert berth.json("status")["leader"] == f"http://{follower.address}"
    berth.run("scale", "web", 2, "--wait")
    assert len(journal.starts("web")) == 2


def test_agents_and_clients_leave_a_leader_that_hangs(servers, berth, journal):
    servers.etcd.start(1)
    leader = servers.add_server(liveness=LIVENESS)
    servers.add_server()
    servers.add_agent("w1")
    with servers.paused(leader):
        servers.deploy(journal.service())
    wait_for("the old leader to follow", lambda: "no longer leads" in leader.output())
    servers.use(leader)
    assert servers.layout("web") == ["w1"]
    assert len(journal.entries("web")) == 1


@pytest.mark.parametrize("held", ["request", "answer"])
def test_a_write_whose_answer_is_lost_is_settled_by_reading(servers, held):
    servers.etcd.start(1)
    [proxy] = servers.add_server().proxies
    wait_for("a leader", lambda: servers.events(type="leader_changed"))
    proxy.lose_next(b'"target":"VALUE"', held)  # Only the transaction that decides a commit compares a value.
    assert servers.request("POST", "/api/v1/deploy", {"name": "once", "command": "true"}).status == 200
    assert proxy.losing is None
    assert servers.request("POST", "/api/v1/deploy", {"name": "next", "command": "true"}).status == 200
    servers.restart_server()
    assert [event["deployment"] for event in servers.events(type="deployment_created")] == ["once", "next"]


def test_a_leader_that_is_stuck_in_a_commit_does_not_answer_for_its_health(servers):
    def hangs():
        with socket.create_connection(servers.address.split(":"), timeout=0.5) as connection:
            connection.sendall(b"GET /health HTTP/1.1\r\n\r\n")
            return not select.select([connection], [], [], 0.5)[0]

    servers.etcd.start(1)
    leader = servers.add_server()
    wait_for("a leader", lambda: servers.events(type="leader_changed"))
    with ThreadPoolExecutor() as pool, servers.cut_off(leader):
        pool.submit(servers.request, "POST", "/api/v1/deploy", {"name": "stuck", "command": "true"})
        wait_for("/health to hang", hangs)


def test_a_heartbeat_is_answered_however_it_begins(servers):
    servers.etcd.start(1)
    servers.add_server()
    wait_for("a leader", lambda: servers.events(type="leader_changed"))
    with ScriptedAgent(servers) as agent:
        agent.follow(lambda orders: True)
        wait_for("the answer to the first heartbeat", agent.receive, lambda text: text == "{}")
        agent.send(of_a_later_release=True, heartbeat={"sequence": agent.sequence})
        wait_for("the answer to the second", agent.receive, lambda text: text == "{}")


def test_a_cluster_grows_into_etcd_and_shrinks_again_with_no_pod_restarted(servers, berth, journal, tmp_path):
    servers.etcd.start(1)
    servers.start_server("single")
    berth.run("secret", "set", "WORD=kept")
    servers.deploy(journal.service("first", secrets=["WORD"]))
    servers.server.stop()
    servers.start_server()
    servers.add_agent("w1")
    servers.deploy(journal.service(replicas=2))

    def move(*flags, name):
        berth.run("cluster", "backup", "backup")
        servers.server.stop()
        if not flags:  # What the old database holds is out of date, and would have the newer pods stopped.
            refusal = berth.refusal("server", "--listen", servers.address, "--data-dir", servers.server.data)
            assert "give --store" in refusal
            for file in servers.server.data.glob("berth.db*"):
                file.unlink()
        servers.start_server("master", "--restore", "backup", *flags)
        servers.deploy(journal.service(name, secrets=["WORD"], cpu=0, first=f"echo $WORD >{tmp_path}/{name}.txt"))
        assert (tmp_path / f"{name}.txt").read_text() == "kept\n"
        assert [len(journal.entries(deployment)) for deployment in ("first", "web")] == [1, 2]
        assert len(servers.pods("first", healthy=True) + servers.pods("web", healthy=True)) == 3
        return berth.json("status")["store"]

    assert move("--store", servers.etcd.url, name="grown") == "etcd"
    key = (servers.server.data / "secret.key").read_bytes().strip()
    assert not any(key in value for value in servers.etcd.contents().values())
    assert "holds a cluster" in berth.refusal("server", "--store", servers.etcd.url, "--restore", "backup")
    assert move(name="shrunk") == "sqlite"
    servers.server.stop()
    servers.start_server()


def test_secrets_need_a_key_that_every_server_is_given(servers, berth):
    servers.etcd.start(1)
    server = servers.add_server("--secret-key", "shared.key")
    assert "there is no shared.key" in server.output()
    assert "on every server" in berth.refusal("secret", "set", "A=b")
    berth.write("shared.key", os.urandom(32).hex() + "\r\n")
    berth.run("secret", "set", "A=b")


def test_what_is_kept_in_etcd_is_bounded_and_under_its_prefix(servers, berth):
    servers.etcd.start(1, "--quota-backend-bytes", str(48 << 20))
    servers.start_server("master", "--store", servers.etcd.url + "/ours/a")
    servers.etcd.put(b"/ours/a0", b"another program's")
    for _ in range(60):  # Twice the quota, and it does not compress.
        filler = {f"V{i}": base64.b64encode(os.urandom(75_000)).decode() for i in range(8)}
        # It has no node, so that no version completes and is kept for a rollback.
        servers.deploy({"name": "big", "command": "true", "env": filler}, wait=False, status=2)
    servers.etcd.put(b"/ours/a/base/00000000000000000001/1-1/000001.last", b"the end of a fold, put back very late")
    servers.restart_server()
    assert servers.deployment("big")["spec"]["env"] == filler
    contents = servers.etcd.contents()
    assert [key for key in contents if not key.startswith("/ours/a/")] == ["/ours/a0"]
    assert sum(map(len, contents.values())) < 16 << 20


def test_a_server_that_cannot_read_the_store_says_why_and_does_not_keep_trying(servers, berth):
    servers.etcd.start(1)
    server = servers.add_server()
    wait_for("a leader", lambda: servers.events(type="leader_changed"))
    servers.etcd.put(b"/berth/log/00000000000000009999/1-1/000000.last", b"damaged")
    follower = servers.add_server()
    server.stop()
    servers.use(follower)
    assert "cannot take the lead: etcd" in berth.refusal("pods", "--addr", follower.address)
    assert follower.output().count("cannot take the lead") <= 2


def test_a_server_that_waits_for_etcd_ends_on_a_signal(servers, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = servers.in_background("server", "--listen", "127.0.0.1:0", "--data-dir", tmp_path / "waiting",
                                       "--store", "etcd://{}:{}".format(*closed.getsockname()))
        wait_for("the server to wait", lambda: "waiting for etcd" in server.output())
        server.process.terminate()
        assert server.wait() == -signal.SIGTERM


def test_a_full_etcd_refuses_writes_and_none_of_them_appears(servers, berth):
    servers.etcd.start(1, "--quota-backend-bytes", str(2 << 20))
    servers.start_server("master", "--store", servers.etcd.url)

    def write(number):
        env = {"V": base64.b64encode(os.urandom(75_000)).decode()}
        return servers.request("POST", "/api/v1/deploy", {"name": f"d{number}", "command": "true", "env": env})

    written = 0
    while (last := write(written)).status == 200:
        written += 1
    assert last.status == 503 and "space" in last.text
    assert len(servers.get("deployments")) == written


def test_etcd_may_ask_for_a_client_certificate(servers, berth):
    def openssl(*words):
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *words], cwd=berth.directory,
                       check=True, capture_output=True)

    openssl("-subj", "/CN=ca", "-keyout", "ca.key", "-out", "ca.pem")
    openssl("-subj", "/O=test", "-keyout", "own.key", "-out", "own.pem", "-CA", "ca.pem", "-CAkey", "ca.key",
            "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE")
    servers.etcd.start(1, "--cert-file", "own.pem", "--key-file", "own.key", "--trusted-ca-file", "ca.pem",
                       "--client-cert-auth", scheme="https")
    store = ["--store", servers.etcd.url, "--etcd-ca", "ca.pem"]
    servers.start_server("master", *store, "--etcd-cert", "own.pem", "--etcd-key", "own.key")
    assert berth.json("status")["store"] == "etcd"
    stranger = servers.launch_server("--listen", "127.0.0.1:0", *store, name="stranger")
    wait_for("the refusal", lambda: "waiting for etcd" in stranger.output())


def test_mistaken_options_and_a_later_format_are_refused(servers, berth):
    for store, words, message in [("postgres://127.0.0.1", [], "write it like etcd://"),
                                  ("etcd://", [], "write it like"),
                                  ("etcd://127.0.0.1:x", [], "not an address"),
                                  ("etcd://127.0.0.1:1", ["--mode", "single"], "master mode"),
                                  ("etcd://127.0.0.1:1", ["--etcd-ca", "none.pem"], "none.pem")]:
        assert message in berth.refusal("server", "--store", store, *words)
    servers.etcd.start(1)
    servers.start_server("master", "--store", servers.etcd.url)
    servers.server.stop()
    servers.etcd.put(b"/berth/format", b"2")
    assert "later release" in berth.refusal("server", "--store", servers.etcd.url, "--listen", servers.address)
