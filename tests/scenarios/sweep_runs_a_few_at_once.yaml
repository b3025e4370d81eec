nodes: [{name: n, resources: {cpu: 8, memory: 8g}}]
deployments: [{name: sweep, kind: batch, replicas: 5, parallelism: 2}]
events:
  - {at: 1m, expect: {running: {sweep: 2}, events: {pod_pending: 0}}}
  - {at: 16m, expect: {succeeded: {sweep: 5}}}
