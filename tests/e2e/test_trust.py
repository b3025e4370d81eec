"""Tokens, certificates and secrets."""

import contextlib
import http.client
import socket
import subprocess

import pytest

from harness import PATIENCE, wait_for

VALUE = "pa55 w0rd'$(x)\"é"


def status_of(cluster, token, method="GET", route="nodes", body=None):
    return cluster.request(method, f"/api/v1/{route}", body, token=token).status


def test_a_wrong_server_is_refused_before_it_sees_the_token(cluster, berth):
    cluster.start_server()
    ours = {kind: cluster.token(kind) for kind in ("admin", "join")}
    secure = f"https://{cluster.address}"
    assert berth.json("status", "--addr", secure)["mode"] == "master"
    cluster.server.kill()
    cluster.start_server(name="another")
    assert "fingerprint" in berth.refusal("status", "--addr", secure, "--token", ours["admin"])
    agent = cluster.launch_agent("w1", token=ours["join"], url=secure)
    assert agent.wait() == 1 and "fingerprint" in agent.output()


def test_a_given_certificate_is_the_one_that_tokens_name(cluster, berth):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=example.test",
                    "-keyout", "key.pem", "-out", "cert.pem"], cwd=berth.directory, check=True, capture_output=True)
    assert "go together" in berth.refusal("server", "--tls-cert", "cert.pem")
    assert "none.pem" in berth.refusal("server", "--listen", cluster.address, "--tls-cert", "cert.pem",
                                       "--tls-key", "none.pem")
    cluster.start_server()
    earlier = cluster.token("admin")
    cluster.server.kill()
    cluster.start_server("master", "--tls-cert", "cert.pem", "--tls-key", "key.pem")
    secure = f"https://{cluster.address}"
    assert berth.json("status", "--addr", secure)
    assert "fingerprint" in berth.refusal("status", "--addr", secure, "--token", earlier)


def test_every_character_of_a_token_counts(cluster):
    cluster.start_server()
    token = cluster.token("admin")
    for place, letter in enumerate(token):
        assert status_of(cluster, token[:place] + ("1" if letter == "0" else "0") + token[place + 1:]) == 401


def test_a_read_only_token_changes_nothing_and_sees_no_key(cluster, berth):
    cluster.start_server()
    token = berth.run("token", "create", "--role", "read", "--name", "wall").stdout.strip()
    assert status_of(cluster, token) == cluster.request("GET", "/metrics", token=token).status == 200
    for method, route in [("POST", "deploy"), ("POST", "tokens"), ("PUT", "secrets/A"), ("DELETE", "nodes/master"),
                          ("GET", "cluster/backup"), ("GET", "tokens"), ("GET", "agent")]:
        assert status_of(cluster, token, method, route) == 403, route


def test_a_revoked_token_stops_working_and_its_streams_end(cluster, berth):
    cluster.start_server()
    made = berth.json("token", "create", "--name", "ci")
    cluster.restart_server()
    assert status_of(cluster, made["token"], "POST", "nodes/master/cordon") == 200
    assert [token["name"] for token in berth.json("token", "list")] == ["admin.token", "join.token", "ci"]
    secret_part = made["token"].rpartition("_")[2]
    assert secret_part not in berth.run("cluster", "backup", "-").stdout

    follower = cluster.in_background("events", "-f", "--token", made["token"])
    wait_for("the stream to open", follower.output)
    berth.run("token", "revoke", "ci")
    assert follower.wait() == 1
    cluster.restart_server()
    assert status_of(cluster, made["token"]) == 401


def test_revoking_the_first_admin_token_replaces_it(cluster, berth):
    cluster.start_server()
    old = cluster.token("admin")
    assert berth.json("token", "revoke", "admin")["token"] == cluster.token("admin") != old
    assert (status_of(cluster, old), status_of(cluster, cluster.token("admin"))) == (401, 200)


def test_a_new_join_token_shuts_out_newcomers_and_keeps_members(cluster, berth, journal):
    cluster.start(1)
    old = cluster.token("join")
    assert berth.json("token", "create", "--role", "join")["token"] == cluster.token("join") != old
    assert cluster.launch_agent("late", token=old).wait() == 1

    cluster.agents["w1"].kill()
    cluster.restart_server()
    cluster.agents["w1"].start()
    cluster.deploy(journal.service())
    assert cluster.layout("web") == ["w1"]
    cluster.add_agent("w2")


def test_login_saves_a_token_for_one_server(cluster, berth, tmp_path):
    cluster.start_server()
    token = cluster.token("admin")
    del berth.env["BERTH_ADDR"], berth.env["BERTH_TOKEN"]
    saved = tmp_path / ".config/berth/login"
    assert "wrong" in berth.refusal("login", cluster.url, stdin="berth_admin_no\n") and not saved.exists()
    berth.run("login", cluster.url, stdin=token + "\r\n")
    assert saved.stat().st_mode & 0o777 == 0o600
    assert berth.json("status")["mode"] == "master"

    with socket.create_server(("127.0.0.1", 0)) as other:
        other.settimeout(PATIENCE)
        cluster.in_background("status", "--addr", "{}:{}".format(*other.getsockname()))
        with other.accept()[0] as connection:
            assert token.encode() not in connection.recv(65536)


