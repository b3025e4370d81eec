# promtool test rules alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a server that stops answering
    interval: 1m
    input_series:
      - {series: 'berth_nodes{status="Ready"}', values: 3x10 stale}
    alert_rule_test:
      - {alertname: BerthServerSilent, eval_time: 14m, exp_alerts: []}
      - alertname: BerthServerSilent
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No Berth server gives metrics."
              description: >-
                Pods run on, but none is replaced.
                Look at the servers, at etcd, and at the token that Prometheus uses.

  - name: a store that fails once
    interval: 1m
    input_series:
      - {series: 'berth_store_failures_total', values: 0x9 1x20}
    alert_rule_test:
      - {alertname: BerthStoreFailing, eval_time: 9m, exp_alerts: []}
      - alertname: BerthStoreFailing
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "The Berth server cannot store changes."
              description: "Look at its disk, or at etcd."
      - {alertname: BerthStoreFailing, eval_time: 20m, exp_alerts: []}

  - name: a node that falls silent and then dies
    interval: 1m
    input_series:
      - {series: 'berth_nodes{status="Ready"}', values: 3x9 2x20}
      - {series: 'berth_nodes{status="NotReady"}', values: 0x9 1 0x19}
      - {series: 'berth_nodes{status="Dead"}', values: 0x10 1x19}
    alert_rule_test:
      - {alertname: BerthNodesDown, eval_time: 14m, exp_alerts: []}
      - alertname: BerthNodesDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Nodes that are not ready: 1."
              description: "`berth nodes` names them. Bring them back, or remove them with `berth node rm`."

  - name: pods that wait, and pods that crash
    interval: 1m
    input_series:
      - {series: 'berth_pods{state="Pending"}', values: 0x4 2x40}
      - {series: 'berth_pods{state="Running"}', values: 9x45}
      - {series: 'berth_pods_crash_looping', values: 0x4 1x40}
    alert_rule_test:
      - {alertname: BerthPodsPending, eval_time: 34m, exp_alerts: []}
      - alertname: BerthPodsPending
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: info, state: Pending}
            exp_annotations:
              summary: "Pods that wait for a node: 2."
              description: "`berth deployments` gives the reason. Add room, or loosen a rule."
      - {alertname: BerthPodsCrashLooping, eval_time: 19m, exp_alerts: []}
      - alertname: BerthPodsCrashLooping
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Pods that keep crashing: 1."
              description: "`berth pods` names them, and `berth logs` shows their output."

  - name: services that are down, short, whole and stopped, and a batch that waits
    interval: 1m
    input_series:
      - {series: 'berth_deployment_replicas_wanted{project="shop", deployment="down", kind="service"}', values: 3x20}
      - {series: 'berth_deployment_replicas_healthy{project="shop", deployment="down", kind="service"}', values: 0x20}
      - {series: 'berth_deployment_replicas_wanted{project="shop", deployment="short", kind="service"}', values: 3x20}
      - {series: 'berth_deployment_replicas_healthy{project="shop", deployment="short", kind="service"}', values: 2x20}
      - {series: 'berth_deployment_replicas_wanted{project="shop", deployment="whole", kind="service"}', values: 3x20}
      - {series: 'berth_deployment_replicas_healthy{project="shop", deployment="whole", kind="service"}', values: 3x20}
      - {series: 'berth_deployment_replicas_wanted{project="shop", deployment="stopped", kind="service"}', values: 0x20}
      - {series: 'berth_deployment_replicas_healthy{project="shop", deployment="stopped", kind="service"}', values: 0x20}
      - {series: 'berth_deployment_replicas_wanted{project="shop", deployment="job", kind="batch"}', values: 3x20}
      - {series: 'berth_deployment_replicas_healthy{project="shop", deployment="job", kind="batch"}', values: 0x20}
    alert_rule_test:
      - {alertname: BerthDeploymentDown, eval_time: 4m, exp_alerts: []}
      - alertname: BerthDeploymentDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, project: shop, deployment: down, kind: service}
            exp_annotations:
              summary: "shop/down has no healthy replica."
              description: "`berth pods shop/down` gives the reason."
      - {alertname: BerthDeploymentShort, eval_time: 14m, exp_alerts: []}
      - alertname: BerthDeploymentShort
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, project: shop, deployment: short, kind: service}
            exp_annotations:
              summary: "shop/short has fewer healthy replicas than it wants."
              description: "`berth pods shop/short` gives the reason."

  - name: restarts that go on, and a count that a new leader starts afresh
    interval: 1m
    input_series:
      - {series: 'berth_deployment_restarts_total{project="shop", deployment="web", kind="service"}', values: 0+1x30}
      - {series: 'berth_deployment_restarts_total{project="shop", deployment="db", kind="service"}', values: 40x15 0x14}
    alert_rule_test:
      - alertname: BerthDeploymentRestarting
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, project: shop, deployment: web, kind: service}
            exp_annotations:
              summary: "The pods of shop/web restart often."
              description: "`berth logs shop/web` shows their output."

  - name: one service at its maximum, and one below it
    interval: 1m
    input_series:
      - {series: 'berth_deployment_replicas_wanted{project="shop", deployment="web", kind="service"}', values: 6x40}
      - {series: 'berth_deployment_replicas_max{project="shop", deployment="web", kind="service"}', values: 6x40}
      - {series: 'berth_deployment_replicas_wanted{project="shop", deployment="api", kind="service"}', values: 5x40}
      - {series: 'berth_deployment_replicas_max{project="shop", deployment="api", kind="service"}', values: 6x40}
    alert_rule_test:
      - {alertname: BerthAutoscaleAtMaximum, eval_time: 29m, exp_alerts: []}
      - alertname: BerthAutoscaleAtMaximum
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: info, project: shop, deployment: web, kind: service}
            exp_annotations:
              summary: "shop/web has as many replicas as autoscale allows."
              description: "`berth deployments` shows its use. Raise its max if that is above the target."

  - name: nodes that are overcommitted, just full and dead
    interval: 1m
    input_series:
      - {series: 'berth_node_memory_capacity_bytes{node="over"}', values: 8x20}
      - {series: 'berth_node_memory_reserved_bytes{node="over"}', values: 6x20}
      - {series: 'berth_node_memory_unreserved_use_bytes{node="over"}', values: 3x20}
      - {series: 'berth_node_ready{node="over"}', values: 1x20}
      - {series: 'berth_node_memory_capacity_bytes{node="full"}', values: 8x20}
      - {series: 'berth_node_memory_reserved_bytes{node="full"}', values: 6x20}
      - {series: 'berth_node_memory_unreserved_use_bytes{node="full"}', values: 2x20}
      - {series: 'berth_node_ready{node="full"}', values: 1x20}
      - {series: 'berth_node_memory_capacity_bytes{node="dead"}', values: 8x20}
      - {series: 'berth_node_memory_reserved_bytes{node="dead"}', values: 6x20}
      - {series: 'berth_node_memory_unreserved_use_bytes{node="dead"}', values: 3x20}
      - {series: 'berth_node_ready{node="dead"}', values: 0x20}
    alert_rule_test:
      - {alertname: BerthNodeMemoryOvercommitted, eval_time: 14m, exp_alerts: []}
      - alertname: BerthNodeMemoryOvercommitted
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, node: over}
            exp_annotations:
              summary: "over has more memory reserved and used than it has."
              description: >-
                Pods use more than they request, or other programs have grown.
                `berth pods --node over` shows each pod's use.
