"""Compose files: how they are read, and that they run."""

import json
import shutil

import pytest

from compose_peer import compose_config, differences
from engine import Engine
from harness import ROOT, folder_from, wait_for

PUBLIC_FILES = folder_from("BERTH_COMPOSE_DIR")
needs_compose = pytest.mark.skipif(not shutil.which("docker-compose"), reason="there is no docker-compose")
DOT_ENV = """\ufeff# a comment\r
export PLAIN=one two # three\r
EMPTY=\r
SINGLE='$PLAIN # \\n'\r
DOUBLE="a\\n\\"${PLAIN}\\" \\$PLAIN"\r
LINES="a
b"
SHADOWED=file
"""
VALUES = {
    "$PLAIN.": "one two.", "$$PLAIN $ 5$": "$PLAIN $ 5$", "${SINGLE}": "$PLAIN # \\n", "${LINES}": "a\nb",
    "${DOUBLE}": 'a\n"one two" $PLAIN', "${EMPTY:-a}|${EMPTY-a}|${NONE-a}": "a||a", "${SHADOWED}": "shell",
    "${EMPTY:+a}|${EMPTY+a}|${NONE+a}": "|a|", "${NONE:-${NONE:-$PLAIN}}!": "one two!", "${PLAIN:?no}": "one two",
}
APPLICATION = f"""
name: shop
services:
  db:
    image: {Engine.image}
    command: sh -c 'cp /run/secrets/password /data/index.html; exec httpd -f -p 5432 -h /data'
    stop_grace_period: 1s
    volumes: ["db_data:/data"]
    secrets: [password]
    healthcheck: {{test: [CMD, wget, -qO-, "http://db:5432/"], interval: 1s}}
    deploy: {{placement: {{constraints: [node.id == w1]}}}}
  cache_1:
    image: exposing
    command: httpd -f -p 6379 -h /www
    stop_grace_period: 1s
    configs: [{{source: page, target: /www/index.html}}]
    deploy: {{placement: {{constraints: [node.id == w1]}}}}
  migrate:
    image: {Engine.image}
    command: wget -qO- http://db:5432/
    depends_on: {{db: {{condition: service_healthy}}}}
  app:
    image: {Engine.image}
    entrypoint: [sh, /start.sh]
    stop_grace_period: 1s
    ports: ["9229:9229", "8080:80"]
    env_file: app.env
    volumes: ["./start.sh:/start.sh:ro"]
    depends_on:
      migrate: {{condition: service_completed_successfully}}
      cache_1: {{condition: service_started}}
    deploy: {{placement: {{constraints: [node.id == w2]}}}}
secrets:
  password: {{file: password.txt}}
configs:
  page: {{content: "cached ${{COMPOSE_PROJECT_NAME}}"}}
volumes:
  db_data:
"""


def write(berth, top=None, **keys):
    return berth.write("compose.yaml", {"name": "app", "services": {"web": {"image": "a"} | keys}} | (top or {}))


def read(berth, top=None, **keys):
    return berth.json("convert", write(berth, top, **keys))[0]


@pytest.fixture
def with_variables(berth):
    (berth.directory / ".env").write_bytes(DOT_ENV.encode())
    berth.write("more.env", "FROM_FILE=$PLAIN\nV0=overridden\n")
    berth.env["SHADOWED"] = "shell"
    environment = {f"V{number}": text for number, text in enumerate(VALUES)} | {"PLAIN": None, "NONE": None}
    return write(berth, environment=environment, env_file=["more.env", {"path": "missing", "required": False}],
                 command="""run "a b" 'c"d' e\\ f "" $PLAIN""")


def test_an_application_and_its_database_run_unchanged_on_two_nodes(workers, berth):
    workers.start(2, containers=True)
    workers.engines["w1"].add_image("localhost/exposing", "EXPOSE 6379")
    berth.write("password.txt", "open sesame\n")
    berth.write("app.env", "DATABASE=http://db:5432/\n")
    berth.write("start.sh",
                "mkdir /www; wget -qO- $DATABASE http://cache_1:6379/ > /www/index.html; "
                "exec httpd -f -p ${PORT:-80} -h /www")

    berth.run("deploy", berth.write("compose.yaml", APPLICATION))

    workers.cluster.await_pods("app", 1, healthy=True, node="w2")
    wait_for("the page", lambda: workers.fetch("db", f"{workers.hosts['w2'].address}:8080"),
             "open sesame\ncached shop".__eq__)
    assert "sesame" not in json.dumps(workers.cluster.get("projects/shop/deployments/db"))
    assert "updated" not in berth.run("deploy", "compose.yaml").stdout


