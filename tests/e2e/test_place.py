"""`berth place`, which needs no server."""

import csv
import json
import subprocess
import sys
from collections import Counter

import pytest

from harness import ROOT, folder_from

OPENB = folder_from("BERTH_OPENB_DIR")
NODE = {"name": "n1", "resources": {"cpu": 4, "memory": "8000Mi"}, "max_pods": 100}


@pytest.fixture(scope="module")
def workload(tmp_path_factory):
    """Gives the arguments of `place` for one of the benchmark's problems."""
    directory = tmp_path_factory.mktemp("workloads")
    subprocess.run([sys.executable, ROOT / "bench/workloads.py", directory], check=True)
    return lambda name: ["--nodes", directory / f"{name}.nodes.json", directory / f"{name}.specs.json"]


def place(berth, nodes, specs, **options):
    return berth.json("place", "--nodes", berth.write("nodes.json", nodes), berth.write("specs.json", specs), **options)


def test_a_full_placement_exits_with_0_and_gives_the_score(berth):
    plan = place(berth, [NODE], {"name": "web", "resources": {"cpu": 0.5, "memory": "512Mi"}})

    [placed] = plan["placed"]
    assert placed.items() >= {"deployment": "web", "replica": 0, "node": "n1", "score": 0.63385}.items()
    assert plan["pending"] == []
    assert plan["stats"].items() >= {"nodes": 1, "placed": 1, "pending": 0}.items()
    assert plan["stats"]["placement_us"] > 0


def test_pending_replicas_exit_with_2_and_count_each_node_once(berth):
    nodes = [NODE, NODE | {"name": "gpu", "count": 3, "pool": "gpu"}]

    plan = place(berth, nodes, {"name": "web", "replicas": 3, "resources": {"memory": "5g"}}, status=2)

    [pending] = plan["pending"]
    assert pending.items() >= {"deployment": "web", "count": 2, "reasons": {"memory": 1, "pool": 3}}.items()
    assert pending["message"].startswith("0 of 4 nodes fit: ")
    assert plan["stats"].items() >= {"nodes": 4, "placed": 1, "pending": 2}.items()


def test_a_bad_file_exits_with_1_and_gives_the_error_as_json(berth):
    answer = place(berth, [NODE | {"lables": {}}], {"name": "web"}, status=1)

    assert "nodes.json" in answer["error"]["message"] and '"labels"' in answer["error"]["message"]


def test_the_scalar_and_the_vector_path_place_alike(berth, workload):
    for name, strategy in [("spread-1k", "spread"), ("singles-1k", "weighted_score"), ("pack", "binpack")]:
        words = ["place", *workload(name), "--strategy", strategy]

        vector = berth.json(*words)
        scalar = berth.json(*words, env={"BERTH_SIMD": "scalar"})

        assert vector["stats"]["instruction_set"] != scalar["stats"]["instruction_set"]
        assert len(vector["placed"]) >= 1000
        assert vector["placed"] == scalar["placed"], name


def labels_chosen(berth, arguments, label):
    nodes = json.loads(arguments[1].read_text())
    values = {node["name"]: node["labels"][label] for node in nodes}
    return Counter(values[placed["node"]] for placed in berth.json("place", *arguments)["placed"])


def test_a_spread_is_even_over_uneven_racks(berth, workload):
    assert labels_chosen(berth, workload("uneven-racks"), "rack") == {"a": 10, "b": 10, "c": 10}


def test_an_affinity_finds_the_rare_nodes(berth, workload):
    assert labels_chosen(berth, workload("rare-affinity"), "class") == {"ssd": 10}


def read_table(path, key):
    with path.open(newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


@pytest.mark.skipif(not OPENB, reason="BERTH_OPENB_DIR does not name the trace's folder")
@pytest.mark.parametrize("strategy, expected", [("spread", 7185), ("binpack", 6899)])
def test_a_production_trace_overcommits_no_node_and_explains_every_pending_pod(berth, strategy, expected):
    node_file, pod_file = OPENB / "openb_node_list_all_node.csv", OPENB / "openb_pod_list_default.csv"
    nodes, pods = read_table(node_file, "sn"), read_table(pod_file, "name")

    # The model counts whole GPUs, so the column of shares is left out.
    rows = [row.split(",") for row in pod_file.read_text().splitlines()]
    shares = rows[0].index("gpu_milli")
    whole = berth.write("pods.csv", "\n".join(",".join(row[:shares] + row[shares + 1:]) for row in rows))

    plan = berth.json("place", "--nodes", node_file, whole, "--strategy", strategy, status=2)

    assert sorted(entry["deployment"] for entry in plan["placed"] + plan["pending"]) == sorted(pods)
    # The expected counts come from an independent model of the rule, which may break near ties the other way.
    assert len(plan["placed"]) == pytest.approx(expected, rel=0.005)
    for asked, offered in [("cpu_milli", "cpu_milli"), ("memory_mib", "memory_mib"), ("num_gpu", "gpu")]:
        reserved = Counter()
        for placed in plan["placed"]:
            reserved[placed["node"]] += int(pods[placed["deployment"]][asked])
        assert [name for name, amount in reserved.items() if amount > int(nodes[name][offered])] == []
    assert {sum(pending["reasons"].values()) for pending in plan["pending"]} == {len(nodes)}


def test_a_rule_on_a_label_that_no_node_has_gets_a_warning(berth):
    spec = {"name": "web", "spreads": [{"attribute": "rakc"}], "node_preference": "n2"}

    result = berth.run("place", "--nodes", berth.write("nodes.json", [NODE]), berth.write("specs.json", spec))

    assert 'web: no node has the label "rakc", so its spread does nothing' in result.stderr
    assert 'there is no node "n2"' in result.stderr


@pytest.mark.parametrize("name, text, message", [
    ("nodes.csv", "name,cpu,memory_gib\na,4,8\nb,4,8\nTotal,8,16\n", ':4:1: column "name": this last row looks like'),
    ("nodes.yaml", "- name:\u00a0a\n  resources: {cpu: 4, memory: 8g}\n", ":1:8: not valid YAML: a no-break space"),
])
def test_what_spreadsheets_and_web_pages_add_is_named(berth, tmp_path, name, text, message):
    (tmp_path / name).write_text(text, encoding="utf-8")

    result = berth.run("place", "--nodes", tmp_path / name, berth.write("specs.json", {"name": "web"}), status=1)

    assert name + message in result.stderr
