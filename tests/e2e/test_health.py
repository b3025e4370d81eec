"""Health checks, host ports, and starts that fail: what a pod's state says must be true."""

import contextlib
import http.server
import json
import os
import signal
import socket
import subprocess
import sys
import threading

import pytest

from harness import NODE_CPU, NODE_MEMORY, wait_for

IDLE = "trap 'exit 0' TERM; sleep 600 & wait"
OFTEN = {"interval": "200ms", "retries": 1}
SECRET = 'hunter2"\\ é'
# Answers every GET on the host in its first argument. It closes first, so its connections linger after it has gone.
SERVER = """
import os, socket, sys
server = socket.create_server((sys.argv[1], int(os.environ["PORT"])))
while True:
    with server.accept()[0] as client:
        if client.recv(4096):
            client.sendall(b"HTTP/1.0 200 OK\\r\\n\\r\\n")
"""


def spec(name, command, **fields):
    return {"name": name, "command": command, "stop_delay": 0, "update": {"min_healthy": 0}} | fields


def serving(name, host, check, **fields):
    return spec(name, [sys.executable, "-c", SERVER, host], ports=[80], healthcheck=check | OFTEN, **fields)


def start_worker(cluster, *flags, engine=None):
    if not cluster.server:
        cluster.start_server()
    flags = [*flags, *(engine.flags if engine else ["--docker-host", "none"])]
    agent = cluster.launch_agent("w1", "--cpu", NODE_CPU, "--memory", NODE_MEMORY, *flags)
    cluster.await_node("w1", status="Ready", runs_containers=bool(engine))
    return agent


def await_reason(cluster, name, text):
    return wait_for(f"{text!r} as the reason of {name}", lambda: cluster.pods(name),
                    lambda pods: pods and text in (pods[0]["reason"] or ""))[0]


def test_an_update_that_passes_its_check_only_once_replaces_no_pod(cluster, journal):
    start_worker(cluster)
    cluster.deploy(journal.service(replicas=2, healthcheck={"command": "true"}))
    before = journal.alive("web")

    cluster.deploy(journal.service(replicas=2, release="b", healthcheck={"command": "mkdir once"},
                                   update={"min_healthy": "100ms", "deadline": "4s"}), status=1)

    assert [pod["version"] for pod in cluster.await_rest("web")] == [1, 1]
    assert journal.alive("web") == before


def test_a_long_interval_does_not_slow_an_update(cluster, journal):
    start_worker(cluster)
    for release in "ab":
        cluster.deploy(journal.service(release=release, healthcheck={"command": "true", "interval": "1h"}))
    assert [pod["version"] for pod in cluster.await_rest("web")] == [2]


def test_a_path_is_sent_as_typed(cluster):
    paths = ["/h?full", "/h?a=1&a=2", "/v1/x:check", "/a%2fb%7E?q=a+b%20c", "/a/../b//c/", "/h?z=1&a=[2]|%", "/h?"]
    heard = set()

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            heard.add(self.requestline.split()[1])
            self.send_response_only(200)
            self.end_headers()

    start_worker(cluster)
    with contextlib.ExitStack() as stack:
        specs = []
        for number, path in enumerate(paths):
            site = stack.enter_context(http.server.HTTPServer(("127.0.0.1", 0), Recorder))
            threading.Thread(target=site.serve_forever, args=(0.05,)).start()
            stack.callback(site.shutdown)
            specs.append(spec(f"p{number}", IDLE, ports=[f"{site.server_port}:80"], healthcheck={"path": path}))
        cluster.deploy(*specs)
    assert heard == set(paths)


def test_a_process_may_bind_only_the_advertised_address_or_only_loopback(cluster):
    start_worker(cluster, "--advertise", "127.0.0.2")
    cluster.deploy(serving("http", "127.0.0.2", {"path": "/"}), serving("tcp", "127.0.0.2", {"tcp": True}),
                   serving("loopback", "127.0.0.1", {"tcp": True}))
    assert [pod["healthy"] for pod in cluster.pods()] == [True] * 3
    cluster.deploy(serving("astray", "127.0.0.3", {"tcp": True, "start_period": "2s"}, restart="never"), wait=False)
    assert "refused" in cluster.await_pods("astray", 1, state="Failed")[0]["reason"]


