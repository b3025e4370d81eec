"""`simulate --with`, `--pairs` and `--drain-each`, and `berth size`."""

import itertools
import random

import pytest

TYPES = [{"name": "small", "price": 2, "resources": {"cpu": 4, "memory": "16g"}},
         {"name": "large", "price": 7, "resources": {"cpu": 16, "memory": "64g"}}]


def zone(name, count=1, cpu=4):
    return {"name": name, "count": count, "labels": {"zone": name}, "resources": {"cpu": cpu, "memory": "64g"}}


def service(name, replicas, cpu, **fields):
    return {"name": name, "replicas": replicas, "resources": {"cpu": cpu}} | fields


def ask(berth, command, nodes, deployments, *flags, status=0, **more):
    cluster = berth.write("cluster.json", {"nodes": nodes, "deployments": deployments} | more)
    return berth.json(command, cluster, *flags, status=status)


def size(berth, nodes, deployments, *flags, types=TYPES, **options):
    return ask(berth, "size", nodes, deployments, "--types", berth.write("types.json", types), *flags, **options)


def test_a_change_is_shown_by_what_it_places_evicts_stops_and_leaves_pending(berth):
    change = berth.write("change.json", [service("urgent", 1, 4, priority=90, node_preference="a-1"),
                                         service("old", 0, 1), service("huge", 2, 9)])
    pods = [{"deployment": name, "replica": 0, "node": node} for name, node in [("low", "a-1"), ("old", "b-1")]]

    trial = ask(berth, "simulate", [zone("a"), zone("b", cpu=1)], [service("low", 1, 3), service("old", 1, 1)],
                "--with", change, pods=pods, status=2)

    assert {(each["deployment"], each["fate"], each["from"], each["to"]) for each in trial["replicas"]} == {
        ("urgent", "placed", None, "a-1"), ("low", "evicted", "a-1", None), ("old", "stopped", "b-1", None),
        ("huge", "pending", None, None)}
    assert {each["deployment"]: each["pending"] for each in trial["waiting"]} == {"huge": 2, "low": 1}


def test_an_update_is_followed_to_its_end_and_the_same_spec_changes_nothing(berth):
    web = service("web", 8, 0.25)

    for spec, replaced in [(web, 0), (web | {"env": {"A": "b"}}, 8)]:
        trial = ask(berth, "simulate", [zone("a")], [web], "--with", berth.write("change.json", spec))
        assert [each["fate"] for each in trial["replicas"]] == ["replaced"] * replaced


def test_a_loss_is_rehearsed_on_the_changed_cluster_and_in_pairs(berth):
    nodes, web = [zone(name) for name in "abc"], [service("web", 6, 1)]

    ask(berth, "simulate", nodes, web, "--lose-each", "zone")
    ask(berth, "simulate", nodes, web, "--lose-each", "zone", "--with", berth.write("more.json", service("web", 9, 1)),
        status=2)
    pairs = ask(berth, "simulate", nodes, web, "--lose-each", "zone", "--pairs", status=2)["losses"]

    assert [(loss["value"], loss["deployments"][0]["running"]) for loss in pairs] == [
        ("a and b", 4), ("a and c", 4), ("b and c", 4)]


def test_an_upgrade_is_blocked_by_a_volume_and_by_lack_of_room(berth):
    deployments = [service("db", 1, 1, volumes=[{"name": "data"}], node_preference="a-1"), service("web", 2, 1),
                   service("wide", 1, 6), {"name": "logs", "kind": "system"}]

    upgrade = ask(berth, "simulate", [zone("a"), zone("b"), zone("c", cpu=8)], deployments, "--drain-each", "node",
                  status=2)

    assert {drain["value"]: [pod["deployment"] for pod in drain["blocked"]] for drain in upgrade["drains"]} == {
        "a-1": ["db"], "b-1": [], "c-1": ["wide"]}
    assert all(pod["reason"] for drain in upgrade["drains"] for pod in drain["blocked"])


def passes(berth, nodes, deployments):
    cluster = berth.write("trial.json", {"nodes": nodes, "deployments": deployments})
    return berth.run("simulate", cluster, "--lose-each", "zone", status=None).returncode == 0


