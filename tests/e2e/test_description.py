"""What Berth tells other tools of itself is true: the OpenAPI description, the schema of specs, and the metrics.

tests/server/description_test.cpp compares the description with the server's tables of routes and of names.
"""

import contextlib
import http.client
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE, ROOT, wait_for

jsonschema = pytest.importorskip("jsonschema", reason="there is no python3-jsonschema: run scripts/setup test")
yaml = pytest.importorskip("yaml", reason="there is no python3-yaml: run scripts/setup test")

from description import Description, maps_in  # noqa: E402 (it needs jsonschema)

# The other keys that the examples of a key refer to.
EXAMPLES_NEED = {"ports": {"image": "app"}, "services": {"ports": [80]}, "time_zone": {"schedule": "@daily"},
                 "healthcheck": {"ports": [80]}, "routes": {"ports": [80]}}
EXAMPLES_NEED |= {key: {"volumes": [{"name": "data", "scratch": True}]} for key in ("files", "artifacts", "parameters")}
EXAMPLES_NEED |= {key: {"image": "app"}
                  for key in ("dns", "extra_hosts", "cap_add", "security_opt", "devices", "tmpfs", "ulimits")}
WRONG_CHOICE = "zzzzzzzzzzzz"
WEB = "projects/default/deployments/web"
JOB = 'job "hcl" {\n group "hcl" {\n task "nap" {\n driver = "raw_exec"\n config { command = "/bin/true" }\n}\n}\n}\n'
JSON_JOB = {"Job": {"ID": "json", "TaskGroups": [
    {"Name": "json", "Tasks": [{"Name": "nap", "Driver": "raw_exec", "Config": {"command": "/bin/true"}}]}]}}


def choices_offered(berth, spec):
    """The values that `berth` lists when it refuses the spec's one wrong choice."""
    refusal = berth.refusal("convert", "-", stdin=json.dumps({"name": "web"} | spec))
    listed = re.search(r"(?:must be|choose|operators are) (.+?)(?:, not \".*)?$", refusal, re.MULTILINE)[1]
    return set(re.split(", | or ", listed))


@pytest.fixture
def description(cluster):
    cluster.start(workers=0)
    return Description(cluster.get("openapi.json"))


@pytest.fixture
def schema(berth):
    return json.loads(berth.run("schema").stdout)


class Tour:
    """Makes requests, holds each and its answer to the description, and notes the operations that have succeeded."""

    def __init__(self, cluster, description):
        self.cluster = cluster
        self.description = description
        self.visited = set()

    def __call__(self, method, path, body=None, status=200, content_type="application/json", **options):
        target = path if path.startswith("/") else f"/api/v1/{path}"
        route = self.description.route_of(method, target)
        response = self.cluster.request(method, target, body, content_type=content_type, **options)
        assert response.status == status, (route, response.text)
        self.description.check_response(route, response)
        if status == 200:
            self.description.check_request(route, target, body, content_type)
            self.visited.add(route)
        return response.json() if response.headers.get_content_type() == "application/json" else response.text

    @contextlib.contextmanager
    def stream(self, target, token, headers):
        route = self.description.route_of("GET", target)
        with contextlib.closing(http.client.HTTPConnection(self.cluster.address, timeout=PATIENCE)) as connection:
            connection.request("GET", target, headers={"Authorization": f"Bearer {token}"} | headers)
            with connection.getresponse() as response:
                yield response, self.description.operations[route]["responses"][str(response.status)]
        self.visited.add(route)


def make_busy(cluster, journal):
    """Leaves pods running, finished, failed and pending, and one that its volume ties to w1."""
    for number in (1, 2, 3):
        cluster.add_agent(f"w{number}", rack=f"r{number}")
    cluster.berth.run("secret", "set", "KEY", stdin="open sesame")
    cluster.deploy(
        journal.service(first="echo hello", replicas=2, ports=[80], secrets=["KEY"], stop_delay=0,
                        routes=[{"host": "a.example", "https": True}],
                        spreads=[{"attribute": "rack"}], affinities=[{"attribute": "rack", "value": "r2"}]),
        journal.service("db", volumes=[{"name": "data"}], node_preference="w1"),
        journal.service("logger", kind="system", cpu=0.1),
        journal.program("once", "true", kind="batch", cpu=0.1))
    cluster.deploy(journal.service("huge", cpu=100), journal.program("bad", "false", kind="batch", retries=0, cpu=0.1),
                   wait=False, status=2)
    cluster.await_pods("bad", 1, state="Failed")


