"""End-to-end tests. To run some by hand: BERTH=build/release/berth /usr/bin/python3 -m pytest tests/e2e -k drain"""

import contextlib
import os
import subprocess
from pathlib import Path

import pytest

from container_node import Node
from engine import Engine, why_unavailable
from etcd import Etcd, Servers, why_no_etcd
from harness import ROOT, Berth, Cluster
from journal import Journal
from network import Lan
from workers import Workers


@pytest.fixture
def berth(tmp_path):
    binary = Path(os.environ.get("BERTH", ROOT / "build/release/berth")).resolve()
    assert binary.is_file(), f"{binary} is missing: build it, or set BERTH"
    return Berth(binary, tmp_path)


def _with_teardown(cluster):
    yield cluster
    cluster.close()
    logs = cluster.logs()
    for name, text in logs.items():
        print(f"--- {name}\n{text}")  # pytest shows this only for a test that failed.
    # A daemon that a sanitizer stops just before the test kills it would otherwise go unnoticed.
    assert not [name for name, text in logs.items() if "Sanitizer" in text or "runtime error:" in text]


@pytest.fixture
def cluster(berth):
    """A Cluster with nothing running yet. The `berth` fixture's commands go to its server."""
    yield from _with_teardown(Cluster(berth))


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path / "journal")


@pytest.fixture
def engine():
    """A container engine. List it before `cluster`, so that the agents are stopped before it is removed."""
    if reason := why_unavailable():
        pytest.skip(reason)
    with contextlib.closing(Engine()) as engine:
        engine.open()
        yield engine


@pytest.fixture
def node(engine, cluster):
    return Node(engine, cluster)


@pytest.fixture
def lan():
    """A private network. List it before `cluster`. The test runs on the host `lan.here`, with a loopback of its own."""
    if reason := Lan.why_unavailable():
        pytest.skip(reason)
    with contextlib.closing(Lan()) as lan, lan.here.entered():
        yield lan


@pytest.fixture
def workers(lan, cluster):
    if reason := why_unavailable():
        pytest.skip(reason)
    with contextlib.closing(Workers(lan, cluster)) as workers:
        yield workers


@pytest.fixture
def servers(berth):
    """Like `cluster`, with an etcd that has not been started."""
    if reason := why_no_etcd():
        pytest.skip(reason)
    with contextlib.closing(Etcd(berth.directory)) as etcd:
        yield from _with_teardown(Servers(berth, etcd))


@pytest.fixture
def mount_small_disk(tmp_path):
    """Gives a function that mounts a file system of a size such as "1m" under a name in `tmp_path`."""
    def mount(name, size):
        directory = tmp_path / name
        directory.mkdir()
        command = ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", directory]
        if subprocess.run(command, capture_output=True).returncode:
            pytest.skip("a small file system cannot be mounted")
        mounts.callback(subprocess.run, ["umount", "--lazy", directory], check=True)
        return directory

    with contextlib.ExitStack() as mounts:
        yield mount