def test_a_process_may_bind_only_the_address_that_the_server_sees(lan, cluster):
    cluster.start_server(listen=f":{cluster.port}")
    host = lan.add_host()
    line = wait_for("the line to join by", lambda: cluster.server.output().partition("berth agent --join ")[2])
    url, _, token = line.split()[:3]
    with host.entered():
        cluster.launch_agent("w1", "--cpu", NODE_CPU, "--memory", NODE_MEMORY, "--docker-host", "none", url=url,
                             token=token)
    cluster.await_node("w1", status="Ready", address=host.address)
    cluster.deploy(serving("literal", host.address, {"path": "/"}),
                   serving("expanded", "${node.address}", {"tcp": True}, expand=True))
    assert [len(service["addresses"]) for service in cluster.get("services")] == [1, 1]


def test_a_restart_keeps_a_dynamic_port_unless_another_program_has_taken_it(cluster):
    agent = start_worker(cluster)
    cluster.deploy(serving("web", "127.0.0.1", {"path": "/"}))
    [first] = cluster.pods("web")
    port = first["ports"]["80"]

    def crash():
        os.kill(int((agent.pods / first["id"] / "pid").read_text()), signal.SIGKILL)

    crash()
    assert cluster.await_pods("web", 1, healthy=True, restarts=1)[0]["ports"]["80"] == port

    def take_port():
        with contextlib.suppress(OSError):
            return socket.create_server(("127.0.0.1", port))

    agent.stop()
    crash()
    with wait_for("the port to be free", take_port):
        agent.start()
        assert cluster.await_pods("web", 1, healthy=True, restarts=2)[0]["ports"]["80"] != port


def test_a_start_that_the_node_fails_is_tried_again_and_is_no_crash(cluster, journal):
    agent = start_worker(cluster)
    agent.pods.rmdir()
    agent.pods.touch()
    cluster.deploy(journal.program("job", "true", kind="batch", restart="never"), wait=False)
    wait_for("a third try", agent.output, lambda seen: seen.count(": cannot make the directory") >= 3)
    assert await_reason(cluster, "job", "cannot make the directory")["state"] == "Creating"

    agent.pods.unlink()
    agent.pods.mkdir()

    cluster.await_pods("job", 1, state="Succeeded", restarts=0)
    assert len(journal.starts("job")) == 1
    assert not cluster.events(type="pod_crashed")


def assert_never_told(cluster, agent):
    told = json.dumps([cluster.events(), cluster.pods()]) + agent.output() + cluster.server.output()
    assert "hunter2" not in told


def leaking(name, command, **fields):
    return spec(name, command, secrets=["S"], expand=True, restart="never", **fields)


LEAKING_CHECK = {"command": ["/no/${S}"], "start_period": 0} | OFTEN


def test_a_checks_message_quotes_its_command_as_written(cluster):
    agent = start_worker(cluster)
    cluster.berth.run("secret", "set", "S", stdin=SECRET)
    cluster.deploy(leaking("web", IDLE, healthcheck=LEAKING_CHECK), wait=False)
    assert '"/no/${S}": No such file' in cluster.await_pods("web", 1, state="Failed")[0]["reason"]
    assert_never_told(cluster, agent)


def test_a_containers_messages_quote_its_commands_as_written(engine, cluster):
    agent = start_worker(cluster, engine=engine)
    cluster.berth.run("secret", "set", "S", stdin=SECRET)
    by_args = leaking("args", None, image=engine.image, args=["/no/${S}"])
    del by_args["command"]
    cluster.deploy(leaking("command", ["/no/${S}"], image=engine.image), by_args,
                   leaking("check", IDLE, image=engine.image, healthcheck=LEAKING_CHECK), wait=False)
    for name in ("command", "args"):
        assert '"/no/${S}": no such file' in cluster.await_pods(name, 1, state="Failed")[0]["reason"]
    assert "failed its health check" in cluster.await_pods("check", 1, state="Failed")[0]["reason"]
    assert_never_told(cluster, agent)


