"""A server whose clock is set back or forward by a day, in the middle of an update."""

from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from released import FAKETIME

DAY = 86400


class Clock:
    """The offset of the server's calendar, which libfaketime reads from a file at every call."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.file = cluster.berth.directory / "clock"
        self.set(0)

    def set(self, offset):
        self.offset = offset
        self.cluster.berth.write("clock.new", f"{offset:+d}\n")
        (self.cluster.berth.directory / "clock.new").replace(self.file)

    def now(self):
        return datetime.now(timezone.utc) + timedelta(seconds=self.offset)

    def start_server(self):
        command = ["env", f"LD_PRELOAD={FAKETIME}", f"FAKETIME_TIMESTAMP_FILE={self.file}", "FAKETIME_NO_CACHE=1",
                   "DONT_FAKE_MONOTONIC=1", "ASAN_OPTIONS=verify_asan_link_order=0", self.cluster.berth.binary]
        self.cluster.launch_server("--mode", "master", "--listen", self.cluster.address, command=command)
        self.cluster.await_server()
        for leftover in Path("/dev/shm").glob(f"*faketime_*_{self.cluster.server.process.pid}"):
            leftover.unlink()  # libfaketime would not get to, since the tests end servers with SIGKILL.


def moment(text):
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


@pytest.mark.parametrize("restarts", [True, False], ids=["across a restart", "while it runs"])
@pytest.mark.parametrize("step", [-DAY, DAY], ids=["back", "forward"])
def test_an_update_goes_on_when_the_clock_is_set(cluster, step, restarts):
    if FAKETIME is None:
        pytest.skip("there is no libfaketime: run scripts/setup test")
    clock = Clock(cluster)
    clock.start_server()
    cluster.add_agent("w1")
    spec = {"name": "web", "command": "sleep 600", "update": {"min_healthy": "3s", "deadline": "2m"}}
    cluster.deploy(spec)
    cluster.deploy(spec | {"env": {"V": "2"}}, wait=False)
    cluster.await_pods("web", 1, version=2, healthy=True)

    if restarts:
        cluster.server.kill()
    clock.set(step)
    if restarts:
        clock.start_server()

    completed = cluster.await_event(type="update_completed")
    assert not cluster.events(type="update_failed")
    assert abs(clock.now() - moment(completed["time"])) < timedelta(minutes=1)
    [pod] = cluster.await_rest("web")
    assert pod["version"] == 2
    assert moment(pod["since"]) <= clock.now()
