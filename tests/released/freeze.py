#!/usr/bin/python3
"""Records what a release stores and answers, for tests/e2e/test_released.py.

Usage: freeze.py BERTH FOLDER, as root. FOLDER must hold `inputs/`; see README.md.
"""

import asyncio
import base64
import contextlib
import json
import math
import os
import re
import signal
import sqlite3
import stat
import sys
import tempfile
import time
from pathlib import Path

import websockets
import yaml

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

import steps  # noqa: E402
from engine import Engine  # noqa: E402
from etcd import Etcd, Servers  # noqa: E402
from frozen import shape_of  # noqa: E402
from harness import Berth, wait_for  # noqa: E402
from released import AGENT_FLAGS, MACHINE_FLAGS, NO_ENGINE, Release, local_values, perform, seconds_of  # noqa: E402

BINARY, RELEASE = Path(sys.argv[1]).resolve(), Release(Path(sys.argv[2]).resolve())
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
# Members that depend on the machine, the port or the timing of one run.
UNSTABLE = {"leader", "servers", "placement_us", "instruction_set", "revision", "term", "failures", "age_seconds"}


@contextlib.contextmanager
def new_cluster():
    with tempfile.TemporaryDirectory() as directory:
        berth = Berth(BINARY, Path(directory))
        berth.env = {name: berth.env[name]
                     for name in ("HOME", "DOCKER_HOST", "BERTH_NAMES")} | {"PATH": "/usr/bin:/bin"}
        RELEASE.copy_inputs(berth)
        with contextlib.closing(Etcd(berth.directory)) as etcd, contextlib.closing(Servers(berth, etcd)) as cluster:
            yield cluster


# Writing the files

def layout(value, indent=""):
    """JSON that is broken into lines only where one would be long."""
    text = json.dumps(value, ensure_ascii=False)
    if len(text) <= 600 or not isinstance(value, (dict, list)):
        return text
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + layout(item, inner) for item in value) + "]"
    return "{\n" + ",\n".join(f"{inner}{json.dumps(key)}: {layout(item, inner)}" for key, item in value.items()) + "}"


def save(name, value):
    if name.endswith(".json"):
        value = layout(value) + "\n"
    elif name.endswith(".yaml"):
        value = "".join(f"{key}: {yaml.safe_dump(entry, **ONE_LINE)}" for key, entry in value.items())
    path = RELEASE.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(value, encoding="utf-8")


def _represent_text(dumper, text):
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style='"' if "\n" in text else None)


ONE_LINE = {"default_flow_style": True, "width": math.inf, "allow_unicode": True, "sort_keys": False}
yaml.SafeDumper.add_representer(str, _represent_text)


def save_directory(name, cluster, directory):
    """Leaves out the database, which is saved as SQL, and the files that name this machine's processes and cgroups."""
    listing = {}
    for path in sorted(directory.rglob("*")):
        if path.name.startswith("berth.db") or path.name in ("pid", "shim.pid", "cgroups"):
            continue
        entry = {"type": "directory" if path.is_dir() else "fifo" if path.is_fifo() else "file",
                 "mode": f"{stat.S_IMODE(path.stat().st_mode):o}"}
        if path.is_file():
            entry["text"] = path.read_text(encoding="utf-8")
            for placeholder, value in local_values(cluster, directory).items():
                entry["text"] = entry["text"].replace(value, placeholder)
        listing[str(path.relative_to(directory))] = entry
    save(name, listing)


