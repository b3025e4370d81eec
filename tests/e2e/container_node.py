"""A node that runs containers, and programs for them."""

from harness import NODE_CPU, NODE_MEMORY, wait_for

# The first process of a container ignores any signal that it does not handle.
IDLE = "trap 'exit 0' TERM; sleep 600 & wait"
SERVE = "httpd -p $PORT -h /bin; " + IDLE
OFTEN = {"interval": "200ms", "retries": 1}


class Node:
    """A master, and the agent w1 with the engine."""

    def __init__(self, engine, cluster):
        self.engine, self.cluster = engine, cluster

    def start(self, *flags):
        self.cluster.start_server()
        self.agent = self.cluster.launch_agent("w1", "--cpu", NODE_CPU, "--memory", NODE_MEMORY, *self.engine.flags,
                                               *flags)
        self.await_log("the container engine at", 1)
        self.cluster.await_node("w1", status="Ready")

    def await_log(self, text, count):
        wait_for(f"the agent to say {text!r}", self.agent.output, lambda seen: seen.count(text) == count)

    def deploy(self, name, command, status=0, **fields):
        spec = {"name": name, "image": self.engine.image, "command": command, "stop_delay": 0,
                "update": {"min_healthy": 0}} | fields
        self.cluster.deploy({key: value for key, value in spec.items() if value is not None}, wait=False, status=status)

    def pod(self, name, **fields):
        return self.cluster.await_pods(name, 1, **fields)[0]

    def output(self, name, until):
        return wait_for(f"{until!r} from {name}", lambda: self.cluster.berth.run("logs", name).stdout,
                        lambda seen: until in seen)

    def result(self, name, state="Succeeded"):
        """The reason and the output of a pod that runs once."""
        pod = self.pod(name, state=state)
        return pod["reason"], self.cluster.berth.run("logs", pod["id"]).stdout

    def run_once(self, name, command, **fields):
        self.deploy(name, command, kind="batch", restart="never", **fields)
