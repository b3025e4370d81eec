"""The server's database: when it fails, and when an earlier release wrote it."""

import contextlib
import sqlite3

from harness import ROOT

SLEEPER = {"name": "web", "command": ["sleep", "600"]}


def run_sql(data, script):
    with contextlib.closing(sqlite3.connect(data / "berth.db")) as database:
        database.executescript(script)


def test_a_change_that_cannot_be_stored_is_refused_and_not_made(berth, cluster):
    cluster.start(workers=1)
    cluster.deploy(SLEEPER)
    before = cluster.pods()
    run_sql(cluster.server.data, "CREATE TRIGGER jam BEFORE INSERT ON records BEGIN SELECT RAISE(ABORT, 'jammed'); END")

    refused = cluster.request("POST", "/api/v1/projects/default/deployments/web/scale", {"replicas": 0})

    assert (refused.status, refused.json()["error"]["code"]) == (503, "unavailable")
    assert cluster.deployment("web")["replicas"] == 1
    run_sql(cluster.server.data, "DROP TRIGGER jam")
    berth.run("scale", "web", 2, "--wait")
    first = cluster.pods()[0]
    assert (first["id"], first["restarts"]) == (before[0]["id"], 0)


def test_a_database_of_schema_1_opens_whole(berth, cluster):
    cluster.start_server(liveness={})
    cluster.server.kill()
    for file in cluster.server.data.glob("berth.db*"):
        file.unlink()
    (cluster.server.data / "agent/identity.json").unlink()
    run_sql(cluster.server.data, (ROOT / "tests/e2e/schema_1.sql").read_text())

    cluster.restart_server()

    assert cluster.request("GET", "/api/v1/status", token="berth_admin_of_this_test").status == 200
    assert cluster.get("cluster/scheduler")["weights"]["cpu"] == 0.5
    [node] = cluster.nodes(name="w1")
    assert (node["scheduling"], node["labels"]["zone"], node["reserved"]["cpu"]) == ("cordoned", "a", 1)
    web = cluster.get("projects/shop/deployments/web")
    assert (web["version"], web["replicas"], web["running"], web["pending"]) == (2, 3, 2, 1)
    assert web["spec"]["constraints"] == [{"attribute": "rack", "operator": "in", "value": ["r1", "r2"]}]
    assert [(v["replica"], v["state"]) for v in cluster.get("volumes")] == [(0, "present"), (1, "present")]
    assert berth.json("rollback", "web", status=2)["version"] == 1