def save_database(name, path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        lines = [f"PRAGMA {pragma} = {database.execute(f'PRAGMA {pragma}').fetchone()[0]};"
                 for pragma in ("application_id", "user_version", "journal_mode")]
        save(name, "\n".join([*lines, *database.iterdump()]) + "\n")


def masked(value, clock=math.inf):
    """Puts placeholders for what would differ in another run: unstable members, and times after `clock`."""
    if isinstance(value, list):
        return [masked(item, clock) for item in value]
    if isinstance(value, dict):
        unstable = UNSTABLE | ({"used", "utilisation"} if value.get("role") == "master" else set())
        if "cluster" in value:
            unstable |= {"version"}  # In a status, it is the number of the release.
        return {key: shape_of(item) if key in unstable else masked(item, clock) for key, item in value.items()}
    is_late = isinstance(value, str) and TIMESTAMP.fullmatch(value) and seconds_of(value) >= clock
    return shape_of(value) if is_late else value


# Making the cluster

def start_server(cluster, *flags):
    cluster.launch_server("--mode", "master", "--listen", cluster.address, "--config", "config.yaml", *MACHINE_FLAGS,
                          *NO_ENGINE, *flags)
    cluster.await_server()


def populate(cluster, engine):
    """Returns the tokens that it made: an admin's, a reader's and a revoked one."""
    berth = cluster.berth
    start_server(cluster)
    for name, flags in AGENT_FLAGS.items():
        cluster.launch_agent(name, *flags, *(engine.flags if name == "w2" else []))
        cluster.await_node(name, status="Ready", runs_containers=name == "w2")
    tokens = [berth.json("token", "create", "--role", role, "--name", name)["token"]
              for role, name in [("admin", "deployer"), ("read", "wall"), ("admin", "revoked")]]
    berth.run("token", "revoke", "revoked")
    berth.run("secret", "set", "PASSWORD", "for every project")
    berth.run("secret", "set", "shop/API_KEY", "for the shop")
    berth.run("deploy", "cluster.yaml", status=2)
    for name in ("web", "box"):
        cluster.await_pods(name, 2 if name == "web" else 1, healthy=True)
    cluster.await_pods("doomed", 1, state="Failed")
    berth.run("stop", "paused")
    cluster.await_pods("paused", 1, state="Stopped")

    web = next(yaml.safe_load_all((berth.directory / "cluster.yaml").read_text()))
    for release in ("2", "3"):
        wait_for("the update", lambda: cluster.get(steps.WEB)["rollout"] == "complete")
        cluster.deploy(web | {"env": web["env"] | {"RELEASE": release}})
    sleeper = {"command": ["sleep", "600"], "node_pool": "apps", "update": {"min_healthy": "0s"}}
    cluster.deploy(sleeper | {"name": "gone", "node_preference": "w1", "volumes": [{"name": "kept"}]})
    berth.run("rm", "gone", "--wait")
    # It uses memory that it has not asked for, which gives heartbeats something to report.
    hungry = ["python3", "-c", "import time; held = b'x' * 200_000_000; time.sleep(600)"]
    cluster.deploy(sleeper | {"name": "roamer", "node_preference": "w3", "command": hungry})
    berth.run("pod", "migrate", cluster.pods("roamer")[0]["id"], "--target", "w1")
    cluster.await_rest("roamer")
    crash(cluster, "roamer")

    berth.run("node", "label", "w3", "zone=a", "rack=r3")
    berth.run("node", "cordon", "w3")
    berth.run("node", "drain", "w4", "--wait")
    cluster.agents["w5"].kill()
    short, long = {"not_ready_after": "2s", "dead_after": "2s"}, {"not_ready_after": "90m", "dead_after": "150m"}
    cluster.request("POST", "/api/v1/cluster/config", {"liveness": short})
    cluster.await_node("w5", status="Dead")
    cluster.request("POST", "/api/v1/cluster/config", {"liveness": long})
    berth.run("cluster", "config", "set", "scheduler.weights.cpu", "0.45")
    berth.run("cluster", "backup", RELEASE.folder / "cluster.backup")
    # A server that is restored from the backup has to ask the agent what this pod is.
    cluster.deploy(sleeper | {"name": "late", "node_preference": "w1"})
    time.sleep(1)
    return tokens


def program_of(cluster, deployment):
    pod = cluster.pods(deployment, node="w1", state="Running")[0]
    return pod, cluster.agents["w1"].pods / pod["id"]


def crash(cluster, deployment):
    """Kills the program of a pod on w1, waits for its restart, and returns what its shim wrote."""
    pod, directory = program_of(cluster, deployment)
    os.kill(int((directory / "pid").read_text()), signal.SIGKILL)
    ending = wait_for("the shim's record", lambda: [file.read_text() for file in directory.glob("exit.json")])[0]
    cluster.await_pods(deployment, 1, restarts=pod["restarts"] + 1, healthy=True)
    return ending


def save_stores(cluster, engine):
    berth = cluster.berth
    berth.run("login", cluster.url)
    save_directory("login.yaml", cluster, berth.directory / ".config")
    container = engine.inspect(cluster.pods("box")[0]["id"])
    labels = {key: value for key, value in container["Config"]["Labels"].items() if key.startswith("berth.")}
    save("container.json", {"name": container["Name"], "labels": labels})
    for volume in (cluster.agents["w1"].data / "volumes").glob("*/data"):
        (volume / "orders.txt").write_text("kept\n")

    cluster.server.stop()
    for agent in cluster.agents.values():
        agent.kill()
    save_database("sqlite.sql", cluster.server.data / "berth.db")
    save_directory("server.yaml", cluster, cluster.server.data)
    for name in ("w1", "w2"):
        save_directory(f"agent-{name}.yaml", cluster, cluster.agents[name].data)


def save_etcd():
    """Restores the backup into etcd, and writes enough that the log is folded into a base."""
    with new_cluster() as cluster:
        cluster.etcd.start(1)
        start_server(cluster, "--store", cluster.etcd.url, "--restore", RELEASE.folder / "cluster.backup")
        ballast = {"name": "ballast", "command": "true", "replicas": 0, "env": {"A": "x" * 100_000}}
        while not any("/base/" in key for key in cluster.etcd.contents()):
            cluster.deploy(*(ballast | {"name": f"ballast{number}"} for number in range(4)), wait=False)
            for number in range(4):
                cluster.berth.run("rm", f"ballast{number}")
        cluster.berth.run("node", "label", "w3", "written=after the base")
        cluster.server.stop()
        save("etcd.yaml", {key: {"base64": base64.b64encode(value).decode()} if re.search("/(base|log)/", key)
                           else {"text": value.decode()} for key, value in cluster.etcd.contents().items()})
        save_directory("etcd-server.yaml", cluster, cluster.server.data)


# Recording answers

def record(cluster, asked, keep, clock=None):
    return [step | {"answer": keep(perform(cluster, step, clock))} for step in asked]


def members_only(answer):
    return answer | {"reply": shape_of(answer["reply"])}


def save_state(store, clock, tokens):
    runs = []
    for delay in (0, 120):  # The second run shows up any answer that depends on how soon it is asked for.
        with new_cluster() as cluster:
            RELEASE.start_server(cluster, store, clock + delay)
            asked = steps.stored_state(cluster, tokens)
            runs.append(record(cluster, asked, lambda answer: masked(answer, clock), clock))
    assert runs[0] == runs[1], f"add to UNSTABLE what differs in {[(a, b) for a, b in zip(*runs) if a != b]}"
    save(f"answers/{store}.json", {"clock": clock, "steps": runs[0]})


def save_sessions(clock):
    for name, make_steps in [("routes", steps.routes), ("commands", steps.client_commands)]:
        with new_cluster() as cluster:
            RELEASE.start_server(cluster, "sqlite", clock)
            asked = make_steps(cluster.pods("web")[0]["id"], cluster.pods("roamer")[0]["id"])
            save(f"answers/{name}.json", {"clock": clock, "steps": record(cluster, asked, members_only)})
    with new_cluster() as cluster:
        recorded = record(cluster, steps.FILE_COMMANDS, masked) + record(cluster, steps.OFFLINE_COMMANDS, members_only)
        save("answers/offline.json", {"steps": recorded})


def command_lines(berth, words=()):
    """For this command and each one under it, every option as --help spells it, with a value where it takes one."""
    options, positionals, commands = [], [], []
    section = ""
    for line in berth.run(*words, "--help").stdout.splitlines():
        if not line.startswith(" "):
            section = line
        elif not line.startswith("   ") and section not in ("Examples:", "To start:"):
            names, *rest = re.split(r"\s{2,}", line.strip())[0].replace(", ", ",").split()
            if section == "Options:":
                options += [f"{name} x" if rest else name for name in names.split(",")
                            if name not in ("-h", "--help", "--version")]
            elif section == "Positionals:":
                positionals.append("x")
            else:
                commands += names.split(",")
    found = {" ".join(words): " ".join(positionals + options)}
    for name in commands:
        found |= command_lines(berth, (*words, name))
    return found


# Recording the agent protocol

class Recorder:
    """Relays one agent's WebSocket to a server, and keeps the messages."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.opening = None
        self.messages = []
        self.assignment = None

    async def relay(self, agent, path):
        headers = {name: agent.request_headers[name] for name in ("authorization", "berth-agent")}
        self.opening = {"path": path, "headers": headers}

        async def forward(sender, source, sink):
            with contextlib.suppress(websockets.ConnectionClosed):
                async for text in source:
                    self.messages.append((sender, json.loads(text)))
                    await sink.send(text)
            await sink.close()

        async with websockets.connect(f"ws://{self.cluster.address}{path}", extra_headers=headers) as server:
            await asyncio.gather(forward("agent", agent, server), forward("server", server, agent))

    def has_heartbeat(self):
        return any("heartbeat" in message for _, message in self.messages)

    def take(self):
        """The messages so far, without empty ones, repeated assignments, or any heartbeat but the last."""
        taken, self.messages = self.messages, []
        kept = []
        for index, (sender, message) in enumerate(taken):
            if sender == "server":
                message = masked(message)
            superseded = "heartbeat" in message and any("heartbeat" in later for _, later in taken[index + 1:])
            if message and message != self.assignment and not superseded:
                kept.append({sender: message})
            if "assignment" in message:
                self.assignment = message
        return kept


async def record_conversation(cluster, data, actions, clock):
    """Connects the real agent w1 through a Recorder. An action is a command's step, or a function of the cluster."""
    recorder = Recorder(cluster)
    phases = []
    async with websockets.serve(recorder.relay, "127.0.0.1", 0, compression=None) as relay:
        agent = cluster.launch_agent("w1", *AGENT_FLAGS["w1"], data=data,
                                     url=f"http://127.0.0.1:{relay.sockets[0].getsockname()[1]}")
        for action in [None, *actions]:
            phase = {}
            if isinstance(action, dict):
                phase["step"] = action | {"answer": await asyncio.to_thread(perform, cluster, action)}
            elif action:
                await asyncio.to_thread(action, cluster)
            if not phases:
                await asyncio.to_thread(wait_for, "a heartbeat", recorder.has_heartbeat)
            await asyncio.sleep(3)
            views = [steps.request("GET pods?node=w1"), steps.request("GET volumes")]
            phases.append(phase | {"messages": recorder.take(),
                                   "then": record(cluster, views, lambda answer: masked(answer, clock))})
        agent.kill()
    return {"clock": clock, **recorder.opening, "phases": phases}


def save_conversations(data, clock):
    """The pods under `data` must still be running. The last conversation stops them."""
    with contextlib.ExitStack() as clusters:  # Closing a cluster kills its agents' pods.
        for store in ("backup", "etcd", "sqlite"):
            cluster = clusters.enter_context(new_cluster())
            RELEASE.start_server(cluster, store, clock)
            actions = [] if store != "sqlite" else [
                steps.command(f"logs {cluster.pods('web')[0]['id']} --tail 5"),
                lambda cluster: save("exit.json", json.loads(crash(cluster, "late"))),
                steps.command("rm web --volumes"),
                steps.command("node rm w1 --force")]
            save(f"protocol/{store}.json", asyncio.run(record_conversation(cluster, data, actions, clock)))
            cluster.server.stop()


def main():
    with contextlib.closing(Engine()) as engine, new_cluster() as cluster:
        engine.open()
        save("options.json", command_lines(cluster.berth))
        tokens = [*populate(cluster, engine), cluster.token("admin"), cluster.token("join")]
        save_stores(cluster, engine)
        save_etcd()
        clock = math.ceil(time.time())
        save_conversations(cluster.agents["w1"].data, clock)
    for store in ("sqlite", "backup", "etcd"):
        save_state(store, clock, tokens)
    if (early := RELEASE.folder / "early.sql").exists():
        last_written = max(map(int, re.findall(r'"at":(\d+)', early.read_text())))
        save_state("early", last_written // 1000 + 60, ["berth_admin_of_this_test", "berth_join_of_this_test"])
    save_sessions(clock)


if __name__ == "__main__":
    main()
