"""`berth exec`, in processes and containers."""

import fcntl
import os
import pty
import random
import struct
import subprocess
import termios

import pytest

from container_node import IDLE
from harness import PATIENCE, wait_for


@pytest.fixture(params=["process", "container"])
def pod(request, berth):
    """The cluster, with a healthy pod of `app`."""
    if request.param == "container":
        node = request.getfixturevalue("node")
        node.start()
        node.deploy("app", IDLE, env={"MODE": "test"})
        cluster = node.cluster
    else:
        cluster = request.getfixturevalue("cluster")
        cluster.start(workers=1)
        cluster.deploy({"name": "app", "command": IDLE, "env": {"MODE": "test"}}, wait=False)
    cluster.await_pods("app", 1, healthy=True)
    return cluster


def start(berth, *words, **streams):
    return subprocess.Popen([berth.binary, "exec", *words], env=berth.env, **streams)


def test_a_command_has_the_pods_variables_its_own_streams_and_a_status(berth, pod):
    done = berth.run("exec", "app", "--", "sh", "-c", "echo $MODE; echo oops >&2; cat; exit 7", "hunter2", status=7)

    assert (done.stdout, done.stderr) == ("test\n", "oops\n")
    [event] = pod.events(type="pod_exec")
    assert event["message"] == 'the token "admin" ran "sh" with 3 arguments'
    missing = berth.run("exec", "app", "--", "no-such-program", status=None)
    assert missing.returncode != 0 and "no-such-program" in missing.stdout + missing.stderr


def test_bytes_pass_unchanged_in_both_directions_past_the_window(berth, pod, tmp_path):
    data = random.Random(1).randbytes(3 << 20)
    (tmp_path / "data").write_bytes(data)

    with (tmp_path / "data").open("rb") as file:
        from_file = start(berth, "-i", "app", "--", "cat", stdin=file, stdout=subprocess.PIPE)
        assert from_file.communicate(timeout=PATIENCE)[0] == data
    from_pipe = start(berth, "-i", "app", "--", "cat", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert from_pipe.communicate(data, timeout=PATIENCE)[0] == data


def test_a_terminal_has_its_size_takes_keys_and_is_restored(berth, pod):
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 31, 97, 0, 0))
    os.set_blocking(ours, False)
    before = termios.tcgetattr(theirs)
    script = "trap 'exit 9' INT; while :; do stty size; sleep 0.1; done"
    client = start(berth, "-it", "app", "--", "sh", "-c", script, stdin=theirs, stdout=theirs)
    seen = bytearray()

    def read():
        try:
            seen.extend(os.read(ours, 4096))
        except BlockingIOError:
            pass
        return seen

    try:
        wait_for("the size", read, lambda text: b"31 97" in text)
        os.write(ours, b"\x03")
        assert client.wait(PATIENCE) == 9
        assert termios.tcgetattr(theirs) == before
    finally:
        client.kill()
        os.close(ours)
        os.close(theirs)


def test_a_command_is_killed_when_its_client_goes_and_the_pod_is_not(berth, pod):
    client = start(berth, "app", "--", "sh", "-c", "echo $$; sleep 600", stdout=subprocess.PIPE, text=True)
    pid = client.stdout.readline().strip()
    client.kill()
    client.communicate()

    wait_for("the command to die", lambda: berth.run("exec", "app", "--", "grep", "-q", "sleep", f"/proc/{pid}/cmdline",
                                                     status=None).returncode)
    pod.await_pods("app", 1, healthy=True, restarts=0)


def test_it_needs_a_token_that_may_write_for_as_long_as_it_runs(berth, cluster):
    cluster.start(workers=1)
    cluster.deploy({"name": "app", "command": IDLE, "update": {"min_healthy": 0}})
    reader, admin = (berth.json("token", "create", "--role", role, "--name", role + "-2")["token"]
                     for role in ("read", "admin"))

    assert "read-only" in berth.refusal("exec", "app", "--token", reader, "--", "true")
    assert cluster.events(type="pod_exec") == []
    client = start(berth, "app", "--token", admin, "--", "sleep", "600", stderr=subprocess.PIPE, text=True)
    assert '"admin-2"' in cluster.await_event(type="pod_exec")["message"]
    berth.run("token", "revoke", "admin-2")
    assert "revoked" in client.communicate(timeout=PATIENCE)[1]
