"""Shares of a GPU, gangs, queues, sweeps and traces, with real processes where any run."""

import collections
import sys

import pytest

from harness import NODE_CPU, NODE_MEMORY, wait_for

ADD_UP_RANKS = """
import os, socket, time
rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
master = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
assert len(os.environ["BERTH_GANG_ADDRESSES"].split(",")) == size
if rank == 0:
    with socket.create_server(master) as server:
        print("sum", sum(int(server.accept()[0].recv(9)) for _ in range(size - 1)))
while rank > 0:
    try:
        socket.create_connection(master).sendall(b"%d" % rank)
        break
    except ConnectionError:
        time.sleep(0.05)
"""
GPU_NODE = {"name": "n", "resources": {"cpu": 8, "memory": "8g", "gpu": 2}}


def place(berth, nodes, specs, *flags, status=0):
    return berth.json("place", "--nodes", berth.write("nodes.json", nodes), berth.write("specs.json", specs), *flags,
                      status=status)


def test_the_members_of_a_gang_on_three_hosts_find_each_other(workers, berth):
    workers.start(3)

    workers.cluster.deploy({"name": "job", "kind": "batch", "gang": True, "replicas": 3, "max_per": {"node": 1},
                            "command": [sys.executable, "-c", ADD_UP_RANKS]})

    assert berth.run("logs", workers.cluster.pods("job", replica=0)[0]["id"]).stdout == "sum 3\n"


def test_a_crash_restarts_the_whole_gang_and_a_last_one_stops_it(cluster, tmp_path):
    cluster.start(workers=2)
    command = (f"echo $RANK >> {tmp_path}/starts; test $RANK = 1 || exec sleep 600; "
               f"until [ $(grep -c 0 {tmp_path}/starts) = $(grep -c 1 {tmp_path}/starts) ]; do sleep 0.1; done; exit 1")

    cluster.deploy({"name": "job", "kind": "batch", "gang": True, "replicas": 2, "retries": 1, "command": command},
                   status=1)

    wait_for("the other to stop", lambda: [pod["state"] for pod in cluster.pods("job")], ["Failed"].__eq__)
    assert sorted((tmp_path / "starts").read_text().split()) == ["0", "0", "1", "1"]


def test_shares_go_on_one_device_and_each_pod_is_told(cluster, berth):
    cluster.start(workers=0)
    cluster.launch_agent("w1", "--cpu", NODE_CPU, "--memory", NODE_MEMORY, "--resource", "gpu=2")
    cluster.await_node("w1", status="Ready")
    tell = "echo $CUDA_VISIBLE_DEVICES $BERTH_GPU_SHARE; sleep 600"

    cluster.deploy({"name": "part", "replicas": 3, "resources": {"gpu": 0.25}, "command": tell},
                   {"name": "whole", "resources": {"gpu": 1}, "command": tell})

    told = [(pod["gpus"], wait_for("its output", lambda: berth.run("logs", pod["id"]).stdout))
            for pod in cluster.pods()]
    assert sorted(told) == [([0], "0 0.25\n")] * 3 + [([1], "1\n")]
    assert "1.75 of 2" in berth.run("nodes").stdout
    assert "berth_gpus_reserved 1.75" in cluster.request("GET", "/metrics").text
    cluster.restart_server()
    assert "asks 0.5 of one; the most free is 0.25" in cluster.deploy(
        {"name": "late", "resources": {"gpu": 0.5}, "command": tell}, wait=False, status=2).stdout


def test_a_sweep_runs_to_its_end_and_a_retry_runs_only_what_failed(cluster, berth, tmp_path):
    cluster.start(workers=1)
    command = f"echo $BERTH_REPLICA >> {tmp_path}/runs; test $BERTH_REPLICA != 1 || test -e {tmp_path}/mended"
    sweep = {"name": "sweep", "kind": "batch", "replicas": 5, "parallelism": 2, "retries": 0, "command": command}

    assert "3 queued" in cluster.deploy(sweep, status=1).stdout
    assert "4 finished, 1 failed" in berth.run("deployments").stdout
    (tmp_path / "mended").touch()
    berth.run("retry", "sweep", "--wait")

    assert sorted((tmp_path / "runs").read_text().split()) == ["0", "1", "1", "2", "3", "4"]


