"""The command line as people use it: help, colour, progress, completion, and dry runs."""

import contextlib
import json
import os
import pty
import re
import select
import shlex
import subprocess
import termios

import pytest

from harness import wait_for

ESCAPE = "\x1b["
NAP = {"name": "web", "command": "sleep 600", "update": {"min_healthy": 0}}


class Terminal:
    """A command that runs on a terminal of its own."""

    def __init__(self, berth, *words, **env):
        self.screen, self.line = pty.openpty()
        self.seen = b""
        self.process = subprocess.Popen([berth.binary, *map(str, words)], stdin=self.line, stdout=self.line,
                                        stderr=self.line, cwd=berth.directory,
                                        env=berth.env | {"TERM": "xterm", "NO_COLOR": ""} | env)

    def output(self):
        while select.select([self.screen], [], [], 0)[0]:
            self.seen += os.read(self.screen, 65536)
        return self.seen.decode(errors="replace")

    def finish(self):
        wait_for("it to end", lambda: (self.output(), self.process.poll())[1], lambda status: status is not None)
        return self.output()

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.screen)
        os.close(self.line)


@pytest.fixture
def terminal(berth):
    with contextlib.ExitStack() as stack:
        yield lambda *words, **env: stack.enter_context(contextlib.closing(Terminal(berth, *words, **env)))


def offered(berth, *words):
    return [line.split("\t")[0] for line in berth.run("__complete", *words).stdout.splitlines()]


def commands(berth, *path):
    """Every runnable command under `path`, found through tab completion."""
    if "--json" in offered(berth, *path, "--") and path:
        return [path]
    return [found for word in offered(berth, *path, "") for found in commands(berth, *path, word)]


def test_every_command_has_examples_that_parse_and_a_section_of_the_man_page(berth):
    roff = berth.run("manual").stdout
    man = subprocess.run(["groff", "-man", "-Tascii", "-P-cbou", "-ww"], input=roff, capture_output=True, text=True)
    found = commands(berth)

    assert man.stderr == ""
    assert {("place",), ("cluster", "config", "set"), ("top",)} < set(found)
    for path in found:
        assert f"\n   berth {' '.join(path)}" in man.stdout
        for example in berth.run(*path, "--help").stdout.split("Examples:\n")[1].strip().splitlines():
            words = shlex.split(re.split(" [<>|] | -- ", example)[0])
            assert tuple(words[1:len(path) + 1]) == path
            assert {word for word in words if word.startswith("--")} <= set(offered(berth, *path, "--")), example


@pytest.mark.parametrize("typed, meant", [("delpoy", "deploy"), ("apply", "deploy"), ("drain", "node drain"),
                                          ("get nodes", "nodes"), ("nodes -o", "--json"), ("pods --nod", "--node")])
def test_a_mistyped_or_foreign_command_gets_a_suggestion(berth, typed, meant):
    assert f'did you mean "{meant}"?' in berth.refusal(*typed.split())


@pytest.mark.parametrize("shell, script", [
    ("bash", 'eval "$(berth completions bash)"; COMP_LINE="berth node drain --addr $BERTH_ADDR w"; '
             'unset BERTH_ADDR; COMP_POINT=${#COMP_LINE}; _berth; echo $COMPREPLY'),
    ("zsh", 'compdef() { :; }; _describe() { print -l -- ${${(P)2}%%:*}; }; eval "$(berth completions zsh)"; '
            "words=(berth node drain w); CURRENT=4; _berth"),
    ("fish", "berth completions fish | source; complete -C 'berth node drain w' | cut -f1"),
], ids=["bash", "zsh", "fish"])
def test_each_shell_completes_the_names_of_a_running_cluster(cluster, shell, script):
    cluster.start(workers=1)
    env = cluster.berth.env | {"PATH": f"{cluster.berth.binary.parent}:{os.environ['PATH']}"}

    assert subprocess.run([shell, "-c", script], env=env, capture_output=True, text=True).stdout == "w1\n"


