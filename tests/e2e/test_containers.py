"""Pods that have an image, on a real engine."""

import base64
import json
import signal
import stat
import time
import urllib.request

from container_node import IDLE, OFTEN, SERVE
from harness import wait_for


def fetch(port):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}/sh", timeout=5) as response:
        return response.status


def test_a_container_gets_its_settings_and_leaves_nothing(node, engine, cluster):
    node.start("--resource", "gpu=2")
    cluster.berth.run("secret", "set", "KEY", stdin="two\nlines")
    node.deploy("web", "env; id -u; trap 'echo bye; exit 0' TERM; httpd -p $PORT -h /bin; sleep 600 & wait",
                env={"MODE": "a b"}, secrets=["KEY"], user="1234", ports=[8080], stop_grace="20s",
                resources={"cpu": 0.25, "memory": "32m", "gpu": 2}, healthcheck={"path": "/sh"} | OFTEN)
    [pod] = cluster.await_rest("web")
    assert fetch(pod["ports"]["8080"]) == 200
    output = node.output("web", "1234\n")
    assert {"MODE=a b", "PORT=8080", "PORT_8080=8080", "CUDA_VISIBLE_DEVICES=0,1", "KEY=two", "lines",
            f"BERTH_POD={pod['id']}"} <= set(output.splitlines())
    assert str(node.agent.data) not in output

    container = engine.inspect(pod["id"])
    host = container["HostConfig"]
    assert (host["Memory"], host["CpuQuota"] / host["CpuPeriod"]) == (32 << 20, 0.25)
    assert json.loads((node.agent.data / "identity.json").read_text())["agent"] not in json.dumps(container)

    cluster.berth.run("rm", "web")
    wait_for("the pod to go", lambda: not list(node.agent.pods.iterdir()))
    assert not engine.containers()
    assert (node.agent.data / "logs" / pod["id"] / "output.log").read_text() == output + "bye\n"


def test_a_command_replaces_the_entrypoint_and_its_arguments(node, engine):
    engine.add_image("localhost/greeter", 'ENTRYPOINT ["/bin/echo", "hello"]', 'CMD ["world"]')
    node.start()
    node.run_once("own", None, image="localhost/greeter")
    node.run_once("given", ["echo"], image="localhost/greeter")
    node.run_once("missing", ["no-such-program"])
    assert node.result("own")[1] == "hello world\n"
    assert node.result("given")[1] == "\n"
    assert "no-such-program" in node.result("missing", "Failed")[0]
    assert not engine.containers()


def test_memory_and_output_are_limited(node, engine):
    node.start()
    node.run_once("greedy", ["dd", "if=/dev/zero", "of=/dev/null", "bs=100M"], resources={"memory": "16m"})
    node.deploy("noisy", "yes $(printf %04000d 0) | head -c 40000000; sleep 0.2; echo last; " + IDLE)
    assert "memory limit of 16 MiB" in node.result("greedy", "Failed")[0]
    node.output("noisy", "last\n")
    assert sum(log.stat().st_size for log in engine.directory.glob("root/*/*/userdata/ctr.log*")) < 17 << 20


def test_a_volume_is_writable_by_the_images_user_and_outlives_an_update(node, engine, cluster):
    engine.add_image("localhost/database", "USER 999")
    node.start()
    for version in "12":
        node.deploy("db", "echo $V >> $VOLUME_DATA/rows; xargs < /data/rows; " + IDLE, image="localhost/database",
                    env={"V": version}, volumes=[{"name": "data", "mount": "/data"}])
        cluster.await_rest("db")
    node.output("db", "1 2\n")
    [rows] = node.agent.data.glob("volumes/*/data/rows")
    assert rows.stat().st_uid == 999
    assert stat.S_IMODE(rows.parents[1].stat().st_mode) == 0o700


