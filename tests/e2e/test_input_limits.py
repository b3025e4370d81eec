"""Input that would take too much memory or time is refused by a named limit, and input within the limits works."""

import json
import subprocess

import pytest

from harness import PATIENCE

NODE = {"name": "n", "resources": {"cpu": 64, "memory": "64g"}}


def matching(pattern, operator="regexp"):
    return {"attribute": "node", "operator": operator, "value": pattern}


def refusal_of(cluster, body, content_type="application/json"):
    response = cluster.request("POST", "/api/v1/deploy", body, content_type=content_type)
    assert response.status == 400, response.text[:500]
    assert cluster.get("deployments") == []
    return response.json()["error"]["message"]


def test_a_spec_may_have_two_mebibytes(cluster):
    cluster.start(workers=0)
    spec = {"name": "web", "command": "true", "replicas": 0}
    aliased = f"name: web\ncommand: x\nx-a: &a {'x' * 100_000}\nargs: [{'*a, ' * 30}]"
    many = f"- &a {{name: w, command: x, env: {{A: {'x' * 10**6}}}}}\n" + "".join(
        f"- {{<<: *a, name: w{n}}}\n" for n in range(40))
    job = 'job "j" {\ntask "t" {\ndriver = "raw_exec"\nconfig { command = "x" }\nenv { A = indent(3e6, "\\n") }\n}\n}'

    assert "limit of 2 MiB" in refusal_of(cluster, spec | {"env": {"A": "x" * 2**21}})
    assert "limit of 2 MiB" in refusal_of(cluster, spec | {"env": {"A": "\1" * 400_000}})
    assert "limit of 2 MiB" in refusal_of(cluster, aliased, "application/yaml")
    assert "limit of 2 MiB" in refusal_of(cluster, job, "application/hcl")
    assert "limit of 32 MiB" in refusal_of(cluster, many, "application/yaml")
    cluster.deploy(spec | {"env": {f"V{n}": "x" * 100_000 for n in range(20)}}, wait=False)


def test_costly_patterns_are_refused(cluster):
    cluster.start(workers=0)
    spec = {"name": "web", "command": "true", "replicas": 0}

    for rules in [{"constraints": [matching(r"\pL{400}0")] * 64},
                  {"affinities": [matching(rf"\pL{{400}}{n}") for n in range(64)]},
                  {"constraints": [matching(f"[a-z]{{1000}}{n}") for n in range(64)]},
                  {"constraints": [matching("[" + r"\pL" * 300_000 + "]")]},
                  {"constraints": [matching("(?i)" + r"[\x00-\x{10ffff}]" * 5000)]},
                  {"constraints": [matching(">= 1," * 100_000, "semver")]},
                  {"datacenters": [f"dc{n}-*" for n in range(50_000)]}]:
        assert "limit of 20,000" in refusal_of(cluster, spec | rules)
    many = [spec | {"name": f"w{n}", "constraints": [matching(rf"\pL{{10}}{n}")]} for n in range(5000)]
    assert "limit of 1,000,000" in refusal_of(cluster, many)
    usual = [matching(r"^\pL+-[0-9]{1,3}$"), matching("^(" + "|".join(f"host-{n}" for n in range(500)) + ")$")]
    cluster.deploy(*[spec | {"name": f"w{n}", "constraints": usual} for n in range(500)], wait=False)


@pytest.mark.parametrize("source, limit", [
    (r'locals { a = [for n in range(1000) : try(regex_replace("a", "\\pL{400}${n}", ""), "")] }', "limit of 100,000"),
    (r'locals { a = [for n in range(1000) : regex_replace("a", "\\pL{40}${n}", "")] }', "4,000,000 steps"),
    ('job "j" {\ndynamic "group" {\nfor_each = range(5000)\nlabels = ["g${group.key}"]\ncontent {\nconstraint {\n'
     'attribute = "${attr.cpu.arch}"\n' r'regexp = "\\pL{400}"' "\n}\n}\n}\n}", "4,000,000 steps"),
    ('locals { a = try(jsondecode("' + "[" * 70 + "]" * 70 + '"), 1) }', "limit of 64"),
], ids=["too large", "too many", "in each group", "not caught by try"])
def test_a_job_is_held_to_its_limits(berth, source, limit):
    assert limit in berth.refusal("convert", berth.write("job.nomad", source))


