nodes: [{name: a, resources: {cpu: 6, memory: 16g}}]
deployments:
  - {name: db, resources: {cpu: 2}}
  - {name: web, replicas: 2, priority: 80, resources: {cpu: 2}}
events:
  - {at: 1m, deploy: {name: urgent, priority: 95, resources: {cpu: 2}, neighbours: [{near: db}]}}
  # Once `urgent` has started, `db` is no longer spared.
  - {at: 1h, expect: {running: {urgent: 1, web: 2}, pending: {db: 1}, events: {pod_preempted: 2}}}