def visit_listings(call):
    for path in ["/health", "/metrics", "openapi.json", "status", "deployments", "pods", "pods?node=w1&limit=1",
                 "nodes", "nodes/w1", "volumes", "services", "services?format=prometheus", "secrets", "tokens", "audit",
                 f"{WEB}/spec", f"{WEB}/history",
                 "queue", "projects", "routes", "routes?format=traefik&cert_resolver=acme",
                 "scheduler/status", "scheduler/history", "events?follow=false", "cluster/scheduler", "cluster/config",
                 "cluster/export", "cluster/backup"]:
        assert call("GET", path), f"{path} is empty, so its items were not checked"
    for deployment in call("GET", "deployments"):
        call("GET", "projects/{project}/deployments/{name}".format(**deployment))


def visit_streams(call, cluster):
    with call.stream("/api/v1/events", cluster.token("admin"), {"Last-Event-ID": "1"}) as (response, described):
        assert response.headers.get_content_type() in described["content"]
        event = json.loads(next(line for line in response if line.startswith(b"data:"))[len("data:"):])
        call.description.check({"$ref": "#/components/schemas/Event"}, event)
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13",
               "Sec-WebSocket-Key": "A" * 22 + "=="}
    with call.stream("/api/v1/agent", cluster.token("join"), upgrade) as (response, _):
        assert response.status == 101
    web = cluster.pods("web")[0]["id"]
    with call.stream(f"/api/v1/pods/{web}/exec", cluster.token("admin"), upgrade) as (response, _):
        assert response.status == 101


def visit_pods(call, cluster):
    for pod in cluster.pods():
        call("GET", f"pods/{pod['id']}")
        call("GET", f"pods/{pod['id']}/explain")
    web, db, huge = (cluster.pods(name)[0]["id"] for name in ("web", "db", "huge"))
    wait_for("the pod's output", lambda: call("GET", f"pods/{web}/logs?tail=1"))
    call("GET", f"pods/{huge}/logs", status=409)
    call("POST", f"pods/{db}/migrate", status=409)
    call("POST", f"pods/{huge}/restart", status=409)
    call("POST", f"pods/{db}/restart")
    call("POST", f"pods/{web}/migrate?dry_run")
    call("POST", f"pods/{db}/migrate", {"target": "w2", "discard_volumes": True, "dry_run": True})
    call("POST", f"pods/{web}/migrate")
    cluster.await_rest("web")


def visit_deployments(call, cluster, journal):
    update = journal.service(release="b", replicas=3, max_per={"rack": 2})
    plan = call("POST", "deploy?dry_run", [update, journal.service("new")])
    assert plan["events"] and plan["deployments"][0]["changes"]
    call("POST", "deploy?dry_run", JOB, content_type="application/hcl")
    call("POST", "deploy?dry_run", JSON_JOB)
    call("POST", "deploy?all_or_nothing", journal.service("vast", cpu=100), status=409)
    assert call("GET", f"{WEB}/nodes")
    assert call("GET", f"{WEB}/preview?strategy=binpack&weights=cpu:0.3,memory:0.5")["nodes"]
    assert call("POST", f"{WEB}/scale?dry_run", {"replicas": 3})["events"]
    call("POST", f"{WEB}/scale", {"replicas": 3})
    call("POST", "deploy", update, content_type="application/yaml")
    cluster.await_event(type="update_completed", deployment="web")
    assert call("GET", f"{WEB}/history")[0]["changes"]
    assert call("POST", f"{WEB}/rollback?dry_run", {"to": 1})["changes"]
    call("POST", f"{WEB}/rollback?plan=stale", status=409)
    for action in ("rollback", "restart", "stop", "start"):
        call("POST", f"{WEB}/{action}")
    call("DELETE", "projects/-/deployments/huge?volumes")


def visit_canaries_and_runs(call, cluster, journal):
    shop, report = "projects/default/deployments/shop", "projects/default/deployments/report"
    for release in "ab":
        cluster.deploy(journal.service("shop", release=release, cpu=0.1, update={"canary": 1, "min_healthy": "0s"}))
    call("POST", f"{shop}/promote")
    call("POST", f"{shop}/promote", status=409)
    call("POST", f"{shop}/run", status=409)
    call("POST", f"{shop}/retry", status=409)
    call("POST", "projects/default/deployments/bad/retry")
    call("POST", "deploy", {"name": "report", "command": "true", "schedule": "@yearly",
                            "parameters": {"optional": {"DAY": "monday"}, "payload": "input"}})
    assert call("POST", f"{report}/run", {"parameters": {"DAY": "friday"}, "payload": "text"})["run_of"] == "report"
    assert call("GET", report)["next_run"]
    for path in (shop, report):
        call("DELETE", path)


