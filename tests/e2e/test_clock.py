"""A server whose clock is set back or forward by a day, in the middle of an update."""

from datetime import datetime, timedelta

import pytest

from server_clock import ServerClock

DAY = 86400


def start_server(cluster, clock):
    cluster.launch_server("--mode", "master", "--listen", cluster.address, command=clock.command)
    cluster.await_server()


def moment(text):
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


@pytest.mark.parametrize("restarts", [True, False], ids=["across a restart", "while it runs"])
@pytest.mark.parametrize("step", [-DAY, DAY], ids=["back", "forward"])
def test_an_update_goes_on_when_the_clock_is_set(cluster, step, restarts):
    clock = ServerClock(cluster.berth)
    start_server(cluster, clock)
    cluster.add_agent("w1")
    spec = {"name": "web", "command": "sleep 600", "update": {"min_healthy": "3s", "deadline": "2m"}}
    cluster.deploy(spec)
    cluster.deploy(spec | {"env": {"V": "2"}}, wait=False)
    cluster.await_pods("web", 1, version=2, healthy=True)

    if restarts:
        cluster.server.kill()
    clock.set(step)
    if restarts:
        start_server(cluster, clock)

    completed = cluster.await_event(type="update_completed")
    assert not cluster.events(type="update_failed")
    assert abs(clock.now() - moment(completed["time"])) < timedelta(minutes=1)
    [pod] = cluster.await_rest("web")
    assert pod["version"] == 2
    assert moment(pod["since"]) <= clock.now()
