"""Snapshots of Kubernetes, and manifests that are tried on them."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from harness import ROOT, folder_from, wait_for
from kubernetes_objects import (HOSTNAME, REQUIRED, ZONE, container, controller, item, listed, node, pod, running, term)

NODES = [node("a1"), node("b1"), node("c1")]
SPREAD = term("web", ZONE, maxSkew=1, whenUnsatisfiable="DoNotSchedule")
needs_kubernetes = pytest.mark.skipif(not shutil.which("kube-apiserver"), reason="kube-apiserver is not on the PATH")


def nodes_that_fit(berth, cluster, probe):
    """Gives the pod one node at a time, by taking the pod slots of the others."""
    def fits_on(name):
        only = [each | {"status": {"allocatable": {}}} if each["kind"] == "Node" and each["metadata"]["name"] != name
                else each for each in cluster]
        done = berth.run("place", "--nodes", berth.write("cluster.json", listed(*only)), "-", stdin=json.dumps(probe),
                         status=None)
        assert done.returncode in (0, 2), done.stderr
        return done.returncode == 0

    return " ".join(filter(fits_on, [each["metadata"]["name"] for each in cluster if each["kind"] == "Node"]))


def losses(berth, *items, status=2):
    answer = berth.json("simulate", berth.write("cluster.json", listed(*items)), "--lose-each", ZONE, status=status)
    return {loss["value"]: {each["name"]: each for each in loss["deployments"]} for loss in answer["losses"]}


def sidecar(**requests):
    return container("side", **requests) | {"restartPolicy": "Always"}


@pytest.mark.parametrize("spec, millicores", [
    ({"containers": [container(cpu="0.5"), container("two", cpu="250m")]}, 750),
    ({"containers": [container(limits={"cpu": "2"})]}, 2000),
    ({"containers": [container(cpu="0", limits={"cpu": "2"}), container("two", cpu="1e-1")]}, 100),
    ({"initContainers": [container("first", cpu="3")]}, 3000),
    ({"initContainers": [sidecar(cpu="1"), container("first", cpu="2")]}, 3000),
    ({"initContainers": [container("first", cpu="2"), sidecar(cpu="1")]}, 2000),
    ({"initContainers": [sidecar(cpu="1")], "overhead": {"cpu": "250m"}}, 1350),
    ({"resources": {"requests": {"cpu": "2"}}}, 2000),
])
def test_a_pod_asks_for_what_kubernetes_reserves(berth, spec, millicores):
    cluster = [node("a1", cpu=f"{millicores}m"), node("b1", cpu=f"{millicores - 1}m")]

    assert nodes_that_fit(berth, cluster, pod("p", **spec)) == "a1"


@pytest.mark.parametrize("written, size", [("256m", 1), ("256M", 256_000_000), ("256Mi", 256 << 20), ("1.5Gi", 3 << 29),
                                           ("1e3", 1000), ("129k", 129_000), (1024, 1024)])
def test_memory_is_read_by_the_rules_of_kubernetes(berth, written, size):
    cluster = [node("a1", memory=str(size)), node("b1", memory=str(size - 1))]

    assert nodes_that_fit(berth, cluster, pod("p", containers=[container(memory=written)])) == "a1"


def with_port(name, on=None, **port):
    return pod(name, on, containers=[container() | {"ports": [{"containerPort": 53, "hostPort": 53} | port]}])


def requiring(kind, *terms):
    return {"affinity": {kind: {REQUIRED: list(terms)}}}


def node_terms(*terms):
    return {"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [
        {"matchExpressions": [{"key": key, "operator": operator, "values": values} for key, operator, *values in tests]}
        for tests in terms]}}}}


LABELLED = [node("a1", {"cores": "16", "role": ""}), node("b1", {"cores": "many", "pool": "default"}), node("c1")]
TAINTED = [node("a1", spec={"taints": [{"key": "team", "value": "x", "effect": "NoSchedule"}]}),
           node("b1", spec={"taints": [{"key": "team", "effect": "PreferNoSchedule"}]}),
           node("c1", spec={"unschedulable": True})]
WEB = [pod("w1", "a1", {"app": "web"}), pod("w2", "b1", {"app": "web"})]
FITS = {
    "an empty label": (LABELLED, pod("p", nodeSelector={"role": ""}), "a1"),
    "a label that Berth has too": (LABELLED, pod("p", nodeSelector={"pool": "default"}), "b1"),
    "only numbers compare": (LABELLED, pod("p", **node_terms([("cores", "Gt", "8")])), "a1"),
    "alternatives": (LABELLED, pod("p", **node_terms([("role", "Exists")], [("cores", "DoesNotExist")], [])), "a1 c1"),
    "taints": (TAINTED, pod("p"), "b1"),
    "another value": (TAINTED, pod("p", tolerations=[{"key": "team", "value": "y"}]), "b1"),
    "every taint": (TAINTED, pod("p", tolerations=[{"operator": "Exists"}]), "a1 b1 c1"),
    "extended": ([node("a1", **{"example.com/dongle": "1"}), node("b1")],
                 pod("p", containers=[container(limits={"example.com/dongle": "1"})]), "a1"),
    "protocols": ([*NODES, with_port("t", "a1"), with_port("u", "b1", protocol="UDP")],
                  with_port("p", protocol="UDP"), "a1 c1"),
    "addresses": ([*NODES, with_port("x", "a1"), with_port("y", "b1", hostIP="10.0.0.1"),
                   with_port("z", "c1", hostIP="10.0.0.2")], with_port("p", hostIP="10.0.0.1"), "c1"),
    "near": (NODES + WEB, pod("p", **requiring("podAffinity", term("web", ZONE))), "a1 b1"),
    "another namespace": (NODES + WEB, pod("p", **requiring("podAffinity", term("web", namespaces=["bank"]))), ""),
    "one pod meets all terms": ([*NODES, *WEB, pod("d", "a1", {"app": "db"})],
                                pod("p", **requiring("podAffinity", term("web"), term("db"))), ""),
    "the first of its kind": (NODES, pod("p", None, {"app": "p"}, **requiring("podAffinity", term("p"))), "a1 b1 c1"),
    "away": (NODES + WEB, pod("p", **requiring("podAntiAffinity", term("web"))), "c1"),
    "kept away": ([*NODES, pod("x", "b1", **requiring("podAntiAffinity", term("p")))], pod("p", None, {"app": "p"}),
                  "a1 c1"),
    "a closed zone counts": ([*NODES[:2], TAINTED[2], *WEB],
                             pod("p", None, {"app": "web"}, topologySpreadConstraints=[SPREAD]), ""),
    "unless taints are honoured": ([*NODES[:2], TAINTED[2], *WEB], pod(
        "p", None, {"app": "web"}, topologySpreadConstraints=[SPREAD | {"nodeTaintsPolicy": "Honor"}]), "a1 b1"),
    "ended pods take no room": ([*NODES[:2], pod("x", "a1", cpu="4"),
                                 pod("y", "b1", cpu="4") | {"status": {"phase": "Succeeded"}}], pod("p"), "b1"),
    "pods of one owner differ": ([*NODES[:2], pod("x", "a1", None, ("Thing", "t"), cpu="1"),
                                  pod("y", "b1", None, ("Thing", "t"), cpu="4")], pod("p", cpu="3"), "a1"),
    "static pods": ([*NODES[:2], pod("x", "a1", None, ("Node", "a1"), cpu="4")], pod("p"), "b1"),
}


@pytest.mark.parametrize("case", FITS)
def test_a_pod_fits_where_kubernetes_lets_it(berth, case):
    cluster, probe, nodes = FITS[case]

    assert nodes_that_fit(berth, cluster, probe) == nodes


def test_each_kind_of_pod_fares_in_its_own_way_when_its_zone_is_lost(berth):
    database = running("StatefulSet", "db", ["a1", "b1"])
    disks = []
    for number, zone in enumerate("ab"):
        claim = f"data-db-{number}"
        database[number + 1]["spec"]["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]
        disks += [item("PersistentVolumeClaim", claim, spec={"volumeName": claim}),
                  item("PersistentVolume", claim, {ZONE: zone})]

    lost = losses(berth, *NODES, *database, *disks, pod("bare", "a1"), *running("Deployment", "api", ["a1"]),
                  *running("DaemonSet", "logs", ["a1", "b1", "c1"]), *running("Job", "work", ["a1"]),
                  *running("Deployment", "web", ["a1", "b1", "c1"], topologySpreadConstraints=[SPREAD]))

    assert {name: (each["running"], each["recovered"]) for name, each in lost["a"].items()} == {
        "api": (1, True), "work": (1, True), "logs": (2, True), "bare": (0, False), "db": (1, False), "web": (2, False)}
    assert 'out of reach of "data-db-1"' in lost["b"]["db"]["reason"]
    assert "never replaced" in lost["a"]["bare"]["reason"] and list(lost["c"]) == ["logs", "web"]


@pytest.mark.parametrize("policy, recovers", [("PreemptLowerPriority", True), ("Never", False)])
def test_any_higher_priority_preempts_unless_it_says_never(berth, policy, recovers):
    lost = losses(berth, *NODES[:2], *running("Deployment", "low", ["b1"], cpu="3", priority=7),
                  *running("Deployment", "high", ["a1"], cpu="3", priority=8, preemptionPolicy=policy))

    assert lost["a"]["high"]["recovered"] == recovers and ("low" in lost["a"]) == recovers


@pytest.mark.parametrize("budget, status", [({"minAvailable": "51%"}, 2), ({"maxUnavailable": 0}, 2),
                                            ({"minAvailable": 1}, 0), ({"maxUnavailable": "1%"}, 0)])
def test_a_disruption_budget_can_block_a_drain(berth, budget, status):
    cluster = listed(*NODES, *running("Deployment", "web", ["a1", "b1"]), *running("Job", "work", ["a1"]),
                     item("PodDisruptionBudget", "web", spec=budget | {"selector": {"matchLabels": {"app": "web"}}}))

    said = berth.run("simulate", berth.write("cluster.json", cluster), "--drain-each", "node", status=status).stdout

    assert ("its disruption budget" in said) == (status == 2)


def test_a_change_is_read_against_the_snapshot(berth):
    cluster = listed(*NODES[:2], item("PriorityClass", "top", value=9),
                     *running("Deployment", "web", ["a1", "b1"], cpu="3"))
    change = controller("Deployment", "big", cpu="4", priorityClassName="top")

    trial = berth.json("simulate", berth.write("cluster.json", cluster), "--with", berth.write("change.json", change),
                       status=2)

    assert sorted((each["deployment"], each["fate"]) for each in trial["replicas"]) == [("big", "placed"),
                                                                                        ("web", "evicted")]


def test_what_is_not_used_is_named_and_no_value_reaches_a_report(berth):
    odd = running("Deployment", "web", ["a1"], schedulerName="mine", resourceClaims=[{"name": "x"}], nodeSelecter={})
    for each in (odd[0]["spec"]["template"], odd[1]):
        each["spec"]["containers"][0]["env"] = [{"name": "KEY", "value": "hunter2"}]
    file = berth.write("cluster.json", listed(*NODES, *odd, item("Secret", "s", stringData={"k": "hunter2"}),
                                              item("ResourceQuota", "q")))

    for command in (["simulate", file], ["place", "--explain", "--nodes", file, file]):
        done = berth.run(*command, "--json", "--html", "report.html")
        for word in ("schedulerName", "resourceClaims", "ResourceQuota", '"nodeSelector"'):
            assert word in done.stderr
        assert "hunter2" not in done.stdout + done.stderr + (berth.directory / "report.html").read_text()


@pytest.mark.parametrize("items, message", [
    ([node("a1", memory="8GB")], 'allocatable.memory: "8GB" is not a quantity'),
    ([*NODES, NODES[0]], 'already a node called "a1"'),
    ([pod("p")], "has no Node"),
    ([*NODES, pod("p", **node_terms([("a", "Within", "b")]))], "operator"),
    ([*NODES, item("Deployment", "web", spec={})], "template"),
])
def test_a_bad_snapshot_is_refused_with_the_place_and_the_cause(berth, items, message):
    refusal = berth.refusal("simulate", berth.write("cluster.json", listed(*items)))

    assert "cluster.json" in refusal and message in refusal


@pytest.mark.parametrize("ending", ["json", "yaml"])
def test_a_list_past_the_limit_of_other_files_is_read_in_parts(berth, ending):
    items = NODES + running("Deployment", "web", ["a1", "b1", "c1"] * 20, cpu="10m")
    for each in items:
        each["metadata"]["annotations"] = {"padding": '}, \\"] - ' + "x" * 280_000}
    text = json.dumps(listed(*items), indent=4) if ending == "json" else yaml.dump(listed(*items), Dumper=yaml.CDumper)
    file = berth.directory / f"cluster.{ending}"
    file.write_text(text)

    lost = berth.json("simulate", file, "--lose-each", ZONE)["losses"]

    assert [(each["before"], each["least_running"]) for loss in lost for each in loss["deployments"]] == [(60, 40)] * 3
    last = text.rindex("10m")
    file.write_text(text[:last] + "ten" + text[last + 3:])
    assert f"cluster.{ending}:{text.count(chr(10), 0, last) + 1}:" in berth.refusal("simulate", file)


@needs_kubernetes
def test_a_real_scheduler_agrees_on_every_node(berth, programs):
    done = subprocess.run([sys.executable, ROOT / "bench/kube_agreement.py", berth.binary, "--bin", programs, "--out",
                           berth.directory, "--seeds", "0", "10"], capture_output=True, text=True)

    assert done.returncode == 0 and json.loads(done.stdout)["nodes_that_fit"] > 50, done.stderr


@pytest.fixture
def programs(tmp_path):
    (directory := tmp_path / "bin").mkdir()
    for name in ("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager"):
        (directory / name).symlink_to(Path(shutil.which(name)))
    return directory


@needs_kubernetes
@pytest.mark.parametrize("form", ["json", "yaml"])
def test_what_kubectl_prints_of_real_controllers_is_read_whole(berth, programs, form, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    from kube_servers import ControlPlane

    def selecting(kind, name, replicas=1, **spec):
        made = controller(kind, name, replicas, {"selector": {"matchLabels": {"app": name}}}, **spec)
        return made | {"apiVersion": "apps/v1"}

    job = controller("Job", "work", restartPolicy="Never") | {"apiVersion": "batch/v1"}
    budget = item("PodDisruptionBudget", "web", spec={"maxUnavailable": 1, "selector": {"matchLabels": {"app": "web"}}})
    wanted = listed(*NODES, selecting("Deployment", "web", 3, **requiring("podAntiAffinity", term("web", HOSTNAME))),
                    selecting("StatefulSet", "db"), selecting("DaemonSet", "logs"), job, pod("bare"),
                    budget | {"apiVersion": "policy/v1"})
    with ExitStack() as stack:
        plane = ControlPlane(stack, programs)
        plane.start_scheduler({})
        plane.start_controllers("deployment,replicaset,statefulset,daemonset,job,disruption")

        def kubectl(*words, stdin=None):
            command = ["kubectl", "--kubeconfig", plane.kubeconfig, "--cache-dir", plane.home, *words]
            return subprocess.check_output(command, input=stdin, text=True)

        kubectl("apply", "-f", "-", stdin=json.dumps(wanted))
        wait_for("nine pods to be bound", lambda: kubectl("get", "pods", "-o", "jsonpath={..nodeName}").split(),
                 lambda nodes: len(nodes) == 9)
        text = kubectl("get", "nodes,pods,deploy,rs,sts,ds,jobs,pdb,pv,pvc,priorityclasses", "-A", "-o", form)

    done = berth.run("simulate", "-", "--lose-each", ZONE, "--json", stdin=text, status=2)

    casualties = [each for loss in json.loads(done.stdout)["losses"] for each in loss["deployments"]]
    assert done.stderr == ""
    assert sorted((each["name"], each["before"], each["running"]) for each in casualties) == [
        ("bare", 1, 0), ("db", 1, 1), *[("logs", 3, 2)] * 3, *[("web", 3, 2)] * 3, ("work", 1, 1)]


@pytest.mark.skipif(not folder_from("BERTH_KUBERNETES_DIR"), reason="BERTH_KUBERNETES_DIR does not name a folder")
def test_public_manifests_are_converted_to_what_reads_back_the_same(berth):
    excuses = ("holds no deployment", "is given twice; keep one", "a key must be text")  # The last is a {{template}}.
    converted = 0
    for file in sorted(folder_from("BERTH_KUBERNETES_DIR").rglob("*")):
        if file.suffix not in (".yaml", ".yml", ".json") or "containers" not in file.read_text():
            continue
        done = berth.run("convert", file, status=None)
        assert done.returncode == 0 or any(excuse in done.stderr for excuse in excuses), done.stderr
        if done.returncode == 0:
            assert berth.run("convert", "-", stdin=done.stdout).stdout == done.stdout
            converted += 1
    assert converted > 0


def try_change(berth, cluster, *changes, flags=(), status=0):
    return berth.run("simulate", berth.write("cluster.json", listed(*cluster)), "--with",
                     berth.write("change.json", listed(*changes)), *flags, status=status)


def with_env(made, value):
    made["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "MODE", "value": value}]
    return made


@pytest.mark.parametrize("spec", [requiring("podAntiAffinity", term("web")), {"cpu": "3"}])
def test_a_rollout_that_has_no_room_to_surge_waits(berth, spec):
    cluster = NODES + running("Deployment", "web", ["a1", "b1", "c1"], **spec)
    lenient = {"strategy": {"rollingUpdate": {"maxUnavailable": 1}}}

    assert "no old pod may stop" in try_change(
        berth, cluster, with_env(controller("Deployment", "web", 3, **spec), "new"), status=2).stdout
    assert "3 replaced" in try_change(
        berth, cluster, with_env(controller("Deployment", "web", 3, lenient, **spec), "new")).stdout


def test_a_manifest_keeps_the_count_and_the_sidecars_of_what_runs(berth):
    web = running("Deployment", "web", ["a1", "b1", "c1"], cpu="1000m")
    web[0]["spec"]["template"]["spec"]["dnsPolicy"] = "ClusterFirst"
    for each in web[1:]:
        each["spec"]["containers"].append(container("proxy", cpu="500m"))
    same = controller("Deployment", "web", cpu="1")
    del same["spec"]["replicas"]

    assert "No pod would" in try_change(berth, NODES + web, same).stdout
    assert "web would have 1 replica pending" in try_change(
        berth, NODES + web, controller("Deployment", "web", 7, cpu="1"), status=2).stdout
    assert "so will the new ones" in try_change(berth, NODES + web, with_env(same, "new")).stderr


def test_a_budget_among_the_changes_applies_to_what_runs(berth):
    budget = item("PodDisruptionBudget", "web", spec={"maxUnavailable": 0, "selector": {"matchLabels": {"app": "web"}}})

    assert "its disruption budget" in try_change(berth, NODES + running("Deployment", "web", ["a1"]), budget,
                                                 flags=["--drain-each", "node"], status=2).stdout


@pytest.mark.parametrize("change, word", [
    (node("d1"), "its nodes are not used"),
    (controller("Job", "later", more={"suspend": True}), "it is suspended"),
    (controller("StatefulSet", "db", more={"updateStrategy": {"type": "OnDelete"}}), "OnDelete is not used"),
    (controller("Deployment", "api", more={"replica": 3}), '"replica" is not known'),
    (controller("Deployment", "api", containers=[container() | {"resource": {}}]), '"resource" is not known'),
    (pod("t") | {"metadata": {"name": "t", "annotations": {"helm.sh/hook": "test"}}}, "a hook of Helm")])
def test_what_a_change_leaves_out_is_named(berth, change, word):
    assert word in try_change(berth, NODES, change, pod("other")).stderr


def test_a_change_of_nothing_but_a_mistyped_kind_is_refused(berth):
    assert "holds no deployment" in try_change(berth, NODES, controller("DEPLOYMENT", "web"), status=1).stderr


def test_what_never_ran_is_named_once_and_a_daemon_stays_down_with_its_only_node(berth):
    cluster = listed(*NODES, pod("huge", cpu="9"), *running("DaemonSet", "gpu", ["a1"], nodeSelector={ZONE: "a"}))

    said = berth.run("simulate", berth.write("cluster.json", cluster), "--lose-each", ZONE, status=2).stdout

    assert said.count("huge stays down") == 1 and "losing 1 of 3" in said
    assert "stays down  no other node is eligible" in said


def size(berth, cluster, *flags, status=0):
    types = berth.write("types.csv", "name,cpu,memory,price\nsmall,2,8g,1\nlarge,4,8g,3\n")
    return berth.json("size", berth.write("cluster.json", listed(*cluster)), "--types", types, *flags, status=status)


def database_on(name, key, value):
    reach = {"required": node_terms([(key, "In", value)])["affinity"]["nodeAffinity"][REQUIRED]}
    return [*running("StatefulSet", "db", [name], volumes=[{"name": "d", "persistentVolumeClaim": {"claimName": "d"}}]),
            item("PersistentVolumeClaim", "d", spec={"volumeName": "d"}),
            item("PersistentVolume", "d", spec={"nodeAffinity": reach})]


@pytest.mark.parametrize("tied", [database_on("a1", HOSTNAME, "a1"), database_on("a1", ZONE, "a"), [pod("bare", "a1")],
                                  [pod("etcd-a1", "a1", None, ("Node", "a1"))]])
def test_a_node_that_holds_what_cannot_move_is_not_spare(berth, tied):
    assert "a1" not in size(berth, NODES + tied + running("Deployment", "web", ["c1"], cpu="1"))["spare"]


def test_machines_are_bought_where_a_volume_is_whatever_label_says_so(berth):
    nodes = [node(name, {"csi/zone": name[0]}) for name in ("a1", "b1", "c1")]

    answer = size(berth, nodes + database_on("c1", "csi/zone", "c"), "--survive", ZONE, status=2)

    assert [each["zone"] for each in answer["buy"]] == ["c"]


def test_machines_are_offered_in_the_zones_that_a_rule_needs(berth):
    web = running("Deployment", "web", ["a1", "b1", "c1"], **requiring("podAntiAffinity", term("web", ZONE)))

    assert [each["zone"] for each in size(berth, NODES + web)["buy"]] == ["a", "b", "c"]


def test_a_static_pod_of_every_node_is_expected_on_new_ones_and_keeps_none(berth):
    proxies = [pod(f"proxy-{name}", name, None, ("Node", name)) for name in ("a1", "b1", "c1")]

    answer = size(berth, NODES + proxies + running("Deployment", "web", ["a1"], cpu="2"))

    assert [each["type"] for each in answer["buy"]] == ["large"] and len(answer["spare"]) == 2