@pytest.mark.parametrize("check", [{"tcp": True}, {"path": "/sh"}], ids=["tcp", "http"])
def test_a_container_that_listens_only_on_its_loopback_is_not_healthy_and_says_why(engine, cluster, check):
    start_worker(cluster, engine=engine)
    cluster.deploy(spec("web", "httpd -p 127.0.0.1:$PORT -h /bin; " + IDLE, image=engine.image, ports=[80],
                        healthcheck=check | OFTEN), wait=False)
    pod = await_reason(cluster, "web", "listens only on 127.0.0.1 inside its container")
    assert (pod["state"], pod["healthy"]) == ("Running", False)
    assert cluster.get("services")[0]["addresses"] == []


def test_a_containers_check_that_takes_too_long_leaves_nothing_running(engine, cluster):
    start_worker(cluster, engine=engine)
    # Only the first check hangs, in a child, a daemon, and a process with no environment.
    check = "mkdir /tried || exit 0; (setsid sleep 51 &); env -i sleep 53 & timeout 50 sleep 52"
    cluster.deploy(spec("web", "(setsid sleep 601 &); " + IDLE, image=engine.image,
                        healthcheck={"command": check, "timeout": "1s", "interval": "1h"}))
    [pod] = cluster.pods("web", restarts=0)
    listing = engine.podman("exec", engine.inspect(pod["id"])["Id"], "ps", "-o", "args")
    assert sorted(line for line in listing.splitlines() if "sleep" in line and "trap" not in line) == [
        "sleep 600", "sleep 601"]


def test_a_containers_child_that_is_killed_for_memory_is_told_of(engine, cluster):
    agent = start_worker(cluster, engine=engine)
    cluster.deploy(spec("web", "dd if=/dev/zero of=/dev/null bs=100M; " + IDLE, image=engine.image,
                        resources={"memory": "16m"}))
    [pod] = cluster.pods("web")
    wait_for("the agent to count it", lambda: json.loads((agent.pods / pod["id"] / "pod.json").read_text())["status"],
             lambda status: status.get("memory_kills") == 1)
    cluster.await_event(type="pod_out_of_memory", deployment="web")
    assert cluster.pods("web", healthy=True, restarts=0)


def test_several_checks_must_all_pass_and_may_use_tls_headers_and_another_port(berth, cluster, tmp_path):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=other", "-keyout", "key.pem", "-out", "cert.pem"],
                   cwd=tmp_path, check=True, capture_output=True)
    program = f"""
import http.server, os, ssl
class Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200 if (self.headers["Host"], self.headers["X-Key"]) == ("shop", "k") else 403)
        self.end_headers()
server = http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT_443"])), Handler)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("{tmp_path}/cert.pem", "{tmp_path}/key.pem")
server.socket = tls.wrap_socket(server.socket, server_side=True)
server.serve_forever()"""
    often = {"interval": "100ms", "retries": 1}
    cluster.start(workers=1)
    cluster.deploy({"name": "app", "command": [sys.executable, "-c", program], "ports": [80, 443], "healthcheck": [
        {"path": "/", "port": 443, "https": True, "method": "HEAD", "headers": {"Host": "shop", "X-Key": "k"}} | often,
        {"command": ["test", "-e", str(tmp_path / "ready")]} | often]}, wait=False)

    wait_for("two passes over TLS", lambda: berth.run("logs", "app").stdout.count('" 200') >= 2)
    assert not cluster.pods("app")[0]["healthy"]
    (tmp_path / "ready").touch()
    cluster.await_pods("app", 1, healthy=True)
    (tmp_path / "ready").unlink()
    assert "failed its health check" in cluster.await_event(type="pod_crashed")["message"]
