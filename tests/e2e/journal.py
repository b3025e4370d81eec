"""Pods that write down their own starts and stops, so that a test can check what ran without the server."""

import itertools
import shlex
from typing import NamedTuple

from harness import is_alive


class Entry(NamedTuple):
    what: str  # "start" or "stop"
    deployment: str
    pod: str
    node: str
    release: str
    pid: int


class Journal:
    def __init__(self, path):
        self.path = path
        path.touch()

    def _note(self, what):
        return f"echo {what} $BERTH_DEPLOYMENT $BERTH_POD $BERTH_NODE $RELEASE $$ >>{shlex.quote(str(self.path))}"

    def program(self, name, script, release="a", cpu=1, **fields):
        """A deployment whose pods note their start and then run `script`. A new `release` makes a new version."""
        return {"name": name, "command": f"{self._note('start')}; {script}", "env": {"RELEASE": release},
                "resources": {"cpu": cpu, "memory": "64m"}, "update": {"min_healthy": "100ms"}, **fields}

    def service(self, name="web", first=":", **fields):
        """A deployment whose pods run the script `first`, and then stay until they are told to stop."""
        # The sleep is finite, so that its process goes away even if the test run is killed.
        script = f"stop() {{ {self._note('stop')}; exit; }}; trap stop TERM; {first}; sleep 600 & wait"
        return self.program(name, script, **fields)

    def entries(self, deployment):
        lines = (line.split() for line in self.path.read_text().splitlines())
        return [Entry(*words[:-1], int(words[-1])) for words in lines if words[1] == deployment]

    def starts(self, deployment):
        return [entry for entry in self.entries(deployment) if entry.what == "start"]

    def alive(self, deployment):
        return [entry for entry in self.starts(deployment) if is_alive(entry.pid)]

    def extremes(self, deployment, replicas):
        """The fewest and the most pods that ran at once, from the time that there first were `replicas`."""
        counts = list(itertools.accumulate(1 if entry.what == "start" else -1 for entry in self.entries(deployment)))
        since_full = counts[counts.index(replicas):]
        return min(since_full), max(since_full)
