"""Explanations in the user's own terms: why a pod is where it is, what would place it, and what a deployment awaits."""

import pytest

from harness import wait_for

IDLE = {"command": ["sleep", "600"], "stop_grace": "1s"}
FAILING_CHECK = {"command": "exit 7", "interval": "200ms"}
UNPASSED = 'its check "exit 7" has not passed yet; the last answer: exited with status 7'


def node(name, rack, cpu=4, memory="8g", **keys):
    return {"name": name, "labels": {"rack": rack}, "resources": {"cpu": cpu, "memory": memory}} | keys


NODES = [node("w1", "a"), node("w2", "b"), node("w3", "c"), node("w4", "d")]


def rack(value, **keys):
    return {"attribute": "rack", "value": value} | keys


def place(berth, specs, nodes=NODES, *flags):
    files = "--nodes", berth.write("nodes.json", nodes), berth.write("specs.json", specs)
    return berth.json("place", *files, "--explain", *flags, status=None)


def why_last(berth, spec, nodes=NODES, *flags):
    return place(berth, {"name": "web"} | spec, nodes, *flags)["placed"][-1]["explanation"]["why"]


# Why here

@pytest.mark.parametrize("spec, sentences", [
    ({}, ["w1 is as good as w2 and w3 in every way, and its name sorts first."]),
    ({"constraints": [rack("d")]},
     ["w4 is the only node that can take it.", 'Only w4 has rack = "d"; 3 nodes are ruled out by that.']),
    ({"affinities": [rack("c")]}, ['It prefers rack = "c", and w3 has that.']),
    ({"affinities": [rack("d", operator="!=", weight=-20)]}, ['It avoids rack != "d", which is true of w1 and w2.']),
    ({"node_preference": "w2"}, ["Its node_preference asks for w2."]),
    ({"replicas": 4}, ["w4 has no replica yet, unlike w1 and w2."]),
    ({"replicas": 4, "anti_affinity_group": "g"},
     ['It keeps away from the pods of its anti-affinity group "g", and w4 has none, unlike w1 and w2.']),
    ({"replicas": 4, "spreads": [{"attribute": "rack"}]},
     ['It spreads over rack, and w4 is in "d", which has 0 of the 1 replica due to it and so is further below its '
      'share than the rack of w1 and w2.']),
    ({"spreads": [{"attribute": "rack", "targets": {"b": 100}}]},
     ["Its spread over rack wants no replicas on w1 and w3.",
      'It spreads over rack, and w2 is in "b", which has 0 of the 1 replica due to it.']),
    ({"affinities": [rack("a", operator="!=")]},
     ['It prefers rack != "a", and w2 has that.',
      "w2 is as good as w3 and w4 in every way, and its name sorts first."]),
    ({"replicas": 4, "max_per": {"node": 1}},
     ["w4 is the only node that can take it.", "Ruled out: w1, w2 and w3 are at the cap of 1 per node."]),
    ({"kind": "system"}, ["A system deployment runs a pod on every node that its rules allow, and w4 is one."]),
])
def test_the_rule_that_decided_is_named(berth, spec, sentences):
    assert why_last(berth, spec) == sentences


@pytest.mark.parametrize("strategy, sentence", [
    ("spread", "big would have more of its CPU and memory free than small, which the spread strategy favours."),
    ("binpack", "small would have less of its CPU and memory free than big, which the binpack strategy favours."),
])
def test_free_resources_are_named_with_the_strategy(berth, strategy, sentence):
    nodes = [node("small", "a"), node("big", "a", 16, "64g")]

    assert why_last(berth, {"resources": {"cpu": 1, "memory": "1g"}}, nodes, "--strategy", strategy) == [sentence]


def test_a_preference_that_could_not_be_met_says_why(berth):
    nodes = [node("w1", "a", cpu=1), node("w2", "b"), node("w3", "b", cordoned=True)]
    spec = {"resources": {"cpu": 2}, "node_preference": "w1", "affinities": [rack("a")]}

    assert why_last(berth, spec, nodes) == [
        "w2 is the only node that can take it.",
        "Its node_preference asks for w1, but that is short of cpu (asks 2 cores; it has 1 core free).",
        'It prefers rack = "a", but any node with that is ruled out or loses on another rule.',
        "Ruled out: w3 is cordoned or draining.",
        "Ruled out: w1 is short of cpu (asks 2 cores; it has 1 core free)."]