def test_an_options_value_and_a_setting_are_completed(berth):
    assert offered(berth, "place", "--strategy=b") == ["--strategy=binpack"]
    assert offered(berth, "cluster", "config", "set", "liveness.d") == ["liveness.dead_after"]


def test_the_pod_that_failed_an_update_can_be_read_after_it_has_stopped(cluster):
    cluster.start(workers=1)
    cluster.deploy(NAP, NAP | {"name": "other"})
    broken = cluster.berth.write("web.json", NAP | {"command": "echo boom; exit 1"})

    pod = re.search(r"web-\w{8}", cluster.berth.refusal("deploy", "-f", broken, "--wait"))[0]
    cluster.await_pods("web", 1, id=pod, state="Stopped")

    assert cluster.berth.run("logs", pod).stdout.startswith("boom\n")
    assert pod in (both := cluster.berth.run("logs", "web").stdout) and "boom" in both
    assert {event["deployment"] for event in cluster.berth.json("events", "web")} == {"web"}


def test_a_spread_counts_the_pods_of_every_version_during_a_rollout(cluster):
    cluster.start(workers=2)
    spec = NAP | {"replicas": 2, "spreads": [{"attribute": "node"}]}
    cluster.deploy(spec)

    cluster.deploy(spec | {"env": {"V": "2"}, "update": {"min_healthy": "5m"}}, wait=False)

    assert [value["pods"] for value in cluster.deployment("web")["spreads"][0]["values"]] == [1, 1]


def test_colour_is_only_for_a_terminal_that_wants_it(cluster, terminal):
    cluster.start(workers=0)

    assert f"{ESCAPE}32mReady{ESCAPE}0m" in terminal("nodes").finish()
    assert ESCAPE not in terminal("nodes", NO_COLOR="1").finish()
    assert ESCAPE not in terminal("nodes", "--json").finish()
    assert ESCAPE not in cluster.berth.run("nodes").stdout


def test_columns_line_up_after_wide_letters(berth):
    nodes = berth.write("nodes.json", [{"name": name, "resources": {"cpu": 1, "memory": "1g"}}
                                       for name in ("東京", "oslo")])

    lines = berth.run("place", "--nodes", nodes, berth.write("web.json", {"name": "web", "replicas": 2})).stdout

    assert re.search(r"^oslo( +1 .*)\n東京\1$", lines, re.MULTILINE)


def test_init_writes_a_spec_that_runs_and_overwrites_nothing(cluster):
    cluster.start_server("single")
    berth = cluster.berth

    berth.run("init")
    berth.run("deploy", "berth.yaml", "--wait")

    wait_for("its greeting", lambda: berth.run("logs", "hello").stdout,
             lambda seen: seen.count("hello from hello-") == 2)
    assert "berth.yaml exists already" in berth.refusal("init", "--name", "other")
    starter = berth.run("init", "-", "--image", "nginx:1.27").stdout
    uncommented = re.sub(r"^# (?=\w+: )", "", starter, flags=re.MULTILINE)
    assert {"image", "healthcheck", "spreads"} < berth.json("convert", "-", stdin=uncommented)[0].keys()
    berth.run("rm", "hello", "--wait")
    assert cluster.pods() == []


def test_dry_runs_show_the_changes_and_the_nodes_and_change_nothing(cluster):
    cluster.start(workers=2)
    cluster.deploy(NAP | {"env": {"MODE": "old"}})
    before = [pod["id"] for pod in cluster.pods()]
    berth = cluster.berth
    changed = berth.write("web.json", NAP | {"replicas": 2, "env": {"MODE": "new"}})

    update = berth.run("deploy", "--dry-run", changed).stdout

    assert '  env.MODE: "old" -> "new"\n  replicas: 1 -> 2\n' in update
    assert "placed on w2" in update
    assert "replica 1 placed on w2" in berth.run("scale", "web", 2, "--dry-run").stdout
    assert "would move from w1 to w2" in berth.run("pod", "migrate", before[0][:6], "--dry-run").stdout
    assert [pod["id"] for pod in cluster.pods()] == before
    assert cluster.deployment("web")["version"] == 1