def test_host_paths_stay_paths(node, tmp_path):
    names = ["plain", "a:b", "c,ro", 'd:e,"f']
    for name in names:
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name + "\n")
    node.start()
    mounts = ["/m/0", "/m/1:x", "/m/2,y", "/m/3"]
    node.run_once("reader", "cat /m/*/file; for d in /m/*; do touch $d/new 2>/dev/null; done; true",
                  volumes=[{"path": str(tmp_path / name), "mount": mount, "readonly": name != "a:b"}
                           for name, mount in zip(names, mounts)])
    node.run_once("lost", "true", volumes=[{"path": str(tmp_path / "absent"), "mount": "/m"}])
    assert node.result("reader")[1].split() == names
    assert list(tmp_path.glob("*/new")) == [tmp_path / "a:b/new"]
    assert "absent: No such file or directory" in node.result("lost", "Failed")[0]
    assert not (tmp_path / "absent").exists()


def test_checks_look_inside_the_container(node, cluster):
    node.start()
    quick = OFTEN | {"start_period": 0, "timeout": "300ms"}
    for name, check in {"deaf": {"tcp": True}, "sick": {"command": "exit 3"}, "slow": {"command": "sleep 9"}}.items():
        node.deploy(name, IDLE, restart="never", ports=[80], healthcheck=check | quick)
    node.deploy("tcp", SERVE, ports=[80], healthcheck={"tcp": True})
    node.deploy("exec", IDLE, env={"A": "b"}, healthcheck={"command": "test $A = b"})
    assert "nothing listens on its port" in node.pod("deaf", state="Failed")["reason"]
    assert "exited with status 3" in node.pod("sick", state="Failed")["reason"]
    assert "it took too long" in node.pod("slow", state="Failed")["reason"]
    cluster.await_rest("tcp")
    cluster.await_rest("exec")


def test_a_container_on_the_hosts_network_is_told_its_host_port(node, engine, cluster):
    engine.flags[engine.flags.index("slirp4netns")] = "host"
    node.start()
    node.deploy("web", SERVE, ports=[80], healthcheck={"tcp": True})
    [pod] = cluster.await_rest("web")
    assert fetch(pod["ports"]["80"]) == 200


def test_an_image_is_pulled_with_the_login_in_dockers_file(node, engine, cluster, tmp_path):
    digest = engine.publish("tools:latest")
    engine.publish("tools:other")
    image = f"{engine.registry}/tools"
    (tmp_path / ".docker").mkdir()
    config = tmp_path / ".docker/config.json"
    config.write_text(json.dumps({"auths": {engine.registry: {}}, "credsStore": "pass"}))
    node.start()
    node.run_once("refused", "true", image=image)
    reason = node.result("refused", "Failed")[0]
    assert f"cannot pull {image}" in reason and "authentication required" in reason
    assert "docker-credential-pass" in reason

    auth = base64.b64encode(engine.login.encode()).decode()
    config.write_text(json.dumps({"auths": {f"http://{engine.registry}/v2/": {"auth": auth}}}))
    node.run_once("unknown", "true", image=f"{image}:none")
    assert "manifest unknown" in node.result("unknown", "Failed")[0]
    node.run_once("latest", "echo here", image=image)
    assert node.result("latest")[1] == "here\n"
    told = [event["message"] for event in cluster.events(type="pod_progress", deployment="latest")]
    assert (told[0], told[-1]) == (f"pulling {image}", f"pulled {image}")
    assert "other" not in engine.podman("images")

    engine.podman("rmi", "--all")
    node.run_once("pinned", "true", image=f"{image}@{digest}")
    node.result("pinned")
    everything = json.dumps(cluster.events()) + node.agent.output()
    assert auth not in everything and engine.login[4:] not in everything


def test_an_unreachable_engine_harms_no_pod(node, engine, cluster):
    node.start()
    node.deploy("web", SERVE, ports=[80], healthcheck={"command": "true", "timeout": "1s"} | OFTEN)
    node.deploy("stubborn", ["sleep", "600"], stop_grace="500ms")
    [before] = cluster.await_rest("web")
    cluster.await_rest("stubborn")
    started = engine.inspect(before["id"])["State"]["StartedAt"]

    engine.process.send_signal(signal.SIGSTOP)
    time.sleep(1.5)  # Longer than a check may take.
    cluster.deploy({"name": "process", "command": "sleep 600"})
    engine.stop()
    node.await_log("no container engine answers", 1)
    cluster.berth.run("stop", "stubborn")
    node.deploy("later", IDLE, status=2)
    assert fetch(before["ports"]["80"]) == 200
    node.pod("stubborn", state="Stopping")

    engine.start()
    cluster.await_rest("later")
    cluster.await_pods("stubborn", 0, state="Stopping")
    assert [(pod["id"], pod["restarts"]) for pod in cluster.await_rest("web")] == [(before["id"], 0)]
    assert engine.inspect(before["id"])["State"]["StartedAt"] == started
    assert len(engine.containers()) == 2
    assert not cluster.events(type="pod_crashed")