def test_many_full_nodes_are_counted_and_not_examined(berth):
    nodes = [node("full", "a", cpu=1, count=100), node("w1", "a")]

    assert why_last(berth, {"resources": {"cpu": 2}}, nodes)[1:] == [
        "Ruled out: 100 nodes are short of room or at a limit."]


def test_a_sample_is_not_passed_off_as_every_node(berth):
    config = berth.write("config.json", {"scheduling": {"node_limit_for_feasibility_checks": 1}})

    sentences = why_last(berth, {"spreads": [{"attribute": "rack"}]}, NODES, "--config", config)

    assert sentences[1:] == ["Only a random sample of 1 node was compared, as the node limit asks."]


def test_the_terminal_has_the_sentences_then_the_scores_then_one_legend(berth):
    nodes = berth.write("nodes.json", [node("w1", "\x1b[2J"), node("w2", "b")])
    spec = berth.write("web.json", {"name": "web", "replicas": 2, "affinities": [rack("\x1b[2J")]})

    text = berth.run("place", "--nodes", nodes, spec, "--explain").stdout

    assert text.index("It prefers rack") < text.index("winner") < text.index("higher is better")
    assert text.count("Nodes are compared") == 1
    assert "MARKS " in text.split("Nodes are compared")[1] and "NO SHARE" not in text and "\x1b" not in text


def test_a_move_and_a_volume_are_given_as_reasons_and_outlast_the_server(berth, cluster):
    cluster.start(2)
    quick = IDLE | {"update": {"min_healthy": 0}}
    db = quick | {"name": "db", "volumes": [{"name": "data", "mount": "/data"}], "node_preference": "w2"}
    cluster.deploy(quick | {"name": "web", "node_preference": "w1"}, db)
    berth.run("pod", "migrate", cluster.pods("web")[0]["id"])
    cluster.deploy(db | {"env": {"NEW": "1"}})
    [web], [db_pod] = cluster.await_rest("web"), cluster.await_rest("db")

    cluster.restart_server()

    assert berth.json("explain", web["id"])["explanation"]["why"] == [
        "w2 is the only other node that can take it.",
        "Passed over: w1, which the replica is leaving or has had to leave."]
    assert "Its volume is on w2, and a replica stays with its data." in berth.run("explain", db_pod["id"]).stdout


# Why pending

@pytest.mark.parametrize("spec, change, mended", [
    ({"resources": {"cpu": 6}}, "lower its cpu from 6 to 4", {"resources": {"cpu": 4}}),
    ({"resources": {"cpu": 6, "memory": "9g"}}, "lower its cpu from 6 to 4, and lower its memory from 9g to 8g",
     {"resources": {"cpu": 4, "memory": "8g"}}),
    ({"resources": {"gpu": 1}}, "ask for no gpu", {"resources": {}}),
    ({"constraints": [rack("a"), rack("z")]}, 'drop the constraint rack = "z"', {"constraints": [rack("a")]}),
    ({"node_pool": "gpu"}, 'set its node_pool to "default"', {"node_pool": "default"}),
    ({"replicas": 5, "max_per": {"rack": 1}}, "raise its max_per for rack to 2", {"max_per": {"rack": 2}}),
    ({"replicas": 5, "ports": [{"port": 80, "host": 80}]}, "use another host port than 80", {"ports": [80]}),
])
def test_the_smallest_change_does_place_the_pod(berth, spec, change, mended):
    [pending] = place(berth, {"name": "web"} | spec)["pending"]

    assert pending["remedy"] == f"The smallest change that would place it: {change}. It would then fit on w1."
    assert place(berth, {"name": "web"} | spec | mended)["pending"] == []


