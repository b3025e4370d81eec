"""Seeded Kubernetes clusters, and pods to try on them, that mix every rule which decides whether a pod fits."""

import random

from peer import Json

NAMESPACES = {"default": {"team": "a"}, "shop": {"team": "b"}, "bank": {}}
ZONE, HOSTNAME = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
NODE_LABELS = {ZONE: ["a", "b", "c"], "pool": ["web", "default", ""], "cores": ["4", "16", "many"], "node": ["x", "y"]}
POD_LABELS = {"app": ["a", "b", "c"], "tier": ["x", ""]}
AMOUNTS = {"cpu": ["100m", "0.25", "1", "1500m", "1e-1", "0"], "memory": ["256Mi", "1G", "1.5Gi", "256m", "1e9", "3G"],
           "ephemeral-storage": ["1Gi", "9G"], "nvidia.com/gpu": ["1"], "example.com/dongle": ["1", "2"],
           "hugepages-2Mi": ["4Mi", "8Mi"]}
EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"]


class Case:
    """`objects` are the cluster, with its pods bound. Each of `probes` is a pod to try on it alone."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.prefix = f"s{seed}"
        self.nodes = [f"{self.prefix}-n{number}" for number in range(self.random.randint(2, 7))]
        self.objects = [self.node(name) for name in self.nodes]
        for number in range(self.random.randint(0, 10)):
            self.objects.append(pod := self.pod(f"{self.prefix}-r{number}", 0.12))
            pod["spec"]["nodeName"] = self.random.choice(self.nodes)
        self.probes = [self.pod(f"{self.prefix}-p{number}", 0.22) for number in range(8)]
        for probe in self.probes:
            if self.chance(0.2):
                self.add_volume(probe)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def some_of(self, choices: dict[str, list[str]], share: float) -> dict[str, str]:
        return {key: self.random.choice(values) for key, values in choices.items() if self.chance(share)}

    def node(self, name: str) -> Json:
        pick = self.random.choice
        allocatable = {"cpu": pick(["2", "3900m", "8"]), "memory": pick(["4Gi", "4G", "16331524Ki"]),
                       "pods": pick(["2", "110", "110", "110"])} | self.some_of(
            {"ephemeral-storage": ["10G"], "nvidia.com/gpu": ["1", "2"], "example.com/dongle": ["2"],
             "hugepages-2Mi": ["8Mi"]}, 0.7)
        taints = [{"key": key, "value": pick(["", "yes"]), "effect": effect}
                  for key in ("spot", "example.com/team") for effect in EFFECTS if self.chance(0.06)]
        hostname = {} if self.chance(0.02) else {HOSTNAME: name + pick([""] * 30 + [".local"])}
        return {"apiVersion": "v1", "kind": "Node",
                "metadata": {"name": name, "labels": self.some_of(NODE_LABELS, 0.85) | hostname},
                "spec": {"taints": taints, "unschedulable": self.chance(0.08)},
                "status": {"capacity": allocatable | {"cpu": "64"}, "allocatable": allocatable}}

    def expression(self, choices: dict[str, list[str]], operators: list[str]) -> Json:
        key, operator = self.random.choice(list(choices)), self.random.choice(operators)
        if operator in ("Gt", "Lt"):
            return {"key": "cores", "operator": operator, "values": [self.random.choice(["4", "8"])]}
        values = self.random.sample(choices[key], self.random.randint(1, 2)) if operator.endswith("In") else []
        return {"key": key, "operator": operator, "values": values}

    def node_terms(self, may_name_nodes: bool) -> Json:
        def term() -> Json:
            if may_name_nodes and self.chance(0.15):
                return {"matchFields": [{"key": "metadata.name", "operator": self.random.choice(["In", "NotIn"]),
                                         "values": [self.random.choice(self.nodes)]}]}
            operators = ["In", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]
            tests = range(self.random.choice([1, 1, 1, 1, 2, 2, int(not may_name_nodes)]))
            return {"matchExpressions": [self.expression(NODE_LABELS | {HOSTNAME: self.nodes}, operators)
                                         for _ in tests]}

        return {"nodeSelectorTerms": [term() for _ in range(self.random.randint(1, 3))]}

    def selecting_term(self) -> Json:
        term: Json = {"topologyKey": self.random.choice([ZONE, ZONE, HOSTNAME, HOSTNAME, "pool"])}
        if self.chance(0.05):
            return term
        term["labelSelector"] = {"matchLabels": self.some_of({"app": POD_LABELS["app"]}, 0.6), "matchExpressions": [
            self.expression({"app": POD_LABELS["app"]}, ["In", "NotIn", "Exists", "DoesNotExist"])
            for _ in range(self.chance(0.3))]}
        return term | ({"matchLabelKeys": ["tier"]} if self.chance(0.15) else {})

    def affinity_term(self) -> Json:
        term = self.selecting_term()
        if self.chance(0.2):
            term["namespaces"] = self.random.sample(list(NAMESPACES), 2)
        if self.chance(0.2):
            term["namespaceSelector"] = self.random.choice([{}, {"matchLabels": {"team": "b"}},
                                                            {"matchLabels": {"kubernetes.io/metadata.name": "bank"}}])
        if "matchLabelKeys" in term and self.chance(0.5):
            term["mismatchLabelKeys"] = term.pop("matchLabelKeys")
        return term

    def spread(self) -> Json:
        spread = self.selecting_term() | {"maxSkew": self.random.choice([1, 1, 2])}
        spread |= self.some_of({key: ["Honor", "Ignore"] for key in ("nodeAffinityPolicy", "nodeTaintsPolicy")}, 0.4)
        return spread | {"whenUnsatisfiable": "DoNotSchedule"} | ({"minDomains": 3} if self.chance(0.2) else {})

    def container(self, name: str, share: float) -> Json:
        amounts = self.some_of({key: AMOUNTS[key] for key in ("cpu", "memory")}, 0.7)
        limits = self.some_of({key: AMOUNTS[key] for key in list(AMOUNTS)[2:]}, share / 4) if amounts else {}
        resources = {"limits": amounts | limits} if self.chance(0.2) else {"requests": amounts, "limits": limits}
        return {"name": name, "image": "none", "resources": resources}

    def toleration(self) -> Json:
        key = self.random.choice(["spot", "example.com/team", "node.kubernetes.io/unschedulable", ""])
        test = {"operator": "Exists"} if not key or self.chance(0.5) else {"value": self.random.choice(["", "yes"])}
        return {"key": key} | test | self.some_of({"effect": EFFECTS}, 0.4)

    def pod(self, name: str, share: float) -> Json:
        def repeats() -> range:
            return range(self.random.randint(1, 2) if self.chance(share) else 0)

        spec: Json = {
            "containers": [self.container(f"c{number}", share) for number in range(1 + self.chance(share))],
            "initContainers": [self.container(f"i{number}", share) | self.some_of({"restartPolicy": ["Always"]}, 0.5)
                               for number in repeats()],
            "nodeSelector": self.some_of(NODE_LABELS, share / 5),
            "tolerations": [self.toleration() for _ in [*repeats(), *repeats()]],
            "topologySpreadConstraints": list({each["topologyKey"]: each
                                               for each in [self.spread() for _ in [*repeats(), *repeats()]]}.values()),
            "affinity": {kind: {REQUIRED: [self.affinity_term() for _ in repeats()]}
                         for kind in ("podAffinity", "podAntiAffinity")}}
        if self.chance(share):
            spec["affinity"]["nodeAffinity"] = {REQUIRED: self.node_terms(True)}
        if self.chance(0.3):
            port: Json = {"containerPort": 53} | self.some_of({"protocol": ["TCP", "UDP"]}, 0.6)
            spec["hostNetwork"] = self.chance(0.3)
            if not spec["hostNetwork"]:
                port |= {"hostPort": 53} | self.some_of({"hostIP": ["0.0.0.0", "10.0.0.1", "10.0.0.2"]}, 0.5)
            self.random.choice(spec["containers"] + spec["initContainers"])["ports"] = [port]
        if self.chance(share / 2):
            spec["overhead"] = {"cpu": "250m", "memory": "1Gi"}
        if self.chance(share / 3) and not any(each["resources"]["limits"]
                                              for each in spec["containers"] + spec["initContainers"]):
            spec["resources"] = {"requests": {"cpu": "6"}}
        metadata = {"name": name, "namespace": self.random.choice(["default"] * 5 + list(NAMESPACES)),
                    "labels": self.some_of(POD_LABELS, 0.8)}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}

    def add_volume(self, pod: Json) -> None:
        name, namespace = pod["metadata"]["name"], pod["metadata"]["namespace"]
        storage = {"storage": "1Gi"}
        volume: Json = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": {
            "capacity": storage, "accessModes": ["ReadWriteOnce"], "nfs": {"server": "none", "path": "/"}}}
        if self.chance(0.6):
            volume["spec"]["nodeAffinity"] = {"required": self.node_terms(False)}
        else:
            label = self.random.choice([ZONE, "failure-domain.beta.kubernetes.io/zone"])
            volume["metadata"]["labels"] = {label: self.random.choice(["a", "b__c"])}
        claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim",
                 "metadata": {"name": name, "namespace": namespace,
                              "annotations": {"pv.kubernetes.io/bind-completed": "yes"}},
                 "spec": {"volumeName": name, "accessModes": ["ReadWriteOnce"], "resources": {"requests": storage}}}
        self.objects += [volume, claim]
        pod["spec"]["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]