def test_a_restarted_agent_finds_its_containers_and_no_others(node, engine, cluster):
    node.start()
    node.deploy("count", "trap 'exit 0' TERM; i=0; while true; do echo $((i+=1)); sleep 0.05; done")
    node.run_once("job", "trap 'echo done; exit 7' TERM; sleep 600 & wait")
    node.deploy("gone", IDLE)
    node.deploy("rebooted", IDLE)
    pods = {name: node.pod(name, state="Running")["id"] for name in ("count", "job", "gone", "rebooted")}
    containers = {name: engine.inspect(pod) for name, pod in pods.items()}
    seen = node.output("count", "\n5\n").split()

    node.agent.kill()
    engine.podman("stop", containers["job"]["Id"], containers["rebooted"]["Id"])
    engine.podman("rm", "--force", containers["gone"]["Id"])
    record = node.agent.pods / pods["rebooted"] / "container.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"boot": "another"}))
    owner = containers["count"]["Config"]["Labels"]["berth.agent"]
    for name, label in {"leftover": f"berth.agent={owner}", "neighbours": "berth.agent=0", "foreign": "a=b"}.items():
        engine.podman("create", "--name", name, "--label", label, "--network", "none", engine.image, "true")
    node.agent.start()

    assert node.result("job", "Failed") == ("exited with status 7", "done\n")
    for name in ("gone", "rebooted"):
        node.pod(name, state="Running", restarts=1)
    assert [event["deployment"] for event in cluster.events(type="pod_crashed")] == ["job"]
    assert engine.inspect(pods["count"])["State"]["StartedAt"] == containers["count"]["State"]["StartedAt"]
    lines = node.output("count", f"\n{len(seen) + 20}\n").split()
    assert lines == [str(number + 1) for number in range(len(lines))]
    node.await_log("removed the leftover", 1)
    names = {container["Names"][0] for container in engine.containers()}
    assert {name for name in names if not name.startswith("berth-")} == {"neighbours", "foreign"}


def test_an_agent_that_dies_during_starts_neither_leaks_nor_doubles_a_container(node, engine, cluster):
    node.start()
    node.deploy("web", "echo started; " + IDLE, replicas=3)
    wait_for("a start", lambda: list(node.agent.pods.glob("*/container.json")))
    for pause in (0, 0.05, 0.1, 0.2, 0.3):
        time.sleep(pause)
        node.agent.kill()
        node.agent.start()
    pods = cluster.await_rest("web")
    wait_for("one container for each pod", engine.containers, lambda seen: len(seen) == 3)
    assert [(pod["restarts"], cluster.berth.run("logs", pod["id"]).stdout) for pod in pods] == [(0, "started\n")] * 3


def test_a_crash_restarts_the_container_and_its_use_is_measured(node, cluster):
    node.start()
    node.deploy("busy", "echo run; test -e /s/ran || { touch /s/ran; exit 1; }; while true; do :; done",
                volumes=[{"name": "s", "mount": "/s", "scratch": True}])
    node.pod("busy", state="Running", restarts=1)
    node.output("busy", "run\nrun\n")
    wait_for("its use to show", lambda: cluster.nodes(name="w1")[0]["used"], lambda used: used["cpu"])


def test_an_engine_must_be_on_a_unix_socket(cluster):
    assert "unix://PATH" in cluster.berth.refusal("server", "--listen", cluster.address, "--docker-host", "tcp://x")
    cluster.berth.env["DOCKER_HOST"] = f"tcp://{cluster.address}"
    cluster.start_server("single")
    wait_for("a warning", cluster.server.output, lambda seen: "this node runs no containers" in seen)