def test_one_small_change_is_preferred_to_a_large_one_and_to_two(berth):
    nodes = [node("a", "a", cpu=1), node("b", "a", cpu=5), node("c", "a", cpu=5.9, cordoned=True)]
    spec = {"name": "web", "resources": {"cpu": 6}}

    assert "from 6 to 5. It would then fit on b." in place(berth, spec, nodes)["pending"][0]["remedy"]
    assert "uncordon d." in place(berth, spec, [*nodes, node("d", "a", 8, cordoned=True)])["pending"][0]["remedy"]


def test_a_gang_is_told_how_many_would_fit(berth):
    [pending] = place(berth, {"name": "ring", "replicas": 6, "gang": True, "resources": {"cpu": 3}})["pending"]

    assert pending["remedy"] == "It would start with its replicas lowered from 6 to 4."


def test_what_the_eligible_nodes_lack_is_the_main_cause(berth):
    [pending] = place(berth, {"name": "web", "constraints": [rack("d")], "resources": {"cpu": 6}})["pending"]

    assert pending["cause"] == "cpu"
    assert pending["summary"] == ('w4 is short of cpu (asks 6 cores; it has 4 cores free); '
                                  'w1, w2 and w3 are failing the constraint rack = "d"; so 0 of 4 nodes fit')


def test_many_pending_deployments_are_totalled_by_cause(berth):
    nodes = berth.write("nodes.json", [{"name": "n", "resources": {"cpu": 8, "memory": "8g", "gpu": 2}}])
    specs = [{"name": f"t{n}", "resources": {"gpu": 1}} for n in range(14)] + [{"name": "far", "node_pool": "x"}]

    text = berth.run("place", "--nodes", nodes, berth.write("specs.json", specs), status=2).stdout

    assert text.split("Pending\n")[1].splitlines()[:2] == [
        "  The GPUs are 100% taken, and 12 pods wait for one.", "  1 pod waits for a node in the right pool."]


def test_a_clusters_pending_pod_has_a_remedy_that_works(berth, cluster):
    cluster.start(1)
    berth.run("node", "cordon", "w1")
    cluster.deploy(IDLE | {"name": "web"}, wait=False, status=2)

    assert "place it: uncordon w1. It would then fit on w1." in berth.run("explain", "web").stdout
    berth.run("node", "uncordon", "w1")
    cluster.await_pods("web", 1, node="w1")


def test_room_that_is_kept_for_another_project_does_not_name_its_deployment(berth):
    def batch(name, cpu, **keys):
        return {"name": name, "kind": "batch", "resources": {"cpu": cpu}} | keys

    scenario = {"nodes": [node("w1", "a")], "batch_time": "2h", "until": "20m",
                "deployments": [batch("first", 2), batch("secret", 4, project="other")],
                "events": [{"at": "10m", "deploy": batch("late", 1)}]}

    deployments = berth.json("simulate", berth.write("day.json", scenario), status=None)["deployments"]

    [reason] = [each["reason"] for each in deployments if each["name"] == "late"]
    assert "is kept for another project's deployment" in reason and "secret" not in reason


# Not ready, and waiting

def test_a_running_pod_that_has_not_passed_its_check_says_so_until_it_does(berth, cluster):
    cluster.start(1)
    flag = berth.directory / "up"
    second = {"command": f"test -e {flag} || exit 7", "interval": "200ms"}
    cluster.deploy(IDLE | {"name": "web", "healthcheck": FAILING_CHECK},
                   IDLE | {"name": "two", "healthcheck": [{"command": "true"}, second]}, wait=False)

    [pod] = cluster.await_pods("web", 1, not_ready=UNPASSED)
    assert (pod["state"], pod["reason"]) == ("Running", f"not ready: {UNPASSED}")
    assert UNPASSED in berth.run("pods").stdout
    wait_for("the second check", lambda: cluster.pods("two")[0]["not_ready"], lambda text: '"test -e ' in text)
    flag.touch()
    cluster.await_pods("two", 1, healthy=True, not_ready="", reason="")


def test_a_tasks_check_is_named_with_the_task(cluster):
    cluster.start(1)
    task = {"name": "side", "command": ["sleep", "600"], "healthcheck": FAILING_CHECK}
    cluster.deploy(IDLE | {"name": "web", "tasks": [task]}, wait=False)

    cluster.await_pods("web", 1, reason=f"not ready: task side: {UNPASSED}")