def test_a_quota_holds_a_project_back_until_it_is_taken_away(cluster, berth):
    cluster.start(workers=1)
    berth.run("project", "set", "team-a", "--quota", "cpu=1,memory=1g", "--weight", 2)
    cluster.restart_server()

    cluster.deploy({"project": "team-a", "name": "job", "replicas": 3, "resources": {"cpu": 0.5},
                    "command": "sleep 600"}, wait=False, status=2)

    assert "the project team-a has a quota of 1 cpu, has reserved 1, and asks 0.5 more" in berth.run("queue").stdout
    [project] = berth.json("project", "list")
    assert (project["weight"], project["reserved"]["cpu"]) == (2, 1)
    assert "write it like" in berth.refusal("project", "set", "team-a", "--quota", "disk=1g")
    berth.run("project", "reset", "team-a")
    cluster.await_pods("job", 3, healthy=True)
    assert berth.json("queue") == []


def test_place_shares_the_cluster_by_weight(berth):
    specs = [{"project": name, "name": "job", "replicas": 20, "resources": {"cpu": 1}} for name in "abc"]
    config = berth.write("config.json", {"projects": {"b": {"weight": 2}, "c": {"quota": {"cpu": 1}}}})

    plan = place(berth, [{"name": "n", "resources": {"cpu": 10, "memory": "1g"}}], specs, "--config", config, status=2)

    assert collections.Counter(pod["project"] for pod in plan["placed"]) == {"a": 3, "b": 6, "c": 1}


def test_place_keeps_a_gang_in_the_tightest_rack_or_places_none_of_it(berth):
    nodes = [GPU_NODE | {"name": rack, "count": count, "labels": {"rack": rack}}
             for rack, count in {"a": 3, "b": 2}.items()]
    gangs = [{"name": f"of-{size}", "replicas": size, "gang": {"within": "rack"}, "resources": {"gpu": 2}}
             for size in (2, 4)]

    plan = place(berth, nodes, gangs, status=2)

    assert [(pod["node"], pod["gpus"]) for pod in plan["placed"]] == [("b-1", [0, 1]), ("b-2", [0, 1])]
    assert "its gang of 4 starts together, and the emptiest rack has room for 3" in plan["pending"][0]["message"]


@pytest.mark.parametrize("table", ["name,gpu\na,0.25\nb,2\n", "name;gpu\na;0,25\nb;2\n"])
def test_a_tables_gpu_column_takes_a_share(berth, table):
    assert [spec["resources"]["gpu"] for spec in berth.json("convert", berth.write("pods.csv", table))] == [0.25, 2]


def test_least_waste_is_suggested_where_it_would_have_kept_a_node_whole(berth):
    files = berth.write("nodes.json", [GPU_NODE | {"count": 2}]), berth.write(
        "pods.csv", "name,cpu,num_gpu,gpu_milli\na,1,1,500\nb,1,1,500\nc,1,2,1000\n")

    assert "least_waste strands fewer" in berth.run("place", "--nodes", *files, status=2).stdout
    berth.run("place", "--nodes", *files, "--strategy", "least_waste")


@pytest.mark.parametrize("spec, message", [
    ({"resources": {"gpu": 1.5}}, "above 1, ask for whole ones"), ({"resources": {"gpu": 0.0005}}, "three decimals"),
    ({"gang": True, "volumes": [{"name": "data"}]}, "moves whole"),
    ({"gang": True, "replicas": 1001}, "limit of 1,000"),
    ({"parallelism": 2}, "is for a batch"),
], ids=str)
def test_a_wrong_spec_is_refused(berth, spec, message):
    assert message in berth.refusal("convert", berth.write("spec.json", {"name": "job"} | spec))


def test_a_trace_is_replayed_under_each_strategy(berth):
    berth.write("trace.csv", "name,project,num_gpu,creation_time,deletion_time\n"
                "first,a,2,1000,4600\nsecond,b,2,1600,2200\nhuge,b,3,1700,1800\n")
    scenario = berth.write("scenario.json", {"nodes": [GPU_NODE], "trace": "trace.csv", "start_time": 0})

    runs = berth.json("simulate", scenario, "--compare", "binpack,least_waste", status=2)["runs"]

    assert [run["strategy"] for run in runs] == ["binpack", "least_waste"]
    for run in runs:
        assert (run["end"], run["waits"]["never_started"], run["projects"]["b"]["longest"]) == (4200, 1, 3000)
        assert run["allocation"]["gpu"]["mean"] == 1
        assert run["fairness"] == pytest.approx((1 + 1 / 6) ** 2 / (2 * (1 + 1 / 36)), abs=1e-4)