def test_under_a_node_limit_a_deploy_does_what_its_dry_run_showed(cluster):
    cluster.start(workers=4, scheduling={"node_limit_for_feasibility_checks": 1, "prefer_distinct_nodes": False})
    spec = cluster.berth.write("web.json", NAP | {"replicas": 8})

    events = cluster.berth.json("deploy", "--dry-run", spec)["events"]
    cluster.berth.run("deploy", spec)

    assert [event["node"] for event in events if "pod" in event] == [pod["node"] for pod in cluster.pods()]


def test_a_preview_leaves_the_next_placement_as_it_was(cluster):
    cluster.start(workers=2)
    cluster.deploy(NAP | {"replicas": 2, "resources": {"cpu": 1}})
    other = cluster.berth.write("other.json", NAP | {"name": "other", "replicas": 8, "resources": {"cpu": 1}})
    foreseen = cluster.berth.run("deploy", "--dry-run", other, status=2).stdout

    preview = cluster.get("projects/-/deployments/web/preview?strategy=binpack")

    assert preview["nodes"] == [{"name": "w1", "now": 1, "preview": 2}, {"name": "w2", "now": 1, "preview": 0}]
    assert cluster.berth.run("deploy", "--dry-run", other, status=2).stdout == foreseen


def test_a_query_switch_is_on_only_when_bare_or_true(cluster):
    cluster.start(workers=1)
    cluster.deploy(NAP | {"volumes": [{"name": "data"}]})

    assert cluster.request("POST", "/api/v1/nodes/w1/drain?dry_run", {"dry_run": False}).json()["scheduling"] == "open"
    assert cluster.request("DELETE", "/api/v1/projects/-/deployments/web?volumes=keep").status == 400
    assert cluster.request("DELETE", "/api/v1/projects/-/deployments/web?volumes=no").json()["volumes_kept"] == 1


def test_waiting_on_a_terminal_keeps_one_line_current(cluster, terminal):
    cluster.start(workers=1)
    ready = cluster.berth.directory / "ready"
    spec = NAP | {"healthcheck": {"command": ["test", "-e", str(ready)], "interval": "100ms"}}
    waiting = terminal("deploy", "--wait", cluster.berth.write("web.json", spec))

    wait_for("a bar", waiting.output, lambda seen: f"\r{ESCAPE}K[....................] web: 0 of 1 healthy" in seen)
    ready.touch()

    assert waiting.finish().endswith(f"\r{ESCAPE}Kweb: 1 of 1 healthy\r\n")


def test_place_tells_what_it_is_doing_while_it_takes_long(berth, terminal):
    slow = berth.directory / "nodes.json"
    os.mkfifo(slow)
    placing = terminal("place", "--nodes", slow, berth.write("web.json", NAP))

    wait_for("its progress", placing.output, lambda seen: "Reading the files" in seen)
    slow.write_text(json.dumps([{"name": "n", "resources": {"cpu": 1, "memory": "1g"}}]))

    assert f"\r{ESCAPE}KPlaced 1 of 1" in placing.finish()


def test_top_follows_the_cluster_and_gives_the_terminal_back(cluster, terminal):
    cluster.start(workers=1)
    top = terminal("top", "--interval", "100ms")
    wait_for("the first screen", top.output, lambda seen: "No deployments" in seen)
    assert not termios.tcgetattr(top.line)[3] & termios.ECHO

    cluster.deploy(NAP)
    wait_for("the deployment", top.output, lambda seen: "1 Running" in seen)
    os.write(top.screen, b"q")

    assert top.finish().endswith(f"{ESCAPE}?1049l")
    assert max(map(len, re.sub(r"\x1b\[[0-9;?]*[mhl]", "", top.output()).replace(f"{ESCAPE}H{ESCAPE}J", "\n")
                   .splitlines())) <= 80
    assert top.process.returncode == 0
    assert termios.tcgetattr(top.line)[3] & termios.ECHO
    assert cluster.berth.json("top").keys() == {"status", "nodes", "deployments", "events", "pods"}
