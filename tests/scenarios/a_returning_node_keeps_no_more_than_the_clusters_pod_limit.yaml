nodes: [{name: a, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: web, replicas: 3}]
events:
  - {at: 1m, disconnect: a}
  - {at: 3m, set: {scheduling.constraints.max_instances_per_node: 2}}
  - {at: 4m, reconnect: a}
  - {at: 5m, expect: {pods_on: {a: 2}, pending: {web: 1}, events: {pod_kept: 2}}}
