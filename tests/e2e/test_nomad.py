"""Nomad jobs: how they are read, placed and run."""

import json
import os
import shutil
import urllib.request

import pytest

from harness import ROOT, Berth, folder_from, nomad_json, wait_for

EVERYTHING = ROOT / "tests/jobs/everything.nomad"
PUBLIC_JOBS = folder_from("BERTH_NOMAD_JOBS_DIR")
needs_nomad = pytest.mark.skipif(not shutil.which("nomad"), reason="nomad is not on the PATH")


def job(group="", task="", top="", driver="raw_exec", config='command = "/bin/sleep"\nargs = ["600"]', before=""):
    return (f'{before}\njob "j" {{\n{top}\ngroup "g" {{\n{group}\ntask "t" {{\ndriver = "{driver}"\n'
            f"config {{\n{config}\n}}\n{task}\n}}\n}}\n}}\n")


def convert(berth, source, *flags, **options):
    return berth.json("convert", berth.write("job.nomad", source), *flags, **options)[0]


def repeats_a_port(nomad_job):
    """Whether a group maps two ports to one number. Which of them keeps it depends on their order."""
    networks = [network for group in nomad_job["TaskGroups"] for network in group["Networks"] or []]
    targets = [[port["To"] for port in (network["ReservedPorts"] or []) + (network["DynamicPorts"] or [])
                if port["To"] > 0] for network in networks]
    return any(len(set(numbers)) < len(numbers) for numbers in targets)


def test_every_block_carries_over(berth):
    blue, green, api = berth.json("convert", EVERYTHING)

    assert [(spec["name"], spec["replicas"]) for spec in (blue, green)] == [("site-blue", 2), ("site-green", 3)]
    assert blue["command"] == ["/bin/serve", "--site", "blue", "--rack", "${meta.rack}"]
    assert blue["resources"] == {"cpu": 0.1, "memory": "300m"}
    assert green["constraints"][1] == {"attribute": "rack", "value": "r2"}
    env = api.pop("env")
    assert env.items() >= {"GREETING": "Hello,\n  WORLD\n", "NOMAD_META_owner_team": "shop",
                           "NOMAD_PORT_tls": "${PORT_8443}", "NOMAD_MEMORY_LIMIT": "512"}.items()
    assert api.pop("volumes")[0] == {"path": "/etc/site", "mount": "/site", "readonly": True}
    assert api == {
        "project": "everything", "name": "api", "replicas": 4, "priority": 60,
        "image": "registry.example:5000/app:1.2", "command": ["/init"],
        "args": ["serve", "--port", "${NOMAD_PORT_http}"], "expand": True, "user": "app", "stop_grace": "45s",
        "ports": ["8080/both", "9000:9000/both", "443:8443/both",
                  {"port": 20000, "protocol": "both", "publish": "same_number"}],
        "resources": {"cpu": 2, "memory": "512m", "disk": "1g", "gpu": 2},
        "healthcheck": {"path": "/health", "interval": "1m30s", "timeout": "500ms", "retries": 5, "start_period": "2m"},
        "update": {"max_surge": 0, "max_unavailable": 2, "min_healthy": "30s", "deadline": "1h"},
        "services": [{"name": "everything-api", "port": 8080}],
        "datacenters": ["east", "west-*"], "node_pool": "apps",
        "constraints": [{"attribute": "kernel.name", "value": "linux"},
                        {"attribute": "kernel.version", "operator": "version", "value": ">= 5.10"}],
        "affinities": [{"attribute": "class", "value": "spot", "weight": -40}, {"attribute": "model", "value": "A100"}],
        "spreads": [{"attribute": "rack"}, {"attribute": "datacenter", "weight": 100, "targets": {"east": 70}}],
        "max_per": {"node": 1, "rack": 2}, "prefer_distinct_nodes": True,
    }


def test_what_convert_prints_reads_back_the_same(berth):
    printed = berth.write("printed.yaml", berth.run("convert", EVERYTHING).stdout)

    assert berth.json("convert", printed) == berth.json("convert", EVERYTHING)


@needs_nomad
def test_nomad_reads_the_job_as_berth_does(berth):
    assert berth.json("convert", "-", stdin=nomad_json(EVERYTHING)) == berth.json("convert", EVERYTHING)