def test_an_error_that_only_mentions_a_limit_is_caught_by_try(berth):
    source = 'job "j" {\npriority = try(yamldecode("a: !the%20limit%20of b"), 7)\ntask "t" {}\n}'

    assert berth.json("convert", berth.write("job.nomad", source))[0]["priority"] == 7


def place_in_two_gibibytes(berth, nodes, specs):
    if b"__asan_init" in berth.binary.read_bytes():
        return berth.run("place", "--nodes", nodes, specs, status=None)  # ASan reserves terabytes of addresses.
    return subprocess.run(["prlimit", f"--as={2 * 2**30}", berth.binary, "place", "--nodes", nodes, specs],
                          capture_output=True, text=True, env=berth.env, timeout=4 * PATIENCE)


def counted(labels):
    return json.dumps([NODE | {"count": 1_000_000, "labels": labels}])


@pytest.mark.parametrize("name, content, limit", [
    ("nodes.json", lambda: "[" + "0," * 9_999_988 + "0]", "3,000,000 entries"),
    ("specs.json", lambda: "[" + "0," * 1_000_000 + "0]", "1,000,000 deployments"),
    ("specs.json", lambda: '{"name": "a", "args": [' + "0," * 2_000_000 + "0]}", "2 MiB"),
    ("specs.csv", lambda: "name,cpu\n" + "".join(f"d{n},1\n" for n in range(3_000_000)), "1,000,000 nodes or"),
    ("nodes.csv", lambda: "name,cpu,memory" + ",a" * 200_000, "100,000 columns"),
    ("nodes.json", lambda: counted({f"l{n}": "a" for n in range(1000)}), "10,000,000 labels"),
    ("nodes.json", lambda: counted({"a": "x" * 4000}), "256 MiB"),
    ("nodes.json", lambda: counted({f"l{n}": "a" * 20 for n in range(10)}), "a long label counts twice"),
    ("nodes.json", lambda: json.dumps([NODE | {"name": f"n{n}", "labels": {f"l{n}": "a"}} for n in range(50_000)]),
     "200,000,000"),
    ("specs.yaml", lambda: "[" + "a," * 7_500_000 + "]", "one line of YAML"),
    ("specs.json", lambda: '["' + "x" * 250_000_000, "never closed"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_huge_file_is_refused_by_a_named_limit(berth, name, content, limit):
    files = {"nodes": berth.write("n.json", [NODE]), "specs": berth.write("s.json", {"name": "web"})}
    huge = files[name.split(".")[0]] = berth.write(name, content())

    done = place_in_two_gibibytes(berth, **files)

    huge.unlink()
    assert done.returncode == 1 and f"{name}:" in done.stderr and limit in done.stderr, done.stderr[:500]


def test_a_million_nodes_with_labels_are_placed_on(berth):
    nodes = berth.write("nodes.json", counted({f"l{n}": "a" for n in range(5)}))

    done = place_in_two_gibibytes(berth, nodes, berth.write("s.json", {"name": "web", "replicas": 3}))

    assert "Placed 3 of 3 replicas among 1000000 nodes" in done.stdout, done.stderr


def test_a_plan_too_large_to_hold_is_refused(berth):
    nodes = berth.write("nodes.json", [NODE | {"count": 20_000, "max_pods": 1000}])
    system = berth.write("system.json", [{"name": f"d{n}", "kind": "system"} for n in range(501)])
    many = berth.write("many.json", {"name": "web", "replicas": 500_001})

    assert "limit of 10,000,000 replicas" in berth.refusal("place", "--nodes", nodes, system)
    assert "limit of 500,000" in berth.refusal("place", "--nodes", nodes, many, "--explain")
