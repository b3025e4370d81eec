"""A server whose database fails."""

import contextlib
import sqlite3

SLEEPER = {"name": "web", "command": ["sleep", "600"]}


def run_sql(data, script):
    with contextlib.closing(sqlite3.connect(data / "berth.db")) as database:
        database.executescript(script)


def test_a_change_that_cannot_be_stored_is_refused_and_not_made(berth, cluster):
    cluster.start(workers=1)
    cluster.deploy(SLEEPER)
    before = cluster.pods()
    run_sql(cluster.server.data, "CREATE TRIGGER jam BEFORE INSERT ON frames BEGIN SELECT RAISE(ABORT, 'jammed'); END")

    refused = cluster.request("POST", "/api/v1/projects/default/deployments/web/scale", {"replicas": 0})

    assert (refused.status, refused.json()["error"]["code"]) == (503, "unavailable")
    assert cluster.deployment("web")["replicas"] == 1
    run_sql(cluster.server.data, "DROP TRIGGER jam")
    berth.run("scale", "web", 2, "--wait")
    first = cluster.pods()[0]
    assert (first["id"], first["restarts"]) == (before[0]["id"], 0)