@needs_nomad
@pytest.mark.skipif(not PUBLIC_JOBS, reason="BERTH_NOMAD_JOBS_DIR does not name a folder of jobs")
def test_public_jobs_are_read_as_nomad_reads_them(berth, cluster):
    """With `pytest -s`, it prints the figures that docs/nomad.md gives."""
    def in_port_order(specs):
        """Nomad's JSON lists static and dynamic ports apart, so the job's order is lost."""
        return [spec | {"ports": sorted(map(str, spec.get("ports", [])))} for spec in specs]

    cluster.start_server()
    files = sorted([*PUBLIC_JOBS.rglob("*.nomad"), *PUBLIC_JOBS.rglob("*.nomad.hcl")])
    accepted = {path: text for path in files if (text := nomad_json(path))}
    compared = deployed = 0
    for path, text in accepted.items():
        beside_job = Berth(berth.binary, path.parent)  # A job's `file` finds paths from the working directory.
        beside_job.env = berth.env
        specs = beside_job.json("convert", path)
        if "uuidv4" not in path.read_text() and not repeats_a_port(json.loads(text)["Job"]):
            assert in_port_order(specs) == in_port_order(berth.json("convert", "-", stdin=text)), path
            compared += 1
        deployed += beside_job.run("deploy", "--dry-run", path, status=None).returncode != 1

    assert compared
    print(f"{len(files)} files; Nomad accepts {len(accepted)}; {compared} compared; deploy takes {deployed}")


def test_the_json_of_the_api_and_maps_for_blocks_give_what_blocks_do(berth):
    blocks = convert(berth, job('count = 2\nnetwork {\nport "db" { static = 5432 }\n}',
                                'resources { cpu = 250 }\nenv { A = "b" }\nkill_timeout = "20s"'))
    maps = job('count = 2\nnetwork = { port = { db = { static = 5432 } } }',
               'resources = { cpu = 250 }\nenv { "A" = "b", }\nkill_timeout = "20s"')
    task = {"Name": "t", "Driver": "raw_exec", "Config": {"command": "/bin/sleep", "args": ["600"]}, "Vault": None,
            "Resources": {"CPU": 250, "Cores": 0}, "Env": {"A": "b"}, "KillTimeout": 20 * 10**9}
    group = {"Name": "g", "Count": 2, "Networks": [{"ReservedPorts": [{"Label": "db", "Value": 5432}]}],
             "Tasks": [task]}

    assert convert(berth, maps) == blocks
    assert convert(berth, {"Job": {"ID": "j", "Version": 7, "TaskGroups": [group]}}) == blocks
    assert convert(berth, {"ID": "j", "TaskGroups": [group | {"Count": None, "Scaling": {"Min": 2}}]}) == blocks
    assert berth.json("convert", "-", stdin="# On standard input.\n" + maps) == [blocks]


def test_variables_come_from_the_default_the_environment_a_file_and_the_command_line_in_rising_order(berth):
    source = job("count = var.n", top="datacenters = var.dcs",
                 before='variable "n" { default = 2 }\nvariable "dcs" {\ntype = list(string)\ndefault = ["a"]\n}')
    env = {"NOMAD_VAR_n": "3"}
    file = berth.write("site.vars", 'n = 4\ndcs = ["b"]\n')

    assert convert(berth, source)["replicas"] == 2
    assert convert(berth, source, env=env)["replicas"] == 3
    assert convert(berth, source, "--var-file", file, env=env)["replicas"] == 4
    assert convert(berth, source, "--var-file", berth.write("site.json", {"n": 6}))["replicas"] == 6
    spec = convert(berth, source, "--var", "n=5", "--var", 'dcs=["c", "d"]', "--var-file", file)
    assert (spec["replicas"], spec["datacenters"]) == (5, ["c", "d"])
    assert 'a variable "dc"; did you mean "dcs"?' in berth.refusal("convert", "job.nomad", "--var", "dc=a")
    assert 'from --var: expected a number, not "many"' in berth.refusal("convert", "job.nomad", "--var", "n=many")


def test_names_are_made_dns_safe_with_a_warning(berth):
    source = job().replace('"j"', '"My_Job"').replace('"g"', '"a.b"')

    run = berth.run("convert", "--json", berth.write("job.nomad", source))

    assert json.loads(run.stdout)[0].items() >= {"project": "my-job", "name": "a-b"}.items()
    assert 'job.nomad:2: the job "My_Job" is named "my-job"' in run.stderr


def test_place_sums_the_tasks_and_lists_what_it_did_not_use_and_deploy_refuses_it(berth):
    side = 'task "side" {\ndriver = "exec"\nlifecycle {\nhook = "prestart"\nsidecar = true\n}\n}'
    path = berth.write("job.nomad", job(side, 'vault {}\nartifact { source = "y" }\nlogs { max_files = 1 }'))
    nodes = berth.write("nodes.json", [{"name": "small", "resources": {"cpu": 1, "memory": "599m"}}])

    placing = berth.run("place", "--nodes", nodes, path, status=2)
    refusal = berth.refusal("deploy", path)

    assert "asks 600 MiB" in placing.stdout
    assert "vault (line 18), artifact.source (line 19), logs (line 20)\n" in placing.stderr
    for place in ("18:1: vault: ", "19:12: artifact.source: "):
        assert f"job.nomad:{place}" in refusal
    assert "logs" not in refusal


