"""Pods that nest directories, fill the disk, freeze their shims or leave processes behind."""

import contextlib
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from harness import is_alive, wait_for

NEST = """
import os, time
for _ in range(16000):
    os.mkdir("d")
    os.chdir("d")
os.chdir(os.environ["BERTH_WORK_DIR"])
open("done", "w").close()
time.sleep(600)
"""


@pytest.fixture
def agent(cluster):
    cluster.start(workers=1)
    return cluster.agents["w1"]


@pytest.fixture
def small_disk(mount_small_disk):
    """Where the agent keeps its data. Ask for it before `cluster`."""
    return mount_small_disk("w1", "1m")


def fill(disk):
    with pytest.raises(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def pids_in(file):
    return [int(word) for word in file.read_text().split()] if file.exists() else []


def end(pids):
    for pid in filter(is_alive, pids):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def peak_memory(daemon):
    """A list of one number of bytes, or of none once it has exited."""
    lines = Path(f"/proc/{daemon.process.pid}/status").read_text().splitlines()
    return [int(line.split()[1]) << 10 for line in lines if line.startswith("VmHWM:")]


def test_a_tree_16000_deep_is_measured_and_removed(small_disk, cluster, agent):
    """In memory, since some disks take a minute to free that many directories."""
    cluster.deploy({"name": "deep", "command": [sys.executable, "-c", NEST]}, wait=False)
    wait_for("the tree", lambda: list(agent.pods.glob("deep-*/work/done")))
    # A new agent measures at once. The limit protects the machine from one that would take gigabytes.
    agent.kill()
    sanitized = b"__asan_init" in cluster.berth.binary.read_bytes()
    if not sanitized:  # AddressSanitizer cannot start under a limit.
        agent.command = ["prlimit", f"--data={1 << 30}", *agent.command]
    agent.start()
    cluster.deploy({"name": "probe", "command": ["sleep", "600"]})

    cluster.berth.run("rm", "deep", "--wait")

    wait_for("the tree to go", lambda: not os.listdir(agent.data / "trash"))
    peaks = peak_memory(agent)
    agent.process.terminate()  # It waits for the measurement.
    wait_for("it to exit", lambda: peaks.extend(peak_memory(agent)) or not agent.is_running())
    assert agent.wait() == 0
    assert sanitized or max(peaks) < 128 << 20


@pytest.mark.parametrize("watched", [True, False], ids=["agent running", "agent away"])
def test_a_batch_that_exits_0_on_a_full_disk_succeeds_once(small_disk, cluster, agent, journal, tmp_path, watched):
    # Without limits, since the record of a cgroup is deleted as the run ends, which would make room.
    job = journal.program("job", f"until [ -e {tmp_path}/go ]; do sleep 0.05; done", kind="batch")
    cluster.deploy(job | {"resources": {"cpu": 0, "memory": 0}}, wait=False)
    cluster.await_pods("job", 1, healthy=True)
    [shim] = pids_in(next(agent.pods.glob("job-*/shim.pid")))
    if not watched:
        agent.kill()
    fill(small_disk)

    (tmp_path / "go").touch()
    wait_for("the run to end", lambda: not is_alive(shim))
    if not watched:
        agent.start()

    cluster.await_pods("job", 1, state="Succeeded", restarts=0)
    assert len(journal.starts("job")) == 1 and not cluster.events(type="pod_crashed")


@pytest.mark.parametrize("harm", ["directory deleted", "shim stopped", "shim stopped again and again"])
def test_a_pod_is_killed_after_its_grace_whatever_became_of_its_shim(cluster, agent, journal, tmp_path, harm):
    loop = "kill -STOP $PPID" if harm == "shim stopped again and again" else ":"
    script = f"trap '' TERM; setsid sleep 600 & echo $PPID $$ $! >{tmp_path}/pids; while {loop}; do sleep 0.01; done"
    cluster.deploy(journal.program("web", script, stop_grace="500ms"))
    pids = wait_for("its processes", lambda: pids_in(tmp_path / "pids"))
    try:
        if harm == "directory deleted":
            shutil.rmtree(next(agent.pods.iterdir()))
        else:
            os.kill(pids[0], signal.SIGSTOP)

        cluster.berth.run("rm", "web", "--wait")

        wait_for("its processes to die", lambda: not any(map(is_alive, pids)))
        assert not list(agent.pods.iterdir())
    finally:
        end(pids)


@pytest.mark.parametrize("command, timeout, agent_dies", [
    ("timeout 50 sh -c 'echo $PPID $$ >>{0}; exec sleep 52'; true", "500ms", False),
    ("setsid env -i sleep 52 & echo $! >>{0}", "10s", False),
    ("setsid sleep 52 & echo $$ $! >>{0}; wait", "40s", True),
], ids=["times out", "passes", "loses its agent"])
def test_a_check_leaves_nothing_behind(cluster, agent, journal, tmp_path, command, timeout, agent_dies):
    file = tmp_path / "pids"
    cluster.deploy(journal.service(healthcheck={"command": command.format(file), "timeout": timeout}), wait=False)
    pids = wait_for("a check", lambda: pids_in(file))
    try:
        if agent_dies:
            agent.kill()

        wait_for("its processes to die", lambda: not any(map(is_alive, pids)))
        assert journal.alive("web")
    finally:
        agent.kill()
        end(pids_in(file))


def test_a_start_on_a_full_disk_is_no_crash_and_is_tried_again(small_disk, cluster, agent, journal):
    fill(small_disk)
    cluster.deploy(journal.program("job", "exit 0", kind="batch", retries=0), wait=False)
    wait_for("the reason", lambda: cluster.pods("job"), lambda pods: "No space left" in str(pods))

    (small_disk / "filler").unlink()

    cluster.await_pods("job", 1, state="Succeeded")
    assert len(journal.starts("job")) == 1 and not cluster.events(type="pod_crashed")
