"""Files of the data directories that are emptied, cut short or deleted, as by a power cut or a slip of the hand."""

import contextlib
import os
import shutil
import signal
import sqlite3
from pathlib import Path

import pytest

from harness import NODE_CPU, NODE_MEMORY, is_alive, wait_for

DAMAGES = {"emptied": lambda file: os.truncate(file, 0),
           "truncated": lambda file: os.truncate(file, file.stat().st_size // 2),
           "deleted": Path.unlink}


def content(file):
    return file.read_bytes() if file.is_file() else file.exists()


def files_in(directory):
    return sorted(path for path in directory.rglob("*") if not path.is_dir())


def snapshot(directory):
    """SQLite makes its index of the log anew whenever it reads a database, and an empty log where there is none."""
    return {file: content(file) for file in files_in(directory)
            if file.name != "berth.db-shm" and (file.name != "berth.db-wal" or content(file))}


def refusal_of(daemon):
    """Starts a daemon that has been killed. Returns its message if it exits, or None once it has connected."""
    seen = len(daemon.output())
    daemon.start()
    wait_for("it to connect or exit", lambda: not daemon.is_running() or "connected to" in daemon.output()[seen:])
    if daemon.is_running():
        return None
    assert daemon.wait() == 1, daemon.output()[seen:]
    return daemon.output()[seen:]


def await_agent(cluster):
    """Runs a new pod, which shows that the agent has acted on the server's whole list."""
    cluster.deploy({"name": "probe", "kind": "batch", "command": ["true"]}, wait=False)
    cluster.await_pods("probe", 1, state="Succeeded")
    cluster.berth.run("rm", "probe")


def start_with_pod(cluster, journal):
    """The pod's deploy is only in the write-ahead log, and what came before it only in the database."""
    cluster.start(workers=1)
    cluster.berth.run("secret", "set", "WORD=kept")
    await_agent(cluster)
    cluster.server.stop()
    cluster.restart_server()
    cluster.deploy(journal.service(first="echo started", ports=[80], secrets=["WORD"], volumes=[{"name": "data"}]))
    return cluster.pods("web")[0]


@pytest.mark.parametrize("damage", DAMAGES)
def test_each_file_is_either_done_without_or_refused_by_name(cluster, journal, tmp_path, damage):
    pod = start_with_pod(cluster, journal)
    server, agent = cluster.server, cluster.agents["w1"]
    files = [(daemon, file) for daemon in (server, agent) for file in files_in(daemon.data)
             if damage == "deleted" or not file.is_fifo()]
    assert {"berth.db-wal", "secret.key", "pod.json", "volume.json"} <= {file.name for _, file in files}
    refused = set()

    for daemon, file in files:
        print(f"{file} is {damage}")
        agent.kill()
        if daemon is server:
            server.kill()
        # The link keeps the very file that a shim holds open.
        kept, original = tmp_path / "kept", content(file)
        os.link(file, kept)
        DAMAGES[damage](file)
        damaged = content(file)
        # A server's own agent is started after the server, which has by then written its certificate.
        scope = server.data / "agent" if file.parent == server.data / "agent" else daemon.data
        before = snapshot(scope)

        def put_back():
            if not file.exists():
                os.link(kept, file)
            if kept.is_file():
                file.write_bytes(original)

        if message := refusal_of(daemon):
            assert str(file) in message and "To recover" in message
            assert snapshot(scope) == before
            refused.add(str(file.relative_to(tmp_path)))
            put_back()
            assert refusal_of(daemon) is None
        if daemon is server:
            agent.start()
        await_agent(cluster)

        cluster.await_pods("web", 1, id=pod["id"], state="Running", restarts=0, ports=pod["ports"])
        assert [volume["state"] for volume in cluster.get("volumes")] == ["present"]
        assert len(journal.entries("web")) == len(journal.alive("web")) == 1
        if content(file) == damaged and not file.name.startswith("berth.db"):
            put_back()
        kept.unlink()

    assert {"server/berth.db-wal", "w1/identity.json"} <= refused
    assert refused <= {"server/berth.db", "server/berth.db-wal", "server/agent/identity.json", "w1/identity.json"}
    cluster.berth.run("rm", "web", "--wait")
    assert not journal.alive("web")


@pytest.mark.parametrize("record", [b"", bytes(600), b"{}"], ids=["empty", "zeros", "no order"])
def test_a_single_server_runs_on_with_a_damaged_pod_record(cluster, journal, record):
    cluster.start_server("single")
    cluster.deploy(journal.service(replicas=2))
    cluster.server.kill()
    damaged = sorted(cluster.server.pods.glob("web-*"))[0]
    (damaged / "pod.json").write_bytes(record)

    cluster.restart_server()
    await_agent(cluster)

    cluster.await_pods("web", 2, healthy=True, restarts=0)
    assert len(journal.entries("web")) == len(journal.alive("web")) == 2
    assert (damaged / "pod.json.damaged").read_bytes() == record
    assert f"{damaged}/pod.json is damaged" in cluster.server.output()


def test_a_batch_that_finished_unseen_and_lost_its_record_does_not_run_again(cluster, journal, tmp_path):
    cluster.start(workers=1)
    agent = cluster.agents["w1"]
    cluster.deploy(journal.program("job", f"until [ -e {tmp_path}/go ]; do sleep 0.05; done", kind="batch"), wait=False)
    wait_for("it to start", lambda: journal.starts("job"))
    agent.kill()
    (tmp_path / "go").touch()
    [ending] = wait_for("it to end", lambda: list(agent.pods.glob("job-*/exit.json")))
    ending.with_name("pod.json").write_text("")

    agent.start()

    cluster.await_pods("job", 1, state="Succeeded")
    assert len(journal.starts("job")) == 1


def test_a_container_with_a_damaged_pod_record_runs_on(engine, cluster, berth):
    cluster.start_server()
    agent = cluster.launch_agent("w1", "--cpu", NODE_CPU, "--memory", NODE_MEMORY, *engine.flags)
    cluster.await_node("w1", runs_containers=True)
    cluster.deploy({"name": "box", "image": engine.image, "command": ["sleep", "600"], "stop_grace": "100ms"})
    [pod] = cluster.pods("box")
    before = engine.inspect(pod["id"])
    agent.kill()
    (agent.pods / pod["id"] / "pod.json").write_text("")

    agent.start()
    await_agent(cluster)

    cluster.await_pods("box", 1, healthy=True, restarts=0)
    assert engine.inspect(pod["id"])["State"]["Pid"] == before["State"]["Pid"]
    berth.run("rm", "box", "--wait")
    assert engine.containers() == []


@pytest.mark.parametrize("ports, starts", [([], 1), ([80], 2)])
def test_a_pod_whose_directory_went_while_no_agent_ran_never_runs_twice(cluster, journal, ports, starts):
    cluster.start(workers=1)
    agent = cluster.agents["w1"]
    cluster.deploy(journal.service(ports=ports))
    agent.kill()
    shutil.rmtree(next(agent.pods.iterdir()))
    try:
        agent.start()
        await_agent(cluster)

        cluster.await_pods("web", 1, healthy=True)
        assert [entry.what for entry in journal.entries("web")] == ["start", "stop", "start"][:2 * starts - 1]
        cluster.berth.run("rm", "web", "--wait")
        assert not journal.alive("web")
    finally:
        for entry in journal.alive("web"):
            os.kill(entry.pid, signal.SIGKILL)


def test_a_lost_identity_is_recovered_as_its_message_says(cluster, journal):
    cluster.start_server("single")
    cluster.deploy(journal.service())
    cluster.server.kill()
    identity = cluster.server.data / "agent/identity.json"
    identity.unlink()
    assert 'write {"format":1} into it' in refusal_of(cluster.server)

    identity.write_text('{"format":1}')
    cluster.restart_server()
    await_agent(cluster)

    assert len(journal.entries("web")) == len(journal.alive("web")) == 1


def test_a_damaged_database_is_recovered_as_its_message_says(cluster, berth, journal, tmp_path):
    cluster.start_server("single")
    cluster.deploy(journal.service())
    berth.run("cluster", "backup", "backup")
    token = cluster.token("admin")
    cluster.server.stop()
    os.truncate(cluster.server.data / "berth.db", 0)
    assert "berth.db* away and start with --restore" in refusal_of(cluster.server)

    for file in cluster.server.data.glob("berth.db*"):
        file.rename(tmp_path / file.name)
    cluster.start_server("single", "--restore", "backup")
    await_agent(cluster)

    assert cluster.token("admin") == token
    assert is_alive(journal.starts("web")[0].pid) and len(journal.entries("web")) == 1


def test_a_server_goes_on_without_lost_commits_only_when_told_to(cluster):
    cluster.start_server()
    cluster.server.stop()
    cluster.restart_server()
    cluster.deploy({"name": "late", "command": ["true"], "replicas": 0}, wait=False)
    cluster.server.kill()
    (cluster.server.data / "berth.db-wal").unlink()
    count = cluster.server.data / "berth.db-commits"
    assert f"delete {count}" in refusal_of(cluster.server)

    count.unlink()
    cluster.restart_server()

    assert cluster.get("deployments") == []


@pytest.mark.parametrize("script", ["", "PRAGMA journal_mode = WAL",
                                    "PRAGMA journal_mode = WAL; PRAGMA application_id = 0x42727468; "
                                    "CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID"],
                         ids=["an empty file", "no table", "no records"])
def test_a_first_start_that_crashed_can_be_repeated(cluster, tmp_path, script):
    (tmp_path / "server").mkdir()
    (tmp_path / "server/server.lock").touch()
    with contextlib.closing(sqlite3.connect(tmp_path / "server/berth.db")) as database:
        database.executescript(script)

    cluster.start_server("single")

    await_agent(cluster)
