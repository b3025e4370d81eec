"""Files, templates and artifacts, in real pods."""

import functools
import hashlib
import http.server
import os
import signal
import tarfile
import threading

import pytest

from container_node import IDLE
from harness import wait_for

STAY = "sleep 600 & while :; do wait; done"
PEERS = '{{range service "api"}}{{.Address}}:{{.Port}} {{end}}'


def output(cluster, deployment, text):
    return wait_for(f"{deployment} to print {text!r}",
                    lambda: cluster.berth.run("logs", deployment, status=None).stdout, lambda seen: text in seen)


@pytest.fixture
def downloads(tmp_path):
    """Serves tool.tgz, which holds a script that is not executable. Gives its URL and checksum."""
    (tmp_path / "tool").write_text("#!/bin/sh\necho tool says $1\n")
    with tarfile.open(tmp_path / "tool.tgz", "w:gz") as archive:
        archive.add(tmp_path / "tool", "tool")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        digest = hashlib.sha256((tmp_path / "tool.tgz").read_bytes()).hexdigest()
        yield f"http://127.0.0.1:{server.server_port}/tool.tgz", f"sha256:{digest}"
        server.shutdown()


def test_files_are_written_loaded_and_part_of_the_version(berth, cluster):
    cluster.start(workers=1)
    spec = berth.write("app.json", {
        "name": "app", "command": f"cat conf/app.conf; stat -c %a key; echo $GREETING; {STAY}",
        "update": {"min_healthy": "0s"},
        "files": [{"path": "conf/app.conf", "from": "app.conf"}, {"path": "key", "content": "k", "mode": "0600"},
                  {"path": "vars", "template": 'GREETING="from {{env "BERTH_NODE"}}"', "env": True}]})
    for version in (1, 2):
        berth.write("app.conf", f"release {version}\n")
        berth.run("deploy", spec, "--wait")
        assert [pod["version"] for pod in cluster.await_rest("app")] == [version]
        output(cluster, "app", f"release {version}\n600\nfrom w1\n")


@pytest.mark.parametrize("file, cause", [
    ({"path": "../x", "content": ""}, "not a path within the pod"),
    ({"path": "/etc/x", "content": ""}, "outside the pod"),
    ({"path": "x", "from": "/etc/hostname"}, "only `berth deploy` reads other files"),
    ({"path": "x", "template": '{{file "/etc/hostname"}}'}, "line 1, column 3"),
])
def test_a_file_reaches_neither_the_node_nor_the_server(cluster, file, cause):
    cluster.start_server()

    reply = cluster.request("POST", "/api/v1/deploy", {"name": "app", "command": "true", "files": [file]})

    assert reply.status == 400 and cause in reply.text
    assert cluster.get("deployments") == []


def test_a_pod_is_signalled_when_a_service_changes(berth, cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service("api", ports=[80], stop_delay="0s"),
                   {"name": "proxy", "command": f"show() {{ echo $(cat peers).; }}; trap show HUP; show; {STAY}",
                    "files": [{"path": "peers", "template": PEERS, "on_change": "SIGHUP"}]})

    for replicas in (2, 1):
        berth.run("scale", "api", replicas, "--wait")
        [service] = cluster.get("services?deployment=api")
        wait_for("the new list", lambda: berth.run("logs", "proxy").stdout.splitlines()[-1][:-1].split(),
                 lambda seen: sorted(seen) == sorted(service["addresses"]))

    assert [pod["restarts"] for pod in cluster.pods("proxy")] == [0]


def test_a_pod_waits_for_a_secret_and_restarts_one_at_a_time_when_it_changes(berth, cluster, journal):
    cluster.start(workers=2)
    file = {"path": "vars", "template": 'RELEASE_NOTE={{key "db/password"}}', "env": True}
    cluster.deploy(journal.service(replicas=3, first="echo got $RELEASE_NOTE", files=[file]), wait=False)
    waiting = cluster.await_pods("web", 3, reason='waits for the secret "db/password"')

    for value in ("first", "second"):
        berth.run("secret", "set", "default/db/password", stdin=value)
        for pod in waiting:
            output(cluster, pod["id"], f"got {value}")
        cluster.await_rest("web")

    assert journal.extremes("web", replicas=3) == (2, 3)
    assert not cluster.events(type="pod_crashed")
    assert "second" not in str(cluster.events())


