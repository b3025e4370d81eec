"""Files as people save them, Helyos specs, and input past the limits."""

import contextlib
import http.client
import json
import resource
import subprocess

import pytest

from harness import PATIENCE

HELYOS = """\
project: library
deployment:
  name: catalogue
image: registry.example/catalogue:4
replicas: 2
ports:
  - 9000
restart: onfailure
resources:
  memory: 256k
  cpu: 0.25
healthcheck:
  path: /ready
  interval: "20"
network:
  public: true
  domain: books.example
  https: true
"""
WEB = {"name": "web", "resources": {"cpu": 0.5, "memory": "4g"}}
SIZE = "resources: {cpu: 1, memory: 1g}"


def convert(berth, name, text):
    return berth.json("convert", berth.write(name, text))


def place(berth, name, nodes, status=0):
    return berth.run("place", "--nodes", berth.write(name, nodes).name, "-", stdin="name: web", status=status)


def assert_lines(message, *expected):
    lines = message.splitlines()
    assert len(lines) == len(expected), message
    for line, words in zip(lines, expected):
        assert all(word in line for word in words), message


def test_a_helyos_spec_is_read_with_its_route(berth):
    done = berth.run("convert", berth.write("app.yaml", HELYOS), "--json")

    assert json.loads(done.stdout) == convert(berth, "same.json", {
        "project": "library", "name": "catalogue", "image": "registry.example/catalogue:4", "replicas": 2,
        "ports": [9000], "restart": "on_failure", "resources": {"memory": "0.25m", "cpu": "250m"},
        "healthcheck": {"path": "/ready", "interval": "20s"}, "routes": [{"host": "books.example", "https": True}]})
    assert done.stderr == ""


@pytest.mark.parametrize("content_type", ["application/yaml", "application/x-www-form-urlencoded"])
def test_a_helyos_spec_deploys_as_a_request_body(cluster, content_type):
    cluster.start(workers=0)
    headers = {"Authorization": f"Bearer {cluster.token('admin')}", "Content-Type": content_type}

    with contextlib.closing(http.client.HTTPConnection(cluster.address, timeout=PATIENCE)) as connection:
        connection.request("POST", "/api/v1/deploy", HELYOS, headers)
        assert connection.getresponse().status == 200

    assert [route["host"] for route in cluster.get("routes")] == ["books.example"]
    assert [(view["project"], view["name"]) for view in cluster.get("deployments")] == [("library", "catalogue")]


@pytest.mark.parametrize("text", [
    "\ufeffName;CPU;Memory (MiB)\r\n;;\r\nweb;0,5;4 096\r\n",
    "Shop, east\nBy Ann, in May\nDraft, second\nname;cpu;memory\nweb;0,5;4g\n",
    "name\tCPU (mCPU)\tTotal memory in GB\nweb\t500\t4\n",
    "name,cpu,Memory size\nweb\u00a0,0.5,4\u00a0GB\n",
    "name;cpu;memory_kb\nweb;0.5;4\u2019194\u2019304\n",
])
def test_a_saved_table_gives_the_result_of_a_clean_file(berth, text):
    assert convert(berth, "saved.csv", text) == convert(berth, "clean.json", WEB)


def test_a_command_of_several_lines_loses_the_carriage_returns_of_its_table(berth):
    [spec] = convert(berth, "saved.csv", 'name,command\r\nweb,"cd /srv\r\n\r\n./run"\r\n')

    assert spec["command"][-1] == "cd /srv\n\n./run"


@pytest.mark.parametrize("title", ["CPU (%)", "Network (MBps)"])
def test_a_column_in_another_unit_is_not_taken_for_a_resource(berth, title):
    done = berth.run("convert", berth.write("saved.csv", f"name,{title}\nweb,50\n"))

    assert done.stdout == "name: web\n"
    assert f"not used: {title}" in done.stderr


@pytest.mark.parametrize("text", [
    'name,memory_mib\nweb,"1,234"\n',
    "name\tcpu\tmemory_mib\nweb\t0,5\t4.096\n",
    'name,cpu,memory_mib\nweb,1,4.096\ndb,"0,5",512\n',
    "name,replicas\nweb,1.000\n",
])
def test_a_number_that_could_be_either_of_two_is_refused(berth, text):
    assert_lines(berth.refusal("convert", berth.write("saved.csv", text)), ["saved.csv:2:", "either of two"])


