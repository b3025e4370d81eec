# Alerts on Berth's metrics, for Prometheus's `rule_files`.
groups:
  - name: berth
    rules:
      - alert: BerthServerSilent
        expr: absent(berth_nodes)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No Berth server gives metrics."
          description: >-
            Pods run on, but none is replaced.
            Look at the servers, at etcd, and at the token that Prometheus uses.

      - alert: BerthStoreFailing
        expr: increase(berth_store_failures_total[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "The Berth server cannot store changes."
          description: "Look at its disk, or at etcd."

      - alert: BerthNodesDown
        expr: sum without (status) (berth_nodes{status!="Ready"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Nodes that are not ready: {{ $value }}."
          description: "`berth nodes` names them. Bring them back, or remove them with `berth node rm`."

      - alert: BerthPodsPending
        expr: berth_pods{state="Pending"} > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "Pods that wait for a node: {{ $value }}."
          description: "`berth deployments` gives the reason. Add room, or loosen a rule."

      - alert: BerthPodsCrashLooping
        expr: berth_pods_crash_looping > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Pods that keep crashing: {{ $value }}."
          description: "`berth pods` names them, and `berth logs` shows their output."

      - alert: BerthDeploymentDown
        expr: berth_deployment_replicas_healthy{kind="service"} == 0 and berth_deployment_replicas_wanted > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.project }}/{{ $labels.deployment }} has no healthy replica."
          description: "`berth pods {{ $labels.project }}/{{ $labels.deployment }}` gives the reason."

      - alert: BerthDeploymentShort
        expr: 0 < berth_deployment_replicas_healthy{kind="service"} < berth_deployment_replicas_wanted
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.project }}/{{ $labels.deployment }} has fewer healthy replicas than it wants."
          description: "`berth pods {{ $labels.project }}/{{ $labels.deployment }}` gives the reason."

      - alert: BerthDeploymentRestarting
        expr: increase(berth_deployment_restarts_total[30m]) > 5
        labels: {severity: warning}
        annotations:
          summary: "The pods of {{ $labels.project }}/{{ $labels.deployment }} restart often."
          description: "`berth logs {{ $labels.project }}/{{ $labels.deployment }}` shows their output."

      - alert: BerthAutoscaleAtMaximum
        expr: berth_deployment_replicas_wanted >= berth_deployment_replicas_max
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.project }}/{{ $labels.deployment }} has as many replicas as autoscale allows."
          description: "`berth deployments` shows its use. Raise its max if that is above the target."

      - alert: BerthNodeMemoryOvercommitted
        expr: >-
          berth_node_memory_reserved_bytes + berth_node_memory_unreserved_use_bytes > berth_node_memory_capacity_bytes
          and berth_node_ready == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} has more memory reserved and used than it has."
          description: >-
            Pods use more than they request, or other programs have grown.
            `berth pods --node {{ $labels.node }}` shows each pod's use.
