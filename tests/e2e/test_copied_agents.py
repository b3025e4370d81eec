"""Two agents with one id: a copy of a data directory, and an agent that is back before it was missed."""

import shutil
import signal

from harness import wait_for


def copy_of(agent, berth):
    """A control FIFO cannot be copied, and a process id would name the original's process."""
    return shutil.copytree(agent.data, berth.directory / "copy",
                           ignore=shutil.ignore_patterns("control", "*pid", "cgroups"))


def test_a_second_agent_from_a_copied_directory_is_refused(berth, cluster, journal):
    cluster.start(workers=1)
    cluster.deploy(journal.service(volumes=[{"name": "data"}]))
    first = cluster.agents["w1"]
    data = copy_of(first, berth)

    second = cluster.launch_agent("w1", data=data)  # It writes to the same log as the first.

    assert second.wait() == 1
    assert "from a copy of this data directory" in second.output()
    assert "a second agent" in cluster.await_event(type="node_warning", node="w1")["message"]
    assert first.output().count("connected to") == 1
    assert len(journal.alive("web")) == 1
    assert [volume["state"] for volume in cluster.get("volumes")] == ["present"]


def test_an_agent_takes_over_from_a_connection_that_no_longer_answers(berth, cluster, journal):
    cluster.start(workers=1)
    first = cluster.agents["w1"]
    wait_for("it to be accepted", first.output, lambda text: "connected to" in text)
    first.process.send_signal(signal.SIGSTOP)  # Its connection stays open, as after a power cut.

    cluster.launch_agent("w1", data=copy_of(first, berth))

    cluster.deploy(journal.service())
    assert not cluster.events(type="node_warning")
