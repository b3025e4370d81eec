"""Reads the manual's pages, and runs their commands in a shell as a reader would.

A `sh` block is run, and must succeed. A `text` block straight after it is what it prints, where `...` stands for any
lines, or for the rest of a line.
"""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Machine, is_alive, wait_for

_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
_HEADING = re.compile(r"^#+ (.*)$", re.M)
# A reader repeats these until the cluster has caught up. `ask` is a function of first-cluster.md.
_READ_ONLY = re.compile(r"ask$|berth (nodes|pods|services|events|scheduler)\b")
_VARYING = {
    "TIME": r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d",
    "DURATION": r"\b[\d.]+(ns|µs|ms)\b|(?<= in )[\d.]+s\b|(?<=Time: )[\d.]+s\b",
    "ID": r"(?<=\w-)[a-z0-9]{8}\b",
    "PORT": r"(?<=127\.0\.0\.1:)\d+",
    "INSTRUCTIONS": r"(?<=, )[\w.-]+(?=\)\.$)",
}


@dataclass
class Step:
    section: str
    commands: str
    shown: str | None = None

    def lines(self):
        return [line for line in self.commands.replace("\\\n", " ").splitlines() if line and line[0] != "#"]


def _anchor(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def anchors(page):
    return [_anchor(heading) for heading in _HEADING.findall(_FENCE.sub("", page.read_text()))]


def links(page):
    """The targets of its links and images that are in the repository."""
    prose = re.sub(r"`[^`]*`", "", _FENCE.sub("", page.read_text()))
    targets = re.findall(r"""(?:\]\(|\b(?:src|srcset|href)=")([^)"\s]+)""", prose)
    return [target for target in targets if not re.match(r"\w+:", target)]


def steps(page):
    text = (ROOT / page).read_text()
    found, section, end, last_language = [], "", 0, None
    for fence in _FENCE.finditer(text):
        between, (language, body) = text[end:fence.start()], fence.groups()
        section = [section, *_HEADING.findall(between)][-1]
        if language == "sh":
            found.append(Step(section, body))
        elif language == "text" and last_language == "sh" and not between.strip():
            found[-1].shown = body
        end, last_language = fence.end(), language
    return found


def _plain(text):
    """Without blank lines, the widths of columns, and what differs from run to run."""
    text = "".join(" ".join(line.split()) + "\n" for line in text.splitlines() if line.strip())
    for name, pattern in _VARYING.items():
        text = re.sub(pattern, name, text, flags=re.M)
    return text


def agrees(shown, printed):
    pattern = "".join(r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
                      for line in _plain(shown).splitlines())
    return re.fullmatch(pattern, _plain(printed)) is not None


class Reader:
    """One shell, in a directory with a copy of examples/. `address` takes the place of the default one."""

    def __init__(self, berth, address):
        self._berth = berth
        self._address = address
        self.directory = berth.directory.resolve() / "reader"
        shutil.copytree(ROOT / "examples", self.directory / "examples")
        programs = berth.directory / "bin"
        programs.mkdir()
        (programs / "berth").symlink_to(berth.binary)
        env = {name: value for name, value in berth.env.items() if not name.lower().endswith("_proxy")}
        env["PATH"] = f"{programs}:{env['PATH']}"
        self._shell = subprocess.Popen(["bash", "--norc", "-o", "pipefail"], stdin=subprocess.PIPE, text=True,
                                       cwd=self.directory, env=env, start_new_session=True)
        self._type("trap 'failed=$?' ERR")

    def _type(self, line):
        print(line, file=self._shell.stdin, flush=True)

    def _run(self, commands):
        """Returns all that they print."""
        files = script, output, status = [self._berth.directory / f"step.{part}" for part in ("sh", "out", "status")]
        script.write_text(commands.replace("127.0.0.1:6470", self._address))
        status.write_text("")
        self._type("failed=0; . {} </dev/null >{} 2>&1; echo $failed >{}".format(*map(shlex.quote, map(str, files))))
        failed = int(wait_for(f"the end of\n{commands}", status.read_text))
        assert not failed, f"a command exited with {failed}:\n{commands}\n{output.read_text()}"
        return output.read_text()

    def follow(self, steps):
        for step in steps:
            if step.shown is None:
                self._run(step.commands)
            elif all(map(_READ_ONLY.match, step.lines())):
                wait_for(f"{step.commands}to print\n{step.shown}", lambda: self._run(step.commands),
                         lambda printed: agrees(step.shown, printed))
            else:
                printed = self._run(step.commands)
                assert agrees(step.shown, printed), f"{step.commands}\nprints\n{printed}\nand not\n{step.shown}"

    def processes(self):
        """All descendants of the shell, found by their working directory, which is `directory` or under it."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "cwd").readlink().is_relative_to(self.directory) and is_alive(process.name):
                    found.append(int(process.name))
        return [pid for pid in found if pid != self._shell.pid]

    def close(self):
        def kill_the_rest():
            left = self.processes()
            for pid in left:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            return left

        os.killpg(self._shell.pid, signal.SIGKILL)  # This kills the server and the agents, but not their pods.
        self._shell.communicate()
        try:
            for pods in self.directory.glob("*/*/pods"):
                Machine(self._berth, pods.parent.name, [], data=pods.parent).cut_power()
        finally:
            wait_for("the last processes to die", kill_the_rest, lambda left: not left)
        for log in self.directory.glob("*/*.log"):
            print(f"--- {log.name}\n{log.read_text()}")  # pytest shows this only for a test that failed.
