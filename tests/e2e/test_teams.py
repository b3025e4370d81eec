"""Tokens for one project, what a project may run, and the audit."""

import json
import re
import time

import pytest

from container_node import IDLE
from harness import ROOT, wait_for

CONTAINER = {"project": "shop", "name": "app", "image": "app:1"}
# For each privilege, specs that need it and no other.
NEEDS = {
    "processes": [{"image": None, "command": "true"},
                  {"tasks": [{"name": "side", "when": "before", "inherit": False, "command": "true"}]}],
    "host_paths": [{"volumes": [{"path": "/etc", "mount": "/host"}]},
                   {"volumes": [{"host_volume": "media", "mount": "/media"}]},
                   {"volumes": [{"name": "data", "subpath": "conf", "mount": "/conf"}]},
                   {"tasks": [{"name": "side", "image": "side:1", "volumes": [{"path": "/", "mount": "/host"}]}]}],
    "devices": [{"devices": ["/dev/fuse"]}],
    "privileged": [{"privileged": True}, {"security_opt": ["seccomp=unconfined"]},
                   {"tasks": [{"name": "side", "command": "true", "privileged": True}]}],
    "capabilities": [{"cap_add": ["SYS_ADMIN"]}],
    "host_network": [{"network_mode": "host"}, {"network_mode": "backplane"}],
    "artifacts": [{"artifacts": [{"source": "http://127.0.0.1:1/a.txt", "path": "/in"}],
                   "volumes": [{"name": "in", "mount": "/in", "scratch": True}]}],
    "cluster_secrets": [{"secrets": ["SHARED"]}],
    "other_projects": [{"uses": ["bank/ledger"]},
                       {"ports": [80], "routes": [{"host": "bank.example", "path": "/pay"}]}],
}


def token_for(berth, role, *flags):
    return berth.json("token", "create", "--role", role, *flags)["token"]


@pytest.fixture
def ci(berth, cluster):
    """Runs a command with the deploy token of the project shop, in a cluster with one worker."""
    cluster.start(workers=1)
    token = token_for(berth, "deploy", "--project", "shop", "--name", "ci")

    def run(*words, spec=None, **options):
        return berth.run(*words, "--token", token, stdin=json.dumps(spec) if spec else "", **options)

    run.token = token
    return run


def process(project, name, **fields):
    return {"project": project, "name": name, "command": f"echo output of {project}; {IDLE}", "stop_delay": 0,
            "resources": {"cpu": 0.1}, "update": {"min_healthy": 0}} | fields


def populate(berth, cluster, project, name):
    """Gives the project one of everything. Returns what stands for each parameter of a path."""
    berth.run("project", "set", project, "--allow", "processes", "--weight", "2")
    berth.run("secret", "set", f"{project}/KEY_{name.upper()}", "text")
    cluster.deploy(process(project, name, ports=[80], routes=[{"host": f"{project}.example"}], env={"OF": project},
                           volumes=[{"name": "data"}], secrets=[f"KEY_{name.upper()}"]))
    cluster.deploy(process(project, f"{name}-huge", resources={"cpu": 100}), wait=False, status=2)
    return {"project": project, "deployment": name, "pod": cluster.pods(f"{project}/{name}")[0]["id"], "node": "w1",
            "secret": f"KEY_{name.upper()}", "token": "none"}


def operations():
    """The method and the path of every route that needs a token, those that remove something last."""
    paths = json.loads((ROOT / "api/openapi.json").read_text())["paths"]
    found = [(method.upper(), path) for path, item in paths.items() for method, operation in item.items()
             if method != "parameters" and operation.get("security", True) and path != "/api/v1/agent"]
    return sorted(found, key=lambda route: (route[0] != "GET", route[0] == "DELETE", "/pods/" not in route[1]))


def request_for(method, path, names):
    """The target and the body of a sound request."""
    target = re.sub(r"{(\w+)}", lambda name: names[name[1]], path)
    if "/secrets/" in path:
        target += f"?project={names['project']}"
    if path.endswith("/events"):
        target += "?follow=false"
    bodies = {"deploy": process(names["project"], "new"), "scale": {"replicas": 1}, "{secret}": {"value": "other"}}
    return target, bodies.get(path.rpartition("/")[2]) if method in ("POST", "PUT") else None