def test_the_last_rendering_stands_while_the_server_is_away(berth, cluster, journal):
    cluster.start(workers=1)
    berth.run("secret", "set", "default/db/password", stdin="kept")
    cluster.deploy(journal.service(first="grep -q kept conf || exit 1",
                                   files=[{"path": "conf", "template": '{{key "db/password"}}'}]))
    cluster.server.kill()
    agent = cluster.agents["w1"]
    agent.kill()
    [conf] = agent.pods.glob("*/work/conf")
    conf.unlink()
    os.kill(journal.starts("web")[0].pid, signal.SIGKILL)

    agent.start()

    wait_for("the pod to run again", lambda: len(journal.starts("web")) > 1 and journal.alive("web"))
    assert conf.read_text() == "kept"


def test_an_artifact_brings_the_program_and_a_wrong_checksum_fails_the_pod(cluster, downloads):
    url, checksum = downloads
    cluster.start(workers=1)
    batch = {"kind": "batch", "retries": 0, "command": ["tool", "hello"]}

    cluster.deploy(batch | {"name": "good", "artifacts": [{"source": url, "path": "bin", "checksum": checksum}]})
    cluster.deploy(batch | {"name": "bad", "artifacts": [{"source": url, "checksum": "sha256:" + "0" * 64}]}, status=1)

    output(cluster, "good", "tool says hello")
    assert "checksum" in cluster.pods("bad")[0]["reason"]


def test_a_container_sees_a_new_rendering_of_a_mounted_file(node, cluster):
    node.start()
    cluster.berth.run("secret", "set", "default/word", stdin="one")
    node.deploy("web", "show() { cat /etc/app/word /data/word; echo; }; trap show HUP; show; sleep 600 & wait; " + IDLE,
                volumes=[{"name": "data", "mount": "/data", "scratch": True}],
                files=[{"path": path, "template": '{{key "word"}}', "on_change": "SIGHUP"}
                       for path in ("/etc/app/word", "/data/word")])
    node.output("web", "oneone\n")

    cluster.berth.run("secret", "set", "default/word", stdin="two")

    node.output("web", "twotwo\n")


def test_a_nomad_job_gets_its_artifact_template_and_dispatch(berth, cluster, downloads):
    url, checksum = downloads
    cluster.start(workers=1)
    berth.run("deploy", berth.write("report.nomad", """job "report" {
      type = "batch"
      parameterized {
        meta_required = ["day"]
      }
      task "write" {
        driver = "raw_exec"
        config { command = "run.sh" }
        dispatch_payload { file = "input" }
        artifact {
          source = "%s"
          options { checksum = "%s" }
        }
        template {
          destination = "${NOMAD_TASK_DIR}/run.sh"
          data = "#!/bin/sh\\nsh local/tool {{env \\"NOMAD_META_DAY\\"}}; cat local/input"
        }
      }
    }""" % (url, checksum)))

    berth.run("run", "write", "--param", "NOMAD_META_day=monday", "--payload", "-", "--wait", stdin="the payload\n")

    assert berth.run("logs", "write").stdout == "tool says monday\nthe payload\n"


def test_a_nomad_container_mounts_its_template_where_it_says(node, cluster):
    node.start()
    cluster.berth.run("deploy", "--wait", cluster.berth.write("site.nomad", """job "site" {
      type = "batch"
      task "show" {
        driver = "docker"
        config {
          image = "%s"
          args = ["cat", "/etc/site.conf", "/conf/a", "/all/site.conf"]
          volumes = ["local/site.conf:/etc/site.conf", "custom:/conf", "local:/all"]
        }
        template {
          destination = "local/site.conf"
          data = "{{env \\"NOMAD_TASK_NAME\\"}}\\n"
        }
        template {
          destination = "custom/a"
          data = "a\\n"
        }
      }
    }""" % node.engine.image))

    output(cluster, "show", "show\na\nshow\n")


def test_peers_that_read_their_own_service_come_to_rest(cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service("api", replicas=2, ports=[80], stop_delay="0s", first="echo peers $(wc -w <peers)",
                                   files=[{"path": "peers", "template": PEERS}]), wait=False)
    for pod in cluster.await_pods("api", 2):
        output(cluster, pod["id"], "peers 2")
    first, second = (pod["id"] for pod in cluster.await_rest("api"))
    starts = len(journal.starts("api"))

    cluster.berth.run("pod", "restart", first)

    wait_for("the restart", lambda: len(journal.starts("api")) > starts)
    assert output(cluster, first, "peers 2").endswith("peers 2\n")
    assert output(cluster, second, "peers 2").endswith("peers 2\n")
    cluster.await_rest("api")
    assert [entry.pod for entry in journal.starts("api")[starts:]] == [first]
