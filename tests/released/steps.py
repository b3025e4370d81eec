"""The requests and commands whose replies freeze.py records."""

import shlex

WEB = "projects/shop/deployments/web"
EXTRA = "projects/default/deployments/extra"


def request(line, body=None, **more):
    """A path that does not start with a slash is under /api/v1."""
    method, path = line.split()
    path = path if path.startswith("/") else f"/api/v1/{path}"
    return {"request": f"{method} {path}"} | ({} if body is None else {"body": body}) | more


def command(line, **more):
    return {"command": shlex.split(line)} | more


def stored_state(cluster, tokens):
    """Steps that show all that the cluster holds. The last ones roll back, to show the previous version."""
    paths = ["status", "nodes", "pods", "deployments", "volumes", "services", "secrets", "tokens", "cluster/config",
             "cluster/scheduler", "cluster/export", "scheduler/status", "scheduler/history", "events?follow=false"]
    paths += ["projects/{project}/deployments/{name}".format(**view) for view in cluster.get("deployments")]
    paths += [f"pods/{pod['id']}/explain" for pod in cluster.pods()]
    rollback = [command("rollback shop/web"), request(f"GET {WEB}")]
    return ([request(f"GET {path}") for path in paths] + [request("GET /api/v1/tokens", token=t) for t in tokens]
            + rollback)


def routes(pod, movable):
    """Every route, with each of its query parameters and body keys. `movable` is a pod that another node can take."""
    spec = {"name": "extra", "command": "true", "node_pool": "apps"}
    page = "limit=5&offset=1"
    return [
        request("GET /health", token=""), request("GET /metrics"), request("GET status", token="wrong"),
        request("GET pods/none"), request("PUT pods"), request("GET pods?limit=x"),
        *(request(f"GET {path}?{page}") for path in ("deployments", "pods", "volumes", "nodes", "secrets", "tokens",
                                                     "scheduler/history")),
        request(f"GET events?follow=false&tail=20&{page}"), request("GET pods?deployment=shop/web&node=w1"),
        request("GET services?deployment=web&limit=1&offset=0"), request("GET services?format=prometheus"),
        request("GET projects/-/deployments/web"), request(f"GET {WEB}/nodes"),
        request(f"GET {WEB}/preview?strategy=binpack"), request(f"GET {WEB}/preview?weights=cpu:0.3,memory:0.5"),
        request(f"GET pods/{pod}"), request(f"GET pods/{pod}/logs?tail=1&follow=false"), request("GET nodes/w1"),
        request("GET cluster/backup"),
        request("POST deploy?dry_run&all_or_nothing=true", spec), request("POST deploy", [spec]),
        request("POST deploy?dry_run=true", "name: extra\ncommand: 'false'\nnode_pool: apps", type="application/yaml"),
        request("POST deploy?dry_run", 'job "j" {\ntask "t" {\ndriver = "raw_exec"\nconfig { command = "a" }\n}\n}',
                type="application/hcl"),
        request(f"POST {WEB}/scale", {"replicas": 3}), request(f"POST {EXTRA}/scale?dry_run", {"replicas": 3}),
        request(f"POST {EXTRA}/scale", {"replicas": 2}), request(f"POST {WEB}/restart"),
        request(f"POST {WEB}/rollback"), request(f"POST {EXTRA}/stop"), request(f"POST {EXTRA}/start"),
        request("POST nodes/w3/uncordon"),
        request(f"POST pods/{movable}/migrate?dry_run"),
        request(f"POST pods/{movable}/migrate", {"target": "w3", "discard_volumes": True, "dry_run": True}),
        request("POST cluster/rebalance?dry_run"),
        request("POST cluster/rebalance", {"source": "w1", "dry_run": False}),
        request("POST nodes/w1/drain?dry_run"),
        request("POST nodes/w1/drain", {"deadline": "5m", "force": True, "dry_run": True}),
        request("POST nodes/w1/drain", {"keep_pods": True}), request("POST nodes/w3/cordon"),
        request("POST nodes/w3/labels", {"labels": {"zone": "b", "rack": ""}}), request("DELETE nodes/w3?force"),
        request(f"DELETE {WEB}?volumes"),
        request("POST cluster/scheduler", {"strategy": "binpack"}),
        request("POST cluster/scheduler", {"weights": {"memory": 0.5}}),
        request("POST cluster/scheduler", {"weights": {"name": "cpu", "value": 0.5}}),
        request("POST cluster/config", {"liveness": {"check": "1s"}}),
        request("PUT secrets/EXTRA?project=shop", {"value": "x"}), request("DELETE secrets/EXTRA?project=shop"),
        request("POST tokens", {"role": "read", "name": "extra"}), request("DELETE tokens/extra"),
    ]


