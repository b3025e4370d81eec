nodes: [{name: a, count: 2, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: job, kind: batch, replicas: 2}]
events:
  - {at: 10m, scale: {name: job, replicas: 1}}
  - {at: 11m, scale: {name: job, replicas: 3}}
  - {at: 20m, expect: {events: {pod_placed: 3, pod_succeeded: 3}}}