def test_a_body_without_a_token_is_refused_unread(cluster):
    cluster.start_server()
    with contextlib.closing(http.client.HTTPConnection(cluster.address, timeout=PATIENCE)) as connection:
        connection.request("POST", "/api/v1/deploy", headers={"Content-Length": "16000000"})
        assert connection.getresponse().status == 401
    assert status_of(cluster, None, "POST", "cluster/config", " " * 2_000_000) == 413


def test_idle_and_malformed_requests_do_not_block_agents(cluster, journal):
    cluster.start(1, liveness={"heartbeat": "200ms", "check": "200ms", "not_ready_after": "3s", "dead_after": "60s"})
    with contextlib.ExitStack() as held:
        idle = [held.enter_context(socket.create_connection(("127.0.0.1", cluster.port), PATIENCE)) for _ in range(300)]
        for connection in idle[::2]:
            connection.sendall(b"GET /health HTTP/1.1\r\nHost: ")
        assert cluster.request("POST", "/api/v1/deploy", "[" + '{"name": "a"},' * 400_000).status == 400
        cluster.deploy(journal.service())
        assert [connection.recv(1) for connection in idle] == [b""] * len(idle)
    assert not cluster.events(type="node_not_ready")


def reader_of(journal, file, **fields):
    return journal.service(first=f'printf %s "$PASSWORD" >{file}', secrets=["PASSWORD"], **fields)


def holders_of(text, directory):
    return {path for path in directory.rglob("*") if path.is_file() and text.encode() in path.read_bytes()}


def test_a_secret_reaches_its_pod_and_nothing_else(cluster, berth, journal, tmp_path):
    cluster.start(2)
    spec = reader_of(journal, tmp_path / "seen", node_preference="w1")
    assert "berth secret set PASSWORD" in cluster.deploy(spec, status=1).stderr
    assert not (cluster.server.data / "secret.key").exists()
    said = berth.run("secret", "set", "PASSWORD", "--json", stdin=VALUE + "\n").stdout
    cluster.restart_server()
    said += cluster.deploy(spec).stdout
    assert (tmp_path / "seen").read_text() == VALUE

    for route in ("secrets", "pods", "projects/-/deployments/web", "events?follow=false", "cluster/export",
                  "cluster/backup", "scheduler/history"):
        said += cluster.request("GET", f"/api/v1/{route}").text
    said += cluster.request("PUT", "/api/v1/secrets/A", '{"value": ["pa55"], "pa55": 1}').text
    assert "pa55" not in said + "".join(cluster.logs().values())
    assert not holders_of("pa55", cluster.server.data) | holders_of("pa55", cluster.agents["w2"].data)
    assert {path.stat().st_mode & 0o777 for path in holders_of("pa55", cluster.agents["w1"].data)} == {0o600}
    assert "used by web" in berth.refusal("secret", "rm", "PASSWORD")
    berth.run("rm", "web")
    berth.run("secret", "rm", "PASSWORD")
    assert berth.json("secret", "list") == []


def test_a_project_prefers_its_own_secret_and_a_restart_renews_it(cluster, berth, journal, tmp_path):
    cluster.start_server("single")
    berth.run("secret", "set", "PASSWORD=shared")
    berth.run("secret", "set", "shop/PASSWORD", "own")
    cluster.deploy(reader_of(journal, tmp_path / "a"), reader_of(journal, tmp_path / "b", project="shop"))
    berth.run("secret", "set", "PASSWORD=renewed")
    assert [(tmp_path / name).read_text() for name in "ab"] == ["shared", "own"]
    berth.run("restart", "default/web", "--wait")
    assert (tmp_path / "a").read_text() == "renewed"


def test_a_rollback_to_a_secret_that_is_gone_is_refused(cluster, berth, journal, tmp_path):
    cluster.start_server("single")
    berth.run("secret", "set", "PASSWORD=one")
    cluster.deploy(reader_of(journal, tmp_path / "seen"))
    cluster.deploy(journal.service(release="b"))
    berth.run("secret", "rm", "PASSWORD")
    assert "no secret PASSWORD" in berth.refusal("rollback", "web")
    assert cluster.deployment("web")["version"] == 2


def test_mistakes_with_tokens_and_secrets_are_named(cluster, berth):
    cluster.start_server()
    for token in ("admin.token", cluster.token("admin")[:40]):
        assert "cut short" in berth.refusal("login", f"https://{cluster.address}", "--token", token)
    assert "already" in berth.refusal("token", "create", "--name", "admin")
    assert "NAME=VALUE" in berth.refusal("secret", "set", "PASSWORD", "-hunter5")


@pytest.mark.parametrize("key", [None, "ab" * 32, "nonsense"])
def test_without_its_key_a_server_says_so_and_pods_run_on(cluster, berth, journal, tmp_path, key):
    cluster.start(1)
    berth.run("secret", "set", "PASSWORD=one")
    cluster.deploy(reader_of(journal, tmp_path / "seen"))
    file = cluster.server.data / "secret.key"
    right = file.read_text()
    file.unlink() if key is None else file.write_text(key)
    cluster.restart_server()
    assert "secret.key" in berth.refusal("secret", "set", "OTHER=two")
    assert "secret.key" in berth.refusal("cluster", "backup", "backup")
    assert "secret.key" in berth.refusal("restart", "web")
    berth.run("scale", "web", 2)
    cluster.await_pods("web", 1, reason="waits for the secret PASSWORD")
    file.write_text(right)
    cluster.await_rest("web")
    assert len(journal.starts("web")) == len(journal.alive("web")) == 2
