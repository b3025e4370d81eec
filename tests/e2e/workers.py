"""A server and workers on hosts of a Lan, whose pods reach services by name."""

import contextlib
import subprocess

from engine import Engine
from harness import NODE_CPU, NODE_MEMORY, wait_for

IDLE = "trap 'exit 0' TERM; sleep 600 & wait"
QUICK = {"update": {"min_healthy": 0}}


def web(name="web", release="1", **keys):
    """Answers with its name, its release and its node. It runs as a process, or with an `image` in a container."""
    command = (f"mkdir -p www/api; echo {name} {release} $BERTH_NODE | tee www/index.html > www/api/index.html; "
               "busybox httpd -f -p $PORT -h www & trap 'kill $!; exit' TERM; wait")
    return {"name": name, "command": command, "ports": [80], "stop_delay": "300ms",
            "healthcheck": {"path": "/", "interval": "200ms"}} | QUICK | keys


class Workers:
    def __init__(self, lan, cluster):
        self.lan, self.cluster, self.berth = lan, cluster, cluster.berth
        self.hosts = {}
        self.engines = {}
        self._cleanup = contextlib.ExitStack()

    def close(self):
        self.cluster.close()  # The agents must not outlast their engines.
        self._cleanup.close()

    def start(self, count, containers=False, **config):
        self.cluster.start_server(listen=f":{self.cluster.port}", **config)
        for number in range(1, count + 1):
            self.add(f"w{number}", containers)

    def add(self, name, containers=False, *flags, **options):
        host = self.hosts[name] = self.hosts.get(name) or self.lan.add_host()
        with host.entered():
            if containers:
                engine = self.engines[name] = Engine(bridged=True)
                self._cleanup.callback(self._close_engine, name)
                engine.open()
            self.cluster.launch_agent(name, "--cpu", NODE_CPU, "--memory", NODE_MEMORY, "--names", "on", *flags,
                                      *(engine.flags if containers else ["--docker-host", "none"]),
                                      url=f"https://{self.lan.here.address}:{self.cluster.port}", **options)
        self.cluster.await_node(name, status="Ready")
        if containers:
            wait_for("the engine", self.cluster.agents[name].output, lambda seen: "the container engine at" in seen)

    def _close_engine(self, name):
        with self.hosts[name].entered():
            self.engines[name].close()

    def restart_agent(self, name):
        with self.hosts[name].entered():
            self.cluster.agents[name].start()

    def on_host(self, name, *command):
        with self.hosts[name].entered():
            return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def rules(self, name):
        """Berth's own tables on the node."""
        tables = self.on_host(name, "nft", "list", "ruleset").split("table ")
        return "".join(table for table in tables if table.startswith("ip berth_"))

    def run_in(self, pod, script):
        done = self.berth.run("exec", pod, "--", "sh", "-c", script, status=None)
        return (done.stdout + done.stderr).strip()

    def fetch(self, pod, address):
        return self.run_in(pod, f"busybox timeout 5 busybox wget -qO- http://{address}/")
