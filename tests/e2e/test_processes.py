"""Process pods on a real machine: without root, under limits, and across restarts of their agent."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import NODE_CPU, NODE_MEMORY, cgroups_of, is_alive, wait_for

NO_LIMITS = "cannot set limits"
LOG_FILE_BYTES = 8 << 20
IDLE = "exec sleep 600"
# One child leaves the pod's session. The other also loses its parent and its environment.
SCATTER = "setsid sleep 600 & echo $! >child; (setsid env -i sleep 600 & echo $! >orphan); wait"

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can make cgroups everywhere")


def spec(name, script, cpu=0.5, memory="64m", **fields):
    return {"name": name, "command": script, "resources": {"cpu": cpu, "memory": memory}, **fields}


def dir_of(agent, name):
    return wait_for(f"the directory of {name}", lambda: list(agent.pods.glob(f"{name}-*")))[0]


def pid_in(file):
    return int(wait_for(file, lambda: file.read_text() if file.exists() else "", lambda text: text.endswith("\n")))


def await_death(*pids):
    wait_for("processes to die", lambda: list(filter(is_alive, pids)), lambda living: not living)


def remove(cluster, agent, name):
    cluster.berth.run("rm", name)
    wait_for(f"{name} to go", lambda: not list(agent.pods.glob(f"{name}-*")))


def start_agent(cluster, wrapper, data=None):
    """Starts a server, and an agent by way of the command `wrapper`, which is given the agent's arguments."""
    cluster.start_server()
    agent = cluster.launch_agent("w1", "--cpu", NODE_CPU, "--memory", NODE_MEMORY, command=wrapper, data=data)
    cluster.await_node("w1", status="Ready")
    return agent


@pytest.fixture
def agent(cluster):
    cluster.start(workers=1)
    return cluster.agents["w1"]


@pytest.fixture
def rootless(cluster):
    """An agent of `nobody`, or of whoever runs the tests if that is not root."""
    with tempfile.TemporaryDirectory() as home:  # Other users cannot reach pytest's directories, nor perhaps the build.
        command = [shutil.copy(cluster.berth.binary, home)]
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(home, nobody.pw_uid, nobody.pw_gid)
            command[:0] = ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
        cluster.berth.env["DOCKER_HOST"] = f"unix://{home}/no-engine.sock"
        agent = start_agent(cluster, command, Path(home, "data"))
        yield agent
        agent.cut_power()


@pytest.fixture
def limiting(cluster, agent):
    """An agent that has been seen to set limits."""
    cluster.deploy(spec("probe", "true", kind="batch"))
    if NO_LIMITS in agent.output():
        pytest.skip(f"this machine gives no cgroups: {agent.output()}")
    return agent


def test_without_root_a_pod_starts_restarts_and_is_adopted(cluster, rootless):
    cluster.deploy(spec("web", IDLE))
    pod = dir_of(rootless, "web")
    first = pid_in(pod / "pid")
    assert Path(f"/proc/{first}").stat().st_uid != 0

    os.kill(first, signal.SIGKILL)
    cluster.await_pods("web", 1, healthy=True, restarts=1)
    second = pid_in(pod / "pid")
    rootless.kill()
    rootless.start()
    cluster.deploy(spec("probe", IDLE))

    assert pid_in(pod / "pid") == second and is_alive(second)
    remove(cluster, rootless, "web")
    assert not is_alive(second)


def test_without_root_a_stop_leaves_no_grandchild(cluster, rootless):
    cluster.deploy(spec("web", SCATTER))
    pids = [pid_in(dir_of(rootless, "web") / file) for file in ("pid", "work/child", "work/orphan")]

    remove(cluster, rootless, "web")

    assert not list(filter(is_alive, pids))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can run an agent as a user that surely has no cgroup")
def test_without_root_the_agent_says_once_what_it_cannot_do(cluster, rootless):
    cluster.deploy(spec("web", IDLE, replicas=3))

    [notice] = [line for line in rootless.output().splitlines() if NO_LIMITS in line]
    assert "this agent is not root: a process cannot run as another user" in notice


@needs_root
@pytest.mark.parametrize("script", ["exec tail /dev/zero", "tail /dev/zero; exit"])
def test_a_pod_above_its_memory_is_killed(cluster, limiting, script):
    # The ulimit protects the machine in case the cgroup's limit does not work.
    cluster.deploy(spec("hog", f"ulimit -v 1000000; {script}", restart="never"), wait=False)

    [pod] = cluster.await_pods("hog", 1, state="Failed")

    assert pod["reason"] == "killed for using more than its 64 MiB of memory"