OF_THE_CLUSTER = re.compile(r"/metrics|/cluster/export|POST .*/(cluster|nodes)/|DELETE .*/nodes/")
FOR_ADMINS = re.compile(r"/tokens|/audit|/cluster/backup")
OF_ONE_PROJECT = re.compile(r"/projects/{|/secrets/{|/deploy$")


def allowed_statuses(role, held_to, route, project):
    """The rule, as docs/teams.md gives it."""
    if role in ("none", "expired"):
        return {401}
    writes = not route.startswith("GET") or route.endswith("/exec")
    if role == "join" or FOR_ADMINS.search(route) or (role == "read" and writes):
        return {403}
    if held_to and (OF_THE_CLUSTER.search(route) or (project != held_to and OF_ONE_PROJECT.search(route))):
        return {403}
    if route.endswith("/exec"):
        return {400}  # The request is no WebSocket.
    if held_to and project != held_to and "/pods/{" in route:
        return {404}
    return {200, 409} if writes else {200}


def test_every_route_with_every_kind_of_token_on_its_own_project_and_another(berth, cluster):
    cluster.start(workers=1)
    projects = {"bank": populate(berth, cluster, "bank", "ledger"), "shop": populate(berth, cluster, "shop", "web")}
    tokens = {("none", None): "berth_admin_wrong", ("join", None): cluster.token("join"),
              ("expired", None): token_for(berth, "admin", "--expires", "1ms"),
              ("read", None): token_for(berth, "read"), ("read", "shop"): token_for(berth, "read", "--project", "shop"),
              ("deploy", "shop"): token_for(berth, "deploy", "--project", "shop")}
    secrets_of_bank = re.compile("bank|ledger", re.IGNORECASE)

    def state_of_bank():
        return ([(pod["id"], pod["state"], pod["restarts"]) for pod in cluster.pods(project="bank")],
                cluster.get("projects/bank/deployments/ledger"),
                [secret for secret in cluster.get("secrets") if secret["project"] == "bank"])

    before = state_of_bank()
    for (role, held_to), token in tokens.items():
        for project, names in projects.items():
            for method, path in operations():
                target, body = request_for(method, path, names)
                answer = cluster.request(method, target, body, token=token)
                assert answer.status in allowed_statuses(role, held_to, f"{method} {path}", project), (
                    role, held_to, method, target, answer.text)
                if held_to and (answer.status == 200 or project == held_to):
                    assert not secrets_of_bank.search(answer.text), (role, method, target)
    for method, path in operations():  # A query is checked after the token, so this shows access and changes nothing.
        target = request_for(method, path, projects["bank"])[0].partition("?")[0]
        assert cluster.request(method, f"{target}?mistyped").status == (200 if path == "/metrics" else 400)

    assert state_of_bank() == before
    assert cluster.request("GET", "/api/v1/projects/shop/deployments/web").status == 404


def test_no_name_prefix_or_suggestion_leads_to_another_project(berth, cluster, ci):
    bank = populate(berth, cluster, "bank", "ledger")
    cluster.deploy(process("bank", "web"), process("shop", "web"))
    berth.run("rm", "bank/web", "--wait")
    gone = cluster.events(project="bank", deployment="web", type="pod_placed")[0]["pod"]
    berth.run("logs", gone)

    for words in (["pods", "ledger"], ["pods", "bank/ledger"], ["pods", "ledgre"], ["services", "bank/ledger"],
                  ["explain", "ledg"], ["logs", bank["pod"]], ["logs", gone], ["rm", "ledger", "--volumes"],
                  ["exec", bank["pod"], "--token", ci.token, "--", "true"], ["show", "ledger"],
                  ["pod", "restart", "l"]):
        done = berth.run(*words, status=None) if "exec" in words else ci(*words, status=None)
        assert done.returncode != 0 and "there is no" in done.stderr and "did you mean" not in done.stderr, words
    assert cluster.request("GET", "/api/v1/projects/-/deployments/bank%2Fledger", token=ci.token).status == 404
    assert "bank" not in ci("events").stdout + ci("events", "w1").stdout + ci("cluster", "config", "get").stdout
    assert json.loads(ci("status", "--json").stdout)["deployments"] == 1
    assert json.loads(ci("nodes", "w1", "--json").stdout)[0]["address"] is None