@pytest.mark.parametrize("change, wait", [
    ({"healthcheck": FAILING_CHECK}, f"on w1, which is not ready: {UNPASSED}"),
    ({"healthcheck": FAILING_CHECK, "update": {"canary": 1}}, f"on w1, which is not ready: {UNPASSED}"),
    ({"env": {"A": "1"}, "update": {"min_healthy": "5m"}}, "on w1 to stay healthy for 5m (min_healthy)"),
])
def test_an_update_that_waits_says_for_what(cluster, change, wait):
    cluster.start(1)
    cluster.deploy(IDLE | {"name": "web"})
    assert cluster.deployment("web")["blocked"] == ""

    cluster.deploy(IDLE | {"name": "web"} | change, wait=False)

    [new] = cluster.await_pods("web", 1, version=2)
    wait_for("the reason", lambda: cluster.deployment("web")["blocked"],
             lambda text: text.startswith("version 2 waits") and text.endswith(f"waits for {new['id']} {wait}"))


# Warnings and counts

def test_rules_that_no_node_meets_are_warned_of_until_one_does(berth, cluster):
    cluster.start(1)
    specs = [IDLE | {"name": "logs", "kind": "system", "constraints": [rack("r2")]},
             IDLE | {"name": "web", "spreads": [{"attribute": "rack", "targets": {"r1": 70, "r2": 30}}]}]
    warnings = ['logs: no node matches this system deployment, so it runs nowhere: w1 is failing the constraint '
                'rack = "r2"; so 0 of 1 nodes fit',
                'web: no node has rack = "r2", so its spread\'s target of 30% cannot be met']

    assert cluster.deploy(*specs, wait=False).stderr.splitlines() == [f"warning: {text}" for text in warnings]
    assert [view["warnings"] for view in cluster.get("deployments")] == [[text] for text in warnings]
    assert cluster.deployment("logs")["state"] == "no nodes"
    assert "no node matches" in berth.run("deployments").stdout
    offline = berth.run("place", "--nodes", berth.write("nodes.json", [node("w1", "r1")]), berth.write("s.json", specs))
    assert all(text in offline.stderr for text in warnings)

    cluster.add_agent("w2", rack="r2")
    assert [view["warnings"] for view in cluster.get("deployments")] == [[], []]


def test_a_target_without_an_open_node_is_still_what_is_wanted(berth):
    nodes = berth.write("nodes.json", [node("w1", "a"), node("w2", "b", cordoned=True)])
    spec = {"name": "web", "replicas": 10, "spreads": [{"attribute": "rack", "targets": {"a": 70, "b": 30}}]}

    text = berth.run("place", "--nodes", nodes, berth.write("web.json", spec)).stdout

    assert [line.split() for line in text.split("WANTED\n")[1].splitlines()[:2]] == [
        ["a", "10", "7.0", "(70%)"], ["b", "0", "3.0", "(30%)"]]
    assert 'No node with rack = "b" can take its pods, so the others share that 30%.' in text


def test_counts_claim_no_more_than_is_so(berth, cluster):
    def counts(name):
        view = cluster.deployment(name)
        return [view[key] for key in ("replicas", "placed", "updated", "ready")]

    cluster.start(1)
    cluster.deploy(IDLE | {"name": "web", "replicas": 3},
                   {"name": "job", "kind": "batch", "replicas": 3, "command": ["true"]})
    assert counts("web") == [3, 3, 3, 3]
    assert berth.run("explain", "job").stdout.startswith("job: 3 of 3 replicas finished, at version 1\n")

    for words in ("stop", "web"), ("scale", "web", 5), ("scale", "job", 1):
        berth.run(*words)

    assert (counts("web"), counts("job")) == ([5, 0, 0, 0], [1, 1, 1, 1])
    assert berth.run("explain", "web").stdout.startswith("web: stopped, with 5 replicas, at version 1\n")
    assert berth.run("explain", "job").stdout.startswith("job: 1 of 1 replica finished, at version 1\n")
