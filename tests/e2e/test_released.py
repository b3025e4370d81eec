"""What each earlier release stored, sent and accepted still works. See tests/released/README.md."""

import asyncio
import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import websockets
from websockets.legacy.client import connect  # The one client that Debian 12 and 13 both have.

from frozen import differences, shape_of
from harness import PATIENCE, ROOT, is_alive, wait_for
from released import AGENT_FLAGS, NO_ENGINE, Release, perform

RELEASES = sorted(inputs.parent for inputs in (ROOT / "tests/released").glob("*/inputs"))
# Once its pod is healthy, an agent has acted on the server's whole list.
PROBE = {"name": "probe", "command": ["sleep", "600"]}


def frozen_stores(kind):
    """Each release, with each store for which it has a file in the folder `kind`."""
    return [pytest.param(Release(folder), store, id=f"{folder.name}-{store}") for folder in RELEASES
            for store in ("sqlite", "backup", "etcd", "early") if (folder / kind / f"{store}.json").exists()]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return Release(request.param)


@pytest.fixture
def cluster_for(request):
    """Gives the kind of cluster that a store needs."""
    return lambda store: request.getfixturevalue("servers" if store == "etcd" else "cluster")


def start(release, cluster, store="sqlite"):
    release.start_server(cluster, store, release.load(f"answers/{store}.json")["clock"])


def replay(cluster, steps, clock=None):
    """Performs each step, and returns how the answers differ from the frozen ones."""
    return [f"{step.get('request') or ' '.join(step['command'])}: {line}"
            for step in steps for line in differences(step["answer"], perform(cluster, step, clock))]


@pytest.mark.parametrize("frozen, seen, is_kept", [
    ({"a": 1}, {"a": 1.0, "new": 2}, True), ({"a": 1}, {}, False), ({"a": 1}, {"a": True}, False),
    ({"a": None}, {"a": 0}, False), ([1, 2], [1], False), ([1], [1, 2], False), ([[1]], [[2]], False),
    (shape_of([{"a": 1}, {"b": ""}]), [{"b": "x", "a": 5}], True), (shape_of([{"a": 1}]), [{"a": "1"}], False),
    (shape_of([1]), [], False), (shape_of({"a": None}), {"a": 1}, True), (shape_of({"a": None}), {}, False),
])
def test_the_comparison_allows_only_added_members(frozen, seen, is_kept):
    assert (differences(frozen, seen) == []) == is_kept


# Stored data

@pytest.mark.parametrize("frozen, store", frozen_stores("answers"))
def test_a_store_opens_whole(cluster_for, frozen, store):
    cluster, answers = cluster_for(store), frozen.load(f"answers/{store}.json")
    start(frozen, cluster, store)

    assert replay(cluster, answers["steps"], answers["clock"]) == []


def test_restoring_a_backup_writes_its_records_back_unchanged(release, cluster):
    """No reply shows every stored member. Nodes, pods and the header are left out, since a restore changes them."""
    def records(text):
        lines = (line.split(" ", 1) for line in text.splitlines()[1:-1])
        return {key: json.loads(value) for key, value in lines if not key.startswith(('"node/', '"pod/', '"header"'))}

    start(release, cluster, "backup")

    frozen = (release.folder / "cluster.backup").read_text(encoding="utf-8")
    assert differences(records(frozen), records(cluster.request("GET", "/api/v1/cluster/backup").text)) == []


@pytest.mark.parametrize("folder, env", [(".config", {}), ("elsewhere", {"XDG_CONFIG_HOME": "elsewhere"})])
def test_a_saved_login_still_reaches_its_server(release, berth, cluster, folder, env):
    start(release, cluster)
    release.unpack("login.yaml", cluster, berth.directory / folder)
    # Were the login ignored, the client would find this address, and no token, before it tried the default one.
    local_server = berth.directory / ".local/share/berth/server"
    local_server.mkdir(parents=True)
    (local_server / "address").write_text(berth.env.pop("BERTH_ADDR"))
    del berth.env["BERTH_TOKEN"]

    assert berth.json("status", env=env)["access"] == "admin"


def test_a_released_token_still_verifies_its_server_over_tls(release, berth, cluster):
    start(release, cluster)
    token = release.load("server.yaml")["admin.token"]["text"].strip()

    assert berth.json("status", "--addr", f"https://{cluster.address}", "--token", token)["access"] == "admin"