@pytest.mark.parametrize("privilege", NEEDS)
def test_a_projects_token_has_a_privilege_only_once_it_is_allowed(berth, cluster, ci, privilege):
    berth.run("secret", "set", "SHARED", "text")
    cluster.deploy(process("bank", "ledger", ports=[80], routes=[{"host": "bank.example"}]))
    specs = [{key: value for key, value in (CONTAINER | need).items() if value is not None}
             for need in NEEDS[privilege]]

    for spec in specs:
        assert f"`berth project set shop --allow {privilege}`" in ci("deploy", "-", spec=spec, status=1).stderr
        assert berth.run("deploy", "-", "--dry-run", stdin=json.dumps(spec), status=None).returncode in (0, 2)
    assert not cluster.pods(project="shop")

    berth.run("project", "set", "shop", "--allow", ",".join(NEEDS.keys() - {privilege}))
    for spec in specs:
        assert "may not" in berth.refusal("deploy", "-", stdin=json.dumps(spec))

    berth.run("project", "set", "shop", "--allow", privilege)
    for spec in specs:
        assert ci("deploy", "-", "--dry-run", spec=spec, status=None).returncode in (0, 2)


def test_a_plain_container_needs_no_grant_and_its_priority_is_capped(berth, ci):
    ci("deploy", "-", spec=CONTAINER | {"security_opt": ["no-new-privileges"], "cap_drop": ["ALL"]}, status=2)
    assert "give it `project: shop`" in ci("deploy", "-", spec={"name": "app", "image": "a"}, status=1).stderr
    assert "may have 50 at most" in ci("deploy", "-", spec=CONTAINER | {"priority": 51}, status=1).stderr

    berth.run("project", "set", "shop", "--max-priority", "60")

    ci("deploy", "-", spec=CONTAINER | {"priority": 60}, status=2)
    assert "may have 60 at most" in berth.refusal("deploy", "-", stdin=json.dumps(CONTAINER | {"priority": 61}))
    assert "shop may have priority 60 at most" in ci("project", "list").stdout


def test_what_an_admin_deployed_gives_a_projects_token_no_way_onto_the_node(berth, cluster, ci):
    cluster.deploy(process("shop", "app"))
    pod = cluster.pods("app")[0]["id"]

    assert "may not" in berth.run("exec", "--token", ci.token, pod, "--", "true", status=None).stderr
    for words in (["scale", "app", "2"], ["restart", "app"], ["pod", "restart", pod]):
        assert "may not" in ci(*words, status=1).stderr

    held_back = CONTAINER | {"after": ["nothing"], "replicas": 3}
    assert "remove it first" in ci("deploy", "-", spec=held_back, status=1).stderr
    assert len(cluster.pods("app")) == 1
    ci("stop", "app")
    assert "may not" in ci("start", "app", status=1).stderr

    ci("rm", "app")
    ci("deploy", "-", spec=CONTAINER, status=2)  # No node runs containers.
    assert "may not" not in ci("scale", "app", "2", status=None).stderr


def test_removing_its_own_secret_does_not_get_a_project_the_clusters(berth, ci):
    berth.run("secret", "set", "KEY", "of the cluster")
    assert "name the secret shop/KEY" in ci("secret", "set", "KEY", "text", status=1).stderr
    ci("secret", "set", "shop/KEY", "of the shop")
    ci("deploy", "-", spec=CONTAINER | {"secrets": ["KEY"]}, status=2)

    assert "is used by shop/app" in ci("secret", "rm", "shop/KEY", status=1).stderr


def test_templates_cross_projects_only_where_that_is_allowed(berth, cluster, ci):
    template = ('{{range service "bank/ledger"}}key {{end}}{{range service "books"}}name {{end}}'
                "{{range routes}}route {{end}}end\n")
    berth.run("project", "set", "shop", "--allow", "processes")
    cluster.deploy(process("bank", "ledger", ports=[80], services=[{"name": "books"}],
                           routes=[{"host": "bank.example"}]))
    ci("deploy", "-", "--wait",
       spec=process("shop", "spy", files=[{"path": "seen", "template": template, "on_change": "none"}]))

    def seen():
        return berth.run("exec", "--token", ci.token, "spy", "--", "cat", "seen").stdout

    assert seen() == "end\n"
    berth.run("project", "set", "shop", "--allow", "processes,other_projects")
    wait_for("the other project's addresses", seen, lambda text: text == "key name route end\n")


