"""Three servers on three etcd members, with real agents and clients that write all the time, through each fault.

BERTH_ROUNDS=200 runs that many faults in an order drawn from BERTH_SEED, in place of each once.
"""

import collections
import contextlib
import http.client
import itertools
import json
import os
import random
import threading
import time

from harness import LIVENESS, PATIENCE, wait_for

# Short enough that a node would be declared dead during a fault, if the server counted that time as its silence.
BRISK = LIVENESS | {"not_ready_after": "6s", "dead_after": "7s"}


class Writers:
    """A client for each server. Every write is a pair of deployments, which must appear together or not at all."""

    def __init__(self, servers):
        self.servers = servers
        self.headers = {"Authorization": "Bearer " + servers.token("admin")}
        self.outcomes = {}
        self.acknowledged = collections.Counter()
        self.refusals = collections.Counter()
        self._numbers = itertools.count()
        self._done = threading.Event()
        self._threads = [threading.Thread(target=self._write_to, args=(server,)) for server in servers.servers]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        for thread in self._threads:
            thread.join()

    def _post(self, address, name):
        specs = [{"name": f"{name}-{half}", "command": "true", "replicas": 0} for half in "ab"]
        with contextlib.closing(http.client.HTTPConnection(address, timeout=PATIENCE)) as connection:
            try:
                connection.request("POST", "/api/v1/deploy", json.dumps(specs), self.headers)
                return connection.getresponse().status
            except ConnectionRefusedError:
                return "unsent"
            except (OSError, http.client.HTTPException):
                return "unanswered"

    def _write_to(self, server):
        while not self._done.wait(0.03):
            name = f"d{next(self._numbers)}"
            self.outcomes[name] = outcome = self._post(server.address, name)
            self.acknowledged[server] += outcome == 200
            self.refusals[server] += outcome == 503

    def await_more(self, counts, servers):
        before = counts.copy()
        wait_for("answers", lambda: all(counts[server] > before[server] + 2 for server in servers))

    def await_writes(self, but=None):
        self.await_more(self.acknowledged, [server for server in self.servers.servers if server is not but])


def kill_the_leader(servers, writers):
    leader = servers.leader()
    leader.kill()
    servers.await_new_leader(leader)
    writers.await_writes(but=leader)
    leader.start()


def pause_the_leader_past_its_lease(servers, writers):
    leader = servers.leader()
    with servers.paused(leader):
        servers.await_new_leader(leader)
        writers.await_writes(but=leader)


def cut_the_leader_off_from_etcd(servers, writers):
    leader = servers.leader()
    with servers.cut_off(leader):
        servers.await_new_leader(leader)
        writers.await_writes(but=leader)
        writers.await_more(writers.refusals, [leader])


def lose_a_member(servers, writers):
    member = wait_for("etcd's own leader", lambda: [member for member in servers.etcd.members if member.leads()])[0]
    member.kill()
    writers.await_writes()
    member.start()


def lose_the_quorum(servers, writers):
    lost = random.Random(len(writers.outcomes)).sample(servers.etcd.members, 2)
    start = time.monotonic()
    for member in lost:
        member.kill()
    writers.await_more(writers.refusals, servers.servers)
    assert "quorum" in servers.berth.refusal("scale", "web", 1)
    time.sleep(max(0, start + 8 - time.monotonic()))  # Past `dead_after`.
    for member in lost:
        member.start()


FAULTS = [kill_the_leader, pause_the_leader_past_its_lease, cut_the_leader_off_from_etcd, lose_a_member,
          lose_the_quorum]


def test_no_fault_loses_a_write_or_disturbs_a_pod(servers, journal):
    servers.etcd.start(3)
    for _ in range(3):
        servers.add_server(liveness=BRISK)
    for name in ("w1", "w2", "w3"):
        servers.add_agent(name)
    rounds = int(os.environ.get("BERTH_ROUNDS", 0))
    spec = journal.service(replicas=6)
    servers.deploy(spec | {"command": spec["command"].replace("sleep 600", f"sleep {600 + 60 * rounds}")})
    pods = {pod["id"]: pod["node"] for pod in servers.pods("web")}

    def all_members_answer():
        with contextlib.suppress(OSError, KeyError):
            return sum(member.leads() for member in servers.etcd.members) == 1

    with Writers(servers) as writers:
        for fault in random.Random(os.environ.get("BERTH_SEED", "1")).choices(FAULTS, k=rounds) if rounds else FAULTS:
            print(fault.__name__, flush=True)
            writers.await_writes()
            fault(servers, writers)
            wait_for("etcd to be whole", all_members_answer)
            writers.await_writes()

    servers.deploy(journal.service("witness", kind="system", cpu=0))  # Every agent still acts on assignments.
    stored = collections.Counter(entry["name"].rpartition("-")[0] for entry in servers.get("deployments"))
    seen = collections.Counter((outcome, stored[name]) for name, outcome in writers.outcomes.items())
    print("(answer, deployments stored): writes", dict(seen))
    assert set(seen) <= {(200, 2), (503, 0), ("unsent", 0), (504, 0), (504, 2), ("unanswered", 0), ("unanswered", 2)}
    assert {pod["id"]: pod["node"] for pod in servers.pods("web", healthy=True, restarts=0)} == pods
    assert len(journal.entries("web")) == len(journal.alive("web")) == 6
    assert "node_dead" not in "".join(servers.logs().values())