# An agent's directory

@contextlib.contextmanager
def stand_in_shims(release, pods):
    """Gives each pod a live shim and program, and yields the programs' process ids, by pod."""
    command = [sys.executable, Path(__file__).with_name("stand_in_shim.py"), json.dumps(release.load("exit.json"))]
    with contextlib.ExitStack() as cleanup:
        programs = {}
        for pod in pods.iterdir():
            shim = subprocess.Popen(command, cwd=pod, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            cleanup.enter_context(shim)
            programs[pod.name] = int(shim.stdout.readline())
        yield programs


def pods_on(cluster, node):
    """Without their ages, and without the pod that a test deploys as a probe."""
    return [pod | {"age_seconds": None} for pod in cluster.pods(node=node) if pod["deployment"] != "probe"]


def test_an_agent_adopts_the_processes_in_a_released_directory(release, berth, cluster):
    start(release, cluster)
    data = berth.directory / "w1"
    release.unpack("agent-w1.yaml", cluster, data)
    pods, volumes = pods_on(cluster, "w1"), cluster.get("volumes")
    web, watcher = cluster.pods("web")[0]["id"], cluster.pods("watcher", node="w1")[0]["id"]
    released_env = json.loads((data / "pods" / web / "launch.json").read_text(encoding="utf-8"))["env"]

    with stand_in_shims(release, data / "pods") as programs:
        cluster.launch_agent("w1", *AGENT_FLAGS["w1"])
        cluster.deploy(PROBE | {"node_pool": "apps", "node_preference": "w1"})

        assert set(programs) == {pod["id"] for pod in pods if pod["state"] == "Running"}
        assert {pod: int((data / "pods" / pod / "pid").read_text()) for pod in programs} == programs
        assert all(map(is_alive, programs.values()))
        assert pods_on(cluster, "w1") == pods
        assert cluster.get("volumes") == volumes
        assert [file.read_text() for file in data.glob("volumes/*/data/orders.txt")] == ["kept\n"] * 2
        assert berth.run("logs", web).stdout == "started on r1\n"

        # It can stop what it has adopted.
        berth.run("stop", "watcher")
        wait_for("the stopped pod's program to end", lambda: not is_alive(programs[watcher]))

        # It sees an adopted program end, and starts it again as the release did.
        os.kill(programs[web], signal.SIGKILL)
        assert cluster.await_pods("web", 1, restarts=1, healthy=True)[0]["id"] == web
        cluster.await_event(type="pod_crashed", pod=web)
        program = int((data / "pods" / web / "pid").read_text())
        variables = Path(f"/proc/{program}/environ").read_text(encoding="utf-8").split("\0")[:-1]
        inherited = {"PATH": "<string>", "LANG": "<string>"}
        assert differences(released_env | inherited, dict(entry.split("=", 1) for entry in variables)) == []


def test_an_agent_adopts_the_container_in_a_released_directory(release, engine, berth, cluster):
    start(release, cluster)
    release.unpack("agent-w2.yaml", cluster, berth.directory / "w2")
    frozen, [pod] = release.load("container.json"), pods_on(cluster, "w2")
    labels = [f"--label={key}={value}" for key, value in frozen["labels"].items()]
    engine.podman("run", "--detach", "--name", frozen["name"], *labels, "--network", "none", "--log-driver", "k8s-file",
                  "--cgroup-parent", f"/{engine.cgroup}", engine.image, "sh", "-c", "echo adopted; exec sleep 600")
    before = engine.inspect(pod["id"])

    berth.env["DOCKER_HOST"] = f"unix://{engine.socket}"
    cluster.launch_agent("w2", *AGENT_FLAGS["w2"], *engine.flags[2:])
    wait_for("its output", lambda: cluster.request("GET", f"/api/v1/pods/{pod['id']}/logs").text == "adopted\n")
    cluster.deploy(PROBE | {"node_pool": "boxes"})

    after = engine.inspect(pod["id"])
    assert (after["Id"], after["State"]["Pid"]) == (before["Id"], before["State"]["Pid"])
    assert pods_on(cluster, "w2") == [pod]
    berth.run("rm", "box", "--wait")
    assert engine.containers() == []


# The agent protocol

class ReleasedAgent:
    """Sends what a released agent sent, and waits for what it was sent."""

    def __init__(self, socket):
        self.socket = socket
        self.revision = 0
        self.log_query = 0
        self.heartbeat = None

    async def send(self, message):
        # These two echo numbers that the server chooses.
        if "revision" in message.get("report", {}):
            message["report"]["revision"] = self.revision
        if "log" in message:
            message["log"]["id"] = self.log_query
        self.heartbeat = message.get("heartbeat", self.heartbeat)
        await self.socket.send(json.dumps(message))

    async def expect(self, frozen):
        if "log" in frozen:
            frozen["log"]["id"] = "<number>"
        found = ["nothing came"]
        while found:
            try:
                message = json.loads(await asyncio.wait_for(self.socket.recv(), PATIENCE))
            except (asyncio.TimeoutError, websockets.ConnectionClosed):
                pytest.fail(f"the agent was not sent {list(frozen)}: {found}")
            assert "refused" not in message, message
            self.revision = message.get("assignment", {}).get("revision", self.revision)
            self.log_query = message.get("log", {}).get("id", self.log_query)
            found = differences(frozen, message)


@pytest.mark.parametrize("frozen, store", frozen_stores("protocol"))
def test_a_released_agent_is_understood_and_sent_what_it_expects(cluster_for, frozen, store):
    cluster, conversation = cluster_for(store), frozen.load(f"protocol/{store}.json")
    start(frozen, cluster, store)

    async def play(agent, phase):
        command = asyncio.create_task(asyncio.to_thread(replay, cluster, [phase["step"]] if "step" in phase else []))
        for entry in phase["messages"]:
            await (agent.send(entry["agent"]) if "agent" in entry else agent.expect(entry["server"]))
        assert await command == []
        wait_for("the reports to show", lambda: replay(cluster, phase["then"]), lambda found: not found)

    async def converse():
        url = f"ws://{cluster.address}{conversation['path']}"
        headers = conversation["headers"]
        async with connect(url, extra_headers=headers, max_queue=None, close_timeout=0) as socket:
            agent = ReleasedAgent(socket)
            greeting, *later = conversation["phases"]
            await play(agent, greeting)
            wait_for("the heartbeat to show", lambda: cluster.get("nodes/w1")["used"]["memory"],
                     lambda memory: memory == agent.heartbeat["used"]["memory"])
            for phase in later:
                await play(agent, phase)

    asyncio.run(converse())


# Routes, commands and keys

@pytest.mark.parametrize("name", ["routes", "commands"])
def test_replies_keep_their_status_and_members(release, cluster, name):
    start(release, cluster)

    assert replay(cluster, release.load(f"answers/{name}.json")["steps"]) == []


def test_the_event_stream_resumes_after_last_event_id(release, cluster):
    start(release, cluster)
    first, second = cluster.events()[:2]

    with cluster.stream("/api/v1/events", {"Last-Event-ID": first["id"]}) as lines:
        data = next(line for line in lines if line.startswith(b"data:"))

    assert json.loads(data.removeprefix(b"data:")) == second


def test_files_are_read_as_they_were(release, berth, cluster):
    release.copy_inputs(berth)

    assert replay(cluster, release.load("answers/offline.json")["steps"]) == []


def test_every_command_takes_its_options(release, berth, cluster):
    """A command names the first word that it does not know, and then does nothing."""
    refusals = {command: berth.refusal(*command.split(), *options.split(), "--no-such-option")
                for command, options in release.load("options.json").items()}

    assert {command: text for command, text in refusals.items() if '"--no-such-option"' not in text} == {}


def test_variables_name_the_server_the_token_and_the_data_directories(berth, cluster):
    berth.env["XDG_DATA_HOME"] = str(berth.directory / "data")
    cluster.in_background("server", "--mode", "master", "--listen", cluster.address, *NO_ENGINE)
    server = berth.directory / "data/berth/server"
    wait_for("the server to start", (server / "address").exists)
    berth.env["BERTH_TOKEN"] = (server / "join.token").read_text().strip()

    cluster.in_background("agent", "--join", cluster.url, "--name", "w1", *NO_ENGINE)

    admin = {"BERTH_TOKEN": (server / "admin.token").read_text().strip()}
    wait_for("the agent to join", lambda: "w1" in berth.run("nodes", env=admin).stdout)
    assert (berth.directory / "data/berth/agent-w1/identity.json").exists()
    berth.run("login", env=admin)
    assert cluster.address in (berth.directory / ".config/berth/login").read_text()