@pytest.mark.parametrize("parts, name", [
    ({"top": 'type = "sysbatch"\nperiodic { cron = "@daily" }'}, "periodic"),
    ({"group": 'volume "v" { type = "csi" }'}, "volume.type"),
    ({"top": 'type = "system"', "group": "update { canary = 1 }"}, "update.canary"),
    ({"task": 'template {\ndestination = "a"\ndata = "{{secret 1}}"\n}'}, "template.data"),
    ({"task": 'template {\ndestination = "../../a"\ndata = "a"\n}'}, "template.destination"),
    ({"task": 'identity { env = true }\nenv { A = "${NOMAD_TOKEN}" }'}, "identity"),
    ({"group": "service {\nconnect {}\n}"}, "service.connect"),
    ({"group": 'service {\ncheck { type = "grpc" }\n}'}, "check"),
    ({"group": 'constraint {\nattribute = "${meta.a}"\nvalue = "${meta.b}"\n}'}, "constraint"),
    ({"task": "vault {}"}, "vault"),
    ({"task": 'kill_signal = "CTRL_BREAK"'}, "kill_signal"),
    ({"driver": "qemu"}, "driver"),
    ({"driver": "docker", "config": 'image = "a"\nipv4_address = "10.0.0.2"'}, "config.ipv4_address"),
    ({"driver": "docker", "config": 'image = "a"\nvolumes = ["../../a:/a"]'}, "config.volumes"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_would_run_differently_converts_with_a_warning_and_does_not_deploy(berth, parts, name):
    path = berth.write("job.nomad", job(**parts))

    assert f"{name} (line " in berth.run("convert", path).stderr
    assert f": {name}: " in berth.refusal("deploy", path)


def test_all_of_a_jobs_errors_come_at_once_with_their_lines(berth):
    source = job("cuont = 2\naffinity {\nattribute = \"${meta.a}\"\nvalue = 1\nweight = 500\n}",
                 'resources { memory = "1g" }\nkill_timeout = 30')

    refusal = berth.refusal("convert", berth.write("job.nomad", source))

    for message in ('5:1: cuont: a group has no such key; did you mean "count"?', '9:1: affinities[0].weight: "500"',
                    '17:13: resources.memory: expected a number, not "1g"',
                    '18:1: kill_timeout: 30 would be nanoseconds'):
        assert message in refusal


def test_a_scenario_takes_a_job_and_its_variables(berth):
    nodes = [{"name": "n", "count": 2, "resources": {"cpu": 4, "memory": "4g"}}]
    scenario = berth.write("day.json", {"nodes": nodes, "deployments": [str(ROOT / "examples/shop.nomad")],
                                        "until": 60})

    assert berth.json("simulate", scenario, "--var", "web_count=3")["deployments"][0]["running"] == 3


def test_a_process_gets_nomads_variables_and_passes_its_check(cluster):
    cluster.start_server()
    cluster.add_agent("w1", rack="r7")
    script = ("echo $NOMAD_ALLOC_NAME $NOMAD_META_TIER $WHERE ${NOMAD_ADDR_web} $KEPT; echo ok >$NOMAD_TASK_DIR/up; "
              "exec busybox httpd -f -p ${NOMAD_PORT_web} -h ${NOMAD_TASK_DIR}")
    source = job('network {\nport "other" {}\nport "web" {}\n}\nupdate { min_healthy_time = "0s" }\nservice {\n'
                 'port = "web"\ncheck {\ntype = "http"\npath = "/up"\ninterval = "1s"\n}\n}',
                 'env {\nWHERE = "${meta.rack}/${node.unique.name}"\nKEPT = "${nothing.known}"\n}',
                 'meta { tier = "gold" }', config=f'command = "/bin/sh"\nargs = ["-c", "{script}"]')

    cluster.berth.run("deploy", "--wait", cluster.berth.write("job.nomad", source))

    port = cluster.pods()[0]["ports"]["20001"]
    assert urllib.request.urlopen(f"http://127.0.0.1:{port}/up").read() == b"ok\n"
    assert cluster.berth.run("logs", "j/g").stdout == f"j.g[0] gold r7/w1 127.0.0.1:{port} ${{nothing.known}}\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can run a pod as another user")
def test_exec_runs_as_nobody_with_nomads_directories_and_is_stopped_by_sigint(cluster):
    cluster.start_server("single")
    script = "trap 'echo interrupted; exit' INT; id -un >local/me; cat local/me; ls alloc; while :; do sleep 0.1; done"
    path = cluster.berth.write("job.nomad", job(driver="exec", config=f'command = "sh"\nargs = ["-c", "{script}"]'))

    cluster.berth.run("deploy", path)
    pod = cluster.await_pods("g", 1, state="Running")[0]["id"]
    output = cluster.in_background("logs", "-f", pod).output
    wait_for("its start", output, lambda seen: seen == "nobody\ndata\nlogs\ntmp\n")
    cluster.berth.run("stop", "g")

    wait_for("its trap", output, lambda seen: "interrupted" in seen)
    assert not [file.name for file in cluster.server.data.iterdir() if file.is_file() and file.stat().st_mode & 0o077]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount")
def test_an_exec_task_that_names_its_directories_from_the_root_finds_them_there(berth, cluster):
    cluster.start(workers=1)
    config = 'command = "/bin/sh"\nargs = ["-c", "cp /local/a /alloc/data/b; cat $NOMAD_ALLOC_DIR/data/b local/a"]'
    template = 'user = "root"\ntemplate {\ndestination = "local/a"\ndata = "text"\n}'

    berth.run("deploy", "--wait", berth.write("job.nomad", job("", template, 'type = "batch"', "exec", config)))

    assert berth.run("logs", "g").stdout.strip() == "texttext"


def test_a_process_that_looks_above_its_directory_gets_a_warning(berth):
    path = berth.write("job.nomad", job(config='command = "/bin/ls"\nargs = ["../alloc/data"]'))

    assert "write ${NOMAD_ALLOC_DIR}" in berth.run("convert", path).stderr


def test_deploy_warns_of_a_group_that_was_taken_out_and_of_a_reference_that_no_node_fills(cluster):
    cluster.start_server("single")
    cluster.berth.run("deploy", cluster.berth.write("job.nomad", job()))

    renamed = job(task='env { OS = "${attr.os.name}" }').replace('"g"', '"h"')
    warnings = cluster.berth.run("deploy", cluster.berth.write("job.nomad", renamed)).stderr

    assert "j/g is not in the job, and stays; `berth rm j/g` removes it" in warnings
    assert 'j/h: no node has the label "os.name"' in warnings


@pytest.mark.parametrize("rule, placed", [('value = "amd64"', 1), ('regexp = "amd|arm"', 1), ('value = "arm64"', 0),
                                          ('set_contains_any = "arm64,amd64"', 1),
                                          ('operator = "!="\nvalue = "amd64"', 0)])
def test_nomads_name_for_a_processor_matches_the_kernels(berth, rule, placed):
    nodes = berth.write("nodes.json", [{"name": "n", "labels": {"cpu.arch": "x86_64"},
                                        "resources": {"cpu": 1, "memory": "1g"}}])
    path = berth.write("job.nomad", job(f'constraint {{\nattribute = "${{attr.cpu.arch}}"\n{rule}\n}}'))

    assert berth.json("place", "--nodes", nodes, path, status=0 if placed else 2)["stats"]["placed"] == placed


def test_a_container_gets_its_arguments_after_its_entrypoint(engine, cluster):
    cluster.start_server()
    cluster.launch_agent("w1", *engine.flags)
    cluster.await_node("w1", runs_containers=True)
    config = f'image = "{engine.image}"\nentrypoint = ["/bin/echo", "a"]\ncommand = "b"\nargs = ["${{NOMAD_TASK_DIR}}"]'
    source = job(top='type = "batch"', driver="docker", config=config)

    cluster.berth.run("deploy", cluster.berth.write("job.nomad", source))

    pod = cluster.await_pods("g", 1, state="Succeeded")[0]
    wait_for("its output", lambda: cluster.berth.run("logs", pod["id"]).stdout, lambda seen: seen == "a b /local\n")


def test_a_server_takes_a_job_and_reads_no_file_for_it(cluster):
    cluster.start_server()
    secret = cluster.berth.write("private.txt", "private")
    reading = job(task=f'env {{ A = try(file("{cluster.berth.directory / secret}"), "") }}')

    refused = cluster.request("POST", "/api/v1/deploy", reading, content_type="application/hcl")
    taken = cluster.request("POST", "/api/v1/deploy", job(), content_type="text/plain")

    assert (refused.status, taken.status) == (400, 200)
    assert "cannot read files" in refused.json()["error"]["message"]
    assert [view["project"] for view in cluster.get("deployments")] == ["j"]