@pytest.mark.parametrize("seed", range(6))
def test_no_cheaper_mix_survives_in_a_small_case(berth, seed):
    chance = random.Random(seed)
    types = [{"name": f"t{cpu}", "price": round(cpu * chance.uniform(0.8, 1.3), 2),
              "resources": {"cpu": cpu, "memory": f"{cpu * chance.choice([2, 4])}g"}} for cpu in (4, 6, 10)]
    deployments = [{"name": f"d{number}", "replicas": chance.randint(1, 3),
                    "resources": {"cpu": chance.choice([0.5, 1, 3]), "memory": f"{chance.choice([1, 3, 5])}g"}}
                   for number in range(3)]
    offers = list(itertools.product(types, "ab"))

    answer = size(berth, [zone("a"), zone("b")], deployments, "--survive", "zone", types=types)

    assert passes(berth, answer["nodes"], deployments) and answer["lower_bound"] <= answer["cost"] + 1e-6
    for counts in itertools.product(range(5), repeat=len(offers)):
        bought = [(kind, name, count) for (kind, name), count in zip(offers, counts) if count]
        cost = sum(kind["price"] * count for kind, _, count in bought)
        if cost < answer["cost"] - 1e-6 and len({name for _, name, _ in bought}) == 2 and cost >= answer["lower_bound"]:
            nodes = [{"name": f"{kind['name']}-{name}", "count": count, "labels": {"zone": name},
                      "resources": kind["resources"]} for kind, name, count in bought]
            assert not passes(berth, nodes, deployments), bought


def test_the_bound_is_met_where_pods_fill_machines_exactly(berth):
    web = [service("web", 32, 1)]

    for flags, cost in [([], 14), (["--survive", "zone"], 21)]:
        answer = size(berth, [zone(name) for name in "abc"], web, *flags)
        assert (answer["cost"], answer["lower_bound"]) == (cost, cost)
    assert size(berth, [zone("a")], web, "--survive", "node")["cost"] == 18


def test_spare_nodes_hold_no_volume_and_can_all_go(berth):
    deployments = [service("web", 4, 1), service("db", 1, 0, volumes=[{"name": "data"}])]

    answer = size(berth, [zone("a", 3), zone("b", 3)], deployments, "--survive", "zone", status=2,
                  pods=[{"deployment": "db", "replica": 0, "node": "a-1"}])

    assert len(answer["spare"]) == 4 and "a-1" not in answer["spare"]
    assert [each["name"] for each in answer["cannot_recover"]] == ["db"]


def test_a_cluster_that_is_too_small_today_has_no_spare_node(berth):
    answer = size(berth, [zone("a"), zone("b")], [service("web", 6, 1)], "--survive", "zone")

    assert answer["spare"] == [] and answer["today_falls_short"].startswith("web: ")


def test_rules_decide_the_type_and_may_rule_out_recovery(berth):
    types = [*TYPES, {"name": "gpu", "price": 50, "resources": {"cpu": 8, "memory": "32g", "gpu": 1}}]
    deployments = [{"name": "model", "resources": {"gpu": 1}}, service("quorum", 2, 1, max_per={"zone": 1})]

    answer = size(berth, [zone("a"), zone("b")], deployments, "--survive", "zone", types=types, status=2)

    assert [(each["type"], each["zone"], each["count"]) for each in answer["buy"]] == [("gpu", "a", 1), ("gpu", "b", 1)]
    assert [each["name"] for each in answer["cannot_recover"]] == ["quorum"]


@pytest.mark.parametrize("table, flags, message", [
    ("name,cpu,memory\na,4,8g\n", [], "types.csv:1:1: header: no column gives the prices"),
    ("name,cpu,memory,price\na,4,8g,free\n", [], 'column "price": "free" is not a price'),
    ("name,cpu,memory,price\na,1,8g,1\n", [], "no machine type can run web: "),
    ("name,cpu,memory,price\na,4,8g,1\n", ["--survive", "rack"], 'fewer than two values of the label "rack"')])
def test_a_question_that_has_no_answer_says_why(berth, table, flags, message):
    cluster = berth.write("cluster.json", {"nodes": [zone("a")], "deployments": [service("web", 1, 2)]})

    assert message in berth.refusal("size", cluster, "--types", berth.write("types.csv", table), *flags)