@needs_root
@pytest.mark.parametrize("cpu, quota", [(1.5, "150000"), ("1m", "1000")])
def test_the_program_has_a_cpu_quota_and_its_shim_has_none(cluster, limiting, cpu, quota):
    cluster.deploy(spec("web", IDLE, cpu=cpu, user="nobody"))
    pod = dir_of(limiting, "web")
    program, cgroups = pid_in(pod / "pid"), cgroups_of(pod)

    [file] = [file for cgroup in cgroups for file in (cgroup / "cpu.max", cgroup / "cpu.cfs_quota_us") if file.exists()]
    assert file.read_text().split()[0] == quota
    assert {(cgroup / "cgroup.procs").read_text() for cgroup in cgroups} == {f"{program}\n"}


@needs_root
@pytest.mark.parametrize("end", ["stop", "agent restart", "killed shim", "both killed", "power cut"])
def test_a_runs_cgroup_and_its_processes_are_removed_when_it_ends(cluster, limiting, end):
    cluster.deploy(spec("web", SCATTER))
    pod = dir_of(limiting, "web")
    orphan, cgroups = pid_in(pod / "work/orphan"), cgroups_of(pod)
    assert cgroups and all(map(Path.exists, cgroups))

    if end in ("agent restart", "both killed"):
        limiting.kill()
    if end in ("killed shim", "both killed"):
        os.kill(pid_in(pod / "shim.pid"), signal.SIGKILL)
    if not limiting.is_running():
        limiting.start()
    if end in ("stop", "agent restart"):
        remove(cluster, limiting, "web")
    if end == "power cut":
        limiting.cut_power()

    wait_for("the cgroups to go", lambda: not any(map(Path.exists, cgroups)))
    await_death(orphan)


def test_a_noisy_pods_logs_stay_bounded(cluster, agent):
    cluster.deploy(spec("noisy", f"yes | head -c {5 * LOG_FILE_BYTES}; echo last; echo $$ >done; {IDLE}"))
    pod = dir_of(agent, "noisy")
    pid_in(pod / "work/done")
    remove(cluster, agent, "noisy")

    files = sorted((agent.data / "logs" / pod.name).iterdir())

    assert [file.name for file in files] == ["output.log", "output.log.1"]
    assert all(file.stat().st_size <= LOG_FILE_BYTES for file in files)
    assert files[0].read_bytes().endswith(b"last\n")


def test_the_server_learns_how_a_pod_ended_while_its_agent_was_away(cluster, agent):
    cluster.deploy(spec("web", "until [ -e go ]; do sleep 0.05; done; exit 42", restart="never"))
    pod = dir_of(agent, "web")
    shim = pid_in(pod / "shim.pid")
    agent.kill()
    (pod / "work/go").touch()
    await_death(shim)

    agent.start()

    cluster.await_pods("web", 1, state="Failed", reason="exited with status 42")


def test_a_reused_process_id_is_not_taken_for_a_pod(cluster, agent):
    cluster.deploy(spec("web", f"echo $$ >>starts; {IDLE}"))
    pod = dir_of(agent, "web")
    agent.cut_power()
    # Like a shim, it leads a session.
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as stranger:
        try:
            for file in ("pid", "shim.pid"):
                (pod / file).write_text(f"{stranger.pid}\n")

            agent.start()

            wait_for("the pod to start again", lambda: len((pod / "work/starts").read_text().split()) == 2)
            remove(cluster, agent, "web")
            assert stranger.poll() is None
        finally:
            stranger.kill()


def test_pods_outlive_the_nursery_and_new_ones_still_start(cluster, agent):
    cluster.deploy(spec("old", IDLE))
    shim = pid_in(dir_of(agent, "old") / "shim.pid")
    nursery = int(Path(f"/proc/{shim}/stat").read_text().rpartition(")")[2].split()[1])
    assert Path(f"/proc/{nursery}/comm").read_text() == "berth-nursery\n"
    os.kill(nursery, signal.SIGKILL)
    await_death(nursery)

    cluster.deploy(spec("new", IDLE))

    assert is_alive(shim)
    assert [pod["restarts"] for pod in cluster.pods()] == [0, 0]
