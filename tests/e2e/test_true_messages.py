"""What Berth says of its input and of etcd is the true cause, and its advice works."""

import contextlib
import http.server
import json
import re
import subprocess
import threading

import pytest

from harness import ROOT, wait_for


@contextlib.contextmanager
def answering(answer):
    """The address of an HTTP server on loopback. `answer` gives the status and the JSON for a path."""
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, value = answer(self.path)
            body = json.dumps(value).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield "{}:{}".format(*server.server_address)
        finally:
            server.shutdown()


def test_the_manuals_range_for_kernels_works(berth):
    advised = re.search(r"for kernels such as `(.*?)`.*: `(.*?)`", (ROOT / "docs/placement.md").read_text())
    nodes = berth.write("nodes.json", [
        {"name": kernel, "labels": {"kernel.version": kernel}, "resources": {"cpu": 1, "memory": "1g"}}
        for kernel in (advised[1], "5.10.0-28-amd64", "6.2.0-1-amd64")])

    def spec(value):
        return berth.write("spec.json", {"name": "web", "kind": "system", "constraints": [
            {"attribute": "kernel.version", "operator": "semver", "value": value}]})

    done = berth.run("place", "--nodes", nodes, spec(advised[2]), "--json")
    assert [pod["node"] for pod in json.loads(done.stdout)["placed"]] == [advised[1]]
    assert done.stderr == ""
    assert '">= 6.1-0"' in berth.run("place", "--nodes", nodes, spec(">= 6.1")).stderr


def test_a_mount_on_a_process_is_told_once_what_to_use(cluster):
    cluster.start(workers=0)
    spec = {"name": "db", "command": "true", "replicas": 0, "directories": ["a..b"],
            "volumes": [{"name": "pg_data", "mount": "/data"}]}

    assert cluster.deploy(spec, wait=False).stderr.count("$VOLUME_PG_DATA") == 1
    assert "$VOLUME_PG_DATA" in cluster.request("POST", "/api/v1/deploy", spec).json()["warnings"][0]
    assert cluster.deploy(spec | {"image": "busybox", "directories": None}, wait=False).stderr == ""


def test_events_are_filtered_before_their_tail_is_taken(cluster, berth):
    cluster.start(workers=0)
    for version in range(3):
        cluster.deploy({"project": "shop", "name": "app", "command": f"sleep {version}", "replicas": 0}, wait=False)
    cluster.deploy(*[{"name": f"other{n}", "command": "true", "replicas": 0} for n in range(20)], wait=False)
    own = cluster.events(deployment="app")

    assert len(own) > 2
    assert berth.json("events", "shop/app", "--tail", 2) == own[-2:]
    follower = cluster.in_background("events", "shop/app", "--tail", 2, "-f", "--json")
    wait_for("the tail", follower.output, lambda text: text.count("\n") >= 2)
    assert list(map(json.loads, follower.output().splitlines())) == own[-2:]


def test_a_master_that_takes_no_pods_is_not_shown_as_open(cluster, berth):
    cluster.start(workers=1)
    cluster.await_node("master", status="Ready")

    def answer(path):
        reply = cluster.get(path.removeprefix("/api/v1/"))
        for node in reply if isinstance(reply, list) else [reply]:
            node.setdefault("takes_pods", node.get("role") != "master")
        return 200, reply

    with answering(answer) as address:
        rows = [line.split() for line in berth.run("nodes", "--addr", address).stdout.splitlines()[1:]]
        assert {row[0]: row[3] for row in rows} == {"master": "closed", "w1": "open"}
        assert "1 Ready, besides the master" in berth.run("status", "--addr", address).stdout


def test_a_saved_login_over_tls_is_enough(cluster, berth):
    cluster.start(workers=0)
    token = berth.env.pop("BERTH_TOKEN")
    del berth.env["BERTH_ADDR"]

    berth.run("login", f"https://{cluster.address}", "--token", token)

    assert berth.json("status")["mode"] == "master"
    assert berth.json("status", "--addr", f"https://{cluster.address}")["mode"] == "master"


def test_a_fault_in_an_expression_hides_no_other_error_and_causes_none(berth):
    source = """job "j" {
      group "g" {
        cuont = 2
        task "t" {
          driver = "raw_exec"
          config { command = uper("a") }
          kill_timeuot = var.none
          resources { memory = "1g" }
        }
        affinity {
          attribute = "${meta.a}"
          value = 1
          weight = 500
        }
      }
    }"""

    errors = berth.refusal("deploy", berth.write("job.nomad", source), "--addr", "127.0.0.1:1").splitlines()

    for words in ('"count"?', '"upper"?', '"kill_timeout"?', "var.none is not declared", '"1g"', '"500"'):
        assert sum(words in error for error in errors) == 1, errors
    assert len(errors) == 6, errors


