"""Manifests of Kubernetes that Berth converts and runs; and its own taints and neighbours on a server."""

import base64
import json

import pytest

from container_node import IDLE
from kubernetes_objects import REQUIRED, container, controller, item, listed, term

SETTINGS = item("ConfigMap", "settings", data={"MODE": "fast", "app.conf": "workers 4\n"})
LOGIN = item("Secret", "login", data={"password": base64.b64encode(b'a "b" #c').decode()})


def converted(berth, *items):
    return berth.json("convert", berth.write("app.json", listed(*items)))


def test_a_deployment_with_its_service_is_converted(berth):
    main = container(cpu="250m", memory="64Mi", limits={"memory": "128M"}) | {
        "args": ["--mode=$(MODE)", "$$(MODE)", "$(OTHER)"], "env": [{"name": "MODE", "value": "fast"}],
        "ports": [{"name": "http", "containerPort": 8080}],
        "livenessProbe": {"httpGet": {"path": "/up", "port": "http"}}}
    web = controller("Deployment", "web", 8, containers=[main], initContainers=[container("warm")],
                     nodeSelector={"kubernetes.io/os": "linux", "kubernetes.io/arch": "arm64"},
                     affinity={"podAntiAffinity": {REQUIRED: [term("web")]}})
    service = item("Service", "front", spec={"selector": {"app": "web"}, "ports": [{"port": 80, "targetPort": "http"}]})

    [spec] = converted(berth, web, service)

    assert spec["args"] == ["--mode=fast", "$(MODE)", "$(OTHER)"]
    assert (spec["resources"], spec["limits"]) == ({"cpu": 0.25, "memory": "64m"}, {"cpu": "none", "memory": "125000k"})
    assert (spec["aliases"], spec["ports"][0], spec["healthcheck"]["port"]) == (
        ["front"], {"port": 80, "to": 8080}, 8080)
    assert (spec["update"]["max_surge"], spec["update"]["max_unavailable"]) == (2, 2)
    assert spec["constraints"] == [{"attribute": "cpu.arch", "value": "aarch64"}]
    assert spec["neighbours"] == [{"away_from": {"labels": [{"attribute": "app", "value": "web"}]}}]
    assert [(task["name"], task["when"]) for task in spec["tasks"]] == [("warm", "before")]


def test_a_cron_job_keeps_its_schedule(berth):
    job = controller("Job", "x", more={"completions": 5, "parallelism": 2, "backoffLimit": 1})["spec"]

    [spec] = converted(berth, item("CronJob", "backup", spec={"schedule": "0 3 * * *", "jobTemplate": {"spec": job}}))

    assert [spec[key] for key in ("kind", "schedule", "overlap", "replicas", "parallelism", "retries")] == [
        "batch", ["0 3 * * *"], "allow", 5, 2, 1]


def mounting(volume, **more):
    return {"containers": [container() | {"volumeMounts": [{"name": "v", "mountPath": "/v"}]}],
            "volumes": [{"name": "v"} | volume]} | more


@pytest.mark.parametrize("spec, named", [
    ({"hostPID": True}, "hostPID"),
    ({"containers": [container() | {"lifecycle": {"preStop": {"exec": {"command": ["x"]}}}}]}, "lifecycle"),
    (mounting({"nfs": {"server": "files", "path": "/"}}), "nfs"),
    (mounting({"configMap": {"name": "missing"}}), "configMap"),
    (mounting({"persistentVolumeClaim": {"claimName": "shared"}}), "claimName"),
])
def test_what_would_run_differently_is_refused_by_deploy_and_named_by_convert(berth, cluster, spec, named):
    file = berth.write("app.json", controller("Deployment", "web", 2, **spec))

    refusal = berth.refusal("deploy", file)

    assert "app.json:" in refusal and named in refusal
    assert named in berth.run("convert", file).stderr


def test_a_manifest_runs_with_the_config_map_and_the_secret_of_other_files(node):
    node.start()
    berth, cluster, image = node.cluster.berth, node.cluster, node.engine.image
    shared = {"name": "shared", "mountPath": "/shared"}
    first = {"name": "first", "image": image, "command": ["sh", "-c", "echo warm > /shared/note"],
             "volumeMounts": [shared]}
    main = {"name": "main", "image": image, "command": ["sh", "-c", IDLE],
            "env": [{"name": "MODE", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "MODE"}}},
                    {"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": "login", "key": "password"}}}],
            "volumeMounts": [shared, {"name": "settings", "mountPath": "/etc/app"},
                             {"name": "login", "mountPath": "/etc/key", "subPath": "password"}]}
    app = controller("Deployment", "app", containers=[main], initContainers=[first], volumes=[
        {"name": "shared", "emptyDir": {}}, {"name": "settings", "configMap": {"name": "settings"}},
        {"name": "login", "secret": {"secretName": "login"}}])

    berth.run("deploy", berth.write("app.json", app), berth.write("settings.json", SETTINGS),
              berth.write("login.json", LOGIN), "--wait")

    seen = berth.run("exec", "app", "--", "sh", "-c",
                     'echo "$MODE $PASSWORD"; cat /shared/note /etc/app/app.conf /etc/key')
    assert seen.stdout == 'fast a "b" #c\nwarm\nworkers 4\na "b" #c'
    assert "#c" not in json.dumps(cluster.deployment("app"))


def test_a_server_keeps_to_taints_and_neighbours_and_says_why(berth, cluster):
    def idle(name, **rules):
        return {"name": name, "command": IDLE, "update": {"min_healthy": 0}} | rules

    cluster.start(workers=2)
    berth.run("node", "taint", "w1", "team=data")
    cluster.deploy(idle("db", tolerations=["team=data"], node_preference="w1"))
    cluster.deploy(idle("app", neighbours=[{"near": "db"}]), wait=False, status=2)
    cluster.restart_server()

    said = berth.run("explain", cluster.pods("app")[0]["id"]).stdout
    assert "tainted team=data:NoSchedule" in said and "not beside any of the pods of db" in said
    berth.run("node", "taint", "w1", "team-")
    cluster.await_pods("app", 1, state="Running", node="w1")
    assert "unknown effect" in berth.refusal("node", "taint", "w1", "team:Never")
