"""The files in examples/ do what their comments say."""

from collections import Counter

from harness import ROOT

EXAMPLES = ROOT / "examples"


def test_the_service_is_placed_evenly_over_the_racks_of_the_nodes_file(berth):
    plan = berth.json("place", "--nodes", EXAMPLES / "nodes.yaml", EXAMPLES / "web.yaml")

    sizes = Counter(placed["node"].split("-")[0] for placed in plan["placed"])  # Each size has a rack to itself.
    assert sizes == {"small": 2, "medium": 2, "large": 2}


def test_the_service_runs_on_a_live_cluster(berth, cluster):
    cluster.start(workers=3)

    berth.run("deploy", EXAMPLES / "web.yaml", "--wait")

    assert cluster.layout("web") == ["w1", "w1", "w2", "w2", "w3", "w3"]


def test_the_scenario_outlasts_its_outage_and_ends_updated(berth):
    result = berth.json("simulate", EXAMPLES / "rack-outage.yaml")

    assert result["deployments"][0].items() >= {"running": 6, "least_running": 4, "most_running": 7}.items()
    assert [pod["version"] for pod in result["pods"]] == [2] * 6


def test_the_scenario_prints_the_same_timeline_every_time(berth):
    first, second = (berth.run("simulate", EXAMPLES / "rack-outage.yaml").stdout for _ in range(2))

    assert "medium-1" in first
    assert first == second