def test_a_token_expires_and_its_stream_ends(berth, cluster):
    cluster.start(workers=0)
    token = token_for(berth, "read", "--name", "brief", "--expires", "3s")
    following = cluster.in_background("events", "-f", "--token", token)

    assert following.wait() == 1
    assert "the token brief has expired" in berth.refusal("status", "--token", token)
    assert berth.json("token", "list")[-1]["expires"]


@pytest.mark.parametrize("flags, cause", [
    (["--role", "deploy"], "is for one project"), (["--project", "shop"], "only a deploy or a read token"),
    (["--role", "join", "--expires", "1d"], "cannot expire"), (["--expires", "0s"], "longer than 0s"),
    (["--expires", "soon"], "--expires: "), (["--role", "read", "--project", "Shop/x"], "--project: ")])
def test_a_senseless_token_is_refused(berth, cluster, flags, cause):
    cluster.start(workers=0)

    assert cause in berth.refusal("token", "create", *flags)
    assert len(berth.json("token", "list")) == 2


def test_changes_and_refusals_are_recorded_with_their_token_and_outlast_a_restore(berth, cluster, ci):
    berth.run("project", "set", "shop", "--allow", "processes")
    ci("deploy", "-", "--wait", spec=process("shop", "web"))
    ci("scale", "web", "2", "--dry-run")
    ci("scale", "web", "3")
    berth.run("exec", "--token", ci.token, "web", "--", "true", "hunter2")
    ci("secret", "set", "shop/KEY", "hunter2")
    ci("node", "cordon", "w1", status=1)
    ci("stop", "nothing", status=1)
    ci("scale", "nothing", "2", "--dry-run", status=1)
    ci("stop", f"x={ci.token}", status=1)
    berth.refusal("token", "revoke", ci.token)
    berth.refusal("status", "--token", "berth_admin_" + "0" * len(ci.token.rpartition("_")[2]))
    berth.run("audit")
    berth.run("cluster", "backup", "cluster.backup")
    log = cluster.server.output()
    cluster.restore("cluster.backup")

    audit = berth.json("audit")[::-1]
    assert [(entry["action"].split()[0], entry["action"].rpartition("/")[2], entry["outcome"])
            for entry in audit if entry["token"] == "ci"] == [
        ("POST", "deploy", "done"), ("POST", "scale", "done"), ("GET", "exec", "done"), ("PUT", "KEY", "done"),
        ("POST", "cordon", "refused"), ("POST", "stop", "failed"), ("POST", "stop", "failed")]
    assert berth.json("audit", "--by", "ci", "--outcome", "done")[2]["reason"] == "shop/web: from 1 to 3 replicas"
    assert (audit[-1]["token"], audit[-1]["outcome"]) == (None, "refused")
    assert {"tokens", "config"} <= {e["action"].rpartition("/")[2] for e in berth.json("audit", "--project", "shop")}
    assert cluster.events(type="deployment_scaled")[0]["by"] == "ci"
    assert "by" not in cluster.events(type="pod_healthy")[0]
    assert re.search(r"deployment_scaled .*\(by ci\)", berth.run("events").stdout)
    assert re.search(r"the token ci from \S+: POST /api/v1/\S+/scale: done", log)
    for secret in ("hunter2", ci.token.rpartition("_")[2]):
        assert secret not in json.dumps(audit) + log


def test_an_acknowledged_change_is_in_the_audit_after_a_kill(berth, cluster):
    cluster.start(workers=1)
    berth.run("node", "cordon", "w1")
    cluster.restart_server()

    assert berth.json("audit", "--tail", "1")[0]["action"] == "POST /api/v1/nodes/w1/cordon"


def test_the_audit_is_bounded_by_age_and_against_a_flood_of_refusals(berth, cluster):
    cluster.start(workers=0)
    for _ in range(300):
        assert cluster.request("GET", "/api/v1/status", token="wrong").status == 401

    assert 60 <= len(berth.json("audit", "--tail", "1000")) <= 120  # A minute may have ended meanwhile.

    berth.run("cluster", "config", "set", "audit.keep", "1s")
    time.sleep(1.1)
    berth.run("cluster", "config", "set", "audit.keep", "1s")
    berth.run("cluster", "config", "set", "audit.keep", "90d")
    cluster.restart_server()
    assert len(berth.json("audit", "--outcome", "refused")) <= 16  # The last row of a log is kept.
