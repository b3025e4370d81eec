"""Snapshots of Nomad, and Berth's own export and list of nodes as the nodes of `place`."""

import json
import os
import shutil
import subprocess

import pytest

from container_node import IDLE
from harness import NODE_CPU, wait_for
from test_nomad_agent import NOMAD_CONFIGURATION


def nomad_node(name, **more):
    return {"ID": f"id-{name}", "Name": name, "Datacenter": "dc1", "NodePool": "default", "Status": "ready",
            "SchedulingEligibility": "eligible", "Meta": {"rack": name[0]}, "Attributes": {"kernel.name": "linux"},
            "NodeResources": {"Cpu": {"CpuShares": 2500}, "Memory": {"MemoryMB": 4096}, "Disk": {"DiskMB": 50_000}},
            "ReservedResources": {"Cpu": {"CpuShares": 500}}} | more


def nomad_job(name, count, cpu, **more):
    task = {"Name": "main", "Driver": "docker", "Config": {"image": "app:1"}, "Env": {"KEY": "hunter2"},
            "Resources": {"CPU": cpu, "MemoryMB": 256}}
    return {"ID": name, "Name": name, "Namespace": "default", "Type": "service", "Datacenters": ["*"],
            "TaskGroups": [{"Name": "app", "Count": count, "Tasks": [task]}]} | more


def allocation(job, node, **more):
    return {"ID": "x", "JobID": job, "Namespace": "default", "TaskGroup": "app", "NodeID": f"id-{node}",
            "DesiredStatus": "run", "ClientStatus": "running"} | more


def test_nomads_allocations_are_where_they_are_and_only_those_that_run_count(berth):
    stray = allocation("unlisted", "b1", AllocatedResources={"Tasks": {"t": {"Cpu": {"CpuShares": 600}}}})
    file = berth.write("nomad.json", [
        [nomad_node("a1"), nomad_node("b1"), nomad_node("c1", SchedulingEligibility="ineligible")],
        {"Job": nomad_job("web", 1, 1500)}, nomad_job("web", 1, 100, Namespace="team"),
        nomad_job("old", 9, 900, Stop=True),
        [allocation("web", "a1"), allocation("web", "a1", Namespace="team"), stray,
         allocation("web", "b1", ClientStatus="complete", DesiredStatus="stop")]])

    done = berth.run("simulate", file, "--lose-each", "rack", "--json", status=2)

    lost = {each["project"]: each for each in json.loads(done.stdout)["losses"][0]["deployments"]}
    assert {project: each["recovered"] for project, each in lost.items()} == {"web": False, "team-web": True}
    assert "1 cordoned" in lost["web"]["reason"] and "the most free is 1.3 cores" in lost["web"]["reason"]
    assert "the jobs of 1 allocation are not given" in done.stderr and "hunter2" not in done.stdout + done.stderr


def recovers(berth, *objects):
    done = berth.run("simulate", berth.write("nomad.json", objects), "--lose-each", "rack", "--json", status=None)
    return all(each["recovered"] for each in json.loads(done.stdout)["losses"][0]["deployments"])


def test_a_task_needs_its_driver_and_its_cores_and_an_old_allocation_keeps_its_size(berth):
    def with_driver(name, driver):
        return nomad_node(name, Drivers={"docker": {"Healthy": True}, driver: {"Healthy": True}})

    nodes = [with_driver("a1", "raw_exec"), with_driver("b1", "exec")]
    for each in nodes:
        each["NodeResources"]["Cpu"] = {"CpuShares": 10_500, "TotalCpuCores": 4}
    process, pinned = nomad_job("web", 1, 100), nomad_job("web", 2, 0)
    process["TaskGroups"][0]["Tasks"][0] |= {"Driver": "raw_exec", "Config": {"command": "true"}}
    pinned["TaskGroups"][0]["Tasks"][0]["Resources"]["Cores"] = 3
    here, there = allocation("web", "a1"), allocation("web", "b1")
    old = there | {"AllocatedResources": {"Tasks": {"main": {"Cpu": {"CpuShares": 9000}}}}}

    assert recovers(berth, nodes, nomad_job("web", 2, 3000), here, there)
    assert not recovers(berth, nodes, nomad_job("web", 2, 3000), here, old)
    assert not recovers(berth, nodes, pinned, here, there)
    assert not recovers(berth, nodes, process, here)


def test_a_changed_job_is_the_one_that_runs_in_its_namespace(berth):
    file = berth.write("nomad.json", [nomad_node("a1"), nomad_job("web", 1, 100, Namespace="team"),
                                      allocation("web", "a1", Namespace="team")])

    done = berth.run("simulate", file, "--with", berth.write("web.json", nomad_job("web", 2, 100, Namespace="team")))

    assert "Replicas: 1 placed." in done.stdout and "namespace" not in done.stderr


@pytest.mark.parametrize("objects, message", [
    ([nomad_node("a1", NodeResources=None)], "nomad node status -json ID"),
    ([nomad_node("a1"), {"ID": "web", "JobSummary": {"JobID": "web"}}], "nomad job inspect ID")])
def test_an_entry_of_nomads_lists_that_says_too_little_is_refused_with_what_to_ask_for(berth, objects, message):
    assert message in berth.refusal("simulate", berth.write("nomad.json", objects))


@pytest.mark.skipif(not shutil.which("nomad"), reason="nomad is not on the PATH")
def test_what_a_real_nomad_gives_is_read(lan, berth, tmp_path):
    """It runs in the test's own network, which leads nowhere."""
    def nomad(*words):
        done = subprocess.run(["nomad", *words], env=os.environ | {"NOMAD_ADDR": "http://127.0.0.1:4646"},
                              capture_output=True, text=True)
        return done.stdout if done.returncode == 0 else None

    def ask(path):
        return json.loads(nomad("operator", "api", path))

    job = nomad_job("web", 2, 1500)
    job["TaskGroups"][0]["Tasks"][0] |= {"Driver": "raw_exec", "Config": {"command": "sleep", "args": ["600"]}}
    with (tmp_path / "nomad.log").open("w") as log:
        agent = subprocess.Popen(["nomad", "agent", "-dev", "-config", berth.write("agent.hcl", NOMAD_CONFIGURATION)],
                                 stdout=log, stderr=log)
    try:
        wait_for("Nomad to take the job", lambda: nomad("job", "run", "-detach", "-json", berth.write("job.json", job)))
        allocations = wait_for("two allocations", lambda: ask("/v1/allocations"), lambda listed: len(listed) == 2)
        objects = [allocations, ask("/v1/job/web"), *(ask(f"/v1/node/{node['ID']}") for node in ask("/v1/nodes"))]
    finally:
        nomad("job", "stop", "web")
        agent.terminate()
        agent.wait()

    plan = berth.json("place", "--nodes", berth.write("nomad.json", objects),
                      berth.write("more.json", {"name": "more", "replicas": 3, "resources": {"cpu": 0.5}}), status=2)
    assert len(plan["placed"]) == 2


@pytest.mark.parametrize("listing", [["cluster", "export"], ["nodes", "--json"]])
def test_place_takes_a_live_cluster_with_what_it_runs(berth, cluster, listing):
    cluster.start(workers=2)
    cluster.deploy({"name": "big", "command": IDLE, "resources": {"cpu": NODE_CPU - 1}, "node_preference": "w1"})
    more = berth.write("more.json", {"name": "more", "replicas": 3, "resources": {"cpu": NODE_CPU / 2}})

    plan = berth.json("place", "--nodes", "-", more, stdin=berth.run(*listing).stdout, status=2)

    assert [each["node"] for each in plan["placed"]] == ["w2", "w2"]