@pytest.mark.parametrize("name, content", [
    ("spec.yaml", "name: a\nschedule: daily"),
    ("spec.yaml", "name: a\nupdate: {bluegreen: 1}"),
    ("job.nomad", 'job "j" {\ncolour = 1\ntask "t" {}\n}'),
    ("job.nomad", 'terraform {}\nvariable "a" {\ndefault = 1\nnullable = true\n}\nlocals { b = var.region }'),
])
def test_nothing_far_off_is_suggested(berth, name, content):
    assert "did you mean" not in berth.refusal("convert", berth.write(name, content))


def test_no_far_off_command_option_or_setting_is_suggested(berth):
    for words in (["exec"], ["schema", "--tls"], ["schema", "-x"]):
        assert "did you mean" not in berth.refusal(*words)
    refusal = berth.refusal("place", "--nodes", "n", "s", "--config", berth.write("c.yaml", "colour: red"))
    assert 'unknown key "colour"' in refusal and "did you mean" not in refusal


def test_invisible_controls_are_spelled_out(berth):
    hidden = "\u202e\u2066\u200b\ufeff\u009b\U000e0041"
    spec = berth.write("spec.json", {"name": "a", "env": {"A": f"é{hidden}👩\u200d🚀"}})
    as_yaml, as_json = berth.run("convert", spec).stdout, berth.run("convert", spec, "--json").stdout
    refusal = berth.refusal("convert", berth.write("bad.json", {"name": hidden}))

    assert r"\u202e\u2066\u200b\ufeff\u009b\U000e0041" in refusal
    assert not set(hidden) & set(as_yaml + as_json + refusal)
    assert "👩\u200d🚀" in as_yaml
    assert json.loads(as_json) == berth.json("convert", "-", stdin=as_yaml) == [json.loads(spec.read_text())]


def test_a_plan_in_json_spells_out_invisible_controls(berth):
    nodes = berth.write("nodes.json", [{"name": "n", "labels": {"rack": "a"}, "resources": {"cpu": 1, "memory": "1g"}}])
    spec = berth.write("spec.json", {"name": "a", "constraints": [{"attribute": "rack", "value": "\u202e"}]})
    assert "\u202e" not in berth.run("place", "--nodes", nodes, spec, "--json", status=2).stdout


def await_complaint(cluster, words, *flags):
    server = cluster.launch_server("--listen", cluster.address, "--store", *flags)
    return wait_for("the cause", server.output, lambda text: words in text)


def test_an_error_of_etcd_3_6_is_passed_on(cluster):
    with answering(lambda path: (400, {"code": 3, "message": "etcdserver: user name is empty"})) as address:
        await_complaint(cluster, "waiting for etcd: etcdserver: user name is empty", f"etcd://{address}")


def test_another_kind_of_server_is_not_taken_for_etcd(cluster):
    with answering(lambda path: (404, {"message": "Not Found"})) as address:
        await_complaint(cluster, "is that etcd's port for clients?", f"etcd://{address}")


def test_a_gateway_that_is_off_is_named(servers):
    servers.etcd.start(1, "--enable-grpc-gateway=false")
    log = servers.etcd.directory / "etcd0.log"
    wait_for("etcd to serve", log.read_text, lambda text: "ready to serve client requests" in text)

    await_complaint(servers, "has no JSON gateway; start it with --enable-grpc-gateway", servers.etcd.url)


def test_a_certificate_of_etcd_without_client_auth_is_named(servers, berth):
    def openssl(name, *words):
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/O={name}", "-keyout",
                        f"{name}.key", "-out", f"{name}.pem", *words], cwd=berth.directory, check=True,
                       capture_output=True)

    openssl("ca")
    for use in ("serverAuth", "clientAuth"):
        openssl(use, "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1",
                "-addext", "basicConstraints=CA:FALSE", "-addext", f"extendedKeyUsage={use}")
    servers.etcd.start(1, "--cert-file", "serverAuth.pem", "--key-file", "serverAuth.key",
                       "--trusted-ca-file", "ca.pem", "--client-cert-auth", scheme="https")
    log = berth.directory / "etcd0.log"
    wait_for("etcd to serve", log.read_text, lambda text: "incompatible key usage" in text)

    await_complaint(servers, "which must allow clientAuth", servers.etcd.url, "--etcd-ca", "ca.pem",
                    "--etcd-cert", "clientAuth.pem", "--etcd-key", "clientAuth.key")