def test_variables_are_filled_in_and_commands_split(berth, with_variables):
    [spec] = berth.json("convert", with_variables)

    assert spec["env"] == {f"V{number}": value for number, value in enumerate(VALUES.values())} | {
        "PLAIN": "one two", "FROM_FILE": "one two"}
    assert spec["args"] == ["run", "a b", 'c"d', "e f", "", "one", "two"]
    assert berth.json("convert", with_variables, "--var", "PLAIN=given")[0]["env"]["V0"] == "given."


@needs_compose
def test_compose_gives_the_same_values(berth, with_variables):
    assert not list(differences(compose_config(with_variables, berth.env), berth.json("convert", with_variables)))


@needs_compose
@pytest.mark.skipif(not PUBLIC_FILES, reason="BERTH_COMPOSE_DIR does not name a folder of Compose files")
def test_public_files_are_read_as_compose_reads_them(berth):
    paths = sorted(PUBLIC_FILES.rglob("*compose.y*ml"))
    accepted = {path: config for path in paths if (config := compose_config(path, berth.env))}
    runs = {path: berth.run("convert", path, "--json", status=None) for path in accepted}

    faults = {str(path): run.stderr if run.returncode else list(differences(accepted[path], json.loads(run.stdout)))
              for path, run in runs.items()}

    print(f"{len(paths)} files; Compose accepts {len(accepted)}")
    assert accepted and {path: fault for path, fault in faults.items() if fault} == {}


def test_swarms_deploy_carries_over(berth):
    spec = read(berth, deploy={
        "replicas": 4, "restart_policy": {"condition": "any"},
        "resources": {"limits": {"memory": "1G"}, "reservations": {
            "cpus": "0.5", "memory": 1048576, "devices": [{"capabilities": ["gpu"], "count": 2}]}},
        "placement": {"constraints": ["node.labels.disk != hdd", "node.role==worker"], "max_replicas_per_node": 2,
                      "preferences": [{"spread": "node.labels.zone"}]},
        "update_config": {"parallelism": 2, "order": "start-first", "monitor": "1m", "failure_action": "rollback"},
        "labels": ["traefik.http.routers.a.rule=Host(`a.com`)", "traefik.http.services.a.loadbalancer.server.port=81"]})

    assert spec == {
        "project": "app", "name": "web", "image": "a", "replicas": 4, "ports": [81], "image_ports": True,
        "leave_port_variable": True,
        "resources": {"cpu": 0.5, "memory": "1m", "gpu": 2}, "limits": {"cpu": "none", "memory": "1g"},
        "constraints": [{"attribute": "disk", "operator": "!=", "value": "hdd"},
                        {"attribute": "role", "operator": "!=", "value": "manager"}],
        "max_per": {"node": 2}, "spreads": [{"attribute": "zone"}], "update": {"max_surge": 2, "min_healthy": "1m"},
        "routes": [{"host": "a.com", "path": "/", "port": 81}]}


def test_ports_merge_by_protocol_and_ranges_expand(berth):
    ports = ["53:53", "[::]:53:53", "53:53/udp", "8000-8001:80-81", "9000:80", "[::1]:70:70",
             {"target": 60, "published": "61"}]

    assert read(berth, ports=ports, expose=[53, "7/udp"])["ports"] == [
        "53:53/both", "8000:80", "8001:81", {"port": 65535, "host": 9000, "to": 80}, "[::1]:70:70", "61:60", "7/udp"]


def test_a_bind_beside_the_file_is_copied_though_its_path_is_absolute(berth):
    conf = berth.write("app.conf", "text").resolve()

    assert read(berth, volumes=[f"{conf}:/app.conf:ro"])["files"][0]["content"] == "text"


