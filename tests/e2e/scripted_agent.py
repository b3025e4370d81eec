"""An agent whose every message a test writes."""

import asyncio
import json

from websockets.legacy.client import connect  # The one client that Debian 12 and 13 both have.

from harness import PATIENCE
from load import MIB


class ScriptedAgent:
    """The node w1, which says that it runs whatever it is sent. Without `templates` it speaks as release 0.1.0 did."""

    def __init__(self, cluster, agent_level=0, **hello):
        self.cluster = cluster
        self.loop = asyncio.new_event_loop()
        self.socket = self.loop.run_until_complete(self._connect())
        self.sequence = 0
        self.sizes = []
        self.kept = []
        machine = {"name": "w1", "datacenter": "dc1", "pool": "default", "max_pods": 110, "agent_level": agent_level,
                   "capacity": {"cpu": 4000, "memory": 1 << 33}}
        self.send(hello={"protocol": 1, "agent": "a1", "machine": machine} | hello)

    async def _connect(self):
        headers = {"authorization": "Bearer " + self.cluster.token("join")}
        return await connect(f"ws://{self.cluster.address}/api/v1/agent", extra_headers=headers,
                             max_size=64 * MIB, close_timeout=0, ping_interval=None)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.loop.run_until_complete(self.socket.close())
        self.loop.close()

    def send(self, **message):
        self.loop.run_until_complete(self.socket.send(json.dumps(message)))

    def receive(self):
        return self.loop.run_until_complete(asyncio.wait_for(self.socket.recv(), PATIENCE))

    def follow(self, until):
        """Answers each list until one's orders satisfy `until`, and returns those."""
        while True:
            text = self.receive()
            self.sizes.append(len(text))
            assignment = json.loads(text)["assignment"]
            orders = assignment.get("run", [])
            self.kept = assignment.get("kept", [])
            self.sequence += 1
            pods = [{"id": number, "state": "Running", "healthy": True, "ports": {"80": 20000}}
                    for number in self.kept + [order["id"] for order in orders]]
            self.send(report={"sequence": self.sequence, "revision": assignment["revision"], "pods": pods})
            self.send(heartbeat={"sequence": self.sequence})
            if until(orders):
                return orders
