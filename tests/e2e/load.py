"""What the tests of large requests and replies share."""

import contextlib
import http.client
import json
import sqlite3
import threading
import time
from pathlib import Path

from harness import LIVENESS, PATIENCE

MIB = 1 << 20


def start_capped_server(cluster, mode="master"):
    """Starts a server that cannot have over 2 GiB. A sanitizer reserves far more than that, so its build has no cap."""
    binary = cluster.berth.binary
    cap = [] if b"__asan_init" in binary.read_bytes() else ["prlimit", f"--as={2048 * MIB}"]
    config = cluster.berth.write("config.json", {"liveness": LIVENESS})
    cluster.launch_server("--mode", mode, "--listen", cluster.address, "--config", config, "--docker-host", "none",
                          command=[*cap, binary])
    cluster.await_server()


def env_of(size, letter="x"):
    """About that many bytes, in variables that are each short enough for Linux."""
    return {f"V{start}": letter * min(100_000, size - start) for start in range(0, size, 100_000)}


@contextlib.contextmanager
def stored_records(cluster):
    """Stops the server, and yields its records by key. What is changed or added is stored, in version 1."""
    lines = cluster.request("GET", "/api/v1/cluster/backup").text.splitlines()[1:-1]
    cluster.server.kill()
    records = {json.loads(key): json.loads(value) for key, value in (line.split(" ", 1) for line in lines)}
    yield records
    for file in cluster.server.data.glob("berth.db*"):
        file.unlink()
    with contextlib.closing(sqlite3.connect(cluster.server.data / "berth.db")) as database, database:
        database.executescript("PRAGMA application_id = 0x42727468; PRAGMA user_version = 1; "
                               "CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID")
        database.executemany("INSERT INTO records VALUES (?, ?)",
                             ((key, json.dumps(value, separators=(",", ":"))) for key, value in records.items()))


def resident_bytes(machine):
    status = Path(f"/proc/{machine.process.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) << 10


class HealthWatch:
    """Asks for /health all the time. `waits` has the seconds that each answer took, and `failures` the rest."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.waits = []
        self.failures = []
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join(PATIENCE)

    def _watch(self):
        while not self._done.wait(0.02):
            start = time.monotonic()
            try:
                self.cluster.request("GET", "/health", token="").json()["status"]
                self.waits.append(time.monotonic() - start)
            except (OSError, KeyError, http.client.HTTPException) as error:
                self.failures.append(repr(error))