def visit_settings(call):
    call("POST", "cluster/scheduler", {"strategy": "binpack", "weights": {"memory": -0.5}})
    call("POST", "cluster/scheduler", {"weights": {"name": "cpu", "value": -0.5}})
    call("POST", "cluster/config", {"scheduling": {"node_limit_for_feasibility_checks": "auto"}})
    call("POST", "cluster/config", {"projects": {"shop": {"weight": 2, "quota": {"memory": "1g", "gpu": 0.5}}}})
    call("POST", "cluster/config", {"projects": {"shop": {"allow": ["devices"], "max_priority": 60}}})
    call("GET", "projects")
    call("POST", "tokens", {"role": "deploy", "project": "shop", "expires": "90d"})
    assert call("POST", "cluster/rebalance", {"dry_run": True})["nodes"]
    call("PUT", "secrets/OTHER?project=shop", {"value": "text"})
    call("DELETE", "secrets/OTHER?project=shop")
    reader = call("POST", "tokens", {"role": "read", "name": "reader"})
    call("POST", "tokens", {"role": "read", "name": "reader"}, status=409)
    call("GET", "status", token=reader["token"])
    call("GET", "tokens", token=reader["token"], status=403)
    call("DELETE", f"tokens/{reader['id']}")
    call("DELETE", "tokens/join")


def visit_nodes(call):
    call("POST", "nodes/w1/labels", {"labels": {"class": "ssd", "rack": ""}})
    call("POST", "nodes/w1/cordon")
    call("POST", "nodes/w1/uncordon")
    assert call("POST", "nodes/w1/drain?dry_run", {"deadline": "1m"})["blocked"]
    call("DELETE", "nodes/w1", status=409)
    call("DELETE", "nodes/w2")
    assert call("DELETE", "nodes/w3?force")["removed"]