def test_all_the_errors_of_a_table_are_reported_together(berth):
    nodes = "name,cpu,memory\na,1,1g\nb,1,5,1g\nc,,1g\na,1,1g\nd,1\n,1,1g\nTotal,5,5g"

    assert_lines(place(berth, "n.csv", nodes, status=1).stderr,
                 ["n.csv:8:1:", "sum"], ["n.csv:3:", "4 cells"], ["n.csv:4:", '"cpu": is empty'],
                 ["n.csv:5:", "already a node"], ["n.csv:6:", '"memory": is empty'], ["n.csv:7:", '"name": is empty'])


def test_each_missing_column_is_reported_at_the_header(berth):
    assert_lines(place(berth, "n.csv", "Our fleet\nname,rack\na,r1\n", status=1).stderr,
                 ["n.csv:2:", "cpu"], ["n.csv:2:", "memory"])


@pytest.mark.parametrize("name", ["s.yaml", "s.json"])
def test_duplicate_keys_are_reported_with_the_other_errors(berth, name):
    text = '{"name": "a",\n "env": {"A": 1, "A": 2},\n "name": "b",\n "replcas": 1}'

    assert_lines(berth.refusal("convert", berth.write(name, text)),
                 [f"{name}:2:", '"A" is given twice'], [f"{name}:3:", '"name" is given twice'],
                 [f"{name}:4:", "replicas"])


def test_a_request_with_a_duplicate_key_is_refused(cluster):
    cluster.start(workers=0)

    response = cluster.request("POST", "/api/v1/cluster/scheduler", '{"strategy": "binpack", "strategy": "spread"}')

    assert response.status == 400 and "given twice" in response.text


@pytest.mark.parametrize("line, words", [
    ("constraints: [{attribute: rack, operator: != , value: r1}]", ["starts with !", "in quotes"]),
    ("env: {A: !Ref other}", ["2:10:", "tag"]),
    ("resources: {<<: {cpu: 1}, <<: {cpu: 2}}", ["given twice", "[*a, *b]"]),
    ("resorces: &small {cpu: 1}", ['"resources"', "x-"]),
    ("x-note: hello", ["unknown key"]),
    ("network: 50mbit", ["under resources"]),
    ("network: {domian: a.example}", ['"domain"']),
])
def test_yaml_that_would_be_misread_is_refused(berth, line, words):
    assert_lines(berth.refusal("convert", berth.write("s.yaml", f"name: web\n{line}\n")), ["s.yaml:2:", *words])


def test_yaml_values_stay_as_typed(berth):
    [spec] = convert(berth, "s.yaml", "name: web\nuser: !!str null\nenv: {A: no, B: 22.10, C: 007}\n")

    assert (spec["user"], spec["env"]) == ("null", {"A": "no", "B": "22.10", "C": "007"})


def test_a_key_may_only_hold_an_anchor(berth):
    specs = "x-small: &small {cpu: 0.5, memory: 1g}\nname: web\nresources: {<<: *small, memory: 4g}\n"

    assert convert(berth, "s.yaml", specs) == convert(berth, "clean.json", WEB)
    place(berth, "n.yaml", f"defaults: &node {{{SIZE}}}\nnodes: [{{<<: *node, name: a}}]\n")


def test_brackets_in_text_are_not_nesting(berth):
    [spec] = convert(berth, "s.yaml", f"name: web\ncommand: echo {'[' * 5000}\n")

    assert spec["command"][-1].count("[") == 5000


def nested_merges():
    wide = ", ".join(f"k{i}: v" for i in range(3000))
    return f"- &a {{{wide}}}\n" + f"- {'{<<: ' * 60}*a{'}' * 60}\n" * 3000


PAST_A_LIMIT = {
    "merges.yaml": (nested_merges, "10,000,000 values"),
    "deep.yaml": (lambda: "[" * 15_000_000, "limit of 64"),
    "deep.json": (lambda: "[" * 30_000_000, "limit of 64"),
    "values.json": (lambda: "[" + "1," * 11_000_000 + "1]", "10,000,000 values"),
    "cells.csv": (lambda: "name" + "," * 50_000_000, "10,000,000 values"),
    "nodes.yaml": (lambda: f"name: a\ncount: 1000000\n{SIZE}\n---\nname: b\n{SIZE}\n", "1,000,000 nodes"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_in_little_memory(berth, name):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    make, words = PAST_A_LIMIT[name]
    path = berth.write(name, make())
    sanitized = b"__asan_init" in berth.binary.read_bytes()  # ASan maps terabytes of address space at start.

    done = subprocess.run([berth.binary, "place", "--nodes", path, "-"], input="name: web", capture_output=True,
                          text=True, timeout=PATIENCE, preexec_fn=None if sanitized else cap)
    path.unlink()

    assert done.returncode == 1 and words in done.stderr, done.stderr