def client_commands(pod, movable):
    """Every command that talks to a server."""
    lines = [
        "status", "top --once --interval 1s", "deployments", "pods web --node w1", "instances", "nodes", "volumes",
        "services web", "services --format prometheus", "events web --tail 50", f"explain {pod}", "explain huge",
        "scheduler status", "scheduler history --limit 3", "cluster export", "cluster backup saved.backup",
        "cluster config get", "cluster config get liveness.dead-after", "cluster config get-scheduler",
        "cluster config set scheduler binpack", "cluster config set scheduler.weights.cpu -0.3",
        "deploy -f job.nomad --var count=2 --var-file job.vars --dry-run", "deploy job.nomad --all-or-nothing",
        "deploy job.nomad",
        "create --name made --project lab --replicas 2 --cpu 0.1 --memory 32m --node-preference w1 "
        "--node-preference-strength preferred --anti-affinity-group lab -- sleep 1",
        "create --name boxed --image example/app:1", "scale made 3 --dry-run", "scale made 0 --wait --timeout 20s",
        "node uncordon w3", f"pod migrate {movable} --target w3 --discard-volumes --dry-run",
        f"instance migrate {movable} --dry-run", "cluster rebalance --source w1 --dry-run",
        "node drain w1 --deadline 5m --force --dry-run", "node drain w1 --keep-pods", "node cordon w3",
        "node label w3 zone=b rack=", "node rm w3 --force", "restart web", "rollback web", "stop made", "start made",
        "rm web --volumes", "secret set ONE value --project shop", "secret set TWO=value", "secret set shop/THREE x",
        "secret list", "secret rm ONE --project shop", "token create --read-only --name viewer",
        "token create --role admin", "token list", "token revoke viewer", "token create --role join", "explain none",
    ]
    return [{"command": ["--json", *shlex.split(line)]} if "-f " not in line else command(f"{line} --json")
            for line in lines]


# Their values are frozen.
FILE_COMMANDS = [
    *(command(f"convert --json {name}") for name in ("cluster.yaml", "spellings.yaml", "specs.csv", "semicolons.csv",
                                                     "tabs.csv")),
    command("convert --json job.nomad --var-file job.vars --var count=2"),
    command("convert --json job.nomad", env={"NOMAD_VAR_word": "from the environment"}),
    command("convert --json -", stdin='{"name": "piped"}'),
    command("place --json --nodes nodes.yaml specs.csv semicolons.csv tabs.csv --config config.yaml --explain"),
    command("place --json --nodes nodes.yaml specs.csv tabs.csv --config config-spellings.yaml --seed 3"),
    command("place --json --nodes nodes.yaml - --strategy binpack --html plan.html",
            stdin="{name: big, resources: {cpu: 32}}"),
    *(command(f"place --json --nodes nodes-{column}.csv specs.csv tabs.csv")
      for column in ("name", "sn", "node", "hostname")),
]

# Only their status and their members are frozen.
OFFLINE_COMMANDS = [
    command("simulate --json scenario.yaml --seed 1 --html run.html"),
    command("simulate --json outage.yaml --lose-each rack --config config-spellings.yaml --var count=2"),
    *map(command, ["init", "convert berth.yaml --json", "init - --name box --image example/app:1", "version --json",
                   "--version", "-h", "help", "help node drain", "manual", "completions bash", "completions zsh",
                   "completions fish"]),
]