def test_the_description_is_whole_and_names_the_release(cluster, description):
    document = description.document

    assert document["info"]["version"] == cluster.get("status")["version"]
    for part in maps_in(document):
        description.resolve(part)
    for part in document["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(part)
    for route in description.operations:
        assert description.parameters(route, "path") == set(re.findall(r"{(\w+)}", route[1]))
    ids = [operation["operationId"] for operation in description.operations.values()]
    assert len(set(ids)) == len(ids)


def test_no_part_of_the_spec_schema_takes_the_name_of_a_part_of_the_description(schema):
    own = json.loads((ROOT / "api/openapi.json").read_text())["components"]["schemas"]

    assert not {name.lower() for name in own} & {name.lower() for name in schema["$defs"]}


def test_every_operation_answers_as_described(cluster, journal, description):
    make_busy(cluster, journal)
    call = Tour(cluster, description)

    visit_listings(call)
    visit_streams(call, cluster)
    visit_pods(call, cluster)
    visit_deployments(call, cluster, journal)
    visit_canaries_and_runs(call, cluster, journal)
    visit_settings(call)
    visit_nodes(call)
    call("GET", "events?follow=false")
    call("GET", "cluster/export")

    assert call.visited == set(description.operations)


def test_every_operation_refuses_as_described(cluster, description):
    call = Tour(cluster, description)

    for (method, path), operation in description.operations.items():
        target = re.sub(r"{\w+}", "none", path)
        call(method, target, token="", status=401 if operation.get("security", True) else 200)
        if path.startswith("/api/"):
            call(method, f"{target}?mistyped", status=400)
        if operation.get("requestBody", {}).get("required") or "101" in operation["responses"] and target != path:
            call(method, target, status=400)
        elif target != path:
            call(method, target, status=404)


def test_a_member_that_the_description_lacks_is_noticed(cluster, description):
    del description.document["components"]["schemas"]["Node"]["properties"]["max_pods"]
    [node] = wait_for("the server's own node", cluster.nodes)

    with pytest.raises(AssertionError, match="max_pods"):
        Tour(cluster, description)("POST", f"nodes/{node['name']}/cordon")


def test_the_schema_offers_every_choice_and_only_those_that_the_reader_takes(berth, schema):
    parts = schema["$defs"]
    keys = parts["deployment"]["properties"]
    specs = []
    for key, part in [("kind", keys["kind"]), ("restart", keys["restart"]), ("strategy", parts["preset"])]:
        assert set(part["enum"]) >= choices_offered(berth, {key: WRONG_CHOICE})
        specs += [{key: choice} for choice in part["enum"]]
    wrong_rule = {"attribute": "a", "operator": WRONG_CHOICE, "value": "1"}
    assert set(parts["operator"]["enum"]) >= choices_offered(berth, {"constraints": wrong_rule})
    specs += [{"constraints": {"attribute": "a", "operator": name, "value": "" if name.endswith("_set") else "1"}}
              for name in parts["operator"]["enum"]]
    specs += [EXAMPLES_NEED.get(key, {}) | {key: example}
              for key, part in keys.items() for example in part.get("examples", [])]

    specs = [{"name": f"n{number}"} | spec for number, spec in enumerate(specs)]

    jsonschema.validate(specs, schema)
    berth.run("convert", berth.write("specs.json", specs))


def test_the_defaults_in_the_schema_are_those_of_the_reader(berth, schema):
    def defaults(part):
        return {key: value["default"] for key, value in schema["$defs"][part]["properties"].items()
                if "default" in value}

    # `convert` leaves out what is the default, except for a stop_delay.
    bare = {"name": "web", "stop_delay": "2s", "image": "app", "ports": [80], "healthcheck": {"path": "/"},
            "volumes": [{"name": "data", "of": "db", "mount": "/data"}],
            "affinities": [{"attribute": "a", "value": "b"}], "spreads": [{"attribute": "a"}]}
    full = bare | defaults("deployment") | {"update": defaults("update")}
    full["healthcheck"] = bare["healthcheck"] | defaults("healthcheck")
    for key, part in [("volumes", "mount"), ("affinities", "affinity"), ("spreads", "spread")]:
        full[key] = [bare[key][0] | defaults(part)]

    assert berth.json("convert", "-", stdin=json.dumps(full)) == berth.json("convert", "-", stdin=json.dumps(bare))


def test_the_examples_and_the_manual_fit_the_schema(berth, schema):
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/files.md").read_text(), re.DOTALL)
    in_the_manual = [block for block in map(yaml.safe_load, blocks) if isinstance(block, dict) and "name" in block]
    assert in_the_manual

    for specs in [*in_the_manual, yaml.safe_load((ROOT / "examples/web.yaml").read_text()),
                  berth.json("convert", ROOT / "examples/shop.nomad"),
                  berth.json("convert", ROOT / "tests/jobs/everything.nomad")]:
        jsonschema.validate(specs, schema)


@pytest.mark.parametrize("fault", [
    {"name": None}, {"name": "Web"}, {"deployment": {"name": "web"}}, {"replica": 2}, {"replicas": -1},
    {"replicas": 1.5}, {"kind": "cron"}, {"priority": 101}, {"command": []}, {"ports": [70000]}, {"ports": ["http"]},
    {"env": ["A=b"]}, {"resources": {"memory": 256}}, {"resources": {"cpu": "1g"}}, {"resources": {"gpu": 1.5}},
    {"resources": {"network": "5MBps"}}, {"network": "50mbit"}, {"stop_grace": "soon"}, {"directories": ["../up"]},
    {"volumes": [{"name": "data", "path": "/data"}]}, {"healthcheck": {"interval": "1s"}}, {"update": {"surge": 1}},
    {"constraints": [{"value": "a"}]}, {"constraints": [{"attribute": "a", "operator": "~", "value": "b"}]},
    {"affinities": [{"attribute": "a", "value": "b", "weight": 0}]}, {"max_per": {"rack": 0}},
    {"spreads": [{"attribute": "a", "targets": {"b": 101}}]}, {"strategy": "custom"},
], ids=json.dumps)
def test_the_schema_and_the_reader_both_refuse_a_wrong_spec(berth, schema, fault):
    sound = {"name": "web", "command": "true"}
    wrong = {key: value for key, value in (sound | fault).items() if value is not None}
    validator = jsonschema.Draft7Validator(schema)

    assert [validator.is_valid(specs) for specs in (sound, wrong, [wrong])] == [True, False, False]
    assert "wrong.json" in berth.refusal("convert", berth.write("wrong.json", wrong))


def test_promtool_finds_no_fault_in_the_metrics_of_a_busy_server(cluster, journal):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    promtool = shutil.which("promtool") or shutil.which(cache / "berth/promtool")
    if not promtool:
        pytest.skip("there is no promtool: run scripts/setup test")
    cluster.start(workers=0)
    make_busy(cluster, journal)
    metrics = cluster.request("GET", "/metrics").text
    assert re.search(r"^berth_placements_total [1-9]", metrics, re.MULTILINE)

    done = subprocess.run([promtool, "check", "metrics"], input=metrics, capture_output=True, text=True,
                          timeout=PATIENCE)

    assert done.returncode == 0, done.stdout + done.stderr