def test_no_route_serves_what_a_middleware_guards(berth):
    routers = {"all.rule": "Host(`a.com`)", "other.rule": "Host(`b.com`)", "admin.middlewares": "password",
               "admin.rule": "Host(`a.com`) && PathPrefix(`/admin`)"}

    spec = read(berth, expose=[80], labels={f"traefik.http.routers.{key}": value for key, value in routers.items()})

    assert spec["routes"] == [{"host": "b.com", "path": "/"}]


def test_services_extend_each_other_share_volumes_and_follow_profiles(berth):
    path = berth.write("compose.yaml", {"volumes": {"data": None}, "services": {
        "base": {"image": "a", "environment": ["A=1", "B=1"], "volumes": ["data:/data"], "command": ["x"]},
        "second": {"extends": "base", "environment": {"B": 2}, "command": ["y"], "depends_on": ["base"]},
        "debug": {"image": "a", "profiles": ["tools"]}}})

    _, second = berth.json("convert", path)

    assert (second["env"], second["args"]) == ({"A": "1", "B": "2"}, ["y"])
    assert second["volumes"] == [{"name": "data", "of": "base", "mount": "/data"}]
    assert len(berth.json("convert", path, env={"COMPOSE_PROFILES": "tools"})) == 3


@pytest.mark.parametrize("keys, name", [
    ({"image": None, "build": "."}, "build"), ({"pid": "host"}, "pid"), ({"platform": "wasi/wasm"}, "platform"),
    ({"network_mode": "service:db"}, "network_mode"), ({"extends": {"file": "a.yaml", "service": "a"}}, "extends"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_would_run_differently_converts_with_a_warning_and_does_not_deploy(berth, keys, name):
    path = write(berth, **keys)

    assert f"not used: {name} (line 1)" in berth.run("convert", path).stderr
    assert f": {name}: " in berth.refusal("deploy", path)


@pytest.mark.parametrize("keys, message", [
    ({"enviroment": {}}, 'did you mean "environment"?'),
    ({"user": "${WHO:?say who}"}, "needs the variable WHO: say who"),
    ({"user": "${WHO"}, "is not closed"), ({"ports": ["http"]}, '"http" is not a port'),
    ({"volumes": ["data:/data"]}, '"data" is not under the file\'s own volumes'), ({"extends": "web"}, "circle"),
    ({"depends_on": ["db"]}, "there is no such service"), ({"env_file": "missing"}, "No such file"),
    ({"command": "a && b"}, "only a shell understands"), ({"healthcheck": []}, "expected a map"),
], ids=str)
def test_a_mistake_is_named_with_its_place(berth, keys, message):
    refusal = berth.refusal("convert", write(berth, **keys))

    assert "compose.yaml:1:" in refusal and message in refusal


def test_a_name_with_no_latin_letter_does_not_become_the_default_project(berth):
    assert "no letter from a to z" in berth.refusal("convert", write(berth, {"name": "магазин"}))


def test_variables_that_double_each_other_are_stopped(berth):
    berth.write(".env", "A=aaaaaaaa\n" + "A=$A$A\n" * 60)

    assert "limit of 128 MiB" in berth.refusal("convert", write(berth))


def test_a_server_takes_a_file_and_reads_nothing_of_its_own_for_it(cluster):
    cluster.berth.env["OF_THE_SERVER"] = "private"
    cluster.start(workers=0)

    def post(**keys):
        body = {"name": "app", "services": {"web": {"image": "a"} | keys}, "secrets": {"s": {"content": "text"}}}
        return cluster.request("POST", "/api/v1/deploy", body).text

    assert "only `berth deploy`" in post(env_file=str(cluster.server.data / "admin.token"))
    assert "only `berth deploy`" in post(volumes=["./a:/a"])
    assert "only `berth deploy`" in post(secrets=["s"])
    assert "is not set" in post(environment={"A": "$OF_THE_SERVER"})
    assert cluster.get("projects/app/deployments/web")["spec"]["env"] == {"A": ""}


def test_place_and_a_scenario_take_a_file(berth):
    path = write(berth, scale=3)
    scenario = {"nodes": str(ROOT / "examples/nodes.yaml"), "deployments": "compose.yaml", "until": "1m"}

    assert "Placed 3 of 3" in berth.run("place", "--nodes", ROOT / "examples/nodes.yaml", path).stdout
    assert "app/web" in berth.run("simulate", berth.write("scenario.yaml", scenario)).stdout
